# shellcheck shell=bash disable=SC2016 # awk's dollars
# pf-overlap.
# shellcheck source=tests/gpu.sh
source "$ROOT/tests/gpu.sh"

two_steps() {
    nested "$(annotation ProfilerStep#1 1 49)" "$(annotation ProfilerStep#2 50 51)" \
        "$(launch 2 11)" "$(launch 5 12)" "$(launch 8 13)" "$(launch 70 14)" \
        "$(kernel gemm 10 20 11)" "$(kernel ncclKernel_AllReduce 20 20 12 8)" \
        "$(copy Memcpy 35 15 13 9 '"bytes":3000')" "$(kernel gemm 80 10 14)" "$(kernel lost 100 10 99)"
}

test_a_device_is_divided_over_all_its_streams() {
    prints 'two_steps | pf-overlap' <<'EOF'
rank|device|class|covered_us|exposed_us|share|bytes|bandwidth
0|0|compute|40.000|40.000|0.4||
0|0|comm|20.000|10.000|0.1||
0|0|memory|15.000|10.000|0.1|3000|200000000
0|0|idle|40.000|40.000|0.4||
0||other|100.000|100.000|1||
0||idle|0.000|0.000|0||
EOF
}

test_the_time_between_recordings_is_not_idle() {
    local start
    for start in 1 5001; do
        trace "$(launch $start 1)" "$(kernel a $((start + 4)) 10 1)" "$(launch $((start + 20)) 2)" \
            "$(kernel b $((start + 24)) 10 2)" >rank-0.$start.json
    done
    prints 'pf-parse --rank-from "rank-([0-9])" rank-0.*.json | pf-nest | pf-link | pf-overlap | cut -f 3,5' <<'EOF'
class|exposed_us
compute|40.000
idle:host|12.000
idle:launched|8.000
idle:unknown|0.000
other|8.000
idle|36.000
EOF
}

test_a_table_gives_bandwidth_its_unit() {
    equal "$(two_steps | pf-overlap --to table | grep -c '3000  *200 MB/s$')" 1
}

test_links_give_idle_time_its_causes() {
    prints 'two_steps | pf-link | pf-overlap | grep idle: | cut -f 3,5' <<'EOF'
idle:host|20.000
idle:launched|10.000
idle:unknown|10.000
EOF
}

test_by_step_leaves_out_the_host_but_no_work() {
    prints 'two_steps | pf-link | pf-overlap --by step | grep -v idle: | cut -f 1,2,4,5' <<'EOF'
step|class|exposed_us|share
ProfilerStep#1|compute|20.000|0.5
ProfilerStep#1|comm|10.000|0.25
ProfilerStep#1|memory|10.000|0.25
ProfilerStep#2|compute|10.000|1
|compute|10.000|1
EOF
}

classed() {
    nested "$@" | pf-where --set 'class=args.c' --set 'bytes=args.b'
}

test_a_thread_is_in_its_innermost_class() {
    classed 'X main 10 100' 'X work 20 50 "args":{"c":"compute"}' 'X plain 25 30' \
        'X fwrite 30 10 "args":{"c":"io","b":50}' 'X write 32 4 "args":{"c":"io","b":50}' \
        'X z 100 20 "tid":2,"args":{"c":"zip"}' 'X a 110 20 "tid":3,"args":{"c":"audit"}' \
        'X read 60 20 "tid":2,"args":{"c":"io","b":10}' 'X late 200 10 "tid":2' >run.pf
    prints 'pf-overlap run.pf | cut -f 3-5,7,8' <<'EOF'
class|covered_us|exposed_us|bytes|bandwidth
compute|40.000|40.000||
io|30.000|20.000|60|2000000
audit|20.000|20.000||
zip|20.000|10.000||
other|60.000|40.000||
idle|70.000|70.000||
EOF
    prints 'pf-overlap --by path run.pf | grep -v idle | grep ^main | cut -f 1-3' <<'EOF'
main|other|50.000
main;work|compute|40.000
main;work;plain;fwrite|io|6.000
main;work;plain;fwrite;write|io|4.000
EOF
}

