#!/usr/bin/env bash
#SBATCH --job-name=pf
#SBATCH --cpus-per-task=2
# Usage: sbatch --ntasks N --output profile.tsv --error profile.log reduce-with-srun.sbatch FILE|DIR...
# Submit it from a folder that all nodes share.
set -euo pipefail
parts=$(mktemp -d "$PWD/.pf-parts.XXXXXX")
trap 'rm -r "$parts"' EXIT

# A task's status is not needed: the merge knows of every failure and of all damage.
# shellcheck disable=SC2016 # for each task's shell
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" sh -c \
    'pf-parse --shard auto "$@" | pf-nest | pf-reduce -b -o "$0/$SLURM_PROCID.pf" || true' "$parts" "$@"
pf-reduce "$parts"/*.pf
