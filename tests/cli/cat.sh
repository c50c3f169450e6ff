# shellcheck shell=bash

small() {
    nested 'X f 2 3 "args":{"n":7,"dims":[1,2]}' 'X main 0 10' 'i mark 6'
}

# late FILE RANK BASE: a trace that states its rank and clock base after its events.
late() {
    printf '{"traceEvents":[{"ph":"X","name":"f","pid":0,"tid":7,"ts":1,"dur":2}],
        "distributedInfo":{"rank":%s},"baseTimeNanoseconds":%s}' "$2" "$3" >"$1"
}

test_each_text_form() {
    small >s.pf
    prints 'pf-cat s.pf --to tsv' <<'END'
kind|name|cat|file|rank|pid|tid|ts_us|dur_us|depth|parent|path|self_us|offset_us|open|args
span|main||standard input|0|1|1|0.000|10.000|0||main|7.000|0.000|0|
span|f||standard input|0|1|1|2.000|3.000|1|main|main;f|3.000|2.000|0|{"n":7,"dims":[1,2]}
instant|mark||standard input|0|1|1|6.000||1|main|main;mark||6.000||
END
    prints 'pf-cat s.pf --to csv | sed -n 3p' <<'END'
span,f,,standard input,0,1,1,2.000,3.000,1,main,"main;f",3.000,2.000,0,"{""n"":7,""dims"":[1,2]}"
END
    prints 'pf-cat s.pf --to jsonl | sed -n 2p' <<'END'
{"kind":"span","name":"f","cat":"","file":"standard input","rank":0,"pid":1,"tid":1,"ts_us":2.000,"dur_us":3.000,"depth":1,"parent":"main","path":"main;f","self_us":3.000,"offset_us":2.000,"open":0,"args":{"n":7,"dims":[1,2]}}
END
    prints 'pf-cat s.pf --fields name,dur,args.n,path --to table' <<'END'
name      dur  args.n  path
main  10.0 us       -  main
f     3.00 us       7  main;f
mark        -       -  main;mark
END
}

test_fields_must_exist_and_differ() {
    small >s.pf
    exits 2 "no record has the field 'nmae'; the nearest is 'name'" 'pf-cat s.pf -f nmae --to tsv'
    equal "$(cat stdout)" ''
    exits 2 'listed twice' 'pf-cat s.pf -f dur,dur_us'
    exits 1 'put pf-nest in front' "trace 'X f 0 1' | pf-parse | pf-cat -f self"
}

test_hostile_names_stay_text() {
    trace 'X =SUM(A1) 0 1' 'X a\tb\n\u001b[2J\\ 1 1' 'X \"q\",x\u0020 2 1' 'X \u0020x 3 1' 'X -5 4 1' |
        pf-parse | pf-cat -f name >s.pf
    prints 'pf-cat s.pf --to tsv | sed -n 3p' <<<"a\\tb\\n\\x1b[2J\\\\"
    prints 'pf-cat s.pf --to table | sed -n 3p' <<<"a\\tb\\n\\x1b[2J\\"
    prints "pf-cat s.pf --to csv | sed '1d;3,4d'" <<'END'
'=SUM(A1)
"""q"",x "
" x"
-5
END
    equal "$(pf-cat s.pf --to jsonl | jq -c .name | sed -n 2p)" '"a\tb\n\u001b[2J\\"'
}

test_more_names_than_the_outputs_remember() {
    make-trace --distinct --spans 60000 --lines >t.json
    jq -r .name t.json >expected
    pf-parse t.json --to tsv | tail -n +2 | cut -f 2 | cmp - expected
    pf-parse t.json --to jsonl | jq -r .name | cmp - expected
}

test_a_column_that_comes_too_late_is_refused() {
    make-trace --spans 2000 | pf-parse >plain.pf
    pf-nest plain.pf >nested.pf
    pf-cat plain.pf -f name >names.pf
    pf-cat plain.pf -f dur >durs.pf
    exits 1 "'dur' turns up after the header" 'pf-cat names.pf durs.pf --to tsv'
    exits 1 "'depth' turns up after the header" 'pf-cat plain.pf nested.pf --to tsv'
    equal "$(pf-cat names.pf durs.pf --to jsonl | wc -l)" 4000
}

test_joining_and_compressing() {
    small >s.pf
    pf-cat -z s.pf s.pf >both
    equal "$(zstd -dc both | wc -l)" 6
    equal "$(pf-cat both --to tsv)" "$(cat s.pf s.pf | pf-cat --to tsv)"
}

test_standalone_lines_survive_any_shuffle() {
    make-trace --spans 300 | pf-parse | pf-nest >s.pf
    pf-cat --standalone s.pf >lines.pf
    equal "$(tac lines.pf | pf-cat --to tsv | sort)" "$(pf-cat s.pf --to tsv | sort)"
    equal "$(tail -n 5 lines.pf | pf-cat --to jsonl)" "$(pf-cat s.pf --to jsonl | tail -n 5)"
    exits 1 'pf-cat --standalone' 'tail -n 5 s.pf | pf-cat --to tsv'
    exits 2 'is for records' 'pf-cat --standalone --to tsv s.pf'
}

test_facts_that_come_late() {
    late t.json 5 1000000
    prints 'pf-parse t.json | pf-cat | pf-nest | pf-cat -f rank,ts --to tsv | tail -n 1' <<<'5|1001.000'
    prints 'pf-parse t.json | pf-cat -f name,dur --to tsv | sed -n 2p' <<<'f|2.000'
    exits 1 'put pf-nest in front' 'pf-parse t.json | pf-cat --standalone'
    exits 1 'put pf-nest in front' 'pf-parse t.json | pf-cat -f rank'
    exits 1 'put pf-nest in front' 'pf-parse t.json | pf-cat --to jsonl'
}
