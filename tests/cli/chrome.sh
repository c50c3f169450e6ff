# shellcheck shell=bash

spans() {
    pf-where 'kind == "span"' | pf-cat --fields path,ts,dur,self,open --to tsv | sort
}

# survives EVENT...: exported before or after pf-nest, the spans come back the same.
survives() {
    trace "$@" | pf-parse >plain.pf
    pf-nest plain.pf >nested.pf
    for stream in plain.pf nested.pf; do
        pf-cat $stream --to chrome | jq -e .traceEvents >/dev/null
        equal "$(pf-cat $stream --to chrome | pf-parse | pf-nest | spans)" "$(spans <nested.pf)"
    done
}

events() {
    pf-cat --to chrome | jq -c ".traceEvents[] | $1"
}

test_nesting_survives() {
    survives 'X p 5 7' 'X q 5 7' 'X r 5 7' 'X later 20 1'
    survives 'B p 5' 'B q 5' 'B z 6' 'E z 6' 'E q 9' 'E p 9' 'B n 9' 'B m 9' 'E m 9' 'E n 9'
    survives 'X k1 0 10' 'X k2 8 6' 'X outer 20 20' 'X inner 35 6'
    survives 'B job 0' 'B lost 3' 'E job 11' 'B endless 12' 'E stray 30 "tid":2'
    survives 'b inc 4 "id":1' 'e inc 9 "id":1' 'b inc 1 "id":1' 'e inc 9 "id":1' \
        'b inc 2 "id":1,"scope":"s","cat":"a:b"' 'e inc 20 "id":1,"scope":"s","cat":"a:b"'
    survives 'X a "1790000000000000.100" 0.010' 'X b "1790000000000000.110" 0.010'
}

test_random_ties_and_open_spans_keep_their_profile() {
    local seed count=0
    for seed in $(seq 60); do
        gawk -v seed="$seed" 'function pick(letters) { return substr(letters, 1 + int(rand() * length(letters)), 1) }
            BEGIN {
                srand(seed)
                for (i = 0; i < 14; i++)
                    printf "{\"ph\":\"%s\",\"name\":\"%s\",\"id\":\"a\",\"ts\":%d,\"dur\":%d}\n",
                        pick("XXXXBBEEbei"), pick("abc"), pick("13579"), pick("0246")
            }' | pf-parse | pf-nest >s.pf 2>notes
        ! grep -q overlap notes || continue # where it is a toss-up which span an open one is in
        equal "$(pf-cat s.pf --to chrome | pf-parse | pf-nest | pf-reduce)" "$(pf-reduce s.pf)"
        count=$((count + 1))
    done
    [ $count -ge 10 ]
}

test_every_kind_of_event() {
    nested 'M thread_name 0 "args":{"name":"io"}' 'M process_name 0 "args":{"name":"app"}' \
        'X f 1 9 "cat":"c","args":{"n":1.5,"s":"a\"\u0002","d":[1]}' 'i mark 2' 's arrow 3 "id":7' \
        'C heap 4 "args":{"bytes":5}' 'N object 5 "id":"0x1"' 'n note 6 "id":9,"cat":"net"' >s.pf
    prints 'events . <s.pf' <<'END'
{"pid":1,"tid":1,"name":"thread_name","args":{"name":"io"},"ph":"M"}
{"pid":1,"tid":1,"name":"f","cat":"c","ts":1,"args":{"n":1.5,"s":"a\"\u0002","d":[1]},"ph":"X","dur":9}
{"pid":1,"tid":1,"name":"mark","ts":2,"ph":"i"}
{"pid":1,"tid":1,"name":"heap","ts":4,"args":{"bytes":5},"ph":"C"}
{"pid":1,"tid":1,"name":"object","ts":5,"id":"0x1","ph":"N"}
{"pid":1,"tid":1,"name":"note","cat":"net","id":"9","ts":6,"ph":"n"}
{"pid":1,"tid":1,"name":"arrow","ts":3,"ph":"s","id":7}
{"pid":1,"name":"process_name","ph":"M","args":{"name":"app"}}
END
}

test_raw_bytes_in_a_name_give_valid_json() {
    printf '[{"ph":"X","name":"src\\model\\util.py\x02\xfe","ts":0,"dur":1,"pid":1}]' | pf-parse >s.pf
    prints 'events .name <s.pf' <<<'"src\\model\\util.py\u0002\\xfe"'
}

