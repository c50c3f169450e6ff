# shellcheck shell=bash

rows() {
    pf-cat --fields path,offset,dur,self --to tsv | tail -n +2
}

test_ancestors_are_trimmed_and_stay() {
    nested 'B main 0' 'B f 10' 'E - 30' 'E - 90' | pf-clip --start 20us --end 50us >s.pf
    prints 'rows <s.pf' <<'END'
main|20.000|30.000|20.000
main;f|20.000|10.000|10.000
END
    prints "pf-cat s.pf --to chrome | jq -c '.traceEvents[] | [.name, .ts, .dur]'" <<'END'
["main",20,30]
["f",20,10]
END
}

test_the_window_is_half_open_and_an_offset_in_each_file() {
    trace 'X before 100 10' 'i first 110' 'X nil 110 0' 'X after 120 5' 'i last 120' >rank-0.json
    trace 'M thread_name 0' 'X main 5000 15' >rank-1.json
    prints 'pf-parse rank-* | pf-nest | pf-clip --start 10us --end 20us | rows' <<'END'
first|10.000||
nil|10.000|0.000|0.000
|||
main|10.000|5.000|5.000
END
}

test_during_covers_every_thread_and_call() {
    nested 'X kernel 12 30 "tid":2' 'X main 0 100' 'X step 10 10' 'X step 12 2' 'X io 25 5' \
        'X step 40 10' >s.pf
    prints 'pf-clip --during step s.pf | rows' <<'END'
kernel|12.000|8.000|8.000
kernel|40.000|2.000|2.000
main|10.000|10.000|0.000
main;step|10.000|10.000|8.000
main;step;step|12.000|2.000|2.000
main|40.000|10.000|0.000
main;step|40.000|10.000|10.000
END
    equal "$(pf-clip --during step --call 3 s.pf | rows)" "$(pf-clip --start 40us --end 50us s.pf | rows)"
    exits 1 "no span is named 'stpe'" 'pf-clip --during stpe s.pf --to tsv'
    exits 1 'no file has more than 3' 'pf-clip --during step --call 4 s.pf'
}

test_overlaps_and_open_spans() {
    nested 'X k1 0 10' 'X a 1 4' 'X k2 8 6' 'X b 9 2' 'B lost 12 "tid":2' |
        pf-clip --start 3us --end 13us >s.pf
    prints 'rows <s.pf' <<'END'
k1|3.000|7.000|5.000
k1;a|3.000|2.000|2.000
k2|8.000|5.000|3.000
k2;b|9.000|2.000|2.000
lost|12.000|1.000|1.000
END
    prints "pf-cat s.pf --to chrome | pf-parse | pf-nest | pf-awk 'open { print name, dur }'" <<<'lost 1.000'
}

test_a_file_and_its_step_are_as_long_as_the_window() {
    prints "pf-parse '$ROOT/examples/solver.pfw' | pf-nest | pf-clip --start 5ms --end 7ms |
        pf-info -b | pf-awk '{ print dur }'" <<<2000.000
    prints "pf-parse '$ROOT/examples/swift' | pf-nest | pf-clip --start 10us --end 30us |
        pf-awk 'kind == \"meta\" && name == \"step\" && !n++ { print end - start }'" <<<20
}

test_windows_add_up_to_the_whole() {
    make-trace --spans 80000 --threads 2 --seed 3 | pf-parse | pf-nest >s.pf
    profile() { pf-reduce --by path --stats sum,self | sort; }
    equal "$({
        pf-clip --end 1234.5us s.pf
        pf-clip --start 1234.5us --end 0.6s --mem 1M --tmp . s.pf
        pf-clip --start 0.6s s.pf
    } | profile)" "$(profile <s.pf)"
}

test_each_piece_has_the_self_that_nesting_would_give() {
    make-trace --spans 5000 --threads 3 --seed 4 | pf-parse | pf-nest >s.pf
    name=$(pf-awk 'depth == 4 && dur > 20 { print name; exit }' s.pf)
    pf-clip --during "$name" s.pf >clipped.pf
    [ "$(wc -l <clipped.pf)" -gt 100 ]
    equal "$(pf-cat clipped.pf --to chrome | pf-parse | pf-nest | pf-cat -f path,ts,dur,self --to tsv)" \
        "$(pf-cat clipped.pf -f path,ts,dur,self --to tsv)"
}

test_input_that_it_cannot_clip() {
    nested 'X main 0 10' 'X f 1 8' >s.pf
    exits 1 'put pf-nest in front' "trace 'X f 0 1' | pf-parse | pf-clip --end 1us"
    exits 1 'sorted by pf-sort; clip before that' 'pf-sort -k dur s.pf | pf-clip --end 1us'
    exits 0 'lacks children' 'pf-where /main/ s.pf | pf-clip --end 5us'
    exits 2 'with its unit' 'pf-clip --start 5 s.pf'
    exits 2 'later than' 'pf-clip --start 5us --end 5us s.pf'
    exits 2 'either' 'pf-clip s.pf'
}

test_a_dropped_caller_is_not_taken_for_another_of_its_path() {
    nested 'X f 0 10 "args":{"i":1}' 'X g 0 4 "args":{"i":1}' 'X f 20 10' 'X g 21 8 "args":{"i":1}' |
        pf-where 'args.i == 1' | pf-clip --start 2us --end 25us >s.pf
    prints 'rows <s.pf' <<'END'
f|2.000|8.000|6.000
f;g|2.000|2.000|2.000
f;g|21.000|4.000|4.000
END
}

