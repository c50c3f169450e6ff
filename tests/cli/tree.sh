# shellcheck shell=bash

calls() {
    nested 'X main 0 100' 'X io 0 10 "args":{"size":5}' 'X solve 10 80 "args":{"size":1}' \
        'X io 20 30 "args":{"size":7}' 'X io 50 1' 'X main 5 100 "tid":2'
}

test_merged_by_path() {
    prints 'calls | pf-tree' <<EOF
count|total_us|self_us|share|depth|name
2|200.000|110.000|1|0|main
1|80.000|49.000|0.4|1|solve
2|31.000|31.000|0.155|2|io
1|10.000|10.000|0.05|1|io
EOF
    calls | pf-reduce -b --by path | pf-tree | cmp - <(calls | pf-tree)
    exits 1 'put pf-nest in front' "trace 'X a 0 1' | pf-parse | pf-tree"
    exits 1 'pf-reduce -b --by path' 'calls | pf-reduce -b | pf-tree'
    exits 0 'no spans' "nested 'i a 0' | pf-tree"
}

test_table() {
    calls | pf-tree --to table >shown
    grep -q ' 40.0% ████          solve$' shown || fail "$(cat shown)"
    grep -q ' 15.5% █▌              io$' shown || fail "$(cat shown)"
}

test_depth_and_min() {
    equal "$(calls | pf-tree --depth 1 | cut -f 5,6 | xargs)" 'depth name 0 main 1 solve 1 io'
    equal "$(calls | pf-tree --min 10% | cut -f 5,6 | xargs)" 'depth name 0 main 1 solve 2 io'
}

test_filtered_callers_add_up_their_callees() {
    prints "calls | pf-where 'name == \"io\"' | pf-tree | cut -f 1,2,6" <<EOF
count|total_us|name
0|41.000|main
0|31.000|solve
2|31.000|io
1|10.000|io
EOF
}

test_metric() {
    prints 'calls | pf-tree --metric args.size | cut -f 2,3,6' <<EOF
total|self|name
13|0|main
8|1|solve
7|7|io
5|5|io
EOF
    exits 2 "nearest is 'args.size'" 'calls | pf-tree --metric size'
}

test_callers() {
    prints 'calls | pf-tree --callers io | cut -f 1,2,5,6' <<EOF
count|total_us|depth|name
3|41.000|0|io
2|31.000|1|solve
2|31.000|2|main
1|10.000|1|main
EOF
    prints "nested 'X f 0 100' 'X g 10 60' 'X f 20 30' | pf-tree --callers f | cut -f 1-3,6" <<EOF
count|total_us|self_us|name
2|100.000|70.000|f
1|30.000|30.000|g
1|30.000|30.000|f
EOF
    exits 1 "no span is named 'oi'" 'calls | pf-tree --callers oi'
}

test_calls() {
    prints 'calls | pf-tree --calls --min 5% --metric args.size' <<EOF
ts_us|dur_us|self_us|rank|pid|tid|args.size|depth|name
0.000|100.000|10.000|0|1|1||0|main
0.000|10.000|10.000|0|1|1|5|1|io
10.000|80.000|49.000|0|1|1|1|1|solve
20.000|30.000|30.000|0|1|1|7|2|io
5.000|100.000|100.000|0|1|2||0|main
EOF
    equal "$(calls | pf-where 'name != "solve"' | pf-tree --calls | cut -f 7 | xargs)" 'depth 0 1 1 1 0'
}

test_folded() {
    prints 'calls | pf-tree --to folded' <<EOF
main 110000
main;solve 49000
main;solve;io 31000
main;io 10000
EOF
    equal "$(calls | pf-tree --to folded --min 20% | xargs)" 'main 120000 main;solve 80000'
}

test_hatchet() {
    calls | pf-tree --to hatchet | jq -e '.[0].children[0] | [.frame.name, .metrics, .children[0].frame.name]
        == ["solve", {"count": 1, "time (inc)": 80e-6, "time": 49e-6}, "io"]'
    calls | pf-tree --to hatchet --calls | jq -e 'map([.metrics.tid, (.children | length)]) == [[1, 2], [2, 0]]'
}

