# shellcheck shell=bash disable=SC2016 # awk's dollars
# pf-link, and what other tools make of its fields.
# shellcheck source=tests/gpu.sh
source "$ROOT/tests/gpu.sh"

work() {
    pf-where 'has(device)' | pf-cat --to tsv --fields "$1" | tail -n +2
}

one_step() {
    linked "$(annotation ProfilerStep#3 10 100)" "$(annotation forward 11 50)" "$(module Net_0 12 40)" \
        "$(module Linear_0 13 20)" "$(op aten::linear 14 15 1 '"Input Dims":[[9]]')" \
        "$(op aten::addmm 15 8 1 '"Input Dims":[[4,8]],"Sequence number":5')" "$(launch 16 11)" \
        "$(launch 25 12)" "$(op aten::relu 40 6 1 '"Sequence number":6')" "$(launch 41 13)" \
        "$(op AddmmBackward0 70 20 2 '"Sequence number":5,"Fwd thread id":1')" "$(op aten::mm 71 9 2)" \
        "$(launch 72 14 2)" "$(launch 120 15 2)" \
        "$(kernel old 5 4 3)" "$(kernel gemm 17 10 11)" "$(kernel bias 30 3 12)" "$(kernel relu 50 1 13)" \
        "$(kernel gemm 130 20 14)" "$(kernel late 150 2 15)"
}

test_work_gets_what_is_innermost_around_its_launch() {
    prints 'one_step | work name,operator,shapes,module,annotation,step,launch_delay' <<'EOF'
old||||||
gemm|aten::addmm|[[4,8]]|nn.Module: Linear_0|forward|ProfilerStep#3|0.000
bias|aten::linear|[[9]]|nn.Module: Linear_0|forward|ProfilerStep#3|3.000
relu|aten::relu||nn.Module: Net_0|forward|ProfilerStep#3|7.000
gemm|aten::mm||nn.Module: Linear_0||ProfilerStep#3|56.000
late||||||28.000
EOF
}

test_work_with_no_launch_is_told_and_shown() {
    exits 0 '1 of 6 device events \(4.00 us of 40.0 us\) have no launch' 'one_step | work launch_path'
    prints 'sed -n "1p;5,6p" stdout' <<'EOF'
(no launch);old
AddmmBackward0;aten::mm;cudaLaunchKernel;gemm
cudaLaunchKernel;late
EOF
}

test_a_tree_by_launch_path() {
    prints 'one_step | pf-tree --path launch_path --to folded | sed "s/nn.Module: //g"' <<'EOF'
[GPU 0];AddmmBackward0;aten::mm;cudaLaunchKernel;gemm 20000
[GPU 0];ProfilerStep#3;forward;Net_0;Linear_0;aten::linear;aten::addmm;cudaLaunchKernel;gemm 10000
[GPU 0];ProfilerStep#3;forward;Net_0;Linear_0;aten::linear;cudaLaunchKernel;bias 3000
[GPU 0];ProfilerStep#3;forward;Net_0;aten::relu;cudaLaunchKernel;relu 1000
[GPU 0];(no launch);old 4000
[GPU 0];cudaLaunchKernel;late 2000
EOF
    one_step | pf-flame --path launch_path -o flame.svg
    grep -q 'aten::addmm' flame.svg
    equal "$(one_step | pf-reduce -b --by launch_path | pf-tree --path launch_path --to folded)" \
        "$(one_step | pf-tree --path launch_path --to folded)"
    exits 2 launch_path 'nested "X a 1 2" | pf-tree --path launch_path'
}

test_a_graph_launches_many_kernels() {
    prints 'linked "$(call cudaGraphLaunch 1 4 9)" "$(kernel a 8 1 9)" "$(kernel b 9 1 9 8)" |
        work launch_path,launch_delay' <<'EOF'
cudaGraphLaunch;a|3.000
cudaGraphLaunch;b|4.000
EOF
}

test_ids_and_steps_stay_within_their_file() {
    trace "$(annotation ProfilerStep#1 1 90)" "$(op a 2 9)" "$(launch 3 1)" "$(kernel k 9 1 1)" >rank-0.json
    trace "$(op b 2 9 2)" "$(launch 3 1 2)" "$(kernel k 9 1 1)" >rank-1.json
    trace "$(kernel k 9 1 1)" >rank-2.json
    prints 'pf-parse rank-?.json | pf-nest | pf-link | work rank,operator,step' <<'EOF'
0|a|ProfilerStep#1
1|b|
2||
EOF
}

