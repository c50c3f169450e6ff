# shellcheck shell=bash
# Also under ThreadSanitizer.
# The output, the notes and the status are the same on any number of threads. A trace is cut after
# 64 KiB and then every 3 MiB, so each here is large enough for workers to take some of it.

# on_any_threads STATUS COMMAND: leaves the output in stdout, and the notes in stderr.
on_any_threads() {
    local threads
    exits "$1" '' "export PF_THREADS=1; $2"
    mv stdout expected
    mv stderr expected.notes
    for threads in 2 3 8; do
        exits "$1" '' "export PF_THREADS=$threads; $2"
        cmp stdout expected || fail "on $threads threads: $2"
        diff stderr expected.notes || fail "on $threads threads: $2"
    done
}

# tally FIELDS <RECORDS: how often each value comes.
tally() {
    pf-cat --fields "$1" --to tsv | sed 1d | sort | uniq -c | xargs
}

test_chunks() {
    local shape
    for shape in x be kineto dftracer; do
        make-trace --shape $shape --spans 60000 --threads 3 >$shape.json
        on_any_threads 0 "pf-parse $shape.json"
        mv stdout $shape.pf
        on_any_threads 0 "pf-nest $shape.pf"
    done
    on_any_threads 0 'pf-parse x.json --no-cache'
    cmp stdout x.pf
}

test_a_pipe_is_read_as_a_file_is() {
    make-trace --varied --spans 90000 >trace.json
    on_any_threads 0 'cat trace.json | pf-parse'
    pf-parse <trace.json | cmp - stdout
}

test_text_straight_from_chunks() {
    make-trace --spans 250000 >trace.json
    on_any_threads 0 'pf-parse trace.json --to tsv'
    pf-parse trace.json | pf-cat --to tsv | cmp - stdout
}

test_damage_among_the_chunks() {
    make-trace --spans 120000 | sed '0~45000s/"ts".*/"ts/' | head -c -50 >damaged.json
    on_any_threads 3 'pf-parse damaged.json'
}

test_unpacking() {
    make-trace --spans 90000 >trace.json
    zstd -q trace.json
    on_any_threads 0 'pf-parse trace.json.zst'
    head -c -1000 trace.json.zst >cut.json.zst
    on_any_threads 3 'pf-parse cut.json.zst'
    gzip -1 trace.json
    on_any_threads 0 'pf-parse trace.json.gz'
}

test_many_files() {
    local rank shapes=(x be kineto dftracer)
    mkdir run
    for rank in {0..19}; do
        make-trace --shape "${shapes[rank % 4]}" --seed "$rank" --spans $((rank % 9 ? 1500 : 40000)) >run/rank-"$rank".json
    done
    sed -i '100s/"ts".*/"ts/' run/rank-{1,4,9,17}.json
    truncate -s -70 run/rank-{5,12}.json
    : >run/rank-7.json
    gzip -1 run/rank-{3,9,12,18}.json
    on_any_threads 3 'pf-parse run'
    equal "$(grep -o 'rank-[0-9]*' stderr | uniq | xargs)" 'rank-1 rank-4 rank-5 rank-7 rank-9 rank-12 rank-17'
    mv stdout run.pf
    on_any_threads 3 'pf-nest run.pf'
    mv stdout nested.pf
    on_any_threads 3 'pf-reduce --by rank,name nested.pf'
    exits 3 '' 'pf-parse -j 8 --mem 64M run'
    cmp stdout run.pf
    exits 3 '' 'pf-nest -j 8 --mem 32M run.pf'
    cmp stdout nested.pf
    exits 3 '' 'pf-nest --mem 1M --tmp . run.pf'
    cmp stdout nested.pf
}

# reads HASH...: 20,000 reads by DFTracer, 3 MB, of each hash in turn; HASH=NAME defines one.
reads() {
    awk -v steps="$*" 'BEGIN {
        for (s = 1; s <= split(steps, step, " "); s++) {
            if (split(step[s], part, "=") == 2)
                printf "{\"id\":%d,\"name\":\"FH\",\"cat\":\"dftracer\",\"pid\":1,\"tid\":1,\"ph\":\"M\",\"args\":{\"name\":\"%s\",\"value\":%d}}\n", ++id, part[2], part[1]
            else
                for (i = 0; i < 20000; i++)
                    printf "{\"id\":%d,\"name\":\"read\",\"cat\":\"POSIX\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":1,\"ph\":\"X\",\"args\":{\"fhash\":%d}}%50s\n", ++id, 2 * id, part[1], ""
        }
    }'
}

test_hashes_of_earlier_chunks() {
    reads 1=old 1 1 2 2=late 2 1=new 1 3 1 >trace.pfw
    on_any_threads 0 'pf-parse trace.pfw'
    equal "$(pf-where 'kind == "span"' stdout | tally args.fname,args.fhash)" \
        '20000 2 20000 3 20000 late 40000 new 40000 old'
}

