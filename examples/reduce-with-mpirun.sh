#!/usr/bin/env bash
# Usage: reduce-with-mpirun.sh TASKS FILE|DIR...
# For Open MPI or MPICH. Run it in a folder that all nodes share.
set -euo pipefail
tasks=$1
shift
parts=$(mktemp -d "$PWD/.pf-parts.XXXXXX")
trap 'rm -r "$parts"' EXIT

# mpirun would end all tasks when one meets a damaged file, so their status is dropped: the merge
# knows of every failure and of all damage. Unbound, a task's three stages can run at once.
# shellcheck disable=SC2016 # for each task's shell
mpirun -n "$tasks" --bind-to none sh -c 'task=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
    pf-parse --shard auto "$@" | pf-nest | pf-reduce -b -o "$0/$task.pf" || true' "$parts" "$@"
pf-reduce "$parts"/*.pf
