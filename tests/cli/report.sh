# shellcheck shell=bash source=tests/pictures.sh
. "$ROOT/tests/pictures.sh"

sections() {
    sed -n 's/^<section id=\(.*\)>/\1/p' "$1" | xargs
}

# rows FILE SECTION: the text of its table rows, with a | before each cell.
rows() {
    sed -n "/^<section id=$2>/,/^<\/section>/p" "$1" | grep '^<tr' | sed 's/<td[^>]*>/|/g; s/<[^>]*>//g'
}

test_sections_follow_the_input() {
    nested 'X f 1 5' | pf-report -o one.html
    equal "$(sections one.html)" 'findings timeline profile flame idle health'
    pf-parse "$ROOT/examples/mosaic.csv" | pf-report >matrix.html
    equal "$(sections matrix.html)" 'findings matrix health'
    pf-parse "$ROOT/examples/swift" | pf-nest | pf-report -o swift.html
    equal "$(sections swift.html)" 'findings timeline profile flame imbalance idle steps health'
    pf-parse "$ROOT/examples/swift" | pf-nest | pf-report | cmp - swift.html
    pf-parse "$ROOT/examples/swift" | pf-report | cmp - swift.html
}

test_timers_need_no_nesting_and_have_no_idle_time() {
    needs_shared
    exits 0 '' "pf-parse $SHARED/pylom/np4.log | pf-report -o r.html"
    equal "$(sections r.html)$(cat stderr)" 'findings profile flame health'
}

test_too_many_paths_cost_only_the_flame_graph() {
    awk 'BEGIN { print "{\"ph\":\"X\",\"name\":\"main\",\"ts\":1,\"dur\":1e6}"
        for (i = 1; i <= 20000; i++) printf "{\"ph\":\"X\",\"name\":\"f%d\",\"ts\":%d,\"dur\":1}\n", i, 2 * i }' |
        pf-parse | pf-nest | pf-where 'depth > 0' | pf-report --mem 4M -o r.html
    equal "$(sections r.html)" 'findings timeline profile flame idle health'
    grep -q 'more call paths than fit' r.html
}

test_a_table_is_no_rank() {
    trace 'X f 1 10' >rank-0.json
    trace 'X f 1 30' >rank-1.json
    printf 'host,rack\na,1\n' >hosts.csv
    exits 0 'left out 1 row' "pf-parse rank-?.json hosts.csv $ROOT/examples/mosaic.csv | pf-nest | pf-report -o r.html"
    equal "$(rows r.html imbalance)" '|f|10.0 us|20.0 us|20.0 us|30.0 us|1.5|10.0 us|1'
    [[ $(sections r.html) == *matrix* ]]
}

test_problems_come_first() {
    make-trace --ranks 6 --spans 100 --dir run
    rm run/rank-2.pfw
    truncate -s 3000 run/rank-4.pfw
    exits 3 '' 'pf-parse run | pf-nest | pf-report -o r.html'
    equal "$(rows r.html health | sed -n 1,3p | cut -d '|' -f 2-4 | xargs)" '4|cut short|rank-4.pfw 2|missing| 0||rank-0.pfw'
    grep -q 'class=problem>The input has problems.*Cut short: 1 file.*Missing: 1 rank, first rank 2' r.html
    grep -q '<h1>run</h1>' r.html
}

