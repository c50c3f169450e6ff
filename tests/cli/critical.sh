# shellcheck shell=bash disable=SC2016 # awk's dollars
# pf-critical.
# shellcheck source=tests/gpu.sh
source "$ROOT/tests/gpu.sh"

# The stretches as NAME:DUR, with a ? after an inferred wait.
stretches() {
    pf-critical | pf-cat --to tsv --fields name,dur,inferred |
        awk -F'\t' 'NR > 1 { printf "%s%s%s:%g", (NR > 2 ? " " : ""), $3 ? "?" : "", $1, $2 }'
}

# told KIND TS CORRELATION TID [ARGS]
told() {
    device_span cuda_sync "${1// /\\u0020}" "$2" 1 "$3" "$4" "${5-}"
}

test_a_host_that_is_late_is_the_path() {
    equal "$(linked "$(op a 10 10)" "$(launch 12 1)" "$(kernel k 15 3 1)" "$(op b 30 10)" "$(launch 32 2)" \
        "$(kernel k 37 8 2)" | stretches)" \
        'a:2 cudaLaunchKernel:2 a:6 (untraced):10 b:2 cudaLaunchKernel:2 (queued):3 k:8'
}

test_a_blocking_call_leads_to_the_device() {
    exits 0 'does not tell what 1 wait on the path was for' 'linked "$(annotation step 1 110)" "$(launch 2 1)" \
        "$(launch 5 2)" "$(call cudaDeviceSynchronize 10 92 3)" "$(kernel a 6 40 1)" "$(kernel b 47 53 2)" | stretches'
    equal "$(cat stdout)" \
        'step:1 cudaLaunchKernel:2 (queued):2 a:40 (between kernels):1 b:53 ?cudaDeviceSynchronize:2 step:9'
}

test_a_told_wait_beats_a_later_kernel() {
    local events=("$(launch 1 1)" "$(launch 4 2)" "$(call cudaStreamSynchronize 10 92 3)" "$(kernel a 3 95 1)"
        "$(kernel other 6 94 2 8)")
    equal "$(linked "${events[@]}" "$(told 'Stream Sync' 11 3 7 '"stream":7')" | stretches 2>notes)" \
        'cudaLaunchKernel:2 a:95 cudaStreamSynchronize:4'
    equal "$(cat notes)" ''
    equal "$(linked "${events[@]}" | stretches)" \
        'cudaLaunchKernel:2 (untraced):1 cudaLaunchKernel:2 other:94 ?cudaStreamSynchronize:2'
}

test_a_stream_waits_for_an_event_of_another() {
    local events=("$(launch 1 1)" "$(launch 4 3)" "$(launch 10 5)" "$(kernel a 3 80 1)" "$(kernel later 83 4 3)"
        "$(kernel b 90 10 5 8)")
    equal "$(linked "${events[@]}" \
        "$(told 'Stream Wait Event' 8 4 8 '"wait_on_stream":7,"wait_on_cuda_event_record_corr_id":2')" | stretches)" \
        'cudaLaunchKernel:2 a:80 (stream wait):7 b:10'
    equal "$(linked "${events[@]}" | stretches)" 'cudaLaunchKernel:2 a:80 later:4 ?(stream wait):3 b:10'
}

test_a_copy_waits_only_for_itself() {
    equal "$(linked "$(launch 1 1)" "$(call cudaMemcpyAsync 10 50 2)" "$(op next 60 90)" "$(kernel a 3 40 1)" \
        "$(copy c 70 5 2 8)" | stretches)" 'cudaLaunchKernel:2 (untraced):7 cudaMemcpyAsync:50 next:90'
    equal "$(linked "$(launch 1 1)" "$(call cudaMemcpy 10 50 2)" "$(kernel a 3 40 1)" "$(copy c 44 15 2)" | stretches)" \
        'cudaLaunchKernel:2 a:40 (between kernels):1 c:15 cudaMemcpy:1'
}

test_the_path_follows_the_backward_pass_to_its_thread() {
    local backward='"Sequence number":1,"Fwd thread id":1'
    equal "$(linked "$(annotation ProfilerStep#1 1 200)" "$(op f 2 8 1 '"Sequence number":1')" "$(op step 180 10)" \
        "$(op b1 40 50 2 "$backward")" "$(op b2 95 70 2 "$backward")" "$(call cudaEventQuery 100 110 9 3)" | stretches)" \
        'ProfilerStep#1:1 f:8 ?(thread handover):30 b1:50 (untraced):5 b2:70 ?ProfilerStep#1:15 step:10 ProfilerStep#1:11 (untraced):9'
}

