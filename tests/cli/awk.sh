# shellcheck shell=bash disable=SC2016 # awk's dollars

sample() {
    nested 'X main 0 3000000.5' 'X f 1 2 "args":{"n":7,"Input Dims":[2,3]}' 'X f 4 3 "args":{"n":1}' \
        'X g 10 1234567.25' >s.pf
}

# says PROGRAM EXPECTED [OPTION]...: with either awk, and a space for each newline or tab.
says() {
    local awk
    for awk in mawk gawk; do
        equal "$(pf-awk --awk $awk "${@:3}" "$1" s.pf | tr '\t\n' '  ')" "$2 "
    done
}

test_fields_are_variables() {
    sample
    says 'depth == 1 { t[name] += self } END { for (n in t) print t[n], n | "sort -k 2" }' '5 f 1234567.25 g'
    says '{ t[name]++ } END { for (name in t) n++; print n }' 3
    says 'dur_us > least && parent == "main" { print path }' 'main;f main;g' -v least=2
    says 'args.n { print args["n"] / 2, args["Input Dims"] }' '3.5 [2,3] 0.5 '
    says '"n" in args { for (key in args) count++ } END { print count }' 3
    says '{ sub(/a/, "o", name); name = name "!" } NR == 1 { print name }' 'moin!'
    says 'function twice(dur) { dur += dur; return dur } NR == 2 { print twice(dur), dur }' '4 2.000'
    says 'NR == 2 { "echo 1" | getline; print dur ^ 2, args.n }' '4 7'
    says 'NR == 2 { args.n += 1; print -dur ^ 2, args.n name }' '-4 8f'
    says 'NR == 2 { delete args.n; print length(args) }' 1
    says '{ self[name] = dur } END { print self["g"] }' 1234567.250
    says '{ n = split(path, steps, ";") } END { print n, length(steps) }' '2 2'
}

test_times_take_units() {
    sample
    says 'dur > 1.5s || dur == 2000ns { print name, dur / 1ms, "5ms" }' 'main 3000.0005 5ms f 0.002 5ms'
    says 'dur > least { print name, label }' 'main 5 g 5' -v least=5ms -v label=5
}

test_a_bare_zero_is_no_time() {
    sample
    says '{ t[rank] += depth } END { print t[r], "out" r ".txt", 0 "", zero }' '3 out0.txt 0 0.000' -v r=0 -v zero=0ms
}

test_a_missing_value_is_empty_however_it_is_written() {
    nested 'X f 1 2 "args":{"n":7}' 'X g 4 30' 'X h 5 1 "args":{"n":3}' >s.pf
    local condition
    for condition in 'args.n < 5' '(args.n) < 5' '5 > args["n"]' '!(args.n >= 5)' 'args.n + 0 < 5'; do
        says "$condition { print name }" 'g h'
    done
    says 'args.n != "" && args.n < 5 { print name }' h
    says '{ most = (most > args.n) ? most : args.n } END { print most }' 7
    exits 0 "no record has the field 'args.size'" "pf-awk '{ n += args.size }' s.pf"
}

test_a_decimal_comma_changes_nothing() {
    mkdir locales
    localedef -i de_DE -f ISO-8859-1 locales/de_DE || skip 'no de_DE'
    nested 'X a 0 100000.5' 'X b 1 6000.25' >s.pf
    local variable
    for variable in LC_ALL LC_NUMERIC LANG; do
        prints "env -u LC_ALL LOCPATH=$PWD/locales $variable=de_DE pf-awk --awk mawk \
            'dur > 50ms { print name } { sum += dur } END { print sum }' s.pf" <<<$'a\n106000.75'
    done
}

test_a_program_may_take_the_names_of_the_newer_fields() {
    nested 'X idle 0 1' 'X void\u0020f<int>(int) 1 2' |
        pf-where --set 'class=dur > 1 ? "io" : parent' --set 'bytes=dur > 1 ? 8 : parent' --set device=0 >s.pf
    says 'bytes { print short_name, class, bytes, device }' 'f io 8 0'
    says '{ t[class] += bytes } END { for (class in t) if (class) print class, t[class] }' 'io 8'
    says '{ bytes += dur; class = "x" class } END { print bytes, class, device }' '3 xx 7' -v device=7
    says '{ n += split(name, class, "l"); short_name++ } END { print n, short_name }' '3 2'
}