test_each_rank_of_each_step_has_its_tasks() {
    cat >thread_info_MPI-step2.dat <<'END'
 000 0 0 0 0 1000000 1100000 0 0 0 0 0 1000000
 000 1 1 0 1 1010000 1030000 1 0 0 0 0 -1
 000 1 1 0 1 1030000 1040000 1 0 0 0 0 -1
 001 0 0 0 0 7000000 7050000 0 0 0 0 0 1000000
END
    sed 's/ 1 1 0 1 / 1 7 0 1 /' thread_info_MPI-step2.dat >thread_info_MPI-step10.dat
    pf-parse --labels 2017 ./*.dat | pf-nest | pf-report -o r.html
    equal "$(grep '^<details' r.html | grep -o 'step[0-9]*.dat, rank .' | xargs)" \
        'step2.dat, rank 0 step2.dat, rank 1 step10.dat, rank 0 step10.dat, rank 1'
    grep -q '2 files, with 4 spans on 4 threads' r.html
    prints 'rows r.html steps' <<'END'
|sort|2|10.0 ms|20.0 ms|30.0 ms|15.0 ms|15.0%
|ghost|2|10.0 ms|20.0 ms|30.0 ms|15.0 ms|15.0%
END
    equal "$(grep -c '^<img' r.html) $(grep -c 'ran no tasks' r.html)" '5 2'
    pf-parse --labels 2017 ./*2.dat | pf-nest | pf-where 'dur > 15ms' | pf-report -o r.html
    equal "$(rows r.html steps)" '|sort|1|20.0 ms|20.0 ms|20.0 ms|20.0 ms|10.0%'
}

test_a_failure_upstream_leaves_no_page() {
    exits 1 'put pf-nest in front' 'trace "X f 1 5" | pf-parse | pf-report -o r.html'
    exits 1 '' 'nested "X f 1 5" | head -c -3 | pf-report -o r.html'
    [ ! -e r.html ]
}

# Every section is given more than it can hold.
test_the_page_stays_under_5_mb() {
    [ "$VARIANT" = release ] || skip 'it is slow in other builds'
    awk 'BEGIN { srand(1); long = sprintf("%300s", ""); gsub(/ /, "<", long)
        for (tid = 1; tid <= 1000; tid++) for (i = 0; i < 100; i++)
            printf "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"%d%s\",\"ts\":%f,\"dur\":%f}\n",
                tid, rand() * 5000, long, 1 + 300 * (i + rand() / 2), 150 }' >noise.json
    awk 'BEGIN { srand(2); for (i = 0; i < 600; i++) for (j = 0; j < 600; j++) print i "," j "," 10 ^ (6 * rand()) }' >noise.csv
    make-swift --ranks 300 --threads 2 --cells 1 >thread_info_MPI-step1.dat
    pf-parse --labels "$ROOT/examples/swift" noise.* ./*.dat | pf-nest | pf-report -o r.html
    holds "$(wc -c <r.html) < 5000000 && $(wc -c <r.html) > 3000000"
    grep -q 'more did not fit' r.html
    grep -q 'rows fit; <code>pf-reduce' r.html
}

# findings FILE...: a line for each sentence.
findings() {
    pf-parse "$@" | pf-nest | pf-report --to text | sed '1d; /^    /d; s/^[- ] //' | xargs -d '\n' |
        sed 's/^ *//; s/  */ /g; s/\. /.\n/g'
}

test_the_findings_of_ranks_with_a_straggler() {
    prints "findings $ROOT/examples/ranks | sed -n '1p; /wait\|uneven/p' | grep -v start-up" <<'END'
The run looks whole: 4 ranks were read without a fault, and none is missing between them.
A rank waits 20.8 ms for the others on average, which is 19% of the run.
Rank 2 is waited for most, with 100% of that.
Of all waiting, 100% is in “MPI_Allreduce”, for the last rank to reach a collective.
“forces” is spread unevenly: without any waiting, it takes 87.6 ms on rank 2, against a mean of 67.0 ms over the ranks.
END
}

test_no_rank_is_blamed_for_little_or_for_an_even_share() {
    trace 'X work 1 1000' 'X MPI_Barrier 1001 2' >rank-0.json
    trace 'X work 1 1001' 'X MPI_Barrier 1002 1' >rank-1.json
    findings rank-* >said
    has -x 'That is too little to matter.' said
    equal "$(grep -c 'Rank\|uneven' said)" 0
    trace 'X MPI_Barrier 1 100' 'X MPI_Barrier 200 1' >rank-0.json
    trace 'X MPI_Barrier 100 1' 'X MPI_Barrier 101 100' >rank-1.json
    findings rank-* | has '^No one rank stands out'
}

