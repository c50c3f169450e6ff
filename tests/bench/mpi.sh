# shellcheck shell=bash
# OTF2 archives, beside a pass of libotf2 that does nothing. One event in eight is a message.

# ring RANKS EVENTS: prints the path of the anchor of an archive of about so many events.
ring() {
    local folder=$BENCH_DATA/ring-$1-$2
    if [ ! -e "$folder" ]; then
        make-otf2 "$folder.$$" "$1" $((($2 / $1 + 519) / 520))
        mv "$folder.$$" "$folder"
    fi
    echo "$folder/traces.otf2"
}

to_critical_path() {
    echo "pf-parse $1 | pf-nest | pf-link | pf-critical | pf-reduce"
}

each_within_memory() {
    local tool
    for tool in pf-parse pf-nest pf-link pf-critical; do
        within_mb $tool 256
    done
}

bench_10_million_events() {
    local run
    run=$(ring 8 $((SPANS * 10 / 3)))
    peer "libotf2's empty pass" "otf2-pass $run"
    measure 'the main pipeline' "pf-parse $run | pf-nest | pf-reduce"
    as_long_as_peer 2
    measure 'the matrix' "pf-parse $run | pf-matrix"
    as_long_as_peer
    measure 'with pf-link and pf-critical' "$(to_critical_path "$run")"
    as_long_as_peer 5
}

# Sorting on disk adds to each event's time, but by no more than half.
bench_100_million_events() {
    measure_peer 'a tenth of the events' "$(to_critical_path "$(ring 8 $((SPANS * 10 / 3)))")"
    RUNS=1 measure 'with pf-link and pf-critical' "$(to_critical_path "$(ring 8 $((SPANS * 100 / 3)))")"
    as_long_as_peer 15
    each_within_memory
}

bench_4096_ranks() {
    local quarter run
    quarter=$(ring 1024 $((SPANS * 10 / 12))) run=$(ring 4096 $((SPANS * 10 / 3)))
    measure_peer 'a quarter of the ranks' "ulimit -n 64; $(to_critical_path "$quarter")"
    measure '4,096 ranks on 64 descriptors' "ulimit -n 64; $(to_critical_path "$run")"
    as_long_as_peer 5
    each_within_memory
}