test_each_rank_and_file_has_its_own_pids_and_ids() {
    for rank in 0 1; do
        trace "X main $rank 10" 's arrow 3 "id":7' 'X gpu 0 1 "pid":"Spans"' >rank-$rank.json
    done
    pf-parse rank-* | pf-nest >s.pf
    prints "events 'select(.name == \"process_name\") | [.pid, .args.name]' <s.pf" <<'END'
[1,"rank 0"]
[5000000,"rank 0: Spans"]
[5000001,"rank 1, pid 1"]
[5000002,"rank 1: Spans"]
END
    equal "$(events '.id // empty' <s.pf | sort -u | wc -l)" 2
    equal "$(cat s.pf s.pf | events .pid | sort -u | wc -l)" 8
}

test_thread_names_outlive_a_filter() {
    for rank in 0 1; do
        trace "M thread_name 0 \"args\":{\"name\":\"io$rank\"}" "X main 0 1$rank" >rank-$rank.json
    done
    pf-parse rank-* | pf-nest | pf-where 'dur > 10us' >s.pf
    equal "$(wc -l <s.pf)" 1
    prints 'events .args <s.pf' <<'END'
null
{"name":"io1"}
{"name":"rank 1"}
END
}

test_a_late_clock_base_is_passed_on() {
    for base in 1000 2000; do
        echo '{"traceEvents":[{"ph":"X","name":"f","ts":1,"dur":2,"pid":1}],"baseTimeNanoseconds":'$base'}' >$base.json
    done
    prints 'pf-parse 2000.json | pf-cat --to chrome | pf-parse | pf-nest | pf-cat -f ts --to tsv' <<<$'ts_us\n3.000'
    exits 1 'put pf-nest in front' 'pf-parse 1000.json 2000.json | pf-cat --to chrome'
}

test_times_since_the_epoch_become_small() {
    trace 'M thread_name 0 "args":{"name":"io"}' 'X later 1790000000000000.123 0.010' \
        'X earlier 1789990000000000.001 5' | pf-parse >plain.pf
    pf-nest plain.pf >nested.pf
    for stream in plain.pf nested.pf; do
        pf-cat $stream --to chrome >export.json
        equal "$(head -1 export.json)" '{"exportedBy":"pf","baseTimeNanoseconds":1789344000000000000,"traceEvents":['
        equal "$(jq -c '[.traceEvents[].ts // empty] | sort' export.json)" '[646000000000.001,656000000000.123]'
        equal "$(pf-parse export.json | pf-nest | spans)" "$(spans <nested.pf)"
    done
    exits 0 'over a week older' "trace 'X a 1790000000000000 1' 'X b 5 1' | pf-parse | pf-cat --to chrome"
}

test_threads_get_ids_that_perfetto_keeps_apart() {
    nested 'X a 0 10 "tid":140000000000001' 'X b 5 10 "tid":140000000000002' 'X c 1 10 "tid":0' \
        'X d 2 10 "tid":1' 'X e 3 10 "tid":-1' 'X f 4 10 "tid":4000000000' 'X g 4 10 "tid":"pool"' \
        'M thread_name 0 "tid":0,"args":{"name":"main"}' | pf-cat --to chrome >export.json
    equal "$(jq '[.traceEvents[].tid | select(. >= 1 and . < 4294967296)] | unique | length' export.json)" 7
    jq -r '.traceEvents | group_by(.tid)[] | "\(.[0].name): \(.[1].args.name // .[0].tid)"' export.json >names
    prints 'sort names' <<'END'
a: tid 140000000000001
b: tid 140000000000002
c: main, tid 0
d: 1
e: tid -1
f: tid 4000000000
g: pool
END
}

# Each flow, as the times of its events.
arrows() {
    pf-cat --to chrome | jq -c '[.traceEvents[] | select(.name == "arrow")] | group_by(.id) | map(map(.ts) | sort) | sort'
}