on_gpu() {
    pf-where 'tid == 7' | pf-cat --fields kind,name,offset,dur,self --to tsv | tail -n +2
}

test_ranges_are_cut_and_give_windows_only_where_no_span_does() {
    local gpu='"pid":0,"tid":7,"cat"'
    nested 'X step 0 10' 'X step 20 10' "X step 5 40 $gpu:\"gpu_user_annotation\"" \
        "X k 6 22 $gpu:\"kernel\"" "X tail 26 3 $gpu:\"gpu_user_annotation\"" >s.pf
    prints 'pf-clip --during step s.pf | on_gpu | sort -n -k 3 -k 1,1d' <<'END'
range|step|5.000|5.000|
span|k|6.000|4.000|4.000
range|step|20.000|10.000|
span|k|20.000|8.000|8.000
range|tail|26.000|3.000|
END
    prints 'pf-clip --during tail s.pf | on_gpu | grep span' <<<'span|k|26.000|2.000|2.000'
}

test_whole_batches_are_clipped_as_single_records_are() {
    make-trace --spans 120000 --threads 2 --seed 5 | pf-parse | pf-nest >s.pf
    pf-where 'depth != 2 || dur > 300us' s.pf >some.pf
    local input window
    for input in s.pf some.pf; do
        for window in '--start 1ms --end 0.9s' '--start 0.7s' '--during step'; do
            prints "pf-clip $window --mem 1M --tmp . $input | pf-cat --to jsonl | cksum" \
                <<<"$(pf-cat --standalone $input | eval "pf-clip $window" | pf-cat --to jsonl | cksum)"
        done
    done
}

test_bins_share_out_bytes_and_self() {
    nested 'X main 0 25' 'X read 5 12' 'i tick 20' | pf-where --set 'bytes=100' '1' | pf-clip --every 10us >s.pf
    prints 'pf-cat s.pf --fields name,bin,dur,self,bytes --to tsv | tail -n +2' <<'END'
main|0.000|10.000|5.000|40
read|0.000|5.000|5.000|41
main|10.000|10.000|3.000|40
read|10.000|7.000|7.000|59
main|20.000|5.000|5.000|20
tick|20.000|||100
END
    prints 'nested "X main 0 40" "X step 15 10" | pf-clip --during step --every 10us |
        pf-where /step/ | pf-cat --fields bin,dur --to tsv | tail -n +2' <<'END'
10.000|5.000
20.000|5.000
END
    exits 1 'more bins than the limit' 'nested "X main 0 2000" | pf-clip --every 1ns'
    exits 2 'above 0' 'pf-clip --every 0s s.pf'
}

test_bins_and_both_sides_of_a_window_add_up_to_the_whole() {
    make-trace --spans 40000 --threads 2 --seed 6 | pf-parse | pf-nest >s.pf
    profile() { pf-reduce --by path --stats sum,self | sort; }
    local window whole
    whole=$(profile <s.pf)
    equal "$(pf-clip --every 777us --mem 1M --tmp . s.pf | profile)" "$whole"
    for window in '--start 1ms --end 0.1s' '--end 50ms' '--during /^ste?p/'; do
        equal "$({ eval "pf-clip $window s.pf" && eval "pf-clip $window --outside s.pf"; } | profile)" "$whole"
    done
}

test_outside_and_patterns() {
    nested 'X main 0 100' 'X step#1 10 10' 'X step#2 40 10' >s.pf
    prints 'pf-clip --during /^step/ --call 2 s.pf | rows' <<'END'
main|40.000|10.000|0.000
main;step#2|40.000|10.000|10.000
END
    prints 'pf-clip --during /step/ --outside s.pf | rows' <<'END'
main|0.000|10.000|10.000
main|20.000|20.000|20.000
main|50.000|50.000|50.000
END
    prints "pf-clip --start 15us --end 90us --outside s.pf | pf-idle -b | pf-awk '{ print busy, idle }'" <<<'25.000 0'
    exits 1 "no span matches '/.x/'" 'pf-clip --during /^x/ s.pf'
    exits 2 'during /\(/: ' "pf-clip --during '/(/' s.pf"
    exits 2 'give a window' 'pf-clip --outside --every 1s s.pf'
}

test_one_zero_for_all_files() {
    trace 'X late 1030 20' >rank-0.json
    trace 'X early 1000 50' >rank-1.json
    pf-parse rank-* | pf-nest >s.pf
    exits 0 'start up to 30.0 us apart.*--zero first' 'pf-clip --start 5us --end 15us s.pf'
    exits 0 'more than a bin' 'pf-clip --every 10us s.pf'
    prints 'pf-clip --end 40us s.pf 2>&1 >/dev/null' </dev/null
    prints '{ pf-clip --zero first --start 25us --end 35us s.pf | rows; } 2>&1' <<'END'
late|30.000|5.000|5.000
early|25.000|10.000|10.000
END
    prints 'pf-cat --standalone s.pf | pf-clip --zero 1040 | pf-clip --every 20us |
        pf-where /late/ | pf-cat --fields bin,offset,dur --to tsv | tail -n +2' <<'END'
-20.000|-10.000|10.000
0.000|0.000|10.000
END
    exits 2 'takes first, or a time' 'pf-clip --zero last s.pf'
}