test_the_findings_of_a_gpu() {
    local launch='"cat":"cuda_runtime","args":{"correlation":%d}' kernel='"cat":"kernel","pid":0,"tid":%d,"args":{"device":0,"correlation":%d}'
    # shellcheck disable=SC2059 # the formats are above
    trace 'X aten::mm 1 5 "cat":"cpu_op"' "X cudaLaunchKernel 2 1 $(printf "$launch" 1)" "X gemm 10 30 $(printf "$kernel" 7 1)" \
        "X cudaLaunchKernel 8 1 $(printf "$launch" 2)" "X ncclKernel_AllReduce 30 20 $(printf "$kernel" 8 2)" \
        "X cudaLaunchKernel 100 1 $(printf "$launch" 3)" "X relu 105 5 $(printf "$kernel" 7 3)" >t.json
    prints 'findings t.json | grep -v "host thread\|callees"' <<'END'
The input was read whole.
The work on GPUs adds up to 55.0 us.
The largest shares go to “gemm” (55%), “ncclKernel_AllReduce” (36%) and “relu” (9.1%).
By the operator that launched it, the largest shares of the GPU work go to “aten::mm” (55%).
For 45% of it, the trace has no operator or no launch.
The GPU computes for 35% of the time from its first work to its last.
Otherwise it is idle until the host launches the next work (50%); communicating with no compute to hide it (10%); idle though the next work is launched (5.0%).
Communication runs for 20.0 us on the GPU, waiting for other ranks included.
Compute hides 50% of that, and 10.0 us is exposed.
END
    pf-parse t.json | pf-nest >s.pf
    pf-report s.pf -o r.html
    equal "$(rows r.html operators | cut -d '|' -f 2-4 | xargs)" 'aten::mm|1|30.0 us (none)|2|25.0 us'
    equal "$(rows r.html overlap | sed -n 2p)" '|0|0|comm|20.0 us|10.0 us|10.0%||'
    equal "$(pf-link s.pf 2>/dev/null | pf-report --to text)" "$(pf-report --to text s.pf)"
    pf-sort -k dur s.pf | pf-report --to text | has 'work on GPUs'
}

test_io_is_exposed_only_against_known_compute() {
    nested 'X read 1 40' 'X train 31 70 "tid":2' | pf-where --set 'bytes=name=="read" ? 4000 : 0' 1 >s.pf
    pf-where --set 'class=name=="read" ? "io" : "other"' 1 s.pf | pf-report --to text | xargs -d '\n' | tr -s ' ' |
        has 'run for 40.0 us, which is 40% of the time. They move 4 kB, at 100 MB/s while they run. Other work may hide'
    pf-where --set 'class=name=="read" ? "io" : "compute"' 1 s.pf | pf-report --to text | xargs -d '\n' | tr -s ' ' |
        has 'Of their time, 75% is exposed'
}

test_the_messages_of_a_trace_make_its_matrix() {
    trace 'X send 1 5 "args":{"to":1,"size":300}' >rank-0.json
    trace 'X send 1 5 "args":{"to":0,"size":100}' >rank-1.json
    pf-parse rank-* | pf-nest | pf-where --set dst=args.to --set bytes=args.size 1 | pf-report -o r.html
    equal "$(rows r.html matrix | xargs)" '|0|1|300 |1|0|100'
    grep -q 'The heaviest, from rank 0 to 1, has 75%' r.html
}

# pipeline_of TEXT FILE...: the first pipeline under a finding that has this in it.
pipeline_of() {
    pf-parse "${@:2}" | pf-nest | pf-report --to text | grep "^    pf-parse.*$1" | sed -n 1p
}

