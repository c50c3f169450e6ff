# shellcheck shell=bash
# Trace Event JSON as producers write it.

A='{"ph":"X","name":"a","ts":1,"dur":2}'
B='{"ph":"X","name":"b","ts":5,"dur":3}'

# shows FIELDS [OPTION]...: those fields of each record of standard input, on one line.
shows() {
    pf-parse "${@:2}" | pf-cat --fields "$1" --to tsv | sed 1d | tr '\t' '|' | paste -sd ' '
}

test_every_framing_is_read_in_silence() {
    local text head='{"displayTimeUnit":"ms","otherData":{},"traceEvents":['
    for text in "[$A,$B]" "[\n$A,\n$B,\n" "[$A,$B" "[\n$A\n$B\n]" "  $A\n$B" "[{}\n,$A\n,$B,{}]" \
        "[\n$A,\n[\n$B,\n" "[$A][$B]" "$head$A,$B]}" "$head$A,\n$head$B,\n" "$head$A]}\n$head$B]}" \
        "\xef\xbb\xbf[\r\n$A,\r\n\r\n$B\r\n]\r\n" "[$A,${B%\}},}]" \
        "{\"text\":\"]}\\\\\"\",\"n\":1,\"traceEvents\" : [$A,$B],\"more\":[{\"ph\":\"X\"}],\"last\":true}"; do
        printf '%b' "$text" >trace.json
        exits 0 '' 'shows name,dur <trace.json'
        equal "$(cat stdout stderr)" 'a|2.000 b|3.000'
    done
}

test_a_trace_may_have_no_events() {
    local text
    for text in '[' '[]' '{"traceEvents":[]}'; do
        exits 0 'no spans' "echo '$text' | pf-parse | pf-nest | pf-reduce"
    done
}

test_every_kind_of_event_becomes_a_record() {
    equal "$(trace 'X a 1 2' 'B b 1' 'E b 2' 'b c 1' 'e c 2' 'S d 1' 'F d 2' 'i e 1' 'C f 1' 's g 1' 'M h 0' 'O i 1' | shows kind)" \
        'span begin end begin end begin end instant counter flow meta instant'
    equal "$(trace 'f g 1 "id":7' | shows phase,id)" 'f|7'
    equal "$(trace 'b g 1 "cat":"c","id":"0x1","scope":"s"' 'b g 1 "id":2,"scope":null' | shows tid)" 'c:0x1:s :2'
}

test_args_keep_their_types() {
    trace 'X a 1 2 "args":{"n":-3,"big":18446744073709551615,"x":1e-3,"s":"7","l":[ [1, 2], "a \" ö" ],"n":4,"no":null}' >args.json
    equal "$(pf-parse args.json --to jsonl | sed 's/.*"args"://')" \
        '{"n":4,"big":18446744073709551615,"x":0.001,"s":"7","l":[[1,2],"a \" ö"],"no":null}}'
    equal "$(pf-parse args.json --args s,args.x --to jsonl | jq -c .args)" '{"x":0.001,"s":"7"}'
    equal "$(pf-parse args.json --args none --to jsonl | jq -c '.args // {}')" '{}'
}

test_nested_args_stay_json_whatever_their_bytes() {
    equal "$(trace $'X a 1 2 "args":{"l":["\xfe\\\\", "\\u00f6"]}' | pf-parse --to jsonl | jq -c .args.l)" '["\\xfe\\","ö"]'
}

test_other_data_is_kept() {
    equal "$(echo '{"otherData":{"user":"u"},"traceEvents":[]}' | shows kind,name,args.user --args none)" 'meta|otherData|u'
}

