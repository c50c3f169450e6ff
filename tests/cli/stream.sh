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
test_stored_streams_of_version_1_open() {
    local stream
    for stream in "$ROOT"/tests/stored/v1-*.pf; do
        pf-cat --to jsonl "$stream" | cmp - "${stream%.pf}.jsonl"
    done
    pf-reduce "$ROOT"/tests/stored/v1-{profile,profile}.pf | cmp - <(pf-reduce "$ROOT"/tests/stored/v1-{events,events}.pf)
}