test_numbered_steps_are_one_name() {
    trace 'X step#9 1 30' 'X f 2 10' 'X step#10 41 30' 'X f 42 10' 'X g 81 25' 'X h2 111 15' >t.json
    findings t.json | has -F 'go to “step#N” (40%), “g” (25%) and “f” (20%).'
    equal "$(eval "$(pipeline_of pf-reduce t.json) -b" | pf-cat --to tsv --fields stem,self | sed -n 2p | xargs)" 'step#N 40.000'
    pf-parse t.json | pf-nest | pf-report -o r.html
    equal "$(sed -n 's/^<div style="--x.*>\(.*\)<.div>/\1/p' r.html | xargs)" 'step#N f g h2'
}

# A batch that starts within a step names it only as a caller.
test_numbered_steps_longer_than_a_batch() {
    awk 'BEGIN { for (i = 0; i < 60000; i++) {
        if (i % 20000 == 0) printf "{\"ph\":\"X\",\"name\":\"step#%d\",\"ts\":%d,\"dur\":40000}\n", i, 2 * i + 1
        printf "{\"ph\":\"X\",\"name\":\"f\",\"ts\":%d,\"dur\":1}\n", 2 * i + 2 } }' |
        pf-parse | pf-nest | pf-report -o r.html
    equal "$(sed -n 's/^<div style="--x.*--w:\([0-9.]*\).*>\(.*\)<.div>/\2 \1/p' r.html | xargs)" 'step#N 1.0000000 f 0.5000000'
}

test_async_spans_are_no_time_of_a_thread() {
    trace 'X f 1 10' 'b load 1 "cat":"c","id":1' 'e load 11 "cat":"c","id":1' >t.json
    findings t.json | has '^The calls on 1 thread and the async spans, which may overlap, add up to 20.0 us'
}

# Only after pf-link does the part of a barrier that is no waiting count.
test_the_pipeline_for_imbalance_gives_its_figures() {
    mkdir run
    trace 'X main 1 200' 'X MPI_Barrier 101 100' >run/rank-0.json
    trace 'X main 1 400' 'X MPI_Barrier 151 50' >run/rank-1.json
    findings run | has -F '“main” is spread unevenly: without any waiting, it takes 400 us on rank 1, against a mean of 275 us'
    equal "$(eval "$(pipeline_of pf-imbalance run) -b" | pf-cat --to tsv --fields max,mean | sed -n 2p | xargs)" '400.000 275.000'
}

test_a_filter_is_owned_up_to() {
    pf-parse "$ROOT/examples/ranks" | pf-nest | pf-clip --start 50ms | pf-report --to text >said
    has 'went through pf-clip' <(xargs -d '\n' <said | tr -s ' ')
    equal "$(grep -c pf-parse said)" 0
}

# Each pipeline under a finding runs, and each column is explained.
check_report_of() {
    local pipeline
    pf-parse "$1" | pf-nest >s.pf
    while read -r pipeline; do
        [ "$(eval "$pipeline" | wc -l)" -ge 2 ] || fail "nothing from: $pipeline"
    done < <(pf-report --to text s.pf | grep '^    pf-parse')
    pf-report s.pf -o r.html
    equal "$(grep '<dd>$' r.html || true)" ''
}

test_the_pipelines_of_the_findings_run() {
    ln -s "$ROOT/examples" .
    check_report_of examples/ranks
    check_report_of examples/swift
    check_report_of examples/mosaic.csv
}

test_the_pipelines_of_real_runs() {
    needs_shared
    ln -s "$SHARED" shared
    local run
    for run in gpu/traces/dlrm_8rank traces/dftracer/cm1 pylom/np4.log; do
        check_report_of shared/$run
    done
}

test_lanes_past_the_limit_are_counted_and_pictured() {
    seq 4100 | sed 's/.*/{"ph":"X","name":"f","ts":1,"dur":5,"pid":1,"tid":&}/' | pf-parse | pf-nest | pf-report -o r.html
    equal "$(grep -o '"kind":"thread"' r.html | wc -l)" 4000
    grep -q 'The last 100 lanes are only in the picture' r.html
    grep -q '^<img[^>]* class=whole' r.html
}
