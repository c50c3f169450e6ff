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

test_calls_that_cannot_have_met_are_doubted() {
    # Rank 0 lacks the first of three calls, and rank 1 the last.
    trace 'X MPI_Barrier 10000 50' 'X MPI_Barrier 40000 10' >rank-0.json
    trace 'X MPI_Barrier 900000 20' 'X MPI_Barrier 910040 10' >rank-1.json
    exits 0 'not to be trusted.*call 1 .* ranks 0 and 1' 'pf-parse rank-* | pf-nest | pf-skew'
    exits 0 'not to be trusted' 'pf-parse rank-* | pf-nest | pf-link'
    # A long wait, and a clock that drifts, are no reason.
    trace 'X MPI_Barrier 900000 20' 'X MPI_Barrier 900100 29500' >rank-1.json
    exits 0 '' 'pf-parse rank-* | pf-nest | pf-skew'
    [ ! -s stderr ]
}

test_the_longest_in_a_step_came_last() {
    three_ranks train_step
    prints 'pf-skew --match step --top 1 run.pf | tail -n 1' <<<'0|2|1|50.000|20.000|6.000'
    prints 'pf-skew --match step --last shortest --top 1 run.pf | tail -n 1' <<<'2|2|1|40.000|10.000|6.000'
}

# gpu NAME TS DUR [ARGS]
gpu() {
    echo "X $1 $2 $3 \"cat\":\"kernel\",\"pid\":0,\"tid\":7,\"args\":{${4-}}"
}

test_the_default_takes_only_synchronising_collectives() {
    local name events=()
    for name in MPI_Allreduce MPI_Barrier MPI_Alltoallv MPI_Reduce_scatter_block mpi_allgather_ \
        MPI_Bcast MPI_Reduce MPI_Iallreduce MPI_Barrier_init \
        PMPI_Barrier nccl:all_reduce; do
        events+=("X $name 1 5")
    done
    for name in 'ncclKernel_AllReduce_RING(int)' ncclKernel_Broadcast ncclDevKernel_SendRecv \
        'vllm::cross_device_reduce_1stage<half>()' gemm; do
        events+=("$(gpu "$name" 1 5)")
    done
    for name in ncclDevKernel_Generic rcclGenericKernel ncclSymkDevKernel; do
        events+=("$(gpu $name 1 5 '"Collective name":"all_to_all"')")
    done
    events+=("$(gpu ncclKernel_AllReduce_Tree 1 5 '"Collective name":"broadcast"')")
    trace "${events[@]}" | tee r0.json >r1.json
    prints 'pf-parse r?.json | pf-skew --by name | tail -n +2 | cut -f 1 | LC_ALL=C sort' <<'END'
MPI_Allreduce
MPI_Alltoallv
MPI_Barrier
MPI_Reduce_scatter_block
mpi_allgather_
ncclDevKernel_Generic
ncclKernel_AllReduce_RING(int)
ncclSymkDevKernel
rcclGenericKernel
vllm::cross_device_reduce_1stage<half>()
END
}

kernel() {
    gpu ncclDevKernel_AllReduce "$1" "$2" "\"Process Group Name\":\"$3\",\"Seq\":$4"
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
    trace 'X step7 0 10' >node4.json
    trace 'X step7 0 30' >node5.json
    pf-parse --rank-from 'node(\d+)' node?.json >in.pf
    equal "$(pf-skew --match 'step\d' --top 1 in.pf | cut -f 1 | xargs)" 'rank 5'
}

blamed() {
    pf-skew "$@" | sed -n 2p | cut -f 1,4
}

# launch CALL TS CORRELATION: a call of the host, and the launch inside it.
launch() {
    events+=("X cudaLaunchKernel $(($2 + 1)) 1 \"cat\":\"cuda_runtime\",\"args\":{\"correlation\":$3}"
        "X $1 $2 3 \"cat\":\"user_annotation\"")
}

test_the_call_around_a_launch_tells_an_all_to_all_from_a_send() {
    local rank events
    for rank in 0 1; do
        events=()
        launch nccl:all_to_all 0 $((rank + 5))
        launch nccl:send 10 $((rank + 6))
        launch nccl:all_reduce 20 $((rank + 7))
        trace "$(gpu ncclKernel_SendRecv 100 $((rank ? 10 : 90)) "\"correlation\":$((rank + 5))")" \
            "$(gpu ncclKernel_SendRecv 200 $((rank ? 500 : 5)) "\"correlation\":$((rank + 6))")" \
            "$(gpu ncclKernel_SendRecv 800 $((rank ? 7 : 5)) "\"correlation\":$((rank + 7))")" \
            "${events[@]}" >rank-$rank.json
    done
    prints 'pf-parse rank-* | pf-skew --by name | cut -f 7,9,11' <<'END'
