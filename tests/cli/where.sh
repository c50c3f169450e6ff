# shellcheck shell=bash

sample() {
    nested 'X main 0 20000' 'X MPI_Send 10 6000 "args":{"count":1024,"Input Dims":[2,3]}' \
        'X MPI_Recv 7000 300.5 "args":{"count":"2048","ok":false}' 'X step#12 8000 9000' \
        'X größe 8100 1 "tid":"gpu"' 'i mark 9000' >s.pf
}

# keeps EXPR NAME...
keeps() {
    equal "$1: $(pf-where "$1" s.pf | pf-awk '{ printf "%s ", name }')" "$1: ${2:+${*:2} }"
}

# gives EXPR JSON: the member that --set adds to MPI_Recv.
gives() {
    equal "$1: $(pf-where --set "v=$1" '/Recv/' s.pf | pf-cat -f v --to jsonl)" "$1: {$2}"
}

test_conditions() {
    sample
    keeps 'dur > 5ms && name ~ /^MPI_/ && args.count >= 1024' MPI_Send
    keeps 'dur == 300.5 || dur_us == 6000 || dur == 0.009 s' MPI_Send MPI_Recv step#12
    keeps 'args.count > 1KiB' MPI_Recv
    keeps 'args["Input Dims"] == "[2,3]"' MPI_Send
    keeps 'path ~ /;step#[0-9]+;/ && parent == "step#12"' mark
    keeps 'path == "main;MPI_Send"' MPI_Send
    keeps 'name !~ "[a-z]$" ' step#12
    keeps '/^gr..e$/ || /#\d\d/' step#12 größe
    keeps 'name < "MPI_S"' MPI_Recv
    keeps 'tid != 1' größe
    keeps 'tid > 0 && tid == "1" && !depth' main
}

test_a_missing_value_matches_nothing() {
    sample
    keeps 'args.count != 1024' MPI_Recv
    keeps 'args.count !~ /1/' MPI_Recv
    keeps 'dur < 2' größe
    keeps 'args.count + 1 < 2000' MPI_Send
    keeps '!has(dur) || "ok" in args' MPI_Recv mark
    keeps 'args.ok'
    exits 0 "no record has the field 'args.size'" "pf-where 'args.size > 0' s.pf --to tsv"
    equal "$(cat stdout)" ''
}

test_values_and_their_types() {
    sample
    gives '1 + 2 * 3 - -2 ^ 2 + 2 ^ 3 ^ 2 + 7 % 4' '"v":526'
    gives '7 / 2' '"v":3.5'
    gives '1 / 0' ''
    gives 'dur * 2 + 1' '"v_us":602.000'
    gives 'dur / 1ms' '"v":0.3005'
    gives 'dur / 1000000' '"v":0.0003005'
    gives 'dur / 1e6' '"v":0.0003005'
    gives 'dur / args.count' '"v":0.146728515625'
    gives 'dur / 2 + 1ms' '"v_us":1150.250'
    gives 'dur > 1ms ? 2 * dur : 5' '"v_us":5.000'
    gives 'dur > 1ms ? dur / 1ms : 5' '"v":5'
    gives 'int(offset / 2ms) * 2ms' '"v_us":6000.000'
    gives 'offset % 3ms' '"v_us":1000.000'
    gives 'abs(-dur)' '"v_us":300.500'
    gives 'args.count / (1ms / 1s)' '"v":2048000'
    gives '18446744073709551615 - 1' '"v":18446744073709551614'
    gives '4294967296 * 4294967296' '"v":1.8446744073709552e+19'
    gives 'int((1790000000s + 999999999ns) / 1s)' '"v":1790000000'
    gives '1790000000000000.110 - 1790000000000000.1' '"v_us":0.010'
    gives 'int(log2(args.count))' '"v":11'
    gives 'dur > 1ms ? "slow" : "quick"' '"v":"quick"'
    gives 'tolower(name) "/" rank + 1' '"v":"mpi_recv/1"'
    gives 'substr("größe", 3, 2) length("größe") index("größe", "e")' '"v":"öß55"'
    gives 'sub(/[A-Z]+/, "<&\&>", name)' '"v":"<MPI&>_Recv"'
    gives 'gsub(/x*/, "-", "axxbö") gsub(/^a|[\]\/]/, "", "aa]/")' '"v":"-a-b-ö-a"'
}