test_plain_faults_are_mended() {
    printf '[%s,\n' '{"ph":"X","name":"run("fast","now")","ts":1,"dur":2}' "$B" >quotes.json
    exits 0 'mended 1 event' 'shows name <quotes.json'
    equal "$(cat stdout)" 'run("fast","now") b'

    printf '[{"ph":"X","name":"src\\model\\util.py\x02\xfe","ts":1,"dur":2}]' >bytes.json
    equal "$(pf-parse bytes.json | pf-cat --to chrome | jq -c '.traceEvents[] | select(.ph == "X") | .name')" \
        '"src\\model\\util.py\u0002\\xfe"'

    printf '%s\n' '[' '{"id":1,"name":"SH","ph":"M","args":{"name":"sh -c "echo hi"","value":5}}' \
        '{"id":2,"name":"a","ph":"X","ts":1,"dur":2,"args":{"cmd_hash":5,"dir":"C:\tmp\x\","lost":,"loss":NaN}}' >lines.pfw
    equal "$(pf-parse lines.pfw --to jsonl | jq -c 'select(.kind == "span") | .args')" \
        '{"cmd":"sh -c \"echo hi\"","dir":"C:\\tmp\\x\\","lost":null,"loss":"NaN"}'
}

test_reading_resumes_after_damage() {
    local damage
    for damage in '{"ph":"X","name":"cu' '{"ph":"X","name":"cut","ts":' '{"ph":"X","args":{"l":[{"x":1},{"y"' \
        '{"ph":"X","name":"lost quote, "cat":"c","ts":1,"dur":1},' 'Segmentation fault' '\0\0\0\0' '{"name":"no phase"},' '{"ph":"X","name":"x","dur":1},' '{"ph":"X","ts":"soon"},'; do
        printf '[%s,\n%b\n%s,\n' "$A" "$damage" "$B" >trace.json
        exits 3 'trace.json: byte 39: ' 'pf-parse trace.json | pf-nest | pf-reduce --stats count'
        equal "$(sed 1d stdout | sort | xargs)" '1 a 1 b'
    done
}

test_a_decimal_comma_in_an_object_is_mended() {
    trace 'X a 1,5 4,25 "args":{"fill":-0,375,"grid":[8,1],"load":1,5e-03}' >de.json
    exits 0 'mended 1 event' 'shows ts,dur,args.fill,args.grid,args.load <de.json'
    equal "$(cat stdout)" '1.500|4.250|-0.375|[8,1]|0.0015'
    exits 3 'not valid JSON' "trace 'X a 1 2' 'X b 1,234,567 2' | pf-parse"
}

test_a_run_of_zero_bytes_is_damage() {
    local hole
    for hole in '[A,{"ph":"X","name":"cu\0\0\0\0t","ts":3,"dur":1},B]' \
        '{"traceEvents":[A],"note":"cu\0\0\0\0:1},B]}' '{"traceEvents":[A],"l":[[1\0\0\0\0:1},B]}'; do
        hole=${hole/A/$A}
        printf '%b' "${hole/B/$B}" >hole.json
        exits 3 'skipped' 'pf-parse hole.json | pf-nest | pf-cat --fields name --to tsv'
        equal "$(xargs <stdout)" 'name a b'
    done
}

test_each_damaged_event_counts_once() {
    # The object in the first is a part of it. So is the array in the second, which ends no trace.
    printf '%s\n' "[$A," '{"ph":"X",oops,"args":{"name":oops oops}},' "$B]" >inner.json
    printf '%s\n' "[$A," '{"ph":"X",oops},' '{"ph":"X",oops},' "$B]" >two.json
    exits 3 'not valid JSON' 'pf-parse inner.json'
    equal "$(grep -c 'more like that' stderr)" 0
    exits 3 '1 more like that' 'pf-parse two.json'
    printf '%s\n' "[$A," '{"ph":"X",oops,"l":[1],"traceEvents":[]},' "$B]" >array.json
    exits 3 'not valid JSON' 'pf-parse array.json | pf-nest | pf-cat --fields offset --to tsv'
    equal "$(xargs <stdout)" 'offset_us 0.000 4.000'
}