test_a_field_that_the_trace_cannot_fill_is_empty() {
    prints 'linked "$(launch 1 1)" "$(kernel k 9 4 1)" | pf-where "has(device)" |
        pf-reduce --by operator,shapes,step --stats sum' <<'EOF'
sum_us|operator|shapes|step
4.000|||
EOF
}

test_callers_that_a_filter_dropped_stay_in_the_path() {
    prints 'nested "$(op a 1 9)" "$(op b 2 6)" "$(launch 3 1)" "$(op c 20 9)" "$(launch 21 2)" "$(kernel k 9 1 1)" \
        "$(kernel k 30 1 2)" | pf-where "cat != \"cpu_op\"" | pf-link | work launch_path' <<'EOF'
a;b;cudaLaunchKernel;k
c;cudaLaunchKernel;k
EOF
}

test_all_else_stays_and_linking_again_changes_nothing() {
    local fields=kind,name,pid,tid,ts,dur,self,path,args.correlation,device,class
    make-gpu-trace --steps 40 | pf-parse | pf-nest >nested.pf
    pf-link nested.pf >linked.pf
    cmp <(pf-cat --to tsv --fields $fields nested.pf) <(pf-cat --to tsv --fields $fields linked.pf)
    cmp <(pf-cat --to jsonl linked.pf) <(pf-link linked.pf | pf-cat --to jsonl)
    cmp linked.pf <(pf-link --mem 1M -j 1 nested.pf)
    cmp linked.pf <(pf-link -j 4 nested.pf)
    equal "$(pf-where 'has(device) && !has(step)' linked.pf | pf-cat --to jsonl)" ''
    pf-cat --to tsv linked.pf >linked.tsv
    equal "$(head -n 1 linked.tsv | sed 's/.*bytes.//' | tr '\t' ,)" \
        launch_path,operator,shapes,module,annotation,step,launch_delay,bus_bandwidth
}

collectives() {
    local rank durs=(1000 400 100)
    for rank in 0 1 2; do
        trace "$(launch 1 1)" "$(annotation nccl:all_to_all 10 9)" "$(launch 11 2)" "$(launch 30 3)" \
            "$(kernel ncclDevKernel_Generic $((rank * 5000 + 10)) "${durs[rank]}" 1 7 \
                '"Collective name":"allreduce","In msg nelems":75000,"dtype":"Float","Group size":3')" \
            "$(kernel ncclKernel_SendRecv 20000 $((rank + 5)) 2)" \
            "$(kernel ncclKernel_SendRecv 30000 $((rank + 50)) 3)" >rank-$rank.json
    done
}

test_collectives_wait_for_the_shortest() {
    collectives
    exits 0 'left out 153 us of 1.67 ms of communication' \
        'pf-parse rank-?.json | pf-nest | pf-link | work rank,wait,cause,waits_for,bus_bandwidth'
    prints 'cat stdout' <<'EOF'
0|900.000|wait_nxn|2|4000000000
0|0.000|||
0||||
1|300.000|wait_nxn|2|4000000000
1|1.000|wait_nxn|0|
1||||
2|0.000|||4000000000
2|2.000|wait_nxn|0|
2||||
EOF
}

test_a_sendrecv_kernel_is_matched_within_the_collective_that_launched_it() {
    local rank names=(nccl:all_to_all nccl:all_reduce)
    for rank in 0 1; do
        trace "$(annotation "${names[rank]}" 1 9)" "$(launch 2 1)" "$(annotation "${names[1 - rank]}" 11 9)" \
            "$(launch 12 2)" "$(kernel ncclKernel_SendRecv 100 $((rank ? 7 : 50)) 1)" \
            "$(kernel ncclKernel_SendRecv 200 $((rank ? 80 : 5)) 2)" >rank-$rank.json
    done
    prints 'pf-parse rank-?.json | pf-nest | pf-link | work rank,annotation,wait' <<'EOF'
0|nccl:all_to_all|0.000
0|nccl:all_reduce|0.000
1|nccl:all_reduce|2.000
1|nccl:all_to_all|30.000
EOF
}

