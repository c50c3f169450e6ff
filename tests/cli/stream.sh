# shellcheck shell=bash
# What ordinary Unix tools can do to a record stream.

make_stream() {
    make-trace --spans 3000 "$@" | pf-parse | pf-nest
}

test_lines_are_records() {
    trace 'X new\nline 10 10 "args":{"a":10,"b":2570,"c":"\n"}' 'X b 1290 5' >trace.json
    equal "$(pf-parse trace.json | wc -l)" 2
    equal "$(pf-parse trace.json | pf-cat --to jsonl | jq -c '[.name, .args.c]' | head -n 1)" '["new\nline","\n"]'
    equal "$(make_stream | wc -l)" 3000
}

test_head_leaves_a_stream() {
    make_stream >whole.pf
    exits 0 'last record is missing' 'head -n 7 whole.pf | pf-reduce --by tid --stats count'
    equal "$(tail -n 1 stdout | cut -f 1)" 7
}

test_streams_join_end_to_end() {
    make_stream --seed 1 >a.pf
    make_stream --seed 2 | pf-cat -z >b.pf.zst
    cat a.pf <(zstd -dc b.pf.zst) | pf-reduce | cmp - <(pf-reduce a.pf b.pf.zst)
}

test_missing_lines_are_noticed() {
    make_stream >whole.pf
    exits 1 'lines are missing.*--standalone' 'sed 5d whole.pf | pf-reduce'
    exits 1 'lines are missing.*--standalone' 'tail -n 5 whole.pf | pf-reduce'
}

test_standalone_lines_may_be_split_and_shuffled() {
    make_stream | pf-cat --standalone >lines.pf
    pf-reduce --stats count,sum,self lines.pf >expected
    exits 0 'split or shuffled' 'shuf --random-source lines.pf lines.pf | pf-reduce'
    shuf --random-source lines.pf lines.pf | pf-reduce --stats count,sum,self | cmp - expected
    split -l 1000 lines.pf part.
    for part in part.*; do pf-reduce -b "$part"; done | pf-reduce --stats count,sum,self | cmp - expected
}

# Three files, and so several blocks, with marks between them and newlines in every part of them.
make_small_blocks() {
    local file
    for file in 1 2 3; do
        trace 'X new\nline 10 2570 "args":{"a":10,"c":"\n"}' "X b 11 $file" 'i tick 12' 'X c 1290 10' \
            'M thread_name 0 "args":{"name":"io"}' >$file.json
    done
    pf-parse {1,2,3}.json | pf-nest
}

# heads_are_prefixes STREAM COUNT...: also when another stream follows the cut.
heads_are_prefixes() {
    local count
    pf-cat --to jsonl "$1" >all
    nested 'X other 1 2' >other.pf
    pf-cat --to jsonl other.pf >other
    for count in "${@:2}"; do
        exits 0 'last record is missing' "head -n $count $1 | pf-cat --to jsonl"
        cmp stdout <(head -n "$count" all)
        exits 0 'last record is missing' "head -n $count $1 | cat - other.pf | pf-cat --to jsonl"
        cmp stdout <(head -n "$count" all | cat - other)
        exits 0 '' "head -n $count $1 | pf-cat | wc -l"
        equal "$(cat stdout)" "$count"
    done
}

test_head_may_cut_at_every_line() {
    make_small_blocks >whole.pf
    equal "$(wc -l <whole.pf)" 15
    heads_are_prefixes whole.pf {1..14}
    pf-cat --standalone whole.pf >lines.pf
    heads_are_prefixes lines.pf {1..14}
}

test_head_may_cut_around_the_edges_of_large_blocks() {
    local edge
    make-trace --varied --threads 4 --spans 40000 | pf-parse | pf-nest >whole.pf
    edge=$(LC_ALL=C grep -an $'^\x7fPF\x02' whole.pf | cut -d : -f 1 | sed -n 2p)
    heads_are_prefixes whole.pf 127 128 129 $((edge - 2)) $((edge - 1)) "$edge" $((edge + 1)) 39999
}

test_a_stream_without_records_has_one_line() {
    nested 'X a 1 2' | pf-where 0 >empty.pf
    equal "$(wc -l <empty.pf)" 1
    equal "$(cat empty.pf <(nested 'X a 1 2') empty.pf | pf-cat | wc -l)" 1
}

