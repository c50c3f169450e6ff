# shellcheck shell=bash disable=SC2016 # awk's dollars
# The tools for GPU runs, beside the main pipeline.

# beside_main FILE [GOAL]
beside_main() {
    measure_peer 'the main pipeline' "pf-parse $1 | pf-nest | pf-reduce"
    measure 'pf-link | pf-overlap' "pf-parse $1 | pf-nest | pf-link | pf-overlap"
    as_long_as_peer "${2-}"
    within_mb pf-link 256
    within_mb pf-overlap 256
    measure 'pf-link | pf-critical' "pf-parse $1 | pf-nest | pf-link | pf-critical"
    as_long_as_peer
    within_mb pf-critical 256
}

# The run's events ten times over, each time a second later and with new ids and steps.
tenfold() {
    local round
    gzip -dc "$1" | sed '/"traceEvents"/q'
    for round in 0 1 2 3 4 5 6 7 8 9; do
        [ $round = 0 ] || echo ,
        gzip -dc "$1" | sed '1,/"traceEvents"/d' | head -n -2 | awk -v round=$round '
            function shift(key, by,   size) {
                if (!match($0, key "[0-9]+")) return
                size = length(key)
                $0 = sprintf("%s%.0f%s", substr($0, 1, RSTART + size - 1),
                    substr($0, RSTART + size, RLENGTH - size) + round * by, substr($0, RSTART + RLENGTH)) }
            { shift("\"ts\": ", 1e6); shift("\"correlation\": ", 1e7); shift("\"id\": ", 1e7)
              shift("\"Sequence number\": ", 1e7); shift("ProfilerStep#", 10); print }'
    done
    echo ']}'
}

bench_real() {
    local packed=$ROOT/../shared/gpu/traces/diff_control.json.gz
    [ -f "$packed" ] || return 0
    beside_main "$(cached gpu-real.json gzip -dc "$packed")" 1.6
    echo '  ten times its size'
    beside_main "$(set +o pipefail && cached gpu-tenfold.json tenfold "$packed")" 1.6
}

# The worst case: one event in six is a kernel, and no two have the same launch path.
bench_dense() {
    local run
    run=$(cached "gpu-dense-$SPANS.json" make-gpu-trace --steps $((SPANS / 1000)))
    beside_main "$run"
    measure 'the same in 32 MiB' "pf-parse $run | pf-nest | pf-link --mem 32M | pf-critical --mem 32M"
}

bench_host_overlap() {
    local shape run
    for shape in x dftracer; do
        run=$(generated --shape $shape --threads 8)
        measure_peer "the main pipeline, $shape" "pf-parse $run | pf-nest | pf-reduce"
        measure pf-overlap "pf-parse $run | pf-nest | pf-overlap"
        as_long_as_peer 1.5
        within_mb pf-overlap 256
    done
}
