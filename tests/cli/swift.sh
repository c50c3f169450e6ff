# shellcheck shell=bash
# The reader of SWIFT's task dumps.

LABELS=$ROOT/examples/swift

# Three ranks with clocks of their own: one at 1 GHz, one with no tasks, one at 2 GHz past 2^53.
write_dump() {
    cat >step.dat <<'EOF'
 000 0 0 0 0 5000 15000 7 8 9 0 0 1000000000
 000 1 3 1 0 8000 9500 10 11 12 13 4 12
 000 0 1 0 1 6000 7000 10 0 0 0 0 -1
 000 2 1 0 1 0 7000 10 0 0 0 0 -1
 001 0 0 0 0 700 9700 7 8 9 0 0 1000000000
 008 0 0 0 0 9007199254740993 9007199254760993 7 8 9 0 0 2000000000
 008 0 9 3 0 9007199254740995 9007199254741001 10 0 0 0 -5 -1
EOF
}

spans() {
    pf-parse "$@" | pf-where 'kind == "span"' | pf-cat --fields name,cat,rank,tid,ts,dur --to tsv
}

test_each_rank_has_its_own_clock() {
    write_dump
    prints "spans --labels $LABELS step.dat" <<'EOF'
name|cat|rank|tid|ts_us|dur_us
pair/density|pair|0|1|3.000|1.500
sort|sort|0|0|1.000|1.000
send/xv|send|8|0|0.001|0.003
EOF
    prints "pf-parse --labels $LABELS step.dat --to jsonl | head -1 | jq -c .args" \
        <<<'{"single":0,"gas_i":10,"gas_j":11,"grav_i":12,"grav_j":13,"flags":4,"sid":12}'
    prints "pf-parse --labels $LABELS step.dat --args sid --to jsonl | head -1 | jq -c .args" \
        <<<'{"sid":12}'
    prints "pf-parse --labels $LABELS step.dat | pf-idle --per-rank | cut -f 1-7" <<'EOF'
rank|threads|spans|busy_us|before_us|between_us|after_us
0|3|2|2.500|14.000|0.000|13.500
1|3|0|0.000|27.000|0.000|0.000
8|3|1|0.003|20.001|0.000|9.996
EOF
}

test_the_serial_layout() {
    printf ' -2 -1 -1 1 1000 9000 1 0 0 0 1000000000\n 3 18 0 1 2000 4000 5 6 7 8 -1\n' >step.dat
    prints 'spans --labels 2017 step.dat | tail -1' <<<'grav_ghost|grav_ghost|0|3|1.000|2.000'
    prints 'pf-parse --labels 2017 step.dat --to jsonl | head -1 | jq -c .args' \
        <<<'{"single":1,"gas_i":5,"gas_j":6,"grav_i":7,"grav_j":8,"sid":-1}'
}

