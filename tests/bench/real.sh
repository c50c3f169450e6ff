# shellcheck shell=bash disable=SC2154 # tests/bench/run sets `seconds`
# The layout cache on large traces from real producers, if ../shared has them.

bench_traces() {
    local packed bytes rate through_yajl
    for packed in "$ROOT"/../shared/traces/{kineto,dftracer,chrome,catapult}/{,*/}*.gz; do
        [[ -f $packed && $(gzip -l "$packed" | awk 'NR == 2 { print $2 }') -gt 9000000 ]] || continue
        prepare "gzip -dc $packed >trace"
        bytes=$(stat -c %s trace)
        echo "  ${packed#*/traces/}, $((bytes / 1000000)) MB"
        measure_peer 'pf-parse --no-cache' 'pf-parse --no-cache trace'
        measure pf-parse 'pf-parse trace'
        faster_than_peer
        read -r rate through_yajl < <(cache-rate trace)
        figure 'MB/s' "$bytes / 1e6 / $seconds"
        figure '% of events that hit the cache' "100 * $rate"
        figure '% of bytes that yajl read' "100 * $through_yajl / $bytes"
    done
}
