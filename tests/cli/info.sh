# shellcheck shell=bash

# problems DIR: the rank and the problem of each row that has one.
problems() {
    { pf-parse "$1" | pf-nest | pf-info --problems || true; } | awk -F '\t' 'NR > 1 { print $1 ": " $NF }'
}

test_a_row_for_each_file() {
    trace 'X k1 0 10' 'X k2 8 6' 'B lost 3 "tid":2' 'E stray 4 "tid":2' >rank-1.json
    trace 'X main 1 13' >rank-0.json
    prints 'pf-parse rank-* | pf-nest | pf-info' <<'END'
rank|file|format|records|ts_us|dur_us|tracks|spans|open|overlaps|unmatched|mended|skipped|problem
0|rank-0.json|trace|1|1.000|13.000|1|1|0|0|0|0|0|
1|rank-1.json|trace|4|0.000|14.000|2|3|1|1|1|0|0|
END
    prints 'pf-parse rank-0.json | pf-info' <<'END'
rank|file|format|records|ts_us|dur_us|mended|skipped|problem
0|rank-0.json|trace|1|1.000|13.000|0|0|
END
}

test_each_kind_of_problem() {
    mkdir run
    local rank
    for rank in 0 1 2 3 4 14 15; do
        trace 'X main 1000 100' >run/rank-$rank.json
    done
    echo '{"distributedInfo":{"rank":15},"traceEvents":[{"ph":"X","ts":1000,"dur":100}]}' >run/again.json
    trace 'X main 9000 100' >run/rank-5.json
    trace 'X main 1040 100' >run/rank-6.json
    trace 'X step 1000 50' >run/rank-7.json
    trace >run/rank-8.json
    : >run/rank-9.json
    { trace 'X step 1000 50' && echo '{"ph":"X","ts":1'; } >run/rank-10.json
    prints 'problems run' <<'END'
9: unreadable
10: cut short
11: missing up to rank 13
5: on another clock
6: on another clock
7: ends early
8: without events
15: sharing a rank
15: sharing a rank
END
    exits 3 'missing: 3 ranks, first rank 11' 'pf-parse run | pf-info'
}

test_the_last_ranks_are_missed_where_files_tell_the_size() {
    make-trace --shape kineto --ranks 4 --spans 50 --dir kineto
    rm kineto/rank-3.json
    equal "$(problems kineto)" '3: missing'
    mkdir named
    trace 'X main 0 9' | tee named/trace-1-of-4.pfw >named/trace-2-of-4.pfw
    equal "$(problems named | paste -sd ,)" '0: missing,3: missing'
    equal "$(problems named/trace-2-of-4.pfw)" ''
}

test_a_stream_without_a_whole_file_fails() {
    make-trace | pf-parse >all.pf
    exits 1 'no whole file' 'head -n 5 all.pf | pf-info'
}

test_sound_real_runs_have_no_problems() {
    needs_shared
    local run
    for run in dftracer/dlio dftracer/cm1 perfflowaspect/ams_mpi_test1; do
        pf-parse "$SHARED/traces/$run" | pf-nest | pf-info --problems >problems.tsv
        equal "$(tail -n +2 problems.tsv)" ''
    done
}

test_says_what_it_lacks_without_nesting() {
    exits 0 'overlaps, put pf-nest in front' "trace 'X f 0 1' | pf-parse | pf-info"
}

test_the_size_of_the_run_outlives_filters_and_summaries() {
    local rank
    for rank in 0 1; do
        printf '{"distributedInfo":{"rank":%d,"world_size":3},"traceEvents":[%s]}' $rank \
            '{"ph":"X","name":"f","ts":1,"dur":1,"pid":1}' >$rank.json
    done
    pf-parse 0.json 1.json | pf-nest >run.pf
    exits 0 'missing: 1 rank, first rank 2' 'pf-reduce -b run.pf | pf-info'
    exits 0 'missing: 1 rank, first rank 2' "pf-where 'dur > 0us' run.pf | pf-info"
}

test_names_that_tell_the_size() {
    trace 'X f 0 1' | tee t_{0,1}_of_3.json from-{1,3}-of-3.json >/dev/null
    exits 0 'missing: 1 rank, first rank 2' 'pf-parse t_*.json | pf-info'
    exits 0 'missing: 1 rank, first rank 2' 'pf-parse from-*.json | pf-info'
}

test_ranges_are_not_spans_and_a_kernel_in_a_kernel_is_an_overlap() {
    nested 'X a 10 20 "cat":"kernel"' 'X b 12 3 "cat":"kernel"' \
        'X Profiler 0 900 "cat":"Trace","pid":"Spans"' >s.pf
    prints 'pf-info -b s.pf | pf-cat --fields ts,dur,spans,overlaps --to tsv | tail -n 1' <<<'10.000|20.000|2|1'
}