test_set_feeds_pf_reduce() {
    nested 'X step#1 0 10' 'X step#2 10 20' 'X io 1500 5' >s.pf
    prints "pf-where -s 'base=sub(/#.*/, \"\", name)' -s 'ms=int(offset/1ms)' s.pf |
        pf-reduce --by base,ms --stats count,total" <<'END'
count|total_us|base|ms
2|30.000|step|0
1|5.000|io|1
END
    prints "pf-reduce -b s.pf | pf-where -s 'half=total/2' 'half > 4' | pf-cat -f name,half --to tsv" <<'END'
name|half
step#2|10
step#1|5
END
}

test_the_text_of_an_operand_tells_a_condition_from_a_file() {
    sample
    touch slow 'dur > 5ms'
    cp s.pf data
    cp s.pf 'n=4 (new).pf'
    equal "$(pf-where -s 'slow=dur > 5ms' slow <s.pf | wc -l)" 3
    equal "$(pf-where -s y=1 'dur > 5ms' <s.pf | wc -l)" 3
    equal "$(pf-where -s 'y=1' /tmp/ --to jsonl <s.pf)" ''
    equal "$(pf-where -s y=1 data 'n=4 (new).pf' | wc -l) $(pf-where -s y=1 'n=4 (new).pf' | wc -l)" '12 6'
    exits 1 'missing.pf: No such file' 'pf-where -s y=1 missing.pf <s.pf'
}

test_setting_a_standard_field() {
    trace 'X call 0 10 "args":{"detail":"f"}' 'X g 1 2' | pf-parse >s.pf
    prints "pf-where --set name=args.detail s.pf | pf-nest | pf-cat -f path --to tsv" <<<$'path\nf\nf;g'
    exits 1 'put pf-where before pf-nest' "pf-nest s.pf | pf-where --set name=1"
    exits 2 'cannot change' "pf-where --set dur=1 s.pf"
    exits 2 'takes NAME=EXPR' "pf-where --set 'dur>1' s.pf"
}

test_before_and_after_pf_nest() {
    trace 'B f 0' 'B g 10' 'B f 20' 'E f 50' 'E g 70' 'E f 100' | pf-parse >s.pf
    prints "pf-nest s.pf | pf-where /f/ | pf-reduce --stats total,self | tail -n 1" <<<'100.000|70.000|f'
    prints "pf-where /f/ s.pf | pf-nest | pf-reduce --stats total,self | tail -n 1" <<<'100.000|100.000|f'
    exits 1 'put pf-nest in front' "pf-where 'dur > 5' s.pf"
    exits 1 'put pf-nest in front' "pf-where 'ts > 5' s.pf"
    exits 1 'put pf-nest in front' "trace 'B f 0' 'E - 1' | pf-parse | pf-where /f/"
    exits 1 'put pf-nest in front' "trace 'X f 0 1' | pf-parse | pf-where 'depth == 0'"
    equal "$(pf-where 'ts > 60' s.pf --to jsonl | wc -l)" 2
    echo '{"traceEvents":[{"ph":"X","ts":1,"dur":2}],"distributedInfo":{"rank":5}}' >late.json
    exits 1 'put pf-nest in front' "pf-parse late.json | pf-where 'rank == 5'"
}

