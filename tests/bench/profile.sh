# shellcheck shell=bash
# The summaries alone, on saved streams, beside a tool that only reads them.

# stream NAME TRACE: prints the path of the trace's nested records.
stream() {
    prepare "pf-parse $2 | pf-nest >$1.pf"
    echo "$1.pf"
}

bench_reduce() {
    local options plain
    plain=$(stream plain "$(generated --shape x)")
    measure_peer reading "pf-where 0 $plain"
    for options in '' '--by rank,path' '--value self' '--stats all' -b; do
        measure "pf-reduce $options" "pf-reduce $options $plain"
        as_long_as_peer
        within_mb pf-reduce 32
    done
}

bench_tree() {
    local options plain
    plain=$(stream plain "$(generated --shape x)")
    measure_peer pf-reduce "pf-reduce $plain"
    for options in '' '--to folded' '--callers main'; do
        measure "pf-tree $options" "pf-tree $options $plain"
        as_long_as_peer 1.3
    done
    peer
    for options in '' '--to dot' '--to hatchet'; do
        measure "pf-tree --calls $options" "pf-tree --calls $options $plain"
    done
    measure 'pf-tree, ten times the spans' \
        "pf-parse $(generated --spans $((10 * SPANS))) | pf-nest | pf-tree"
    within_mb pf-tree 32
}

# Here DuckDB orders and writes every row, as pf-reduce does.
bench_distinct() {
    local distinct
    distinct=$(stream distinct "$(generated --distinct)")
    measure pf-reduce "pf-reduce $distinct"
    within_mb pf-reduce 256
    measure 'pf-reduce --top 40' "pf-reduce --top 40 $distinct"
    measure 'pf-reduce --mem 16M' "pf-reduce --mem 16M $distinct"
    within_mb pf-reduce $((16 + 32))
    measure 'pf-tree --min 1%' "pf-tree --min 1% $distinct"
    within_mb pf-tree 256
}

bench_ranks() {
    local ranks
    ranks=$(stream ranks "$(generated --ranks 4096 --spans $((SPANS / 4096)))")
    measure reading "pf-where 0 $ranks"
    measure pf-imbalance "pf-imbalance $ranks"
    within_mb pf-imbalance 256
    measure 'pf-reduce -b --by rank,name' "pf-reduce -b --by rank,name -o saved.pf $ranks"
    within_mb pf-reduce 256
    measure 'pf-imbalance, saved' 'pf-imbalance saved.pf'
    measure 'pf-reduce, merging' 'pf-reduce --by name --stats all saved.pf'
    measure pf-diff "pf-diff $ranks $ranks"
    within_mb pf-diff 256
}
