# shellcheck shell=bash
# pf-idle on traces. swift.sh has it on task dumps.

test_time_is_divided_among_the_threads() {
    trace 'X main 10 20' 'X f 12 3' 'X overlap 25 10' 'X g 40 10' 'X touching 50 5' 'X untimed 0 0' \
        'X w 20 90 "tid":2' 'M thread_name 0 "tid":10,"args":{"name":"asleep"}' >t.json
    prints 'pf-parse t.json | pf-nest | pf-idle --gaps' <<'EOF'
rank|pid|tid|spans|busy_us|before_us|between_us|after_us|idle|gaps|gap_min_us|gap_mean_us|gap_max_us|thread|file
0|1|1|6|40.000|0.000|5.000|55.000|0.6|2|0.000|2.500|5.000||t.json
0|1|2|1|90.000|10.000|0.000|0.000|0.1|0|0.000|0.000|0.000||t.json
0|1|10|0|0.000|100.000|0.000|0.000|1|0|0.000|0.000|0.000|asleep|t.json
EOF
    prints 'pf-parse t.json | pf-idle --per-rank | cut -f 1-7' <<'EOF'
rank|threads|spans|busy_us|before_us|between_us|after_us
0|3|7|130.000|110.000|5.000|55.000
EOF
}

test_a_selection_keeps_the_window_of_its_file() {
    nested 'X main 0 100' 'X work 10 20' 'X work 60 10' 'b io 0 "id":1' 'e io 90 "id":1' >t.pf
    prints "pf-where 'name == \"work\"' t.pf | pf-idle | tail -n +2 | cut -f 5-9" \
        <<<'30.000|10.000|30.000|30.000|0.7'
    exits 0 'dropped count as idle.*use pf-clip' "pf-where 'offset > 50us' t.pf | pf-idle"
    prints 'pf-idle t.pf | tail -n +2 | cut -f 4-9' <<<'3|100.000|0.000|0.000|0.000|0'
}

test_order_and_memory_change_nothing() {
    make-trace --spans 60000 --threads 5 --shuffle | pf-parse >t.pf
    pf-nest t.pf | pf-where 'depth > 2' >deep.pf
    pf-idle deep.pf --gaps >expected.tsv
    pf-sort --key name deep.pf | pf-idle --gaps --mem 1M --tmp . | diff - expected.tsv
    diff <(pf-idle t.pf) <(pf-nest t.pf | pf-idle)
    diff <(pf-reduce deep.pf --by tid --stats total --sort tid | cut -f 1) <(cut -f 5 expected.tsv |
        sed 1s/busy/total/)
}

test_what_it_cannot_measure() {
    exits 1 'put pf-nest in front' "trace 'B f 0' 'E f 5' | pf-parse | pf-idle"
    exits 1 'no spans on any thread' "pf-parse $ROOT/examples/mosaic.csv | pf-idle"
}

test_a_selection_keeps_the_steps_and_the_idle_threads() {
    printf '%s\n' '0 0 0 0 0 1000 1100 0 0 0 0 0 1000000' '0 1 1 0 1 1010 1030 0 0 0 0 0 -1' \
        '1 0 0 0 0 1000 1200 0 0 0 0 0 1000000' '1 0 1 0 1 1050 1060 0 0 0 0 0 -1' |
        pf-parse --labels 2017 >d.pf
    pf-where 'dur > 0' d.pf | pf-idle | diff - <(pf-idle d.pf)
    pf-nest d.pf | pf-where 'dur > 0' | pf-idle --per-rank | diff - <(pf-idle --per-rank d.pf)
    prints "pf-where 'rank == 1 && dur > 0' d.pf | pf-idle | tail -n +2 | cut -f 1,3,5,6" \
        <<<$'1|0|10.000|50.000\n1|1|0.000|200.000'
    prints "pf-where 'tid == 1' d.pf | pf-idle | tail -n +2 | cut -f 1,3,5" <<<$'0|1|20.000\n1|1|0.000'
}

two_threads() {
    pf-idle --gaps | sed -n 2,3p | cut -f 5-10
}

test_time_that_was_clipped_away_is_not_idle() {
    nested 'X main 0 100' 'X solve 10 10' 'X io 20 25' 'X solve 40 0 "tid":3' 'X solve 50 10' \
        'X solve 80 10' 'X w 15 2 "tid":2' 'X w 54 28 "tid":2' >t.pf
    prints 'pf-clip --during solve t.pf | two_threads' <<'EOF'
30.000|0.000|0.000|0.000|0|0
10.000|5.000|7.000|8.000|0.6666666666666666|1
EOF
    prints "pf-clip --during solve t.pf | pf-clip --start 18us --end 70us | pf-nest | two_threads" <<'EOF'
12.000|0.000|0.000|0.000|0|0
6.000|6.000|0.000|0.000|0.5|0
EOF
    prints 'pf-clip --during solve t.pf | pf-clip --during w | two_threads' <<'EOF'
10.000|0.000|0.000|0.000|0|0
10.000|0.000|0.000|0.000|0|0
EOF
    prints 'pf-clip --start 50us --end 60us t.pf | two_threads' <<'EOF'
10.000|0.000|0.000|0.000|0|0
6.000|4.000|0.000|0.000|0.4|0
EOF
}