test_a_step_outlives_a_filter() {
    pf-parse "$ROOT/examples/swift" | pf-nest | pf-where 'dur > 0 && rank == 1' >s.pf
    equal "$(pf-where 'kind == "meta"' s.pf | pf-awk 'END { print NR }')" 0
    prints "pf-clip --start 2ms --end 3ms s.pf | pf-cat --to chrome |
        jq -c '.traceEvents[] | select(.name == \"step\") | [.pid, (.args.end_us - .args.start_us | round)]' |
        uniq" <<<'[1,1000]'
}

test_errors_point_at_their_column() {
    sample
    local expression message
    while IFS=@ read -r expression message; do
        export expression
        # shellcheck disable=SC2016 # for `exits`
        exits 2 "$message" 'pf-where "$expression" s.pf'
    done <<'END'
dur > > 5@column 7 of .*expected a value, not '>'
dur > 5ms &&@column 13 of .*the expression ends
(dur > 1@column 9 of .*expected '\)'
"ö" == name = 1@column 13 of .*write == for '='
dur > 1 and depth@column 9 of .*write && for 'and'
name "main"@column 6 of .*an operator is missing
dur > 5msec@column 7 of .*'5msec' is no number
dur > "5ms"@column 7 of .*leave the quotes out
name == "main@column 9 of .*never closes
name ~ /(/@column 8 of .*bad regular expression
name ~ /(ab{999}){9999}/@column 8 of .*too large
name ~ main@column 8 of .*expected a /regular expression/
1 < floor(dur)@column 5 of .*no function 'floor'
dur > 1h && nmae == "x"@no record has the field 'nmae'; the nearest is 'name'
count > 1@the nearest is 'args.count'
END
}

test_limits_of_an_expression() {
    sample
    repeated() { printf "%.0s$1" $(seq "$2"); }
    keeps "$(repeated '(' 200)/main/$(repeated ')' 200)" main
    keeps "$(repeated 'name == \"x\" || ' 3900)/main/" main
    exits 2 'limit of 200' "pf-where '$(repeated '(' 201)1$(repeated ')' 201)' s.pf"
    exits 2 'limit of 200' "pf-where '$(repeated '!' 50000)1' s.pf"
    exits 2 'limit of 4000' "pf-where '$(repeated '1+' 50000)1' s.pf"
}

test_regular_expressions() {
    sample
    local pattern
    for pattern in 'ma.*?n' '^(.*)?ain$|^m(a|)+in' '^(\w+::)*(ma+i)+n$' '^[\S]\x61[^\W]+n$' '^m(x?y?)*ai' \
        '^.{0,9000}ain' '(?i)^MAIN' "$(printf '\\bf%d\\b|' {1..99})^\\bmain\\b$"; do
        keeps "/$pattern/" main
    done
    keeps '/^\w{5}$/ && /^[[:lower:]]+$/' größe
    keeps '"a\nb\n" ~ /^a.b.$/ && "a\n" !~ /a$/ && /main/' main
    gives 'sub(/MPI|MPI_R/, "", name) gsub(/a?(ab)?/, "-", "abc")' '"v":"ecv-c-"'
    [ "$VARIANT" = sanitize ] || [ "$(peak_mb pf-where '/^.{0,9000}x/' s.pf)" -lt 20 ]
}

test_a_hard_match_is_right_or_fails() {
    local pairs
    pairs=$(printf '%.0sxy' {1..20000})
    nested "X ${pairs:0:200}za 0 1" "X ${pairs}a 1 1" >s.pf
    prints "pf-where '/^(x?y?)*a/' s.pf | pf-awk '{ print ts }'" <<<1.000
    prints "pf-where '/^(x?y?)*(a|z)\$|za/' s.pf | pf-awk '{ print ts }'" <<<$'0.000\n1.000'
    exits 1 'cannot tell whether .* limit exceeded' "pf-where '/^(x?y?)*\\1a/' s.pf"
}

test_a_path_as_text_has_a_limit() {
    awk 'BEGIN { print "["; for (i = 0; i < 50000; i++)
        printf "{\"ph\":\"X\",\"name\":\"f\",\"pid\":1,\"ts\":%d,\"dur\":%d},\n", i, 100000 - 2 * i }' |
        pf-parse | pf-nest >s.pf
    exits 1 'limit of 10000' "pf-where 'path ~ /x/' s.pf"
    exits 1 'limit of 10000' "pf-awk 'path ~ /x/ { n++ }' s.pf"
    equal "$(pf-where 'depth < 10000 && path ~ /f;f/' s.pf | wc -l)" 9999
}

# thins COMMAND: whether it tells later stages that some calls of a name may be gone.
thins() {
    "$@" s.pf >out.pf
    grep -qa thinned out.pf && echo yes || echo no
}

test_it_tells_when_it_may_have_dropped_some_calls_of_a_name() {
    sample
    equal "$(thins pf-where 'dur > 5ms')" yes
    equal "$(thins pf-where --set 'cat=dur > 5ms' 'cat == 1')" yes
    equal "$(thins pf-sort -k dur --top 4)" yes
    equal "$(thins pf-where 'dur > 0')" no # it drops only an instant
    equal "$(thins pf-where '/MPI/ && rank == 0 && short_name != "x"')" no
    equal "$(thins pf-where --set 'slow=dur > 5ms' --set 'n=tolower(name)' 'n ~ /mpi/')" no
    equal "$(thins pf-sort -k dur --top 5)" no
    pf-where --set Class=dur s.pf >set.pf && mv set.pf s.pf
    equal "$(thins pf-where 'Class > 5ms')" yes
}

test_more_names_than_it_remembers() {
    make-trace --distinct --spans 100000 | pf-parse | pf-nest >s.pf
    pf-where --set 'v=gsub(/[0-4]/, "", name)' 'v ~ /7$/' s.pf | pf-cat -f v --to tsv | tail -n +2 |
        cmp - <(pf-cat s.pf -f name --to tsv | tr -d 0-4 | grep '7$')
}

test_random_conditions_agree_with_awk() {
    make-trace --spans 300 --seed 5 | pf-parse | pf-nest >s.pf
    local condition count=0
    while read -r condition; do
        equal "$condition: $(pf-where "$condition" s.pf | pf-awk 'END { print NR }')" \
            "$condition: $(pf-awk "$condition { n++ } END { print n + 0 }" s.pf)"
        count=$((count + 1))
    done < <(gawk '
        function pick(words,    list) { return list[1 + int(rand() * split(words, list))] }
        function number(room) {
            if (room && rand() < 0.7)
                return number(room - 1) " " pick("+ - *") " " number(room - 1) (rand() < 0.2 ? " % 7" : "")
            return pick("dur self depth offset 2 30 400 length(name) int(dur/8) (depth-3)")
        }
        function condition(room) {
            if (room && rand() < 0.8)
                return pick("( !(") condition(room - 1) ") " pick("&& ||") " " condition(room - 1)
            if (rand() < 0.3)
                return pick("name path") " " pick("~ !~") " " pick("/^m/ /::/ /e.*;.*a/ /[A-Z]{2}|p$/")
            return number(2) " " pick("< <= == != > >=") " " number(1)
        }
        BEGIN { srand(1); for (i = 0; i < 40; i++) print condition(2) }')
    equal $count 40
}

test_a_product_with_a_fraction_keeps_its_digits() {
    equal "$(nested 'X a 0 340' | pf-where --set 'seconds=dur * 1e-6' | pf-cat --to jsonl | jq '.seconds * 1e6 | round')" 340
}

test_an_arg_is_spelled_alike_in_expressions_and_options() {
    nested 'X a 0 1 "args":{"Input Dims":[2]}' >a.pf
    equal "$(pf-reduce --by 'args["Input Dims"]' --stats count a.pf | xargs)" 'count args.Input Dims 1 [2]'
}
