# shellcheck shell=bash

recursion() {
    nested 'X f 0 100' 'X g 10 60' 'X f 20 30'
}

sizes() {
    nested 'X put 0 1 "args":{"size":10,"to":"a"}' 'X put 1 1 "args":{"size":"30","to":"b"}' \
        'X get 2 1 "args":{"size":0.5}' 'i get 3 "args":{"size":2}' 'X get 4 1 "args":{"size":"?"}'
}

test_recursion_counts_once() {
    prints 'recursion | pf-reduce' <<EOF
count|total_us|self_us|min_us|mean_us|max_us|name
2|100.000|70.000|30.000|65.000|100.000|f
1|60.000|30.000|60.000|60.000|60.000|g
EOF
    prints 'recursion | pf-reduce --stats sum,stddev,median,p100 --top 1' <<EOF
sum_us|stddev_us|median_us|p100_us|name
130.000|35.000|30.000|100.000|f
EOF
}

test_total_is_the_time_covered_on_each_track() {
    prints "nested 'X k 0 10' 'X k 8 6' 'X k 1 3 \"tid\":2' | pf-reduce --stats total,sum" <<EOF
total_us|sum_us|name
17.000|19.000|k
EOF
    recursion >once.pf
    equal "$(cat once.pf once.pf | pf-reduce --stats total --top 1 | tail -n 1)" $'200.000\tf'
}

test_keys() {
    prints 'recursion | pf-reduce --by path,depth --stats count,self --sort path' <<EOF
count|self_us|path|depth
1|40.000|f|0
1|30.000|f;g|1
1|30.000|f;g;f|2
EOF
    prints 'sizes | pf-reduce --by args.to,rank --stats count' <<EOF
count|args.to|rank
2||0
1|a|0
1|b|0
EOF
    exits 2 "nearest is 'args.size'" 'sizes | pf-reduce --by size'
    exits 2 'both a key and a statistic' 'sizes | pf-reduce --by self'
}

test_value() {
    prints 'sizes | pf-reduce --value args.size' <<EOF
count|sum|min|mean|max|name
2|40|10|20|30|put
2|2.5|0.5|1.25|2|get
EOF
    exits 2 "nearest is 'args.size'" 'sizes | pf-reduce --value args.sise'
    exits 0 'no record has a number in args.to' 'sizes | pf-reduce --value args.to'
}

test_sums_neither_overflow_nor_round() {
    local big='X f 0 1 "args":{"n":18446744073709551615,"x":1e16}'
    nested "$big" "$big" 'X f 0 1 "args":{"n":1,"x":1.5}' 'X f 0 1 "args":{"x":-2e16}' >in.pf
    equal "$(pf-reduce --value args.n --stats sum in.pf | tail -n 1)" $'36893488147419103231\tf'
    equal "$(pf-reduce --value args.x --stats sum in.pf | tail -n 1)" $'1.5\tf'
    nested 'X f 1790000000000000.100 1' 'X f 1790000000000002.100 1' >late.pf
    equal "$(pf-reduce --value ts --stats stddev late.pf | tail -n 1)" $'1.000\tf'
}

test_order() {
    names() {
        nested 'X b 0 5' 'X a 5 5' 'X c 10 1' 'X c 11 1' | pf-reduce "$@" |
            awk 'NR > 1 { printf "%s", $NF }'
    }
    equal "$(names)" abc
    equal "$(names --reverse)" cab
    equal "$(names --sort count)" cab
    equal "$(names --sort name -r)" cba
    equal "$(names --sort -count,-name)" cba
    equal "$(names --sort p99_us,name --top 2)" ab
    exits 2 "cannot sort by 'rank'" 'recursion | pf-reduce --sort rank'
    exits 2 "'p101' is no statistic" 'recursion | pf-reduce --stats p101'
}

test_sum_stands_in_for_total() {
    trace 'X f 0 100' 'X f 20 30' | pf-parse >raw.pf
    exits 0 'not nested.*sum takes the place of total' 'pf-reduce raw.pf'
    equal "$(xargs <stdout)" 'count sum_us min_us mean_us max_us name 2 130.000 30.000 65.000 100.000 f'
    exits 1 'put pf-nest in front' 'pf-reduce --stats self raw.pf'

    recursion | pf-cat --standalone | tac >shuffled.pf
    exits 0 'split or shuffled, so sum' 'pf-reduce -b shuffled.pf | pf-reduce'
    equal "$(head -n 2 stdout | cut -f 2,3 | xargs)" 'sum_us self_us 130.000 70.000'
}