test_what_was_clipped_away_is_not_idle() {
    prints 'nested "X a 10 10" "X b 20 30" "X a 50 10" | pf-clip --during a | pf-overlap | cut -f 3,5,6' <<'EOF'
class|exposed_us|share
other|20.000|1
idle|0.000|0
EOF
}

# Each microsecond of random flat spans is counted one by one.
test_agrees_with_counting() {
    local seed
    for seed in 1 2 3 4 5; do
        awk -v seed=$seed 'BEGIN { srand(seed); split("compute comm memory io x", names)
            for (tid = 1; tid <= 4; tid++) for (ts = 1 + int(rand() * 9); ts < 900; ts += dur + int(rand() * 30)) {
                dur = 1 + int(rand() * 12); c = 1 + int(rand() * 5)
                printf "{\"ph\":\"X\",\"name\":\"f\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":%d,\"args\":{\"c\":\"%s\"}}\n",
                    tid, ts, dur, names[c] >"run.json"
                for (t = ts; t < ts + dur; t++) runs[t, c] = 1 }
            for (c = 1; c <= 5; c++) { covered = exposed = 0
                for (t = 0; t < 1000; t++) if ((t, c) in runs) { covered++; exposed += !taken[t]++ }
                printf "%s\t%.3f\t%.3f\n", names[c], covered, exposed } }' >counted
        pf-parse run.json | pf-nest | pf-where --set class=args.c | pf-overlap | sed -n 2,6p | cut -f 3-5 | diff counted -
    done
}

test_spilling_and_threads_change_nothing() {
    make-gpu-trace --steps 300 | pf-parse | pf-nest | pf-link >run.pf 2>/dev/null
    cmp <(pf-overlap --by step -j 4 run.pf) <(pf-overlap --by step --mem 1M -j 1 run.pf)
}

test_messages() {
    exits 1 'no spans' 'nested "i a 1" | pf-overlap'
    exits 1 'no device work' 'linked "X a 1 2" | pf-overlap --by step'
    exits 2 "no record has the field 'nmae'" 'nested "X a 1 2" | pf-overlap --by nmae'
    exits 2 'class would be a column twice' 'nested "X a 1 2" | pf-overlap --by rank,class'
    exits 1 'in order' 'nested "X a 1 2" | pf-sort -k dur | pf-overlap'
    make-gpu-trace -o rank-0.json && make-gpu-trace --rank 1 -o rank-1.json
    exits 0 'several devices as one' 'pf-parse rank-?.json | pf-nest | pf-link | pf-overlap --by step'
}

test_real_devices() {
    needs_shared
    local run
    for run in $(runs_in exact_device); do
        real_run "$run" >run.pf
        {
            pf-overlap run.pf
            pf-where 'has(device) && kind == "span"' --set 'class="work"' --set 'launched=$".launched"' run.pf |
                pf-cat --to tsv --fields rank,device,class,ts,launched,launch_delay
        } | awk -F'\t' '$2 == "" || $1 == "rank" { next }
            { key = $1 "\t" $2; keys[key] }
            $3 == "work" { events[key]++; linked[key] += $6 != ""; early[key] += $6 != "" && $4 < $5; delay[key] += $6; next }
            { covered[key, $3] = $4; exposed[key, $3] = $5; span[key] += $5; if ($3 ~ /idle/) idle[key] += $5 }
            END { for (k in keys) { comm = covered[k, "comm"]
                printf "%s\t%d\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\t%.2f\t%.3f\t%s\t%.3f\t%.3f\t%.3f\t%d\t%d\t%.3f\n", k, events[k],
                    span[k], exposed[k, "compute"], exposed[k, "comm"], exposed[k, "memory"], idle[k], 100 * idle[k] / span[k],
                    comm, comm ? sprintf("%.2f", 100 * (comm - exposed[k, "comm"]) / comm) : "", exposed[k, "idle:host"],
                    exposed[k, "idle:launched"], exposed[k, "idle:unknown"], linked[k], early[k], delay[k] } }' | sort >got
        diff <(expected exact_device "$run") got || fail "$run"
    done
}