cost_us|rank|operation
80.000|1|alltoall
2.000|0|allreduce
END
    pf-parse rank-* | pf-nest >run.pf
    exits 0 'left out 505 us of 617 us of communication: 2 spans, such as ncclKernel_SendRecv' 'pf-skew run.pf'
    exits 1 'such as ncclKernel_SendRecv, is known to be' "pf-where 'device == 0' run.pf | pf-skew"
    exits 1 'only queue the collectives' "pf-where 'cat != \"kernel\"' run.pf | pf-skew"
    exits 0 'only queues the work' 'pf-skew --match nccl:send run.pf'
    exits 1 'parse the traces again' 'pf-parse --raw rank-* | pf-skew'
    prints "pf-parse --raw rank-* | blamed --match SendRecv" <<<'0|497.000'
}

test_kernels_launched_before_the_trace_are_not_counted() {
    local events=()
    launch nccl:all_reduce 0 9
    trace "${events[@]}" "$(gpu ncclKernel_AllReduce 0 1 '"correlation":8')" \
        "$(gpu ncclKernel_AllReduce 50 40 '"correlation":9')" >rank-0.json
    trace "${events[@]}" "$(gpu ncclKernel_AllReduce 80 10 '"correlation":9')" >rank-1.json
    prints 'pf-parse rank-* | blamed' <<<'1|30.000'
}

test_communicators_are_kept_apart() {
    local rank
    for rank in 0 1 2 3; do
        trace "X MPI_Allreduce 1 $((rank < 2 ? 10 : 1000)) \"args\":{\"comm\":$((rank / 2))}" >rank-$rank.json
    done
    prints 'pf-parse rank-* | blamed' <<<'0|0.000'
}

test_calls_cannot_be_counted_once_some_were_dropped() {
    three_ranks MPI_Barrier
    local filter
    for filter in "pf-where 'dur > 15us'" 'pf-clip --start 25us' 'pf-sort -k dur --top 5' 'head -n 5'; do
        exits 1 "${filter%% *}.* may have dropped some calls of MPI_Barrier" "$filter run.pf | pf-skew"
    done
    for filter in "pf-where 'name ~ /MPI_/ && rank < 9'" "pf-where 'dur > 0'" 'pf-sort -k dur' 'pf-clip --end 1s'; do
        prints "$filter run.pf | blamed" <<<'2|40.000'
    done
    trace "$(kernel 0 1 a 1)" "$(kernel 20 8 a 2)" >r0.json
    trace "$(kernel 0 9 a 1)" "$(kernel 20 5 a 2)" >r1.json
    prints "pf-parse r?.json | pf-where 'dur > 2us' | blamed" <<<'1|3.000'
}

test_a_clip_keeps_the_calls_inside_its_span_and_no_trimmed_one() {
    trace 'X MPI_Barrier 0 5' 'X solve 10 50' 'X MPI_Barrier 20 30' 'X MPI_Barrier 90 20' >rank-0.json
    trace 'X MPI_Barrier 0 9' 'X solve 10 50' 'X MPI_Barrier 40 10' 'X MPI_Barrier 70 19' >rank-1.json
    pf-parse rank-* | pf-nest >run.pf
    prints 'pf-clip --during solve run.pf | blamed' <<<'1|20.000'
    prints 'pf-clip --end 91us run.pf | pf-skew | cut -f 1,2,4' <<<$'rank|calls|cost_us\n1|2|20.000\n0|2|4.000'
    trace 'X solve 0 9' 'X MPI_Barrier 1 2 "tid":2' | tee rank-0.json >rank-1.json
    exits 1 'pf-clip may have dropped' 'pf-parse rank-* | pf-nest | pf-clip --during solve | pf-skew'
    exits 1 'pf-clip may have dropped' 'pf-clip --during /solve/ run.pf | pf-skew'
}

test_a_step_is_known_by_a_whole_word() {
    local name
    for name in sync_writers literal footsteps step_barrier ProfilerStep#3 iter7 train.epoch; do
        trace "X $name 1 10" >rank-0.json
        trace "X $name 1 30" >rank-1.json
        pf-parse rank-* | pf-skew --match . 2>&1 >/dev/null | grep -o 'taken for a [a-z]*'
        pf-parse rank-* | blamed --match . 2>/dev/null | cut -f 1
    done | xargs -n 5 | uniq -c | xargs >got
    equal "$(cat got)" '4 taken for a collective 0 3 taken for a step 1'
}

test_ranks_that_were_not_read_are_told() {
    local rank
    for rank in 0 1; do
        echo "{\"distributedInfo\":{\"rank\":$rank,\"world_size\":8},\"traceEvents\":
            [{\"ph\":\"X\",\"name\":\"MPI_Barrier\",\"ts\":1,\"dur\":5}]}" >$rank.json
    done
    exits 0 "only 2 of the run's 8 ranks" 'pf-parse ?.json | pf-skew'
}

test_a_real_run_of_eight_gpus() {
    needs_shared
    pf-parse "$SHARED/gpu/traces/dlrm_8rank" | pf-nest >run.pf
    prints 'blamed run.pf | cut -f 1' <<<7
    diff <(pf-skew --by call run.pf | tail -n +2 | cut -f 5-7,9 | sort) \
        <(grep ^dlrm_8rank "$SHARED/gpu/expected/exact_collectives.tsv" | cut -f 4-7 | sort)
}
