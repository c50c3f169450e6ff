#!/usr/bin/env bash
# Usage: reduce-with-parallel.sh TASKS FILE|DIR...
# For GNU parallel, on one machine with many cores.
set -euo pipefail
tasks=$1
shift
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
printf '%s\0' "$@" >"$parts/list"

# A task's status is not needed: the merge knows of every failure and of all damage.
# shellcheck disable=SC2016 # for each task's shell
seq 0 $((tasks - 1)) | parts=$parts tasks=$tasks parallel \
    'pf-parse --shard {}/$tasks --files-from "$parts/list" | pf-nest | pf-reduce -b -o "$parts/"{}.pf || true'
pf-reduce "$parts"/*.pf
