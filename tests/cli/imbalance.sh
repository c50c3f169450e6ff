# shellcheck shell=bash

four_ranks() {
    trace 'X solve 0 10' 'X io 10 8' >rank-0.json
    trace 'X solve 0 20' >rank-1.json
    trace 'X solve 0 30' 'X solve 5 5' 'X solve 0 30 "tid":2' >rank-2.json
    trace 'X solve 0 30' >rank-3.json
    pf-parse rank-?.json | pf-nest >run.pf
}

test_spread_over_ranks() {
    four_ranks
    prints 'pf-imbalance run.pf' <<EOF
min_us|median_us|mean_us|max_us|imbalance|saving_us|slowest_rank|name
10.000|25.000|30.000|60.000|2|30.000|2|solve
0.000|0.000|2.000|8.000|4|6.000|0|io
EOF
    pf-reduce -b --by rank,name run.pf | pf-imbalance | cmp - <(pf-imbalance run.pf)
    exits 1 'pf-reduce -b --by name,rank' 'pf-reduce -b run.pf | pf-imbalance'
}

test_a_filter_does_not_hide_ranks() {
    four_ranks
    exits 0 '3 of 4 ranks count as zero' "pf-where 'name == \"io\"' run.pf | pf-imbalance"
    equal "$(tail -n 1 stdout)" "$(pf-imbalance run.pf | tail -n 1)"
}

test_a_table_is_no_rank() {
    four_ranks
    printf 'src,dst,bytes\n0,1,5\n' >table.csv
    pf-parse rank-?.json table.csv | pf-nest | pf-imbalance | cmp - <(pf-imbalance run.pf)
}

test_another_unit() {
    four_ranks
    prints 'pf-imbalance --over rank,tid --top 1 run.pf | cut -f 2,3,7-' <<EOF
median_us|mean_us|slowest_rank|slowest_tid|name
0.000|1.600|0|1|io
EOF
    exits 2 'both --by and --over' 'pf-imbalance --by rank run.pf'
    exits 0 'only one pid' 'pf-imbalance --over pid run.pf'
}

test_zeros_fall_between_negative_and_positive_values() {
    nested 'X f 0 1 "tid":1,"args":{"x":-6}' 'X f 0 1 "tid":2,"args":{"x":1.5}' \
        'X g 0 1 "tid":3,"args":{"x":-3}' >in.pf
    prints 'pf-imbalance --over tid --value args.x in.pf' <<EOF
min|median|mean|max|imbalance|saving|slowest_tid|name
-6|0|-1.5|1.5||3|2|f
-3|0|-1|0||1||g
EOF
}

test_a_rank_that_is_only_a_place_has_its_file_named() {
    trace 'X f 0 1' >alpha.json
    trace 'X f 0 3' >beta.json
    prints 'pf-parse alpha.json beta.json | pf-nest | pf-imbalance | cut -f 7-' <<EOF
slowest_rank|slowest_file|name
1|beta.json|f
EOF
}

test_finds_the_slow_rank() {
    make-trace --ranks 64 --slow 17 --spans 200 --dir run
    pf-parse run | pf-nest | pf-imbalance --top 5 >top
    equal "$(awk -F '\t' 'NR > 1 && $8 !~ /^MPI_/ { print $7 }' top | sort -u)" 17
}

test_a_filter_does_not_hide_files() {
    four_ranks
    exits 0 '3 of 4 files count as zero' "pf-where 'name == \"io\"' run.pf | pf-imbalance --over file"
    equal "$(tail -n 1 stdout | xargs)" '0.000 0.000 2.000 8.000 4 6.000 rank-0.json io'
}

test_says_that_tallies_have_no_self() {
    nested 'X f 0 4' >in.pf
    echo '{"name":"read","pid":1,"ts":9,"ph":3,"args":{"dft_cnt":1,"dur":12}}' |
        pf-parse | pf-nest >>in.pf
    exits 0 'a tally tells no self time' 'pf-imbalance --value self in.pf'
    exits 0 'a tally tells no self time' 'pf-reduce -b --by rank,name in.pf | pf-imbalance --value self'
}

test_the_ratio_is_not_of_a_rounded_mean() {
    nested 'X f 0 0.001 "tid":1' 'X g 0 0 "tid":2' 'X g 0 0 "tid":3' >in.pf
    equal "$(pf-imbalance --over tid --top 1 in.pf | cut -f 5 | xargs)" 'imbalance 3'
}