test_the_members_after_a_damaged_last_event_are_read() {
    echo "{\"traceEvents\":[$A,"'{"ph":"X",oops}],"distributedInfo":{"rank":4}}' >last.json
    exits 3 'not valid JSON' 'pf-parse last.json | pf-nest | pf-where /^a/ | pf-cat --fields rank --to tsv'
    equal "$(xargs <stdout)" 'rank 4'
}

test_an_event_cut_inside_an_array_loses_no_other() {
    local count
    for count in 1000 700000; do
        {
            echo "[$A," '{"ph":"X","name":"cut","args":{"Input Dims":['
            awk -v n=$count -v event="${B%\}}" 'BEGIN { while (n--) printf "%s,\"cat\":\"%060d\"},\n", event, 0 }'
        } | exits 3 'byte 39: skipped an event that is cut short' 'pf-parse | pf-reduce --stats count'
        equal "$(sed 1d stdout | sort -k 2 | xargs)" "1 a $count b"
        equal "$(grep -c 'ends inside' stderr)" 0
    done
}

test_a_cut_event_is_not_kept() {
    printf '{"traceEvents":[%s,{},{"ph":"X","name":"b","ts":5,"dur":1' "$A" >cut.json
    exits 3 'ends inside this event' 'pf-parse cut.json | pf-nest | pf-reduce --stats count'
    equal "$(sed 1d stdout | xargs)" '1 a'
}

test_impossible_times() {
    exits 0 'left out 3 flow or async' \
        "trace 'X a 1798909624770370.0 5' 'f g 1.06e269' 'e t 6.95e-310' 'b t 0.0' | shows name"
    equal "$(cat stdout)" a
    exits 3 'ten years.*recursive call in compact mode' "trace 'X a 1 2' 'X rec 1798909624770370.0 1798909624770370.0' | pf-parse"
}

test_dftracer_hashes_and_copies() {
    local read='{"id":2,"name":"read","pid":1,"ts":10,"dur":2,"ph":"X","args":{"fhash":57110,"hhash":57110}}'
    printf '%s\n' '[' '{"id":0,"name":"HH","pid":1,"ph":"M","args":{"name":"node1","value":57110}}' \
        '{"id":1,"name":"FH","pid":1,"ph":"M","args":{"name":"/a","value":57110}}' "$read" \
        '{"id":3,"name":"FH","pid":1,"ph":"M","args":{"name":"/b","value":"57110"}}' \
        "$read" "${read/10,/20,}" "$read" "${read/\"fhash\":57110/\"fhash\":9}" >trace.pfw
    prints "pf-parse trace.pfw | pf-where 'kind == \"span\"' | pf-cat --fields ts,args.fname,args.fhash,args.hostname --to tsv" <<'EOF'
ts_us|args.fname|args.fhash|args.hostname
10.000|/a||node1
20.000|/b||node1
10.000||9|node1
EOF
    exits 0 'left out 2 events that DFTracer wrote again' 'pf-parse trace.pfw'
}

test_copies_are_found_however_far_back() {
    make-trace --shape dftracer --spans 100000 >once.pfw
    cat once.pfw once.pfw | pf-parse --mem 1M --tmp . | pf-nest | pf-reduce | cmp - <(pf-parse once.pfw | pf-nest | pf-reduce)
}

test_dftracer_aggregates_and_units() {
    local calls=('{"id":1,"name":"read","ph":1,"ts":2000,"dur":500}'
        '{"id":2,"name":"seek","ph":3,"ts":3000,"args":{"dft_cnt":3,"dur_sum":900,"dur_min":100,"dur_max":600}}'
        '{"id":3,"name":"seek","ph":3,"ts":4000,"args":{"dft_cnt":2,"dur":50}}')
    printf '%s\n' '{"id":0,"name":"CM","ph":4,"args":{"name":"time_metric","value":"NS"}}' "${calls[@]}" >early.pfw
    printf '%s\n' "${calls[@]}" '{"id":4,"name":"end","ph":1,"ts":5000,"dur":0,"args":{"cfg":{"time_metric":"NS"}}}' >late.pfw
    for file in early.pfw late.pfw; do
        prints "pf-parse $file | pf-nest | pf-reduce --stats count,sum,min,max | grep -v end" <<'EOF'
count|sum_us|min_us|max_us|name
5|1.000|0.050|0.600|seek
1|0.500|0.500|0.500|read
EOF
    done
    exits 1 'time unit after its events; put pf-nest in front' 'pf-parse late.pfw | pf-reduce'
    exits 1 'give --unit ns' "trace 'X a 1798909624770370000 5' | pf-parse"
    equal "$(trace 'X a 1798909624770370001 5' | shows ts,dur --unit ns)" '1798909624770370.001|0.005'
}