test_a_thread_that_wakes_waited_for_the_one_that_drove_the_device() {
    local events=("$(op forward 1 3000)" "$(launch 2990 1)" "$(kernel k 2995 5 1)" "$(op backward 3010 100 2)")
    equal "$(linked "${events[@]}" | stretches)" 'forward:2989 cudaLaunchKernel:2 ?(thread handover):18 backward:100'
    equal "$(linked "$(launch 1 1)" "$(call cudaDeviceSynchronize 10 92 2)" "$(kernel k 3 97 1)" "$(op b 110 5 2)" | stretches)" \
        'cudaLaunchKernel:2 k:97 ?cudaDeviceSynchronize:2 ?(thread handover):8 b:5'
    # Neither a short pause nor a call that launches nothing is a sign of that.
    equal "$(linked "${events[@]}" "$(op early 1 2900 2)" | stretches)" 'early:2900 (untraced):109 backward:100'
    equal "$(linked "$(call cudaEventQuery 1 3000 1)" "$(op b 3010 100 2)" | stretches)" '(untraced):3009 b:100'
}

test_work_with_no_launch_is_on_the_path() {
    equal "$(linked "$(op a 1 5)" "$(kernel k 10 5 1)" "$(kernel k 20 5 2)" | stretches)" \
        '(no launch):9 k:5 (no launch):5 k:5'
}

# Prints the length of the path, and fails unless each stretch starts where the last has ended.
length_of_path() {
    pf-critical 2>/dev/null | pf-where 'kind == "span"' | pf-cat --to tsv --fields offset,dur,self |
        awk 'NR > 2 && ($1 - end) ^ 2 > 1e-7 || NR > 1 && $2 != $3 { exit 1 }
             NR > 1 { end = $1 + $2; sum += $2 } END { printf "%.3f", sum }'
}

length_of_run() {
    pf-where 'kind == "span" && (ts || dur)' | pf-cat --to tsv --fields offset,dur |
        awk 'NR == 2 || NR > 2 && $1 < first { first = $1 } NR > 1 && $1 + $2 > last { last = $1 + $2 }
             END { printf "%.3f", last - first }'
}

test_the_parts_add_up_to_the_step() {
    make-gpu-trace --steps 60 | pf-parse | pf-nest | pf-link >run.pf 2>/dev/null
    pf-clip --during ProfilerStep#7 run.pf >step.pf
    equal "$(length_of_path <step.pf)" "$(pf-where 'name == "ProfilerStep#7"' run.pf | pf-awk '{ printf "%.3f", dur }')"
    equal "$(length_of_path <run.pf)" "$(length_of_run <run.pf)"
    cmp <(pf-critical -j 4 run.pf) <(pf-critical --mem 1M -j 1 run.pf)
}

test_time_that_was_clipped_away_is_on_no_path() {
    equal "$(linked "$(op a 10 10)" "$(op b 20 30)" "$(op a 50 10)" | pf-clip --during a | stretches)" 'a:10 a:10'
}

test_other_tools_take_the_path() {
    linked "$(op a 10 10)" "$(op b 12 5)" "$(launch 13 1)" "$(kernel k 16 30 1)" | pf-critical >path.pf
    prints 'pf-tree path.pf | cut -f 2,3,6' <<'EOF'
total_us|self_us|name
5.000|2.000|a
3.000|1.000|b
2.000|2.000|cudaLaunchKernel
31.000|0.000|[GPU 0]
30.000|30.000|k
1.000|1.000|(queued)
EOF
    pf-timeline path.pf -o path.svg
    equal "$(pf-cat --to chrome path.pf | grep -c '"ph":"X"')" 5
}

test_each_file_has_a_path() {
    make-gpu-trace -o rank-0.json && make-gpu-trace --rank 1 -o rank-1.json
    exits 0 'each of the 2 files has a path' \
        'pf-parse rank-?.json | pf-nest | pf-link | pf-critical | pf-reduce --by rank --stats sum'
    equal "$(tail -n +2 stdout | cut -f 1 | uniq)" "$(pf-parse rank-0.json | pf-nest | length_of_run)"
}

test_messages() {
    exits 1 'put pf-link in front' 'nested "X a 1 2" | pf-critical'
    exits 1 'no spans' 'linked "i a 1" | pf-critical'
    exits 1 'in order' 'linked "X a 1 2" | pf-sort -k dur | pf-critical'
    exits 1 'a filter has dropped' 'linked "$(kernel j 1 1 0)" "$(launch 5 1)" "$(kernel k 9 2 1)" | pf-where "has(device)" | pf-critical'
}

test_real_paths_add_up() {
    needs_shared
    local run
    for run in alexnet event_sync event_sync_multi h100_bert vllm_graph mi300_resnet ns_resolution resnet50_2021 mtia_train; do
        real_run $run >run.pf
        equal "$run $(length_of_path <run.pf)" "$run $(length_of_run <run.pf)"
    done
    real_run dlrm_8rank | pf-where 'rank == 0' | pf-clip --during ProfilerStep#10 >step.pf
    equal "$(length_of_path <step.pf)" 14455.000
    pf-critical step.pf | pf-reduce --top 1 | grep -q ncclKernel_SendRecv
}
