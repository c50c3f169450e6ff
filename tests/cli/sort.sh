# shellcheck shell=bash

column() {
    pf-awk "{ printf \"%s \", $1 } END { print \"\" }"
}

test_the_order_of_values() {
    local events=() value
    for value in '"b"' 10 '"9"' -0.5 18446744073709551615 '"a"' 18446744073709551614 '""'; do
        events+=("X f 0 1 \"args\":{\"v\":$value}")
    done
    trace 'X none 0 1' "${events[@]}" | pf-parse >s.pf
    prints "pf-sort -k args.v s.pf | column 'name \":\" args.v'" \
        <<<'f:-0.5 f:9 f:10 f:18446744073709551614 f:18446744073709551615 f: f:a f:b none: '
    prints "pf-sort -k args.v -r s.pf | column 'name \":\" args.v'" \
        <<<'f:b f:a f: f:18446744073709551615 f:18446744073709551614 f:10 f:9 f:-0.5 none: '
}

test_it_agrees_with_sort_at_any_size() {
    make-trace --spans 60000 --threads 3 | pf-parse | pf-nest >s.pf
    rows() { pf-cat --fields name,dur,tid,ts,path --to tsv | tail -n +2; }
    rows <s.pf >rows.tsv
    local keys options
    while IFS=@ read -r keys options; do
        # shellcheck disable=SC2086 # several options
        LC_ALL=C sort -s -t $'\t' $options rows.tsv >expected
        pf-sort -k "$keys" --mem 1M --tmp . s.pf | rows | cmp - expected
        pf-sort -k "$keys" --top 37 s.pf | rows | cmp - <(head -n 37 expected)
    done <<'END'
dur@-k 2,2n
name,-dur@-k 1,1 -k 2,2nr
-tid,ts@-k 3,3nr -k 4,4n
-path@-k 5,5r
END
}

test_the_paths_of_a_deep_stack() {
    awk 'BEGIN { for (i = 0; i < 30000; i++) print "{\"ph\":\"B\",\"name\":\"f\",\"ts\":" i "}" }' |
        pf-parse | pf-nest | pf-sort -k -path | pf-awk '{ print depth }' | cmp - <(seq 29999 -1 0)
}

test_total_gives_way_to_sum() {
    nested 'X f 0 100' 'X g 10 60' 'X f 20 30' >s.pf
    exits 0 'sorted by pf-sort' 'pf-sort -k dur s.pf | pf-reduce'
    grep -q sum_us stdout
    equal "$(pf-sort -k dur s.pf | pf-nest | pf-reduce)" "$(pf-reduce s.pf)"
    prints 'pf-reduce -b s.pf | pf-sort -k self | column total' <<<'60.000 100.000 '
}

test_mistakes() {
    nested 'X f 0 1' >s.pf
    exits 2 "the nearest is 'dur'" 'pf-sort -k dru s.pf --to tsv'
    equal "$(cat stdout)" ''
    exits 2 'what to sort by' 'pf-sort s.pf'
    echo '{"traceEvents":[{"ph":"X","ts":1,"dur":2}],"distributedInfo":{"rank":5}}' >late.json
    exits 1 'put pf-nest in front' 'pf-parse late.json | pf-sort -k name'
}
