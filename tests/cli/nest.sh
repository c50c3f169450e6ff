# shellcheck shell=bash

# tree EVENT...: the path, dur and self of each record.
tree() {
    nested "$@" | pf-cat --fields path,dur,self --to tsv | sed '1d; s/\.000//g'
}

test_overlapping_spans_are_both_roots() {
    prints "tree 'X k1 0 10' 'X k2 8 6'" <<'EOF'
k1|10|10
k2|6|6
EOF
    exits 0 '1 overlap ' "nested 'X k1 0 10' 'X k2 8 6' | pf-reduce --by tid --stats total"
    equal "$(tail -n 1 stdout)" $'14.000\t1'
}

test_any_order_gives_one_tree() {
    local events=('X leaf 6 4' 'X root 0 10' 'X mid 2 8') order
    for order in 012 021 102 120 201 210; do
        equal "$(tree "${events[${order:0:1}]}" "${events[${order:1:1}]}" "${events[${order:2:1}]}" | xargs)" \
            'root 10 2 root;mid 8 4 root;mid;leaf 4 4'
    done
}

test_equal_intervals_go_by_the_order_of_the_track() {
    prints "tree 'X p 5 7' 'X q 5 7' 'X r 5 7' 'X main 0 20'" <<'EOF'
main|20|13
main;r|7|0
main;r;q|7|0
main;r;q;p|7|7
EOF
    prints "tree 'X p 5 7' 'X q 5 7' 'X child 6 1'" <<'EOF'
p|7|0
p;q|7|6
p;q;child|1|1
EOF
}

test_pairs_keep_their_nesting_at_a_tie() {
    prints "tree 'B a 0' 'B z 4' 'E z 4' 'E a 4' 'B b 4' 'E b 9'" <<'EOF'
a|4|4
a;z|0|0
b|5|5
EOF
}

test_intervals_are_half_open() {
    prints "tree 'i mark 3' 'X op 3 5' 'X nil 8 0'" <<'EOF'
op|5|5
op;mark||
nil|0|0
EOF
}

test_an_overhang_of_a_microsecond_is_rounding() {
    equal "$(tree 'X outer 0 20' 'X inner 15 6' | xargs)" 'outer 20 15 outer;inner 6 6'
    equal "$(tree 'X outer 0 20' 'X inner 15 6.001' | xargs)" 'outer 20 20 inner 6.001 6.001'
    equal "$(tree 'X outer 0 20' 'X inner 19.5 1' | xargs)" 'outer 20 20 inner 1 1'
}

test_a_named_end_cuts_off_what_is_above_it() {
    prints "nested 'B job 0' 'B lost 3' 'E job 11' | pf-cat --fields path,dur,open --to tsv" <<'EOF'
path|dur_us|open
job|11.000|0
job;lost|8.000|1
EOF
}

test_an_end_that_crosses_another_finds_its_begin() {
    exits 0 '1 overlap ' "tree 'B load 0' 'E load 3' 'B reduce 1' 'E reduce 500'"
    equal "$(xargs <stdout) $(wc -l <stderr)" 'load 3 3 reduce 499 499 1'
    local id='"cat":"c","id":5'
    equal "$(tree "b get 10 $id" "b put 12 $id" "e get 15 $id" "e put 21 $id" | xargs)" 'get 5 5 put 9 9'
}

test_a_running_begin_comes_before_one_that_was_cut_off() {
    equal "$(tree 'B f 0' 'B g 1' 'B f 2' 'E g 5' 'E f 9' | xargs)" 'f 9 5 f;g 4 1 f;g;f 3 3'
}

test_only_so_many_begins_wait_for_a_late_end() {
    {
        trace 'B a 0' 'B oldest 1' 'B next 2' 'E a 3' 'E oldest 99990' 'E next 99999'
        seq 10 10008 | sed 's/.*/{"ph":"B","name":"a","pid":1,"ts":&},{"ph":"B","name":"lost","pid":1,"ts":&},{"ph":"E","name":"a","pid":1,"ts":&},/'
    } | pf-parse | pf-nest | pf-where 'name == "oldest" || name == "next"' >kept.pf
    equal "$(pf-cat --fields name,dur,open --to tsv kept.pf | sed 1d | xargs)" 'oldest 2.000 1 next 99997.000 0'
}

test_a_pair_of_no_length_is_within_a_span_that_starts_with_it() {
    equal "$(tree 'X op 3 5' 'B z 3' 'E z 3' | xargs)" 'op 5 5 op;z 0 0'
    equal "$(tree 'X op 3 5' 'B z 3' 'E z 3' 'B b 3' 'E b 4' | xargs)" 'op 5 4 op;z 0 0 op;b 1 1'
}