# Else a write that fails at the end of a page could pass for a cut by head.
test_only_the_last_line_ends_at_an_even_size() {
    local options
    for options in '' --standalone; do
        equal "$(make_small_blocks | pf-cat $options | od -An -v -tx1 -w2 | grep -c ' .. 0a')" 1
    done
}

test_an_unfinished_line_fails_though_another_stream_follows() {
    local size
    nested 'X a 10 10 "args":{"k":"v"}' 'X b 11 5' >whole.pf
    for ((size = 2; size < $(wc -c <whole.pf); size += 2)); do
        exits 1 'failed|lines are missing' "head -c $size whole.pf | cat - whole.pf | pf-reduce"
    done
}

test_any_line_that_is_missing_or_doubled_is_noticed() {
    local line
    make_small_blocks >whole.pf
    for line in {1..14}; do
        exits 1 'lines are missing' "sed ${line}d whole.pf | pf-reduce"
    done
    for line in {2..15}; do
        exits 1 'lines are missing' "sed ${line}p whole.pf | pf-reduce"
    done
    # The number on a line repeats after 128.
    exits 1 'lines are missing|altered' 'make_stream | sed 5,132d | pf-reduce'
}

test_standalone_lines_are_whole_by_themselves() {
    local line
    make_small_blocks | pf-cat --standalone >lines.pf
    pf-cat --to jsonl lines.pf >all
    for line in {1..15}; do
        sed -n "${line}p" lines.pf | pf-cat --to jsonl | cmp - <(sed -n "${line}p" all)
    done
    tail -n 4 lines.pf | pf-cat --to jsonl | cmp - <(tail -n 4 all)
    tac lines.pf | pf-cat --to jsonl | cmp - <(tac all)
    grep -a tick lines.pf | pf-cat --to jsonl | cmp - <(grep tick all)
}

test_versions_may_be_mixed() {
    local old=$ROOT/tests/stored/v1-events
    make_small_blocks >new.pf
    pf-cat --to jsonl new.pf >new.jsonl
    cat "$old.pf" new.pf "$old.pf" | zstd | pf-cat --to jsonl | cmp - <(cat "$old.jsonl" new.jsonl "$old.jsonl")
    exits 0 'last record is missing' "{ head -n 2 new.pf; head -n 3 $old.pf; cat new.pf; } | pf-cat --to jsonl"
    cmp stdout <(head -n 2 new.jsonl; head -n 3 "$old.jsonl"; cat new.jsonl)
    pf-cat "$old.pf" | pf-cat --to jsonl | cmp - "$old.jsonl"
}

test_a_byte_that_is_not_utf8_is_shown_in_hex() {
    nested 'X aXb 1 2' | LC_ALL=C sed $'s/aXb/a\xffb/' >odd.pf
    equal "$(pf-nest odd.pf | pf-cat --to jsonl | jq -r .name)" 'a\xffb'
    equal "$(pf-reduce --to jsonl odd.pf | jq -r .name)" 'a\xffb'
}

test_other_input_is_named() {
    exits 1 'put pf-parse in front' 'make-trace --spans 3 | pf-nest'
    exits 1 'add -b' 'make_stream | pf-reduce | pf-sort -k count'
    exits 1 'is empty' 'true | pf-reduce'
    exits 1 'format version 3.*upgrade pf' "printf '\177PF\003\000\001\$\n' | pf-cat"
}

test_a_closed_pipe_ends_a_tool_quietly() {
    make-trace --spans 200000 >trace.json
    exits 0 '' 'pf-parse trace.json | pf-nest --to tsv | head -n 1'
    equal "$(cat stderr)" ''
}

# Every later release must open these. Never write them anew: add files for a new version.
test_stored_streams_of_every_version_open() {
    local stream version
    for stream in "$ROOT"/tests/stored/v*.pf; do
        pf-cat --to jsonl "$stream" | cmp - "${stream%.pf}.jsonl"
    done
    for version in "$ROOT"/tests/stored/v{1,2}; do
        pf-reduce "$version"-{profile,profile}.pf | cmp - <(pf-reduce "$version"-{events,events}.pf)
    done
}
