# shellcheck shell=bash
# pf-nest against the rules of docs/nesting.md, which tests/programs/nest-oracle.c applies.

# agrees SEED ORDER TRACKS EVENTS TICK_NS [OPTION]...: leaves what pf-nest wrote in nested.pf.
agrees() {
    nest-oracle "${@:1:5}"
    pf-parse trace.json | pf-nest "${@:6}" >nested.pf 2>notes
    pf-cat --fields args.track,args.n,pid,kind,path,depth,offset,dur,self,open,args.end --to tsv nested.pf |
        tail -n +2 >actual.tsv
    sort -s -n -k 1,1 actual.tsv | diff expected.tsv - >differences ||
        fail "nest-oracle $* (< expected, > got)"$'\n'"$(head -n 20 differences)"
    equal "$(cut -f 1 actual.tsv | uniq | sort | uniq -d)" '' # no track comes in pieces
    equal "$(grep -oE '[0-9]+ (open span|overlap|device span|unmatched end)' notes)" \
        "$(grep -v '^0 ' expected.counts)"
}

nests_the_same_again() {
    pf-nest "$@" nested.pf 2>/dev/null | pf-cat --to jsonl | cmp - <(pf-cat --to jsonl nested.pf)
}

# Each span starts within its parent, and ends at most a microsecond after it.
children_fit() {
    pf-where 'kind == "span"' | pf-cat --fields args.track,depth,offset,dur,self --to tsv | tr -d . | awk '
        NR == 1 { next }
        $5 < 0 || $5 > $4 || $2 > ($1 == track ? depth + 1 : 0) ||
            $2 && ($3 < start[$2 - 1] || $3 + $4 > end[$2 - 1] + 1000) { print "wrong: " $0; exit 1 }
        { track = $1; depth = $2; start[depth] = $3; end[depth] = $3 + $4; children += depth > 0 }
        END { if (!children) exit 1 }'
}

test_many_short_tracks() {
    local order tick seed=0
    for order in end start shuffled; do
        for tick in 400 500 1001; do
            agrees $((++seed)) $order 1200 $((seed % 2 ? 12 : 40)) $tick
            nests_the_same_again
        done
    done
}

test_long_tracks() {
    agrees 1 end 6 34000 500 -j 8
    pf-parse -j 1 trace.json | pf-nest -j 1 2>/dev/null | cmp - nested.pf
    nests_the_same_again
    agrees 2 start 5 40000 400 --mem 1M --tmp .
}

test_shuffled_tracks_in_little_memory() {
    agrees 3 shuffled 6 10000 400 --mem 1M --tmp .
    agrees 4 shuffled 10000 40 500 --mem 1M --tmp .
    nests_the_same_again --mem 1M --tmp .
}

test_calls_that_last_for_hours() {
    agrees 5 end 300 40 $((1 << 40))
    nests_the_same_again
}

test_no_child_exceeds_its_parent_after_a_filter() {
    local filter
    agrees 6 end 1200 40 400
    for filter in "pf-where 'args.n % 2 == 0'" "pf-where 'depth != 1'" "pf-where 'name != \"a\"'" \
        "pf-where 'dur < 2us'" 'pf-clip --start 2us --end 6us' 'pf-sort -k -self --top 9000'; do
        eval "$filter" <nested.pf | pf-nest 2>/dev/null >again.pf
        children_fit <again.pf || fail "after $filter"
        pf-nest again.pf 2>/dev/null | pf-cat --to jsonl | cmp - <(pf-cat --to jsonl again.pf)
    done
}

test_real_traces_nest_the_same_again() {
    needs_shared
    local file
    for file in "$SHARED"/traces/{chrome,speedscope}/*.json; do
        pf-parse "$file" | pf-nest >nested.pf
        nests_the_same_again || fail "$file"
    done
}
