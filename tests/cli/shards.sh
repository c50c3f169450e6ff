# shellcheck shell=bash

make_run() {
    make-trace --ranks 7 --slow 2 --spans 300 --dir run
}

# make_parts N [COMMAND]: writes part0.pf and so on.
make_parts() {
    local i
    for ((i = 0; i < $1; i++)); do
        pf-parse --shard $i/"$1" run | pf-nest | ${2:-pf-reduce} -b -o part$i.pf
    done
}

files_of() {
    pf-parse "$@" | pf-info --partial | tail -n +2 | cut -f 2 | paste -sd ' '
}

test_sharded_and_single_runs_print_the_same_bytes() {
    make_run
    make-trace --shape be --threads 3 --spans 900 >run/unranked.pfw
    pf-parse run | pf-nest >whole.pf
    local tasks tool
    for tasks in 1 3 11; do
        make_parts $tasks 'pf-reduce --stats all --by rank,path'
        for tool in 'pf-reduce --stats all --by rank,path' pf-info; do
            $tool whole.pf >single
            cat part*.pf | $tool | cmp - single
        done
        make_parts $tasks pf-cat
        for tool in pf-reduce pf-skew 'pf-skew --by name' 'pf-skew --by call'; do
            $tool whole.pf >single
            $tool part*.pf | cmp - single
        done
    done
}

test_shards_are_balanced_by_size() {
    local spans
    for spans in 100 200 300 400 1000; do
        make-trace --spans $spans >$spans.pfw
    done
    equal "$(files_of --shard 0/2 ./*.pfw)" ./1000.pfw
    equal "$(files_of --shard 1/2 ./*.pfw)" './100.pfw ./200.pfw ./300.pfw ./400.pfw'
}

test_a_missing_doubled_or_unfinished_shard_fails_the_merge() {
    make_run
    make_parts 4
    exits 1 'shard 2 of 4 is missing' 'pf-reduce part[013].pf'
    equal "$(cat stdout)" ''
    exits 1 'shard 0 of 4 and 2 more are missing' 'pf-reduce part1.pf'
    exits 1 'shard 3 of 4 is missing' 'pf-reduce part[012].pf -b -o merged.pf'
    [ ! -e merged.pf ]
    exits 1 'shard 1 of 4 is doubled' 'cat part*.pf part1.pf | pf-cat | pf-info'
    head -n 3 part1.pf >cut.pf
    exits 1 'shard 1 of 4 is unfinished' 'pf-reduce part[023].pf cut.pf'
    pf-parse --shard 1/4 run >events.pf
    head -n 50 events.pf | pf-nest | pf-reduce -b -o cut.pf
    exits 1 'shard 1 of 4 is unfinished' 'pf-reduce part[023].pf cut.pf'
}

test_partial_merges_what_there_is() {
    make_run
    make_parts 7
    exits 0 'partial: shard 0 of 7 and 4 more are missing' 'pf-reduce --partial part[56].pf'
    equal "$(awk '$NF == "main" { print $1 }' stdout)" 2
    head -c 100 part0.pf >killed.pf
    : >empty.pf
    exits 1 'killed.pf ends inside a record' 'pf-reduce killed.pf part[1-6].pf'
    exits 0 'left out killed.pf' 'pf-reduce --partial empty.pf killed.pf part[1-6].pf'
    equal "$(awk '$NF == "main" { print $1 }' stdout)" 6
    exits 1 'no input is finished' 'pf-reduce --partial killed.pf'
}

test_a_merge_in_stages_is_checked_at_its_end() {
    make_run
    make_parts 4
    pf-reduce --partial -b -o low.pf part[01].pf
    pf-reduce --partial -b -o high.pf part[23].pf
    pf-reduce part*.pf >expected
    pf-reduce low.pf high.pf | cmp - expected
    exits 1 'shard 2 of 4 and 1 more are missing' 'pf-reduce low.pf'
}

