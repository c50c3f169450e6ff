# shellcheck shell=bash

# Three ranks, each on a clock of its own. Rank 2 comes last to the first call and rank 0 to the second.
three_ranks() {
    trace "X $1 100 50" "X $1 200 10" >rank-0.json
    trace "X $1 9200 14" "X $1 9100 30 \"tid\":7" >rank-1.json
    trace "B $1 0" 'E - 20' "B $1 50" 'E - 66' >rank-2.json
    pf-parse rank-* | pf-nest >run.pf
}

test_the_shortest_in_a_collective_came_last() {
    three_ranks MPI_Allreduce
    prints 'pf-skew run.pf' <<'END'
rank|calls|last|cost_us|delay_us|waited_us
2|2|1|40.000|10.000|6.000
0|2|1|10.000|4.000|30.000
1|2|0|0.000|0.000|14.000
END
    prints 'pf-skew --by name run.pf' <<'END'
name|group|calls|ranks|shortest_us|longest_us|cost_us|delay_us|rank|last
MPI_Allreduce||2|3|30.000|66.000|50.000|14.000|2|1
END
    prints 'pf-skew --by call --top 1 run.pf' <<'END'
name|group|call|ranks|shortest_us|longest_us|cost_us|delay_us|rank
MPI_Allreduce||0|3|20.000|50.000|40.000|10.000|2
END
    exits 1 'put pf-nest in front' 'pf-parse rank-* | pf-skew'
}

test_the_longest_in_a_step_came_last() {
    three_ranks train_step
    prints 'pf-skew --match step --top 1 run.pf | tail -n 1' <<<'0|2|1|50.000|20.000|6.000'
    prints 'pf-skew --match step --last shortest --top 1 run.pf | tail -n 1' <<<'2|2|1|40.000|10.000|6.000'
}

test_the_default_takes_only_synchronising_collectives() {
    local name events=()
    for name in MPI_Allreduce MPI_Barrier MPI_Alltoallv MPI_Reduce_scatter_block mpi_allgather_ \
        'ncclKernel_AllReduce_RING(int)' MPI_Bcast MPI_Reduce MPI_Iallreduce MPI_Barrier_init \
        PMPI_Barrier ncclKernel_Broadcast ncclDevKernel_SendRecv nccl:all_reduce; do
        events+=("X $name 1 5")
    done
    events+=('X ncclDevKernel_Generic 1 5 "args":{"Collective name":"all_to_all"}')
    trace "${events[@]}" | tee r0.json >r1.json
    prints 'pf-parse r?.json | pf-skew --by name | tail -n +2 | cut -f 1 | LC_ALL=C sort' <<'END'
MPI_Allreduce
MPI_Alltoallv
MPI_Barrier
MPI_Reduce_scatter_block
mpi_allgather_
ncclDevKernel_Generic
ncclKernel_AllReduce_RING(int)
END
}

kernel() {
    echo "X ncclDevKernel_AllReduce $1 $2 \"args\":{\"Process Group Name\":\"$3\",\"Seq\":$4}"
}

test_groups_and_sequence_numbers_line_calls_up() {
    trace "$(kernel 0 9 a 7)" "$(kernel 20 8 b 8)" "$(kernel 40 3 a 8)" >r0.json
    trace "$(kernel 0 5 a 8)" "$(kernel 20 1 a 9)" >r1.json
    trace "$(kernel 0 2 b 8)" >r2.json
    prints 'pf-parse r?.json | pf-skew --by call | cut -f 2,3,7,9' <<'END'
group|call|cost_us|rank
b|8|6.000|2
a|8|2.000|0
END
}

test_ranks_that_disagree_on_the_count() {
    trace 'X MPI_Barrier 0 9' 'X MPI_Barrier 20 9' >r0.json
    trace 'X MPI_Barrier 0 4' >r1.json
    exits 0 'count of MPI_Barrier: rank 1 has 1 and rank 0 has 2' 'pf-parse r?.json | pf-skew'
    cp r0.json r1.json
    trace 'X idle 0 4' >r2.json
    exits 0 'only 2 of 3 have any' 'pf-parse r?.json | pf-skew'
}

test_a_call_that_never_ended_blames_nobody() {
    trace 'X MPI_Barrier 0 9' | tee r0.json >r1.json
    trace 'B MPI_Barrier 0' 'X other 0 1 "tid":2' >r2.json
    prints 'pf-parse r?.json | pf-nest | pf-skew | cut -f 1,3' <<'END'
rank|last
0|0
1|0
END
}

test_a_rank_that_is_only_a_place_has_its_file_named() {
    trace 'X MPI_Barrier 0 9' >a.json
    trace 'X MPI_Barrier 0 4' >b.json
    prints 'pf-parse ?.json | pf-skew --top 1 | tail -n 1 | cut -f 1,2' <<<'1|b.json'
}

test_nothing_to_compare() {
    three_ranks solve
    exits 1 'name the calls with --match' 'pf-skew run.pf'
    exits 1 "no span has a name that matches 'x'" 'pf-skew --match x run.pf'
    exits 1 'two ranks' 'pf-parse rank-0.json | pf-skew --match solve'
    exits 2 'regular expression' "pf-skew --match '(' run.pf"
}

test_spilling_changes_nothing() {
    make-trace --ranks 3 --slow 1 --spans 30000 --dir run
    pf-parse run >run.pf
    pf-skew --match . --by call run.pf >expected
    pf-skew --match . --by call --mem 1M --tmp . run.pf | cmp - expected
    equal "$(wc -l <expected)" 30001
}

test_a_guess_at_who_is_last_is_told() {
    trace 'X work 0 10' 'X MPI_Barrier 10 21' >rank-0.json
    trace 'X work 0 30' 'X MPI_Barrier 30 1' >rank-1.json
    pf-parse rank-?.json | pf-nest >in.pf
    exits 0 'work is taken for a collective.*--last longest' 'pf-skew --match work in.pf'
    equal "$(pf-skew --match work --last longest --top 1 in.pf 2>&1 | cut -f 1 | xargs)" 'rank 1'
    equal "$(pf-skew --match Barrier --top 1 in.pf 2>&1 | cut -f 1 | xargs)" 'rank 1'
    exits 1 'a saved profile keeps no single calls' 'pf-reduce -b in.pf | pf-skew'
}

test_patterns_are_those_of_pf_where() {
    trace 'X step7 0 10' 'X nccl:all_reduce 1 1' >node4.json
    trace 'X step7 0 30' >node5.json
    pf-parse --rank-from 'node(\d+)' node?.json >in.pf
    equal "$(pf-skew --match 'step\d' --top 1 in.pf | cut -f 1 | xargs)" 'rank 5'
    exits 1 'nccl:all_reduce only queues the work' 'pf-skew in.pf'
}