test_each_file_has_its_own_windows() {
    trace 'X solve 0 10' 'X solve 90 10' >rank-0.json
    trace 'X solve 0 100' 'X w 0 25 "tid":2' >rank-1.json
    prints 'pf-parse rank-* | pf-nest | pf-clip --during solve | pf-idle | tail -n +2 | cut -f 1,5,9' \
        <<<$'0|20.000|0\n1|100.000|0\n1|25.000|0.75'
}

test_many_threads_stay_within_the_memory() {
    awk 'BEGIN { print "["; for (i = 0; i < 400000; i++)
        printf "{\"ph\":\"X\",\"name\":\"f\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":1},\n", i % 200000, i }' |
        pf-parse >t.pf
    prints 'pf-idle --per-rank --mem 1M --tmp . t.pf | tail -n 1 | cut -f 2-4' <<<'200000|400000|400000.000'
    pf-idle --mem 4M --tmp . t.pf | awk 'NR > 1 && ($3 != NR - 2 || $4 != 2) { exit 1 }'
    [ "$VARIANT" = sanitize ] || [ "$(peak_mb pf-idle --mem 4M --tmp . t.pf)" -lt 32 ]
}

on_gpu() {
    echo "X $1 $2 $3 \"cat\":\"$4\",\"pid\":$5,\"tid\":$6"
}

test_a_gpu_is_busy_when_any_stream_is_and_ranges_are_no_work() {
    nested 'X forward 0 100 "cat":"cpu_op","pid":9' "$(on_gpu a 10 20 kernel 0 7)" \
        "$(on_gpu b 20 20 kernel 0 8)" "$(on_gpu c 60 10 gpu_memcpy 0 7)" "$(on_gpu d 0 5 kernel 1 7)" \
        "$(on_gpu layer 10 60 gpu_user_annotation 0 7)" "$(on_gpu Profiler 0 400 Trace 5 5)" \
        'M thread_name 0 "pid":5,"tid":5,"args":{"name":"remarks"}' \
        'M thread_name 0 "pid":0,"tid":7,"args":{"name":"stream 7"}' >t.pf
    prints 'pf-idle --per-rank t.pf | cut -f 2-9,11' <<'EOF'
threads|spans|busy_us|before_us|between_us|after_us|idle|processor|device
2|3|40.000|10.000|20.000|30.000|0.6|GPU 0|0
1|1|5.000|0.000|0.000|95.000|0.95|GPU 1|1
1|1|100.000|0.000|0.000|0.000|0|host|
EOF
    prints 'pf-idle t.pf | sed -n 2p | cut -f 5,10' <<<'30.000|GPU 0 stream 7'
    prints 'pf-clip --start 45us --end 55us t.pf | pf-idle --per-rank | cut -f 8,9' \
        <<<$'idle|processor\n1|GPU 0\n0|host'
}

idle_after_launch_at() {
    nested 'X step 1 10000 "cat":"cpu_op"' "X launch $1 5 \"cat\":\"cuda_runtime\",\"args\":{\"correlation\":4}" \
        "$(on_gpu k 8001 2000 kernel 0 7),\"args\":{\"correlation\":4}" |
        pf-idle --per-rank | sed -n 2p | cut -f 5,8
}

test_a_gpu_with_work_from_before_the_recording_is_not_idle() {
    prints 'idle_after_launch_at 7980' <<<'8000.000|0.8'
    prints 'idle_after_launch_at 100' <<<'0.000|0'
}

test_real_gpus_have_their_known_span_and_idle_time() {
    needs_shared
    local name path
    cd "$SHARED/gpu" || exit
    while read -r name path _; do
        # shellcheck disable=SC2086 # the path may be a pattern
        diff <(pf-parse $path | pf-nest | pf-idle --per-rank |
            awk -F '\t' '$9 ~ /^GPU/ { printf "%s %s %s %.3f %s\n", $1, $11, $3, $4 + $6, $6 }') \
            <(awk -v name="$name" '$1 == name { print $2, $3, $4, $5, $9 }' expected/exact_device.tsv)
    done < <(tail -n +2 expected/traces.tsv)
}

test_helper_threads_do_not_make_the_host_of_a_gpu_look_idle() {
    nested 'X step 0 90 "cat":"cpu_op","pid":9,"tid":2' 'X pin 0 10 "cat":"cpu_op","pid":9,"tid":1' \
        "$(on_gpu gemm 80 20 kernel 0 7)" >t.pf
    prints 'pf-idle --per-rank t.pf | cut -f 2,4,8,9' <<EOF
threads|busy_us|idle|processor
1|20.000|0.8|GPU 0
1|90.000|0.1|host
EOF
}

test_spans_of_no_length_touch_each_other_unless_a_longer_one_holds_them() {
    trace 'X a 1 2' 'X z 5 0' 'X z 5 0' 'X z 8 0' 'X z 8 0' 'X b 8 2' | pf-parse >t.pf
    prints 'pf-idle --gaps t.pf | tail -n 1 | cut -f 10-13' <<<'3|0.000|1.667|3.000'
}