test_copies_of_earlier_chunks() {
    reads 1=a 1 1 1 >once.pfw
    { head -n 50000 once.pfw && tail -n +3 once.pfw && sed -n 9p once.pfw; } >twice.pfw
    on_any_threads 0 'pf-parse <twice.pfw'
    grep -q 'left out 49999 events' stderr
    pf-cat --to jsonl stdout | cmp - <(pf-parse --to jsonl <once.pfw)
}

test_usage_counters_join_across_chunks() {
    awk 'function event(tid, ts, ph, rest) {
            printf "{\"name\": \"f\", \"cat\": \"c\", \"pid\":1, \"tid\": %d, \"ts\": %d, \"ph\": \"%s\"%s},\n", tid, ts, ph, rest
        }
        function usage(memory) { return ", \"args\": {\"cpu_usage\": 0, \"memory_usage\": " memory "}" }
        BEGIN {
            print "["
            for (ts = 1; ts < 40000; ts += 2) {
                for (tid = 1; tid <= 2; tid++) event(tid, ts, "C", usage(tid))
                for (tid = 1; tid <= 2; tid++) event(tid, ts + 1, "C", usage(0))
                for (tid = 1; tid <= 2; tid++) event(tid, ts, "X", ", \"dur\": 1")
            }
        }' >trace.pfw
    on_any_threads 0 'pf-parse trace.pfw'
    equal "$(tally kind,tid,args.memory_usage <stdout)" '20000 span 1 1 20000 span 2 2'
}

test_a_bad_count_of_threads_is_refused() {
    local count
    nested 'X a 0 1' >in.pf
    for count in 0 -1 257 two 2.5 ' '; do
        exits 2 "^pf-nest: -j takes a number from 1 to 256, not '$count'" "pf-nest -j '$count' in.pf"
        exits 2 "PF_THREADS takes a number from 1 to 256" "PF_THREADS='$count' pf-nest in.pf"
    done
    exits 2 '-j takes' "pf-nest -j '' in.pf"
    exits 0 '' 'PF_THREADS= pf-nest in.pf'
    exits 0 '' 'PF_THREADS=two pf-nest -j 256 in.pf'
}

test_unpacking_a_stored_stream() {
    make-trace --spans 200000 | pf-parse | pf-nest >nested.pf
    zstd -q nested.pf
    pf-reduce nested.pf.zst | cmp - <(pf-reduce nested.pf)
}

test_a_failure_stops_the_other_threads() {
    make-trace --spans 60000 | zstd -q >trace.json.zst
    exits 1 'No space' 'pf-parse trace.json.zst >/dev/full'
}

# alike COMMAND: on four threads as on one, and from batches as from single records.
alike() {
    PF_THREADS=1 bash -c "$1" <lines.pf >expected
    PF_THREADS=4 bash -c "$1" <batches.pf | cmp - expected
    PF_THREADS=4 bash -c "pf-cat | $1" <batches.pf | cmp - <(PF_THREADS=1 bash -c "$1" <batches.pf)
}

test_batches_give_what_records_give() {
    local shape filter
    for shape in x kineto; do
        make-trace --shape $shape --varied --spans 40000 --threads 2 | pf-parse | pf-nest >whole.pf
        for filter in 'dur > 40us' 1 'depth != 2' 'name !~ /a$/ || args.correlation > 500'; do
            pf-where "$filter" whole.pf >batches.pf 2>/dev/null
            pf-where --set 'cat=cat' "$filter" whole.pf 2>/dev/null | pf-cat --standalone >lines.pf
            alike 'pf-cat --to tsv'
            alike 'pf-cat --to jsonl'
            alike pf-tree
            alike 'pf-reduce --by tid,path'
            alike 'pf-reduce --by cat'
            alike 'pf-reduce --stats all'
            alike 'pf-reduce --value self --by path --stats all'
            [ "$VARIANT" != threads ] || break # the others would take minutes
        done
    done
}

test_blocks_of_a_table() {
    local ending
    # A quoted cell of many lines that look like rows, a remark, a bad row, and no last newline.
    awk 'BEGIN { print "src,dst,value"
                 for (i = 0; i < 200000; i++)
                     print i == 50000 ? "1,2,\"3" : i == 120000 ? "4\"" : i == 150000 ? "# remark" : \
                           i == 190000 ? "1,2" : i == 25000 ? "9999999999,1,1" : \
                           i "," i % 97 "," i % 13 ".25" }' | head -c -1 >lf.csv
    sed 's/$/\r/' lf.csv >crlf.csv
    tr '\n' '\r' <lf.csv >cr.csv
    for ending in lf crlf cr; do
        exits 3 'line 190002: 2 cells' "pf-parse -j 1 $ending.csv"
        mv stdout one.pf
        exits 3 'line 190002: 2 cells' "pf-parse -j 4 $ending.csv"
        cmp stdout one.pf
        exits 3 '' "pf-parse --no-cache $ending.csv | pf-cat --fields src,dst,value --to tsv"
        mv stdout expected
        exits 3 '' 'pf-cat --fields src,dst,value --to tsv one.pf'
        cmp stdout expected
        [ "$(tail -n 1 stdout)" = $'199999\t82\t7.25' ]
        exits 3 'line 25002' 'pf-matrix one.pf'
    done
}
