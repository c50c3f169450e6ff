# shellcheck shell=bash
# The tools that compare ranks, beside pf-reduce on the same saved stream.

bench_4096_ranks() {
    local run
    run=$(generated --ranks 4096 --zstd --spans $((SPANS / 4096)))
    measure 'pf-parse, one shard of 4,096' "pf-parse --shard 7/4096 $run"
    prepare "pf-parse $run | pf-nest >run.pf"
    measure_peer pf-reduce 'pf-reduce run.pf'
    local tool
    for tool in pf-info pf-skew 'pf-skew --by call' 'pf-skew --match .'; do
        measure "$tool" "$tool run.pf"
        as_long_as_peer
        within_mb "${tool%% *}" 256
    done
}
