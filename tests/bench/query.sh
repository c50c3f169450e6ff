# shellcheck shell=bash disable=SC2016,SC2154 # awk's dollars; tests/bench/run sets `seconds`
# The query tools: what they add to the main job, and beside the text tools that they replace.

# nested [OPTION]...: writes the records of a generated trace to nested.pf.
nested() {
    prepare "pf-parse $(generated "$@") | pf-nest >nested.pf"
}

CONDITION='dur > 5us && name ~ /::/ && depth >= 1'
PROGRAM='depth == 1 { t[name] += self } END { for (n in t) print t[n], n }'

bench_where() {
    local shape trace
    for shape in x kineto; do
        trace=$(generated --shape $shape)
        measure_peer "$shape" "pf-parse $trace | pf-nest | pf-reduce"
        measure "$shape, some spans kept" "pf-parse $trace | pf-nest | pf-where '$CONDITION' | pf-reduce"
        as_long_as_peer 1.25
        measure "$shape, all kept" "pf-parse $trace | pf-nest | pf-where 'name !~ /^none/' | pf-reduce"
        as_long_as_peer 1.25
    done
}

bench_awk() {
    local trace awk
    trace=$(generated --shape x)
    # It does less: it knows no depth or self, and takes a name to end at its first comma.
    peer 'mawk on JSON' "mawk -F , '{ t[\$1] += substr(\$NF == \"\" ? \$(NF - 1) : \$NF, 9) }
        END { for (n in t) print t[n], n }' $trace"
    for awk in mawk gawk; do
        measure "pf-awk, $awk" "pf-parse $trace | pf-nest | pf-awk --awk $awk '$PROGRAM'"
        faster_than_peer 1
    done
}

bench_sort() {
    nested --shape x
    pf-cat --fields name,dur,ts nested.pf --to tsv >rows.tsv
    peer 'sort -n, three columns' "LC_ALL=C sort -S 256M -s -t '	' -k 2,2n rows.tsv"
    measure 'pf-sort -k dur' 'pf-sort -k dur nested.pf'
    faster_than_peer
    peer
    measure 'pf-sort -k name,-dur --mem 16M' 'pf-sort -k name,-dur --mem 16M nested.pf'
    within_mb pf-sort $((16 + 32))
    measure 'pf-sort -k ts -r --top 10' 'pf-sort -k ts -r --top 10 nested.pf'
    within_mb pf-sort 32
}

bench_clip() {
    nested --shape x
    measure 'a second' 'pf-clip --start 1s --end 2s nested.pf'
    measure 'nearly all' 'pf-clip --start 1ms nested.pf'
    measure_peer pf-cat 'pf-cat nested.pf'
    measure 'every step' 'pf-clip --during step nested.pf'
    as_long_as_peer
}

bench_text() {
    local shape form
    for shape in x kineto; do
        nested --shape $shape
        for form in tsv csv jsonl chrome; do
            measure "$shape, --to $form" "pf-cat --to $form nested.pf"
            figure 'MB/s' "$(pf-cat --to $form nested.pf | wc -c) / 1e6 / $seconds"
        done
    done
}

bench_tenfold() {
    nested --spans $((10 * SPANS))
    measure 'ten times the spans' "pf-where '$CONDITION' nested.pf | pf-awk '$PROGRAM'"
    within_mb pf-where 32
    within_mb pf-awk 32
    measure 'clipped and exported' 'pf-clip --start 1ms --mem 16M nested.pf | pf-cat --to chrome'
    within_mb pf-clip $((16 + 32))
    within_mb pf-cat 32
}