test_the_gpus_of_one_rank_are_not_lined_up() {
    trace "$(kernel ncclKernel_AllReduce 1 5 1 7 '"device":0')" \
        "$(kernel ncclKernel_AllReduce 1 9 2 8 '"device":1')" >both.json
    exits 0 'rank 0 has collectives on several GPUs' 'pf-parse both.json | pf-nest | pf-link'
}

test_linking_after_a_clip_says_what_is_lost() {
    local rank
    for rank in 0 1; do
        trace "$(launch 1 1)" "$(annotation step 10 90)" "X MPI_Barrier 11 5" "$(launch 20 2)" \
            "$(kernel k 15 5 1)" "$(kernel ncclKernel_AllReduce 30 $((rank + 5)) 2)" >rank-$rank.json
    done
    exits 0 'pf-clip may have dropped those launches' \
        'pf-parse rank-?.json | pf-nest | pf-clip --during step | pf-link | work name'
    equal "$(xargs <stdout)" 'k ncclKernel_AllReduce k ncclKernel_AllReduce'
}

test_one_rank_has_a_bandwidth_but_no_wait() {
    collectives
    exits 0 'bus_bandwidth counts waiting' 'pf-parse rank-0.json | pf-nest | pf-link | work bus_bandwidth'
    equal "$(head -n 1 stdout)" 400000000
}

test_thinned_collectives_get_no_wait() {
    collectives
    exits 0 'pf-where may have dropped' \
        'pf-parse rank-?.json | pf-nest | pf-where "dur != 400us" | pf-link | pf-cat --to jsonl'
    equal "$(grep -c '"wait' stdout || true)" 0
}

# flow PHASE TS ID [STREAM]
flow() {
    echo "$1 ac2g $2 \"cat\":\"ac2g\",\"id\":$3,\"bp\":\"e\",${4:+\"pid\":0,}\"tid\":${4:-1}"
}

# The device is a step behind.
behind() {
    linked "$(annotation ProfilerStep#1 10 10)" "$(annotation ProfilerStep#2 20 10)" "$(annotation ProfilerStep#3 30 30)" \
        "$(launch 11 5)" "$(flow s 11 5)" "$(launch 21 6)" "$(flow s 21 6)" "$(launch 31 7)" "$(flow s 31 7)" \
        "$(call cudaGetDevice 25 1 8)" "$(flow f 25 8)" "$(kernel old 12 10 1)" \
        "$(kernel a 22 13 5)" "$(flow f 22 5 7)" "$(kernel b 35 10 6)" "$(flow f 35 6 7)" "$(kernel c 45 10 7)" \
        "$(flow f 45 7 7)" "$(device_span gpu_user_annotation of_b 35 10 0)" 2>/dev/null
}

test_clipping_keeps_what_a_step_launched() {
    prints 'behind | pf-clip --during ProfilerStep#2 | pf-where "pid == 0 && kind != \"flow\"" |
        pf-sort -k name | pf-cat --to tsv --fields name,ts,dur' <<'EOF'
name|ts_us|dur_us
b|35.000|10.000
of_b|35.000|10.000
EOF
    equal "$(behind | pf-clip --outside --during ProfilerStep#2 | work name | xargs)" 'old a c'
    equal "$(behind | pf-clip --during ProfilerStep#2 --every 10us | work name,bin | xargs)" 'b 20.000 b 30.000'
    equal "$(behind | pf-clip --during b | work name,dur | xargs)" 'b 10.000'
    exits 0 'left out 1 device event that ran in that time' 'behind | pf-clip --during ProfilerStep#1 | work name'
    equal "$(cat stdout)" a
}

test_a_clipped_export_has_whole_arrows() {
    prints 'behind | pf-clip --during ProfilerStep#2 | pf-cat --to chrome | pf-parse | pf-where "kind == \"flow\"" |
        pf-cat --to tsv --fields phase,id | sort' <<'EOF'
f|6
phase|id
s|6
EOF
}

test_other_steps_are_not_idle_time() {
    equal "$(behind | pf-clip --during '/#[13]/' 2>/dev/null | pf-overlap | awk '$2 == "0" && $6 { print $3, $5 }')" \
        'compute 23.000'
}