test_shards_of_different_plans_do_not_mix() {
    make_run
    pf-parse --shard 0/1 run | pf-nest | pf-reduce -b -o stale.pf
    make_parts 2
    exits 1 'shared out twice' 'pf-reduce part*.pf stale.pf'
    echo >>run/rank-0.pfw
    pf-parse --shard 1/2 run | pf-nest | pf-reduce -b -o part1.pf
    exits 1 'different names or sizes' 'pf-reduce part*.pf'
}

test_damage_in_a_shard_reaches_the_merge() {
    make_run
    : >run/rank-3.pfw
    make_parts 7 || true
    exits 3 'rank-3.pfw' 'pf-reduce part*.pf'
}

test_auto_follows_the_innermost_launcher() {
    make_run
    unset "${!SLURM_@}" "${!OMPI_@}" "${!PMI_@}" "${!FLUX_@}"
    exits 2 'finds no task number' 'pf-parse --shard auto run'
    pf-parse --shard 2/3 run >expected.pf
    SLURM_PROCID=2 SLURM_NTASKS=3 pf-parse --shard auto run | cmp - expected.pf
    export SLURM_PROCID=0 SLURM_NTASKS=8
    SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=3 pf-parse --shard auto run | cmp - expected.pf
    FLUX_TASK_RANK=2 FLUX_JOB_SIZE=3 pf-parse --shard auto run | cmp - expected.pf
    PMI_RANK=2 PMI_SIZE=3 pf-parse --shard auto run | cmp - expected.pf
    OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3 pf-parse --shard auto run | cmp - expected.pf
}

test_a_shard_that_cannot_be() {
    local shard
    for shard in 4/4 -1/4 0/0 3 1/2/3 a/b ''; do
        exits 2 'I from 0 to N-1' "pf-parse --shard '$shard' x"
    done
    exits 2 'not standard input' 'pf-parse --shard 0/2'
}

# example SCRIPT: it prints what one process does, for a sound run and a damaged one.
example() {
    make_run
    mv run 'the run'
    pf-parse 'the run' | pf-nest | pf-reduce >single
    "$ROOT/examples/$1" 3 'the run' | cmp - single
    truncate -s 1000 'the run/rank-4.pfw'
    exits 3 'rank-4.pfw' "'$ROOT/examples/$1' 3 'the run'"
    equal "$(awk '$NF == "main" { print $1 }' stdout)" 6
}

test_the_mpirun_example() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    example reduce-with-mpirun.sh
}

test_the_parallel_example() {
    HOME=$PWD example reduce-with-parallel.sh
}

test_other_summaries_merge_shards_too() {
    make_run
    pf-parse run | pf-nest >whole.pf
    make_parts 3 'pf-reduce --by rank,name'
    pf-imbalance whole.pf >single
    pf-imbalance part*.pf | cmp - single
    make_parts 3 'pf-where name~/MPI_/'
    pf-skew whole.pf >single
    pf-skew part*.pf | cmp - single
    make_parts 3 pf-cat
    cat part*.pf >joined.pf
    pf-diff whole.pf joined.pf >/dev/null
    local tool
    for tool in pf-tree pf-idle pf-imbalance pf-skew; do
        $tool part*.pf >/dev/null
        exits 1 'shard 2 of 3 is missing' "$tool part[01].pf"
    done
}

test_pictures_check_their_shards() {
    # shellcheck source=tests/pictures.sh
    . "$ROOT/tests/pictures.sh"
    local shard tool
    mkdir run
    trace 'X f 0 1' | tee run/rank-{0,1}.json >/dev/null
    for shard in 0 1; do
        pf-parse --shard $shard/2 run | pf-nest -o part$shard.pf
    done
    for tool in 'pf-flame -o flame.svg' 'pf-report -o run.html'; do
        $tool part*.pf
        exits 1 'shard 1 of 2 is missing' "$tool part0.pf"
    done
}