test_rank_and_clock_may_follow_the_events() {
    local event='{"ph":"X","name":"a","pid":0,"tid":7,"ts":1,"dur":2}' input
    echo "{\"traceEvents\":[$event],\"baseTimeNanoseconds\":5000000,\"distributedInfo\":{\"rank\":4}}" >a.json
    echo "{\"baseTimeNanoseconds\":7000000,\"traceEvents\":[$event],\"distributedInfo\":{\"rank\":2}}" >b.json
    for input in 'pf-parse a.json b.json' 'cat a.json b.json | pf-parse'; do
        prints "$input | pf-nest | pf-where 'kind == \"span\"' | pf-cat --fields rank,ts,offset,depth --to tsv" <<'EOF'
rank|ts_us|offset_us|depth
4|5001.000|0.000|0
2|7001.000|0.000|0
EOF
    done
    exits 1 'rank after its events; put pf-nest in front' 'pf-parse a.json b.json | pf-reduce --by rank'
    exits 0 '' 'pf-parse a.json b.json | pf-reduce'
}

test_joined_files_keep_their_own_ranks_and_clocks() {
    local facts='"distributedInfo":{"rank":2},"baseTimeNanoseconds":7000000' plain stating
    local spans="pf-parse | pf-nest | pf-where 'kind == \"span\"' | pf-cat --fields path,rank,ts --to tsv | sed 1d | sort"
    for plain in "{\"traceEvents\":[$A]}" "{\"traceEvents\":[$A," "[$A]" "[$A," "$A"; do
        for stating in "{$facts,\"traceEvents\":[$B]}" "{\"traceEvents\":[$B],$facts}"; do
            prints "echo '$plain $stating' | $spans" <<<$'a|0|1.000\nb|2|7005.000'
            prints "echo '$stating $plain' | $spans" <<<$'a|0|1.000\nb|2|7005.000'
        done
    done
}

test_a_rank_before_the_events_is_not_late() {
    equal "$(echo "{\"otherData\":{\"v\":1},\"distributedInfo\":{\"rank\":4},\"traceEvents\":[$A]}" | shows rank,name)" \
        '4|otherData 4|distributedInfo 4|a'
}

test_a_late_rank_is_stated_even_if_it_equals_the_place() {
    local rank
    for rank in 0 1; do
        echo "{\"traceEvents\":[{\"ph\":\"X\",\"name\":\"MPI_Barrier\",\"ts\":1,\"dur\":$((9 - rank))}],
            \"distributedInfo\":{\"rank\":$rank}}" >"$rank.json"
    done
    # A rank that is only a place would have a column for its file.
    prints 'pf-parse 0.json 1.json | pf-nest | pf-skew --top 1 | cut -f 1,2' <<<$'rank|calls\n1|1'
}

test_ids_need_no_scratch_file_unless_they_are_dftracers() {
    seq 100000 | sed 's/.*/{"ph":"X","name":"a","ts":&,"dur":1,"id":&}/' >ids.json
    exits 0 '' 'pf-parse --mem 1M --tmp missing ids.json'
}