test_collectives_of_a_clipped_step_can_be_lined_up() {
    make-gpu-trace --slow 1 -o rank-0.json && make-gpu-trace --slow 1 --rank 1 -o rank-1.json
    equal "$(pf-parse rank-?.json | pf-nest | pf-link | pf-clip --during ProfilerStep#2 | pf-skew --top 1 |
        cut -f 1,2 | tail -n 1)" $'1\t12'
}

test_imbalance_leaves_out_only_the_waiting() {
    local rank
    for rank in 0 1; do
        trace 'X step 1 100' "X work 1 $((rank ? 80 : 20))" "X MPI_Barrier $((rank ? 81 : 21)) $((rank ? 10 : 70))" \
            >rank-$rank.json
    done
    pf-parse rank-?.json | pf-nest | pf-link >run.pf
    prints 'pf-imbalance run.pf | awk -F"\t" "{ print \$1, \$4, \$NF }" | sort' <<'EOF'
10.000 10.000 MPI_Barrier
20.000 80.000 work
40.000 100.000 step
min_us max_us name
EOF
    equal "$(pf-where 'wait > 0' run.pf | pf-cat --to tsv --fields wait,cause,waits_for | tail -n 1)" $'60.000\twait_barrier\t1'
}

test_messages() {
    exits 0 'nothing to link: the input has no device work' 'linked "X a 1 2" | pf-reduce'
    equal "$(wc -l <stdout)" 2
    exits 1 'pf-nest' 'trace "X a 1 2" | pf-parse | pf-link'
    exits 2 'pf-link gives it' 'nested "X a 1 2" | pf-tree --path launch_path'
    exits 1 'link before that' 'nested "X a 1 2" | pf-sort -k dur | pf-link'
}

# by FIELD: the rows of a table in ../shared/gpu/expected, from linked records.
by() {
    pf-where 'has(device)' --set "key=has(launch_delay) ? (has($1) ? $1 : \"(no $1)\") : \"(no launch)\"" |
        pf-reduce --by rank,key --stats count,sum | awk -F'\t' -v OFS='\t' 'NR > 1 { print $3, $1, $2, $4 }'
}

test_real_runs_by_operator_and_step() {
    needs_shared
    local run rank
    for run in $(runs_in exact_by_step); do
        real_run "$run" >run.pf
        rank=$(expected exact_by_step "$run" | cut -f 1 | uniq)
        pf-where "rank == $rank" run.pf >rank.pf
        diff <(expected exact_by_step "$run" | sort) <(by step <rank.pf | sort) || fail "$run by step"
        diff <(expected exact_by_operator "$run" | sort) <(by operator <rank.pf | sed -n 1,8p | sort) ||
            fail "$run by operator"
    done
}

test_a_real_step_that_the_device_ran_late() {
    needs_shared
    prints 'real_run mi300_resnet | pf-clip --during ProfilerStep#16 | by step' <<'EOF'
0|895|22935.406|ProfilerStep#16
EOF
}

test_real_collectives() {
    needs_shared
    local run
    for run in $(runs_in exact_collectives); do
        real_run "$run" | pf-where 'has(wait)' | pf-sort -k rank,ts | pf-cat --to tsv --fields rank,dur,wait,waits_for |
            awk -F'\t' 'NR > 1 { n = calls[$1]++; waited[n] += $3; if ($2 > longest[n]) longest[n] = $2
                                 if ($4 != "") { shortest[n] = $2 - $3; last[n] = $4 } }
                        END { for (i = 0; i <= n; i++)
                                  printf "%d\t%.3f\t%.3f\t%.3f\t%d\n", i, shortest[i], longest[i], waited[i], last[i] }' >got
        expected exact_collectives "$run" | cut -f 1,3-6 >wanted
        # These traces were sampled, and lack other calls on each rank. The table goes by order
        # alone, and so pairs an all-to-all with an all-reduce in two calls.
        [ "$run" != sampled_2rank ] || sed -i '/^[67]\t/d' wanted got
        diff wanted got || fail "$run"
    done
    equal "$(real_run dlrm_8rank | pf-reduce --value wait --by waits_for --stats sum --top 1 | tail -n 1)" $'35543.000\t7'
}
