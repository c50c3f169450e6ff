# shellcheck shell=bash
# Also under ThreadSanitizer.
# What runs on several threads: scanning a trace in chunks, and unpacking ahead of the reader.

# reads_alike STATUS OPERANDS: on all processors as on one.
reads_alike() {
    local processor
    processor=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    exits "$1" '' "taskset -c $processor pf-parse $2"
    mv stdout expected
    exits "$1" '' "pf-parse $2"
    cmp stdout expected
}

test_chunks() {
    local shape
    for shape in x be kineto dftracer; do
        make-trace --shape $shape --spans 30000 --threads 3 >$shape.json
        reads_alike 0 $shape.json
    done
    reads_alike 0 'x.json --no-cache'
}

test_damage_among_the_chunks() {
    make-trace --spans 40000 | sed '0~7000s/"ts".*/"ts/' | head -c -50 >damaged.json
    reads_alike 3 damaged.json
}

test_unpacking() {
    make-trace --spans 60000 >trace.json
    zstd -q trace.json
    reads_alike 0 trace.json.zst
    head -c -1000 trace.json.zst >cut.json.zst
    reads_alike 3 cut.json.zst
    gzip -1 trace.json
    reads_alike 0 trace.json.gz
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
        for filter in 1 'dur > 40us' 'depth != 2' 'name !~ /a$/ || args.correlation > 500'; do
            pf-where "$filter" whole.pf >batches.pf 2>/dev/null
            pf-where --set 'cat=cat' "$filter" whole.pf 2>/dev/null | pf-cat --standalone >lines.pf
            alike 'pf-cat --to tsv'
            alike 'pf-cat --to jsonl'
            alike pf-tree
            alike 'pf-reduce --by tid,path'
            alike 'pf-reduce --by cat'
        done
    done
}
