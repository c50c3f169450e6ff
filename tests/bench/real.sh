# shellcheck shell=bash disable=SC2154 # tests/bench/run sets `seconds`
# The layout cache on large traces from real producers, if ../shared has them.

bench_traces() {
    local packed bytes
    for packed in "$ROOT"/../shared/traces/{kineto,dftracer,chrome,catapult}/{,*/}*.gz; do
        [[ -f $packed && $(gzip -l "$packed" | awk 'NR == 2 { print $2 }') -gt 9000000 ]] || continue
        prepare "gzip -dc $packed >trace"
        bytes=$(stat -c %s trace)
        echo "  ${packed#*/traces/}, $((bytes / 1000000)) MB"
        measure_peer 'pf-parse --no-cache' 'pf-parse --no-cache trace'
        measure pf-parse 'pf-parse trace'
        faster_than_peer
        figure 'MB/s' "$bytes / 1e6 / $seconds"
    done
}