test_a_flow_joins_files_unless_each_starts_its_own() {
    trace 's arrow 1 "id":7' 'f arrow 3 "id":7' 's arrow 10 "id":8' 'f arrow 12 "id":8' 'f arrow 21 "id":9' >rank-0.json
    trace 't arrow 11 "id":8' 'f arrow 4 "id":7' 's arrow 2 "id":7' 's arrow 20 "id":9' \
        'C heap 5 "id":"cache","args":{"n":1}' >rank-1.json
    equal "$(pf-parse rank-* | arrows)" '[[1,3],[2,4],[10,11,12],[20,21]]'
    equal "$(pf-parse rank-* | pf-nest | arrows)" '[[1,3],[2,4],[10,11,12],[20,21]]'
    equal "$(pf-parse rank-* | events 'select(.ph == "C").id')" '"cache"'
}

test_local_ids_stay_local() {
    local id='"cat":"c","id2":{"local":"0x1"}'
    nested "b req 10 $id" "b req 20 $id,\"pid\":2" "e req 30 $id" "e req 90 $id,\"pid\":2" >s.pf
    prints "events '[.pid, .ts, .id2.local, .id]' <s.pf | sort" <<'END'
[1,10,"0x1",null]
[1,30,"0x1",null]
[2,20,"0x1",null]
[2,90,"0x1",null]
END
    equal "$(nested "s arrow 1 $id" "s arrow 2 $id,\"pid\":2" "f arrow 3 $id" "f arrow 4 $id,\"pid\":2" | arrows)" \
        '[[1,3],[2,4]]'
}

test_bindings_and_scopes_mean_what_they_meant() {
    nested 'f next 1 "id":1,"scope":"net"' 'f around 2 "id":2,"bp":"e"' 'X post 3 1 "bind_id":"0x9","flow_out":true' \
        'X run 5 1 "bind_id":"0x9","flow_in":true' 'i gc 7 "s":"g"' 'i tick 8 "s":"t"' >s.pf
    prints "events 'del(.pid, .tid, .ts, .dur, .ph, .id)' <s.pf | sort" <<'END'
{"name":"around","bp":"e"}
{"name":"gc","s":"g"}
{"name":"next","scope":"net"}
{"name":"post","bind_id":"0x9","flow_out":true}
{"name":"run","bind_id":"0x9","flow_in":true}
{"name":"tick"}
END
}

test_the_members_of_a_kineto_file_stay() {
    local members='"deviceProperties":[{"id":0,"name":"A100"}],"distributedInfo":{"rank":3,"world_size":4}' filter
    echo "{$members,\"traceEvents\":[{\"ph\":\"X\",\"name\":\"a\",\"ts\":1,\"dur\":2}]}" >k.json
    for filter in cat pf-nest "pf-nest | pf-where 'dur > 1'"; do
        prints "pf-parse k.json | $filter | pf-cat --to chrome | jq -c '{deviceProperties, distributedInfo}'" <<<"{$members}"
    done
}

test_sorted_empty_and_unfit_input() {
    make-trace --spans 500 --threads 3 | pf-parse | pf-nest >s.pf
    equal "$(pf-sort -k name s.pf | events .name | wc -l)" 500
    prints 'pf-where 0 s.pf | pf-cat --to chrome' <<<'{"exportedBy":"pf","traceEvents":[]}'
    exits 1 'needs events' 'pf-reduce -b s.pf | pf-cat --to chrome'
}

test_real_traces_keep_their_profile() {
    needs_shared
    local file stream
    [ "$VARIANT" = release ] && size=+0 || size=-100k
    while read -r file; do
        pf-parse "$file" -o plain.pf || [ $? = 3 ]
        pf-nest plain.pf -o nested.pf || [ $? = 3 ]
        pf-reduce nested.pf -o expected || [ $? = 3 ]
        for stream in plain.pf nested.pf; do
            pf-cat $stream --to chrome -o export.json || [ $? = 3 ]
            pf-parse export.json | pf-nest | pf-reduce | cmp - expected || fail "$stream of $file"
        done
    done < <(find "$SHARED/traces" -mindepth 2 -type f -size "$size" \
        -not -path '*/expected/*' -not -path '*/execution_trace/*')
}

test_a_field_that_differs_from_a_derived_one_in_case_is_an_arg() {
    equal "$(nested 'X a 1 2' | pf-where --set Class=7 --set BYTES=8 | events .args)" '{"Class":7,"BYTES":8}'
}