test_an_endless_begin_keeps_the_pairs_within_it() {
    equal "$(tree 'X x 1 9' 'B b 5' 'B c 8' 'E c 25' | xargs)" 'x 9 9 b 20 3 b;c 17 17'
}

test_async_ids_pair_across_processes_unless_they_are_local() {
    local id
    for id in '"id":4' '"id2":{"global":"4"}'; do
        prints "nested 'b rpc 1 $id' 'e rpc 8 $id,\"pid\":2' | pf-cat --fields pid,dur,open --to tsv" <<'EOF'
pid|dur_us|open
1|7.000|0
EOF
    done
    equal "$(tree 'b f 1 "id":4' 'b f 2 "id":4,"pid":2' 'e f 4 "id":4' 'e f 9 "id":4,"pid":2' | sort | xargs)" 'f 3 3 f 7 7'
    id='"id2":{"local":"4"}'
    exits 0 '1 unmatched end' "tree 'b rpc 1 $id' 'e rpc 8 $id,\"pid\":2'"
}

test_device_work_is_not_the_parent_of_device_work() {
    trace 'X a 0 9000' 'X b 10 10' 'X c 20 10' | pf-parse | pf-where --set device=0 >kernels.pf
    exits 0 '2 device spans lay within' 'pf-nest kernels.pf | pf-cat --fields path,self --to tsv'
    equal "$(sed 1d stdout | xargs) $(wc -l <stderr)" 'a 9000.000 b 10.000 c 10.000 1'
}

test_a_range_is_outside_the_tree() {
    local range='"cat":"gpu_user_annotation"'
    prints "nested 'X wide 0 99 $range' 'X f 10 9' 'X inside 11 5 $range' 'X g 12 2' 'B lost 20' |
        pf-cat --fields kind,path,depth,offset,dur,self --to tsv" <<'EOF'
kind|path|depth|offset_us|dur_us|self_us
range|wide|0|-10.000|99.000|
span|f|0|0.000|9.000|7.000
range|inside|0|1.000|5.000|
span|f;g|1|2.000|2.000|2.000
span|lost|0|10.000|0.000|0.000
EOF
}

test_nested_input_keeps_its_ties() {
    local filter
    for filter in cat "pf-where 'name != \"main\"'" "pf-where 'name != \"main\"' | pf-sort -k name"; do
        equal "$(nested 'X main 0 20' 'X outer 5 7' 'X inner 5 7' | eval "$filter" | pf-nest |
            pf-where 'name == "inner"' | pf-cat --fields parent --to tsv | xargs)" 'parent outer'
    done
    equal "$(nested 'B outer 5' 'B inner 5' 'E - 9' 'E - 9' | pf-nest | pf-cat --fields path --to tsv | xargs)" \
        'path outer outer;inner'
    equal "$(nested 'X a 1 3' 'X b 4 5' 'X z 4 0' | pf-where 'name != "b"' | pf-nest | pf-cat --fields path --to tsv | xargs)" \
        'path a z'
}

test_the_clock_base_applies_to_a_span_of_no_length_at_zero() {
    local base='"baseTimeNanoseconds":1700000000000000000' file
    local array='"traceEvents":[{"ph":"X","name":"op","ts":0,"dur":5},{"ph":"X","name":"z","ts":0,"dur":0}]'
    for file in "{$base,$array}" "{$array,$base}"; do
        equal "$(echo "$file" | pf-parse | pf-nest | pf-cat --fields path,ts,offset --to tsv | sed 1d | xargs)" \
            'op 1700000000000000.000 0.000 op;z 1700000000000000.000 0.000'
    done
}

test_children_may_cover_hours() {
    equal "$(tree 'X job 0 36000000000' 'X solve 5 35999999990' | xargs)" \
        'job 36000000000 10 job;solve 35999999990 35999999990'
}

test_end_order_allows_for_rounding() {
    equal "$(tree 'X in 5 6' 'X out 5 6' 'X main 0 10' | cut -f 1 | xargs)" 'main main;out main;out;in'
    equal "$(tree 'X out 5 6' 'X in 5 6' 'X leaf 7 3' | cut -f 1 | xargs)" 'out out;in out;in;leaf'
}

test_an_unmatched_end_is_counted() {
    exits 0 '1 unmatched end' "tree 'B io 1' 'E other 2' 'E - 7'"
    equal "$(xargs <stdout)" 'io 6 6'
}

test_an_open_span_runs_to_the_end_of_its_parent_or_file() {
    prints "tree 'X main 0 10' 'B lost 4' 'B late 12' 'X other 0 30 \"tid\":2'" <<'EOF'
main|10|4
main;lost|6|6
late|18|18
other|30|30
EOF
    prints "nested 'X ok 7000000000000 50' 'X void 0 0' 'X cut 7000000000010 -1' |
        pf-where 'name != \"void\"' | pf-cat --fields name,offset,dur,open --to tsv" <<'EOF'
name|offset_us|dur_us|open
ok|0.000|50.000|0
cut|10.000|40.000|1
EOF
}

