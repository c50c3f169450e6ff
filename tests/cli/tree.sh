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

# One call of step is kept, and so is a callee of the other.
thinned() {
    nested 'X main 0 1000' 'X step 10 10 "args":{"i":1}' 'X step 100 800' \
        'X io 110 500 "args":{"i":1}' | pf-where 'args.i == 1'
}

test_a_dropped_call_counts_for_its_kept_callees() {
    prints 'thinned | pf-tree' <<EOF
count|total_us|self_us|share|depth|name
0|510.000|0.000|1|0|main
1|510.000|10.000|1|1|step
1|500.000|500.000|0.980392|2|io
EOF
    thinned | pf-reduce -b --by path | pf-tree | cmp - <(thinned | pf-tree)
    thinned | pf-sort -k dur | pf-tree | cmp - <(thinned | pf-tree)
}

test_callees_that_overlap_do_not_lengthen_a_caller() {
    nested 'X main 0 100' 'X run 0 99' 'X a 1 80' 'X b 10 85' >in.pf
    equal "$(pf-tree --depth 1 in.pf | cut -f 2 | xargs)" 'total_us 100.000 99.000'
    equal "$(pf-where 'name != "run"' in.pf | pf-tree --depth 1 | cut -f 2 | xargs)" \
        'total_us 100.000 94.000'
}

# random_calls SEED: recursive calls of three names on two threads, each with a number in args.k.
random_calls() {
    awk -v seed="$1" 'function call(from, to, depth,    at, end) {
            printf "{\"ph\":\"X\",\"name\":\"f%d\",\"tid\":%d,\"ts\":%d,\"dur\":%d,", \
                rand() * 3, tid, from, to - from
            printf "\"args\":{\"k\":%d}}\n", rand() * 4
            for (at = from + 1; depth < 5 && rand() < 0.75; at = end + 1) {
                end = at + 1 + int(rand() * (to - at - 1))
                if (end >= to) break
                call(at, end, depth + 1)
            }
        }
        BEGIN {
            srand(seed)
            for (tid = 1; tid <= 2; tid++)
                for (root = 0; root < 4; root++) call(root * 10000, root * 10000 + 9000, 0)
        }' | pf-parse | pf-nest
}

# fits WHAT: in the tree on standard input, no child (WHAT is each) or no set of children (all)
# exceeds its parent.
fits() {
    awk -F '\t' -v what="$1" 'NR > 1 {
        if ($4 > 1 || $2 < 0 || ($5 && $2 > left[$5 - 1])) { print "too large: " $0; exit 1 }
        if (what == "all") left[$5 - 1] -= $2
        left[$5] = $2
    }' >&2
}

test_no_child_exceeds_its_parent_after_any_filter() {
    local seed filter
    for seed in {1..8}; do
        random_calls "$seed" >all.pf
        for filter in 'args.k == 1' 'args.k != 0' 'name != "f1"' 'dur < 900us' \
            'depth > 1 || args.k == 2'; do
            echo "seed $seed, $filter" >&2
            pf-where "$filter" all.pf >in.pf
            pf-tree in.pf >tree
            fits all <tree
            # The roots add up to the time that the kept spans cover.
            equal "$(awk -F '\t' '$5 == "0" { s += $2 } END { printf "%.3f", s }' tree)" \
                "$(pf-reduce --by rank --stats total in.pf | tail -n 1 | cut -f 1)"
            pf-tree --callers f0 in.pf | fits all
            pf-tree --metric args.k in.pf | fits all
            pf-reduce -b --by path in.pf | pf-tree | fits each
            pf-sort -k dur in.pf | pf-tree | fits each
            pf-sort -k dur in.pf | pf-tree --callers f0 | fits each
        done
        pf-clip --start 3ms --end 15ms all.pf | pf-where 'args.k < 2' | pf-tree | fits all
    done
}

test_a_call_is_not_put_under_one_that_it_only_overlaps() {
    nested 'X a 0 10' 'X b 5 95' 'X c 6 90' 'X d 7 80' | pf-where 'name == "a" || name == "d"' >in.pf
    equal "$(pf-tree --calls in.pf | cut -f 7,8 | xargs)" 'depth name 0 a 0 d'
}

test_hatchet_exclusive_figures_add_up_to_the_roots() {
    local options
    for options in '' '--min 20%' '--depth 1' '--callers io' '--calls --min 20%' '--metric args.size' \
        '--metric args.size --depth 0'; do
        eval "calls | pf-tree --to hatchet $options" | jq -e '
            ([.. | .metrics? | select(.) | .time] | add) - (map(.metrics["time (inc)"]) | add)
            | fabs < 1e-12' || fail "with $options"
    done
    calls | pf-tree --to hatchet --metric args.size | jq -e '.[0].children[0].metrics ==
        {"count": 1, "args.size (inc)": 8, "args.size": 1, "time (inc)": 8, "time": 1}'
    exits 2 'only once' 'calls | pf-tree --metric dur --metric args.size'
}

test_device_work_has_a_root_and_shares_of_its_own() {
    nested 'X step 0 100' 'X gemm 10 20' "$(on_gpu kernel 7 gemm 20 300)" \
        "$(on_gpu gpu_memcpy 8 copy 0 100)" "$(on_gpu gpu_user_annotation 7 step 400 300)" >in.pf
    prints 'pf-tree in.pf | cut -f 1,2,4-' <<EOF
count|total_us|share|depth|name
1|100.000|1|0|step
1|20.000|0.2|1|gemm
0|400.000|1|0|[GPU 0]
1|300.000|0.75|1|gemm
1|100.000|0.25|1|copy
EOF
    pf-reduce -b --by path in.pf | pf-tree | cmp - <(pf-tree in.pf)
    exits 0 'shares' 'pf-tree in.pf'
    equal "$(pf-tree --metric ts in.pf | grep -c step) $(pf-tree --calls in.pf | grep -c step)" '1 1'
}

test_min_applies_to_device_work_too_when_memory_is_short() {
    local i events=('X step 0 1000000' "$(on_gpu kernel 7 gemm 0 5000)")
    for i in {1..5000}; do
        events+=("X k$i $((5000 + i)) 1 \"cat\":\"kernel\",\"pid\":0,\"tid\":7")
    done
    nested "${events[@]}" >in.pf
    equal "$(pf-tree --mem 1M --min 1% in.pf | tail -n 2 | cut -f 2,4,6 | xargs)" \
        '10000.000 1 [GPU 0] 5000.000 0.5 gemm'
}

test_rows_name_their_device_if_they_have_only_one() {
    nested 'X a 0 9 "cat":"kernel","pid":1,"tid":7' 'X b 10 5 "cat":"kernel","pid":1,"tid":7' \
        'X a 0 9 "cat":"kernel","pid":3,"tid":7' 'X c 10 2 "cat":"kernel","pid":3,"tid":7' >in.pf
    prints 'pf-reduce --stats total in.pf | cut -f 2-' <<<$'on|name\nGPUs|a\nGPU 1|b\nGPU 3|c'
    pf-reduce -b in.pf | pf-reduce | cmp - <(pf-reduce in.pf)
    equal "$(pf-tree --depth 0 in.pf | tail -n 1 | cut -f 6)" '[GPUs]'
    equal "$(pf-where 'device == 3' in.pf | pf-reduce -b --by path | pf-tree --depth 0 |
        tail -n 1 | cut -f 6)" '[GPU 3]'
}