test_hostile_names_stay_text() {
    local long
    long=$(printf 'é%.0s' {1..20000})
    nested 'X a\"];x->y;\\N&lt;\u001b\n\\ 0 9' 'X step\u00203 1 5' "X $long 20 1" 'X - 30 2' >in.pf
    pf-tree --to dot in.pf | dot -Tsvg >tree.svg
    equal "$(grep -c 'class="node"' tree.svg) $(grep -c 'class="edge"' tree.svg)" '4 1'
    prints "xmllint --xpath 'string(//*[local-name() = \"text\"])' tree.svg" <<'EOF'
a"];x->y;\N&lt;\x1b\n\
EOF
    prints 'pf-tree --to folded in.pf | sed -n 1,3p' <<'EOF'
a"]:x->y:\N&lt:\x1b\n\ 4000
a"]:x->y:\N&lt:\x1b\n\;step_3 5000
(unnamed) 2000
EOF
    equal "$(pf-tree --to hatchet in.pf | jq '.[0].frame.name')" '"a\"];x->y;\\N&lt;\u001b\n\\"'
}

test_a_depth_of_100000() {
    awk 'BEGIN {
        for (i = 0; i < 100000; i++)
            printf "{\"ph\":\"X\",\"name\":\"f%d\",\"ts\":%d,\"dur\":%d}\n", i, i, 200000 - 2 * i
    }' | pf-parse | pf-nest >deep.pf
    equal "$(pf-tree deep.pf | tail -n 1 | cut -f 2,5,6 | xargs)" '2.000 99999 f99999'
    equal "$(pf-tree --calls --to hatchet deep.pf | grep -c frame)" 100000
    equal "$(pf-reduce --mem 1M --stats total --top 1 deep.pf | tail -n 1)" $'200000.000\tf0'
    exits 0 'limit of 1000 levels' 'pf-tree --callers f99999 deep.pf'
    equal "$(pf-reduce -b --by path deep.pf | pf-tree | wc -l)" 100001
}

test_more_paths_than_memory() {
    make-trace --distinct --spans 20000 | pf-parse | pf-nest >wide.pf
    exits 1 'raise --mem.*--min' 'pf-tree --mem 2M wide.pf'
    pf-tree --mem 2M --min 1% wide.pf | cmp - <(pf-tree --min 1% wide.pf)
    pf-tree --mem 2M --depth 1 --to folded wide.pf | cmp - <(pf-tree --depth 1 --to folded wide.pf)
}

test_ranks_never_nest_into_each_other() {
    needs_shared
    local ranks=("$SHARED"/traces/perfflowaspect/ams_mpi_test1/*.pfw) input
    cat "${ranks[@]}" >joined.pfw
    { echo '['; grep -h '^{' "${ranks[@]}" | sed 's/,*$/,/; $ s/,$//'; echo ']'; } >array.pfw
    equal "$(jq length array.pfw)" "$(cat "${ranks[@]}" | grep -c '"ph"')"
    for input in "${ranks[0]%/*}" joined.pfw array.pfw; do
        pf-parse "$input" | pf-nest >in.pf
        pf-tree --calls in.pf | tail -n +2 >calls
        equal "$(awk -F '\t' '$7 == 0 { print $8 }' calls | xargs)" 'main main main'
        equal "$(cut -f 8 calls | sort -u | wc -l) $(wc -l <calls)" '34 5228'
        equal "$(pf-tree --depth 0 in.pf | tail -n +2 | cut -f 1,6)" $'3\tmain'
    done
}

test_inputs_that_would_give_a_wrong_tree() {
    nested 'X f 0 100' 'X g 10 20' 'X g 40 30' >in.pf
    exits 1 'sorted by pf-sort, so calls no longer follow' 'pf-sort -k dur in.pf | pf-tree --calls'
    equal "$(cat stdout)" ''
    exits 1 'needs the spans themselves' 'pf-reduce -b --by path in.pf | pf-tree --calls'
    exits 1 'no self time' 'pf-cat --fields path,dur in.pf | pf-tree'
}

test_a_metric_of_a_saved_profile_keeps_the_counts() {
    nested 'X f 0 100' 'X g 10 20' 'X g 40 30' >in.pf
    pf-tree in.pf >expected
    pf-tree --metric self in.pf | cmp - expected
    pf-reduce -b --by path in.pf | pf-tree --metric self | cmp - expected
    prints 'pf-reduce -b --by path in.pf | pf-tree --metric count | cut -f 1-3,6' <<EOF
count|total|self|name
1|3|1|f
2|2|2|g
EOF
}

test_a_call_has_each_field_once() {
    nested 'X f 0 100' >in.pf
    pf-tree --calls --metric dur --to jsonl in.pf | cmp - <(pf-tree --calls --to jsonl in.pf)
}