test_unpaired_events_are_refused() {
    exits 1 'put pf-nest in front' "trace 'X a 0 1' 'B f 2' 'E f 3' | pf-parse | pf-reduce"
    equal "$(cat stdout)" ''
    exits 1 'put pf-nest in front' "trace 'X a 0 1' 'X cut 2 -1' | pf-parse | pf-reduce"
    exits 1 'put pf-nest in front' "trace 'X a 0 1' | pf-parse | pf-reduce --by path"
}

test_tallies() {
    cat >in.pfw <<'EOF'
{"name":"read","cat":"POSIX","pid":1,"tid":1,"ts":0,"dur":4,"ph":"X"}
{"name":"read","cat":"POSIX","pid":1,"tid":1,"ts":9,"ph":3,"args":{"dft_cnt":3,"dur_sum":12,"dur_min":1,"dur_max":8}}
EOF
    pf-parse in.pfw | pf-nest | pf-reduce -b -o saved.pf
    prints 'pf-reduce --stats count,total,self,min,max,p50 saved.pf | tail -n 1' <<EOF
4|16.000||1.000|8.000||read
EOF
}

test_no_spans() {
    exits 0 'no spans' "nested 'i mark 3' | pf-reduce"
    equal "$(cat stdout)" ''
}

test_damage_reaches_the_merge() {
    printf '[{"ph":"X","name":"a","ts":0,"dur":1,"pid":1},{"ph":"X","dur":1' >cut.json
    exits 3 'could not be read' 'pf-parse cut.json | pf-nest | pf-reduce -b | pf-reduce'
    equal "$(wc -l <stdout)" 2
}

test_merges_that_would_be_wrong() {
    recursion >in.pf
    pf-reduce -b -o names.pf in.pf
    exits 1 'trimmed' 'pf-reduce -b --top 1 in.pf | pf-reduce'
    exits 0 '' 'pf-reduce -b --top 2 in.pf | pf-reduce'
    exits 1 'has no rank' 'pf-reduce --by rank names.pf'
    exits 1 'by name and another by path' 'pf-reduce -b --by path in.pf | pf-reduce names.pf -'
    exits 1 'of ts cannot be merged with one of dur' 'pf-reduce -b --value ts in.pf | pf-reduce names.pf -'
    exits 0 'joined across name, so sum' 'pf-reduce -b --by rank,name in.pf | pf-reduce --by rank'
    equal "$(cut -f 2 stdout | xargs)" 'sum_us 190.000'
}

test_a_profile_can_be_measured_like_any_rows() {
    prints 'recursion | pf-reduce -b --by rank,name | pf-reduce --by rank --value total --stats max' <<EOF
max_us|rank
100.000|0
EOF
}

test_percentiles_are_within_one_percent() {
    awk 'BEGIN {
        srand(1)
        for (i = 0; i < 5000; i++)
            printf "{\"ph\":\"i\",\"name\":\"f\",\"ts\":0,\"args\":{\"x\":%.6e}}\n",
                exp(40 * rand() - 20) * (i % 4 ? 1 : -1)
    }' >in.json
    sed 's/.*"x"://; s/}}//' in.json | sort -g >sorted
    for percent in 1 10 25 50 90 99 99.9; do
        got=$(pf-parse in.json | pf-reduce --value args.x --stats "p$percent" | tail -n 1 | cut -f 1)
        awk -v got="$got" -v percent=$percent 'NR == int(percent * 50 + 0.5) { ratio = got / $1 }
            END { exit !(ratio > 0.99 && ratio < 1.01) }' sorted || fail "p$percent is $got"
    done
}

test_stats_alone_means_all() {
    recursion | tee in.pf bare >count
    pf-reduce --stats all in.pf >expected
    equal "$(head -n 1 expected | wc -w)" 12
    local words
    for words in '--stats' '--stats -' '--stats in.pf' 'in.pf --stats' '--stats bare' \
        '--stats --by name' '--stats -- in.pf' '--stats=all' '--stats count,all'; do
        eval "pf-reduce $words" <in.pf | cmp - expected
    done
    equal "$(pf-reduce --stats count <in.pf | xargs)" 'count name 2 f 1 g'
    equal "$(pf-reduce in.pf --stats bare --stats=count --top 1 | tail -n 1 | cut -f 1)" 4
    exits 2 "'avg' is no statistic" 'pf-reduce --stats avg in.pf'
}

test_lists_add_up_and_may_have_blanks() {
    prints "recursion | pf-reduce --by rank --by name --stats 'count, max' --stats min --sort 'rank, -name'" <<EOF
count|max_us|min_us|rank|name
1|60.000|60.000|0|g
2|100.000|30.000|0|f
EOF
    exits 2 'name is named twice' 'recursion | pf-reduce --by name,name'
}