test_steps_compare_whatever_their_numbers() {
    trace 'X Step#9 0 100' >rank0.json
    trace 'X Step#12 0 100' >rank1.json
    equal "$(pf-parse rank?.json | pf-nest | pf-imbalance | tail -n +2 | cut -f 1,6,8)" \
        $'100.000\t0.000\tStep#N'
}

test_waiting_in_a_communication_kernel_is_no_saving() {
    trace 'X gemm 0 5 "cat":"cpu_op"' "$(on_gpu kernel 7 gemm 0 10)" \
        "$(on_gpu kernel 7 ncclKernel_AllReduce 10 90)" >rank0.json
    trace 'X gemm 0 5 "cat":"cpu_op"' "$(on_gpu kernel 7 gemm 0 90)" \
        "$(on_gpu kernel 7 ncclKernel_AllReduce 90 10)" >rank1.json
    pf-parse rank?.json | pf-nest >in.pf
    prints 'pf-imbalance in.pf | cut -f 4,6-' <<EOF
max_us|saving_us|slowest_rank|on|name
90.000|40.000|1|GPU|gemm
5.000|0.000|0|host|gemm
90.000|||GPU|ncclKernel_AllReduce
EOF
    pf-reduce -b --by rank,device,name in.pf | pf-imbalance | cmp - <(pf-imbalance in.pf)
}

# Rank 1 loads for 60 us, while rank 0 waits for it in CALL, below two calls of step.
late_rank() {
    local cat='"cat":"cpu_op"'
    trace "X step 0 100 $cat" "X load 0 10 $cat" "X step 10 80 $cat" "X $1 20 60 \"cat\":\"$2\"" >rank0.json
    trace "X step 0 100 $cat" "X load 0 60 $cat" "X step 60 30 $cat" "X $1 70 10 \"cat\":\"$2\"" >rank1.json
    pf-parse rank?.json | pf-nest >in.pf
}

test_waiting_blames_neither_the_call_nor_its_callers() {
    local call
    for call in cudaStreamSynchronize/cuda_runtime hipMemcpyAsync/cuda_runtime \
        gloo:all_reduce/user_annotation MPI_Allreduce/MPI; do
        late_rank "${call%/*}" "${call#*/}"
        prints 'pf-imbalance in.pf | cut -f 1,4,6-' <<EOF
min_us|max_us|saving_us|slowest_rank|name
10.000|60.000|25.000|1|load
40.000|90.000|25.000|1|step
10.000|60.000|||${call%/*}
EOF
        pf-reduce -b --by rank,name in.pf | pf-imbalance | cmp - <(pf-imbalance in.pf)
    done
    equal "$(pf-imbalance --by path in.pf | cut -f 7 | xargs)" 'slowest_rank 1 1 0'
    equal "$(pf-imbalance --value dur in.pf | grep step | cut -f 1,4 | xargs)" '100.000 100.000'
    # A caller that a filter has dropped is charged nothing.
    equal "$(pf-where 'name != "step" || rank == 1' in.pf | pf-imbalance | grep step | cut -f 1,4 | xargs)" \
        '0.000 90.000'
}

test_a_wait_within_a_wait_is_taken_out_once() {
    nested 'X step 0 100 "cat":"cpu_op"' 'X gloo:barrier 10 50 "cat":"user_annotation"' \
        'X cudaDeviceSynchronize 20 30 "cat":"cuda_runtime"' >in.pf
    equal "$(pf-imbalance in.pf | grep step | cut -f 4)" 50.000
}

test_a_rank_without_tasks_counts_as_zero() {
    cat >step.dat <<EOF
 000 0 0 0 0 1000 9000 7 8 9 0 0 1000000000
 000 0 1 0 1 2000 8000 10 0 0 0 0 -1
 001 0 0 0 0 1000 9000 7 8 9 0 0 1000000000
EOF
    pf-parse step.dat | pf-nest >in.pf
    pf-imbalance --by kind in.pf >expected
    equal "$(tail -n 1 expected | cut -f 1,3-5 | xargs)" '0.000 3.000 6.000 2'
    pf-where 'dur > 1us' in.pf | pf-imbalance --by kind | cmp - expected
    pf-reduce -b --by rank,kind in.pf | pf-imbalance --by kind | cmp - expected
}
