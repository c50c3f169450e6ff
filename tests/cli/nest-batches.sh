# shellcheck shell=bash
# Also under ThreadSanitizer.
# What pf-nest must carry from one batch of 16,384 rows to the next.

# calls PROGRAM: events from an awk program. Each span states the path and self time that it must get.
calls() {
    awk 'function event(ph, name, ts, more) {
            printf "{\"ph\":\"%s\",\"name\":\"%s\",\"pid\":1,\"ts\":%d%s}\n", ph, name, ts, more
        }
        function wants(path, self, callers) {
            return sprintf(",\"args\":{\"path\":\"%s\",\"self\":%d%s}", path, self,
                callers ? ",\"pf_callers\":\"" callers "\"" : "")
        }
        function span(path, ts, dur, self, callers,    name) {
            name = path
            sub(/.*;/, "", name)
            event("X", name, ts, ",\"dur\":" dur wants(path, self, callers))
        }
        BEGIN { '"$1"' }'
}

# nest_as_wanted COUNT <TRACE: leaves nested.pf and notes.
nest_as_wanted() {
    pf-parse >parsed.pf
    pf-nest -j 1 parsed.pf >nested.pf 2>notes
    pf-nest -j 8 parsed.pf 2>/dev/null | cmp - nested.pf
    pf-nest --mem 1M --tmp . parsed.pf 2>/dev/null | cmp - nested.pf
    pf-cat --fields path,self,args.path,args.self --to tsv nested.pf |
        awk -F '\t' 'NR > 1 { if ($1 == $3 && $2 == $4) right++; else if (wrong++ < 5) print }
            END { print right + 0 }' >verdict
    equal "$(cat verdict)" "$1"
}

test_equal_spans_are_never_parted() {
    calls 'for (i = 0; i < 9000; i++) {
            path = "a;b;c;d;e;f;g"
            for (self = 5; path; self = 0) {
                span("main;" path, 10 * i + 1, 5, self)
                sub(/;?.$/, "", path)
            }
        }
        span("main", 0, 90000, 45000)' | nest_as_wanted 63001
}

test_roots_name_their_callers() {
    calls 'for (i = 0; i < 30000; i++) {
            callers = i % 3 ? "job;step" i % 5 (i % 2 ? ";task" : "") : ""
            above = callers ? callers ";" : ""
            span(above "root;child", 10 * i + 1, 2, 2, "ignored")
            span(above "root", 10 * i, 5, 3, callers)
        }
        for (i = 0; i < 30000; i++)
            span("x;y;long;child", 300000 + 2 * i, 1, 1)
        span("x;y;long", 300000, 60000, 30000, "x;y")' | nest_as_wanted 90001
    [ "$(wc -c <nested.pf)" -lt $((2 * $(wc -c <parsed.pf))) ] || fail "a batch for each root"
    pf-tree nested.pf | cmp - <(pf-cat --standalone nested.pf | pf-tree)
}

test_of_equal_roots_the_parent_names_the_callers() {
    calls 'span("p;q;b;a", 0, 10, 10); span("p;q;b", 0, 10, 0, "p;q")
        span("e;d;c", 15, 10, 10, "r"); span("e;d", 15, 10, 0, "s;t"); span("e", 15, 10, 0)
        span("u;f", 20, 10, 10, "u")' | nest_as_wanted 6
    grep -q '1 overlap' notes
}

test_begins_wait_for_many_batches() {
    calls 'event("B", "endless", 0, wants("endless", 20))
        event("B", "outer", 10, wants("endless;outer", 20))
        event("B", "crossed", 20, wants("endless;crossed", 5))
        event("B", "cut", 25, wants("endless;crossed;cut", 5))
        event("E", "outer", 30)
        for (i = 0; i < 70000; i++) {
            event("B", "call", 30 + 3 * i, wants("endless;crossed;call", 3))
            event("E", "call", 33 + 3 * i)
        }
        event("E", "crossed", 210030)
        span("endless;last", 210040, 1, 1)' | nest_as_wanted 70005
    grep -q '2 open spans' notes
}

test_a_stack_deeper_than_a_batch() {
    calls 'for (i = 0; i < 40000; i++) event("B", "f" i, 2 * i)
        while (i--) {
            event("i", "in" i, 160000 - 2 * i - 1)
            event("E", "f" i, 160000 - 2 * i)
        }' | pf-parse >parsed.pf
    pf-nest -j 8 parsed.pf >nested.pf
    pf-nest --mem 1M --tmp . parsed.pf | cmp - nested.pf
    pf-cat --fields name,parent,depth,self --to tsv nested.pf | awk -F '\t' '
        $1 == "f" $3 && $2 == ($3 ? "f" $3 - 1 : "") && ($4 == 4 || $3 == 39999) { spans++ }
        $1 == "in" $3 - 1 && $2 == "f" $3 - 1 { instants++ }
        END { print spans, instants }' >verdict
    equal "$(cat verdict)" '40000 40000'
}

# nests_alike A B: two traces that state the same, one before its events and one after.
nests_alike() {
    pf-parse <"$1" | pf-nest -j 1 --to jsonl | grep -v '"meta"' >expected
    pf-parse -j 3 <"$2" | pf-nest -j 3 --to jsonl | grep -v '"meta"' | cmp - expected
}

test_a_late_base_or_unit_holds_for_every_batch() {
    local base='"baseTimeNanoseconds":1700000000000000000'
    local unit='{"name":"CM","cat":"dftracer","ph":"M","args":{"name":"time_metric","value":"NS"}}'
    calls 'for (i = 0; i < 20000; i++) {
            span("main;b;a", 7 * i + 1, 5, 5)
            span("main;b", 7 * i + 1, 5, 0)
        }
        span("main", 0, 140000, 40000)' >events
    { echo "{$base,\"traceEvents\":[" && sed '$!s/$/,/' events && echo ']}'; } >early.json
    { echo '{"traceEvents":[' && sed '$!s/$/,/' events && echo "],$base}"; } >late.json
    nests_alike early.json late.json
    grep -q '"ts_us":1700000000139994' expected
    cat <(echo "$unit") events >early.pfw
    cat events <(echo "$unit") >late.pfw
    nests_alike early.pfw late.pfw
    grep -q '"ts_us":139.994' expected
}