test_async_spans_pair_in_time_order_on_their_own_track() {
    local id='"cat":"c","id":1'
    prints "tree 'b inc 4 $id' 'e inc 6 $id,\"tid\":9' 'b inc 1 $id' 'e inc 9 $id' 'X main 0 10'" <<'EOF'
main|10|10
inc|8|6
inc;inc|2|2
EOF
}

test_times_are_exact_quoted_or_not() {
    local quote
    for quote in '' '"'; do
        equal "$(tree "X a ${quote}1790000000000000.100$quote 0.010" "X b ${quote}1790000000000000.110$quote 0.010" | xargs)" \
            'a 0.010 0.010 b 0.010 0.010'
    done
    equal "$(tree 'X tiny 40.6 0.3' | xargs)" 'tiny 0.300 0.300'
}

test_wide_thread_ids_are_tracks_of_their_own() {
    equal "$(tree 'X a 0 9 "tid":0' 'X b 1 7 "tid":1' 'X c 2 5 "tid":150000000000001' | xargs)" 'a 9 9 b 7 7 c 5 5'
    equal "$(tree 'X a 0 9 "tid":-1' 'X b 1 7 "tid":18446744073709551615' | xargs)" 'a 9 9 b 7 7'
    equal "$(tree 'b a 0 "id":1,"pid":-1' 'b b 1 "id":1,"pid":18446744073709551615' | sort | xargs)" 'a 1 1 b 0 0'
    equal "$(tree 'X a 0 9 "tid":"1"' 'X b 1 7' | xargs)" 'a 9 2 a;b 7 7'
}

test_the_args_of_a_pair_merge() {
    equal "$(nested 'B f 0 "args":{"a":1,"b":2}' 'E - 5 "args":{"b":3,"c":"x"}' | pf-cat --to jsonl | jq -c .args)" \
        '{"a":1,"b":3,"c":"x"}'
}

test_order_and_memory_do_not_change_the_answer() {
    local shape
    for shape in x be kineto dftracer; do
        make-trace --shape $shape --spans 70000 --threads 3 | pf-parse >parsed.pf
        pf-nest parsed.pf >nested.pf
        pf-nest --mem 1M --tmp . parsed.pf | pf-cat --to tsv | cmp - <(pf-cat --to tsv nested.pf)
    done
    pf-reduce --by path nested.pf >expected
    pf-nest nested.pf | pf-reduce --by path | cmp - expected
    make-trace --spans 70000 --threads 3 | pf-parse | pf-nest | pf-reduce --by path >expected
    make-trace --spans 70000 --threads 3 --shuffle | pf-parse | pf-nest --mem 1M | pf-reduce --by path | cmp - expected
}

test_files_that_were_mixed_are_nested_apart() {
    make-trace --spans 500 --seed 1 >a.json
    make-trace --spans 500 --seed 2 >b.json
    pf-parse a.json b.json | pf-nest | pf-reduce --by file,path >expected
    pf-parse a.json b.json | pf-sort -k name | pf-nest | pf-reduce --by file,path | cmp - expected
    pf-parse a.json b.json | pf-cat --standalone | shuf --random-source a.json | pf-nest |
        pf-reduce --by file,path | cmp - expected
}

# deep N: that many calls, one within the other, in the order in which they return.
deep() {
    awk -v n="$1" 'BEGIN { for (i = n; i--;) printf "{\"ph\":\"X\",\"name\":\"f%d\",\"ts\":%d,\"dur\":%d}\n", i, i, 2 * (n - i) }'
}

test_deep_calls() {
    deep 100000 | pf-parse | pf-nest >deep.pf
    equal "$(pf-reduce --by cat --stats count,total,self deep.pf | tail -n 1 | xargs)" '100000 200000.000 200000.000'
    [ "$(stat -c %s deep.pf)" -lt 20000000 ]
}

test_calls_past_the_depth_limit_are_refused() {
    exits 1 'deeper than the limit of 1000000' "yes '{\"ph\":\"B\",\"ts\":1}' | head -n 1000001 | pf-parse | pf-nest"
}

test_ends_that_match_nothing_do_not_search_a_deep_stack() {
    { yes '{"ph":"B","name":"f","ts":1}' || true; } | head -n 200000 >hard.json
    { yes '{"ph":"E","name":"g","ts":2}' || true; } | head -n 200000 >>hard.json
    exits 0 '200000 unmatched ends' 'pf-parse hard.json | pf-nest'
}