test_the_clock_base_is_added_to_a_span_at_zero() {
    local events='"traceEvents":[{"ph":"X","name":"z","ts":0,"dur":0},{"ph":"X","name":"main","ts":0,"dur":9}]' text
    for text in "{\"baseTimeNanoseconds\":5000,$events}" "{$events,\"baseTimeNanoseconds\":5000}"; do
        prints "echo '$text' | pf-parse | pf-nest | pf-cat --fields path,ts,offset --to tsv | sed 1d" <<<$'main|5.000|0.000\nmain;z|5.000|0.000'
    done
}

test_events_may_lie_in_a_wrapped_object() {
    exits 0 '' "echo '{\"traceEvents\":{\"traceEvents\":[$A],\"n\":1},\"baseTimeNanoseconds\":5000}' |
        pf-parse | pf-nest | pf-cat --fields name,ts --to tsv"
    equal "$(cat stdout stderr | xargs)" 'name ts_us a 6.000'
}

test_an_id_may_come_as_id2() {
    equal "$(trace 'b g 1 "cat":"c","id":9' 'b g 1 "cat":"c","id2":{"global":"9"}' 'b g 1 "cat":"c","id2":{ "local" : 9 }' | shows tid)" \
        'c:9 c:9 c:9'
    equal "$(trace 's g 1 "id2":{"local":"0x1"}' 'f g 1 "id2":{"global":7}' | shows id)" '0x1 7'
}

test_compressed_input_is_known_by_its_bytes() {
    local packer
    for packer in gzip zstd 'zstd --long=27'; do
        { echo "[$A," | $packer && echo "$B]" | $packer; } >packed
        equal "$(shows name <packed)" 'a b'
    done
}

test_a_large_zstd_file_is_read_ahead_and_its_cut_is_noticed() {
    make-trace --spans 60000 >trace.json
    zstd -q trace.json
    pf-parse trace.json.zst | pf-nest | pf-reduce | cmp - <(pf-parse trace.json | pf-nest | pf-reduce)
    truncate -s -3 trace.json.zst
    exits 3 'compressed data is cut short' 'pf-parse trace.json.zst'
}

test_what_is_no_trace_is_named() {
    exits 1 'xz' "echo '[$A]' | xz | pf-parse"
    exits 1 'UTF-16' "echo '[$A]' | iconv -t UTF-16 | pf-parse"
    exits 1 'not a trace' "echo '{\"nodes\":[1,2]}' | pf-parse"
    exits 1 'not a trace' "jq -n '{nodes: [range(50000)]}' | pf-parse"
    exits 1 'window' "make-trace --spans 100 | zstd --long=31 | pf-parse"
}

test_the_cache_changes_no_byte() {
    local shape
    for shape in x be kineto dftracer; do
        make-trace --shape $shape --spans 20000 --threads 3 >trace.json
        pf-parse trace.json | cmp - <(pf-parse --no-cache trace.json)
        pf-parse trace.json | cmp - <(taskset 1 pf-parse trace.json)
    done
}

test_long_and_deep_events() {
    local long
    long=$(head -c 3000000 /dev/zero | tr '\0' x)
    equal "$(echo "{\"text\":\"$long\",\"traceEvents\":[$A,{\"args\":{\"a\":\"$long\"},${B#\{}]}" | shows name)" 'a b'
    equal "$(echo "{\"distributedInfo\":{\"groups\":\"$long\",\"rank\":5},\"traceEvents\":[$A]}" | shows rank)" '5 5'
    exits 1 'deeper than the limit of 512' "{ echo '[$A,{\"ph\":\"i\",\"args\":'; yes [; } | pf-parse"
    exits 1 'longer than the limit of 64 MiB' "{ printf '[$A,{\"name\":\"'; tr '\0' x </dev/zero; } | pf-parse"
}

test_real_traces_read_alike_with_and_without_the_cache() {
    needs_shared
    local file
    while read -r file; do
        pf-parse "$file" | cmp - <(pf-parse --no-cache "$file")
    done < <(find "$SHARED/traces" -mindepth 2 -type f -size -1000k ! -name '*.tsv' ! -path '*/execution_trace/*' ! -name recursion_compact.pfw)
}