test_the_whole_line() {
    sample
    local line='span g  standard input 0 1 1 10.000 1234567.250 1 main main;g 1234567.250 10.000 0'
    says 'name == "g"' "$line"
    says '/;g/ { print $2 }' g
    says 'NR == 4 { print }' "$line"
}

test_rows_have_fields_too() {
    sample
    pf-reduce -b s.pf -o rows.pf
    mv rows.pf s.pf
    says 'count > 1 { print name, total / count }' 'f 2.5'
    exits 2 "'total' is a field" "pf-awk '{ total += self }' s.pf"
}

test_awk_gets_only_the_fields_that_the_program_uses() {
    sample
    printf '#!/bin/sh\nhead -n 1\n' >first-line
    chmod +x first-line
    printf '# the rank\n{ print "pid", depth / 2 / 1 }\n' >a.awk
    echo 'name ~ /tid[/]"/ { n++ }' >b.awk
    prints 'pf-awk --awk ./first-line -f a.awk -f b.awk s.pf' <<<'0|main'
}

test_names_reach_awk_as_data() {
    nested 'X \"}BEGIN{system(\"touch\u0020owned\")}# 0 1' 'X a\tb\nc\\n\u001b 1 1 "args":{"k\"]\t":"v"}' >s.pf
    says '{ print name, dur }' '"}BEGIN{system("touch owned")}# 1.000 a\tb\nc\n\x1b 1.000'
    says '{ for (key in args) print key, args[key] }' 'k"]\t v'
    [ ! -e owned ]
}

test_mistakes_in_the_program() {
    sample
    exits 2 "'nmae'; the nearest is 'name'" "pf-awk '{ t[nmae]++ } END { print 1 }' s.pf"
    equal "$(cat stdout)" ''
    exits 2 "'self' is a field" "pf-awk '{ self += dur }' s.pf"
    exits 2 "'rank' is a field" "pf-awk -v rank=3 'rank == rank' s.pf"
    exits 2 "'file' is a field" "pf-awk 'BEGIN { file = \"out\" } { print name >file }' s.pf"
    exits 2 "'parent' is a field" "pf-awk 'dur > m { m = dur; parent = name } END { print parent }' s.pf"
    exits 2 'sets FS' "pf-awk 'BEGIN { FS = \",\" }' s.pf"
    exits 2 'line 2' "pf-awk --awk mawk '{
        print ) }' s.pf"
    exits 1 'cannot run no-such-awk' 'pf-awk --awk no-such-awk 1 s.pf'
    exits 1 'put pf-nest in front' "trace 'X f 0 1' | pf-parse | pf-awk '{ print self }'"
}

test_a_failure_before_it_keeps_end_from_running() {
    make-trace --spans 100000 | pf-parse >s.pf
    local awk
    for awk in mawk gawk; do
        # cat waits for every writer, so a late word from awk would be caught.
        exits 1 'inside a record' "set -o pipefail; head -c -1 s.pf |
            pf-awk --awk $awk '{ n[name]++ } END { print NR }' | cat"
        equal "$(cat stdout)" ''
    done
    exits 3 'lacks' "{ trace 'X f 0 1' && printf '{\"ph\":\"X\",\"ts'; } | pf-parse | pf-awk 'END { print NR }'"
    equal "$(cat stdout)" 1
}

test_killing_it_keeps_end_from_running() {
    make-trace --spans 1000 | pf-parse >s.pf
    mkfifo input output
    pf-awk --awk gawk 'BEGIN { print "begun"; fflush() } END { print "ended" }' input >output &
    exec 4<output 3>input
    cat s.pf >&3
    read -r _ <&4
    kill -KILL $!
    equal "$(cat <&4)" ''
}

test_exit_and_output() {
    make-trace --spans 200000 | pf-parse >s.pf
    exits 7 '' "pf-awk 'NR == 2 { print name; exit 7 }' s.pf -o out"
    [ ! -e out ]
    pf-awk 'NR == 2 { exit } END { print NR, name != "" }' s.pf -o out
    equal "$(cat out)" '2 1'
    exits 0 '' "pf-awk --awk mawk '{ print name }' s.pf | head -n 1"
    equal "$(cat stderr)" ''
    prints "pf-where 0 s.pf | pf-awk 'END { print NR, name }'" <<<'0 '
}