test_labels() {
    mkdir run && cd run && write_dump && cd ..
    cp run/step.dat run/step2.dat
    exits 0 'no labels are beside the dump; for names, add --labels' 'spans run'
    equal "$(cut -f 1 stdout | head -3 | xargs) $(wc -l <stderr)" 'name 3/1 1/0 1'
    exits 2 'takes 2017 or a folder' 'pf-parse --labels run run'
    cp "$LABELS"/task_labels_* run
    gzip run/task_labels_task_subtypes.txt
    prints 'spans run 2>&1 | cut -f 1 | head -3 | xargs' <<<'name pair/density sort'
    diff <(spans run) <(spans run/* 2>&1)
    sed -i 's/$/\tchecked/' run/task_labels_task_types.txt
    prints 'spans run 2>&1 | cut -f 1 | head -3 | xargs' <<<'name pair/density sort'
    sed -i /send/d run/task_labels_task_types.txt
    exits 0 'which the labels lack' 'spans run'
    grep -q '^9/xv' stdout
    echo 'sort 1' >>run/task_labels_task_types.txt
    exits 1 'task_labels_task_types.txt: line 12 is not a number' 'pf-parse run'
}

test_saved_by_an_editor() {
    write_dump
    (printf '\xef\xbb\xbf# step 1\r\n\r\n' && sed 's/^ //; s/ /\t /g; s/$/ \r/; 3G' step.dat) >edited
    truncate -s -2 edited
    diff <(spans --labels 2017 step.dat) <(spans --labels 2017 edited)
}

# with_row ROW STATUS PATTERN
with_row() {
    write_dump
    echo "$1" >>step.dat
    exits "$2" "step.dat: line 8: $3" 'pf-parse --labels 2017 step.dat | pf-idle --per-rank'
    equal "$(cut -f 3 stdout | xargs)" 'spans 2 0 1'
}

test_bad_rows() {
    with_row ' 008 0 1 0 1 6000 70' 3 'not the 13 whole numbers'
    with_row ' 008 0 1 0 1 6e3 7000 10 0 0 0 0 -1' 3 'not the 13 whole numbers'
    with_row ' 008 0 1 0 1 7000 6000 10 0 0 0 0 -1' 3 'a task that ends before'
    with_row ' 009 0 1 0 1 6000 7000 10 0 0 0 0 -1' 3 "a task that does not follow its rank's"
    with_row ' 008 4096 1 0 1 6000 7000 10 0 0 0 0 -1' 3 'a thread number outside'
    with_row ' 008 0 256 0 1 6000 7000 10 0 0 0 0 -1' 3 'a type or subtype outside'
    with_row ' 009 0 0 0 0 5000 15000 7 8 9 0 0 0' 3 'a header with no clock rate'
    with_row ' 000 0 0 0 0 5000 15000 7 8 9 0 0 1000' 3 'the ranks start over'
    exits 1 'does not start with the header' 'tail -n +2 step.dat | pf-parse --format swift'
}

# Reads the output of SWIFT's analyse_tasks, and prints "KEY FIGURE..." in milliseconds.
figures_of_the_original() {
    awk '/^# Rank/ { rank = $3 } /^# Thread :/ { thread = $4 } /^# All threads/ { thread = "all" }
         /^# (By SID|Time before|Time after|Time between|All deadtimes)/ { part = $3 }
         { sub(/\/none/, "/"); gsub(/\([-0-9, ]*\)|:/, " ") }
         $1 ~ /^[a-z].*\// && NF == 7 { sub(/\/$/, "", $1); print rank + 0 ":" thread ":" $1, $2, $3, $4, $5, $6 }
         part == "SID" && $1 ~ /^[0-9]+$/ && $2 { print rank + 0 ":sid:" $1, $2, $3, $4, $5, $6 }
         $1 == "thread" && (part == "before" || part == "after") { print rank + 0 ":" $2 ":" part, $3 }
         $1 == "thread" && part == "between" { print rank + 0 ":" $2 ":between", $4, $5, $6, $7 }
         $1 == "thread" && part == "deadtimes:" { print rank + 0 ":" $2 ":dead", $3, $6, $8 }' "$1"
}

our_figures() {
    local stats=(--stats 'count,min,max,sum,mean')
    pf-parse "$@" | pf-nest >nested.pf
    {
        pf-reduce nested.pf --by rank,tid,name "${stats[@]}" --to jsonl
        pf-reduce nested.pf --by rank,name "${stats[@]}" --to jsonl
        pf-reduce nested.pf --by rank,args.sid "${stats[@]}" --to jsonl
        pf-idle nested.pf --gaps --to jsonl
    } | jq -r 'with_entries(if .key | endswith("_us") then .value /= 1000 else . end) |
        "\(.rank):\(.tid // if .name then "all" else "sid" end):" as $key |
        if .count then "\($key)\(.name // .["args.sid"] // .args.sid) \(.count) \(.min_us) \(.max_us) \(.sum_us) \(.mean_us)"
        else "\($key)before \(.before_us)", "\($key)after \(.after_us)",
             "\($key)between \(.gap_min_us) \(.gap_max_us) \(.between_us) \(.gap_mean_us)",
             "\($key)dead \(.gaps + 2) \(.before_us + .between_us + .after_us) \(100 * .idle)" end'
}

test_figures_equal_the_originals() {
    needs_shared
    local expected labels
    for expected in "$SHARED"/swift/*/*.expected.txt; do
        labels=()
        [[ $expected != *2017-* ]] || labels=(--labels 2017)
        our_figures "${labels[@]}" "${expected%.expected.txt}.dat" >ours
        # The original rounds to four places, percentages to two, and uses rank 0's clock for all.
        figures_of_the_original "$expected" | awk -v name="$expected" '
            NR == FNR { ours[$1] = $0; next }
            { bad = split(ours[$1], our) != NF; dead += $1 ~ /dead/
              for (i = 2; i <= NF; i++) {
                  allowed = $1 ~ /dead/ && i == 4 ? 0.0051 : 0.00012 + 1e-6 * $i
                  bad += ($i - our[i]) ^ 2 > allowed ^ 2
              }
              if (bad) { print name ": " $0 " but we have " ours[$1]; exit 1 } }
            END { exit bad || !dead || FNR < 40 }' ours -
    done
}