test_the_last_form_counts() {
    equal "$(recursion | pf-reduce -b --to csv --stats count | xargs)" 'count,name 2,f 1,g'
}

test_a_saved_row_that_cannot_be_read_is_an_error() {
    recursion | pf-reduce -b -o saved.pf
    exits 1 'no saved profile' 'pf-cat --fields name,count saved.pf | pf-reduce'
    sed 's/\.trimmed/.trammed/' saved.pf >altered.pf
    exits 1 'was altered' 'pf-reduce saved.pf altered.pf'
    equal "$(cat stdout)" ''
    exits 1 'was altered' "pf-where --set 'name=\"x\"' saved.pf | pf-reduce"
    exits 0 'joined across name' "pf-where --set 'all=1' saved.pf | pf-reduce --by all"
    exits 0 'its rows are measured' 'pf-reduce --value self saved.pf'
}

test_a_shard_may_hold_only_a_table() {
    mkdir run
    trace 'X f 0 1' >run/a.json
    printf 'src,dst,bytes\n0,1,5\n' >run/b.csv
    for shard in 0 1; do
        pf-parse --shard $shard/2 run | pf-nest | pf-reduce -b -o $shard.pf
    done
    pf-reduce 0.pf 1.pf | cmp - <(pf-parse run | pf-nest | pf-reduce)
    exits 1 'run is a folder; put pf-parse in front' 'pf-reduce run'
}

test_times_and_plain_numbers_do_not_add_up() {
    recursion | pf-where --set v=dur >time.pf
    recursion | pf-where --set v=dur/1us >plain.pf
    exits 1 'v is a time in some' 'pf-reduce --value v time.pf plain.pf'
    exits 1 'v is a time in some' 'pf-reduce -b --value v time.pf | pf-reduce - plain.pf'
    exits 1 'v is a time in some' 'pf-reduce -b --value v plain.pf | pf-reduce - time.pf'
    exits 1 'v is a time in one input' 'pf-diff --value v time.pf plain.pf'
}

test_several_values() {
    nested 'X read 0 10 "args":{"ret":5}' 'X read 20 30 "args":{"ret":7}' 'X open 60 50' >in.pf
    prints 'pf-reduce --value args.ret --value dur --stats count,total in.pf' <<EOF
count_args.ret|sum_args.ret|count_dur|total_dur_us|name
2|12|2|40.000|read
0||1|50.000|open
EOF
    equal "$(pf-reduce --value args.ret --value dur --sort max_dur_us in.pf | awk '{ print $NF }' | xargs)" \
        'name open read'
    equal "$(pf-reduce --value dur --value args.ret -b in.pf | pf-where --to tsv 'sum_args.ret == 12' | wc -l)" 2
    exits 1 'no saved profile' 'pf-reduce --value dur --value args.ret -b in.pf | pf-reduce'
    exits 2 "nearest is 'args.ret'" 'pf-reduce --value dur --value ret in.pf'
    exits 2 'only once' 'pf-imbalance --value dur --value args.ret in.pf'
    exits 2 'only once' 'pf-diff --value dur --value args.ret in.pf in.pf'
}

test_a_missing_file_after_stats_is_named_as_a_file() {
    exits 1 'missing.pf.*No such file' 'pf-reduce --stats missing.pf'
}

gemms() {
    nested 'X gemm 0 10 "cat":"cpu_op"' "$(on_gpu kernel 7 gemm 5 300)" \
        "$(on_gpu gpu_user_annotation 7 gemm 0 900)"
}

test_device_work_has_rows_of_its_own() {
    prints 'gemms | pf-reduce --stats count,total' <<EOF
count|total_us|on|name
1|300.000|GPU 0|gemm
1|10.000|host|gemm
EOF
    gemms | pf-reduce -b | pf-reduce | cmp - <(gemms | pf-reduce)
    gemms | pf-reduce -b --by name | pf-reduce | cmp - <(gemms | pf-reduce --by name)
    equal "$(gemms | pf-reduce --by name --stats total | xargs)" 'total_us name 310.000 gemm'
    equal "$(gemms | pf-reduce --value dur --value ts --stats sum | tail -n 2 | xargs)" \
        '300.000 5.000 GPU 0 gemm 10.000 0.000 host gemm'
}

test_ranges_count_nowhere() {
    equal "$(gemms | pf-reduce --by name --value ts --stats count | xargs)" 'count name 2 gemm'
    exits 0 'ranges count in no profile' "gemms | pf-where 'kind == \"range\"' | pf-reduce"
}
