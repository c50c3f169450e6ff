# shellcheck shell=bash

test_wide_characters_line_up() {
    nested 'X 漢字漢 0 1' 'X abcd 1 1' 'X e\u0301 2 1' >s.pf
    prints 'LC_ALL=C pf-cat -f name,depth --to table s.pf' <<END
name    depth
漢字漢      0
abcd        0
$(printf 'e\314\201')           0
END
    prints "pf-where -s 'n=length(name)' /漢/ s.pf | pf-cat -f n --to tsv" <<<$'n\n3'
}

test_the_fields_of_dialects_come_after_the_args() {
    trace 'X a 0 1 "args":{"n":4}' 'X b 1 1' | pf-parse | pf-where -s bytes=1 -s 'class="io"' -s own=2 |
        pf-where -s bytes=args.n >s.pf
    prints 'pf-cat --to tsv s.pf | cut -f 9-' <<'END'
dur_us|own|args|device|class|bytes
1.000|2|{"n":4}||io|4
1.000|2|||io|
END
    prints 'pf-cat --to csv s.pf | cut -d , -f 10-' <<<$'own,args,device,class,bytes\n2,"{""n"":4}",,io,4\n2,,,io,'
    prints "pf-cat --to table s.pf | sed -E 's/.*(own|us    2)  //'" <<'END'
args     device  class  bytes
{"n":4}       -  io         4
              -  io         -
END
    prints "pf-cat --to jsonl s.pf | sed 's/.*\"own\"//'" <<'END'
:2,"args":{"n":4},"bytes":4,"class":"io"}
:2,"class":"io"}
END
}

# long_trace CAT EVENT: more calls than decide a table's columns, and then the event.
long_trace() {
    local calls
    mapfile -t calls < <(seq -f "X op %g 1 \"cat\":\"$1\"" 1100)
    trace "${calls[@]}" "$2"
}

test_a_device_that_starts_late_has_its_column() {
    local filter
    long_trace cpu_op "$(on_gpu kernel 7 gemm 2000 1)" >k.json
    for filter in cat pf-nest "pf-nest | pf-where 'dur > 0' | pf-sort -k ts"; do
        prints "pf-parse --args none k.json | $filter | pf-cat --to tsv | sed -n '1p;/gemm/p' | rev | cut -f 1-4 | rev" \
            <<<$'args|device|class|bytes\n|0|compute|'
    done
    prints 'pf-parse --raw k.json --to tsv | sed -n 1p | cut -f 9-' <<<'dur_us|args'
}

test_a_long_table_of_no_dialect_ends_with_the_args() {
    long_trace app 'X MPI_Send 2000 1' >app.json
    prints "pf-parse app.json --to tsv | sed -n '1p;\$p' | cut -f 9-" <<<$'dur_us|args\n1.000|{"class":"comm"}'
}

test_a_range_is_listed_with_its_times() {
    trace 'X mm 10 4 "cat":"kernel"' 'X layer 9 6 "cat":"gpu_user_annotation"' | pf-parse >s.pf
    prints "pf-where 'dur > 5' s.pf --to tsv | cut -f 1,2,8,9" <<<$'kind|name|ts_us|dur_us\nrange|layer|9.000|6.000'
    prints "pf-where -s device=2 -s 'class=\"io\"' /mm/ s.pf | pf-cat -f device,class --to tsv" <<<$'device|class\n2|io'
}
