# shellcheck shell=bash
# cr_info reports: found in logs, merged, and printed again.

# row NAME N MIN MAX SUM
row() {
    printf 'name %-30s n %9d tmin %e tmax %e tavg %e tsum %e\n' "$1" "$2" "$3" "$4" \
        "$(awk "BEGIN { print $5 / ($2 ? $2 : 1) }")" "$5"
}

# report RANKS 'NAME N MIN MAX SUM'...: with 0 ranks, that of one process.
report() {
    local words
    if [ "$1" = 0 ]; then printf '\ncr_info:\n'; else printf '\ncr_info (mpi size: %d):\n' "$1"; fi
    for words in "${@:2}"; do
        # shellcheck disable=SC2086 # to be split
        row $words
    done
    echo
}

# sums [LOG]...: prints "NAME N SECONDS, ...".
sums() {
    pf-parse "$@" | pf-reduce --to cr | awk '/^name/ { printf "%s%s %d %g", n++ ? ", " : "", $2, $4, $NF }'
}

last_report() {
    sed 's/\[1,0\]<stdout>://g' "$1" | awk '/^cr_info/ { text = "" } /^(cr_info|name)/ { text = text $0 "\n" }
        END { printf "\n%s\n", text }'
}

# Two reports have the same words, and numbers that agree within 1e-6.
agree() {
    awk 'NR == FNR { line[FNR] = $0; next }
        split(line[FNR], word) != NF { exit 1 }
        {
            for (i = 1; i <= NF; i++)
                if ($i != word[i] && !($i ~ /e[-+]/ && ($i / word[i] - 1) ^ 2 <= 1e-12)) exit 1
        }
        END { if (NR != 2 * FNR || FNR < 4) exit 1 }' "$1" "$2" || fail "$(diff "$1" "$2")"
}

test_real_logs_give_their_last_report() {
    needs_shared
    for log in "$SHARED"/pylom/*.log; do
        pf-parse "$log" | pf-reduce --to cr >got
        last_report "$log" >expected
        agree expected got
    done
}

test_real_ranks_add_up_to_their_merged_report() {
    needs_shared
    log=$SHARED/pylom/np4-per-rank-then-reduced.log
    sed '/mpi size/,$d' "$log" | pf-parse | pf-reduce --to cr >got
    last_report "$log" >expected
    agree expected got
}

test_a_report_comes_back_byte_for_byte() {
    { printf '\ncr_info (mpi size: 8):\n' && row 'two  words n 1' 4 1 3 8 &&
        row "name $(printf 'long%.0s' {1..20})" 1 0.000000125 0.000000125 0.000000125 && echo; } >log
    pf-parse log | pf-reduce --to cr | diff - log
    pf-parse log | pf-nest | pf-reduce -b | pf-reduce --to cr | diff - log
}

test_running_totals_show_by_the_calls_that_they_share() {
    local first='a 2 1.234567 2.765433 4'
    equal "$({ report 2 "$first" && report 2 'a 4 1.234567 2.765433 8' 'b 1 1 1 1'; } | sums)" 'a 4 8, b 1 1'
    { report 2 "$first" && report 2 "$first"; } >log
    equal "$(sums log)" 'a 2 4'
    equal "$(grep ^name log | sums)" 'a 2 4'
}

test_times_that_may_be_equal_by_chance_prove_nothing() {
    local row
    for row in 'a 2 1 3 4' 'a 1 1.234567 1.234567 1.234567' 'a 2 9.536743e-7 1.907349e-6 2.861023e-6'; do
        { report 0 "$row" && report 0 "$row"; } >log
        exits 1 'running total' 'pf-parse log'
    done
}

test_reports_that_may_be_running_totals_are_asked_about() {
    local size
    for size in 0 2; do
        { report $size 'a 10 2 3 25' && report $size 'a 5 4 4 20' && report $size 'a 11 1 3 27'; } >log
        exits 1 'log: line 10: .*--reports last .*--reports add' 'pf-parse log | pf-reduce'
        equal "$(cat stdout)" ''
        equal "$(sums --reports add log)" 'a 26 72'
        equal "$(sums --reports last log)" 'a 11 27'
    done
    exits 2 'add.last' 'pf-parse --reports all log'
}

test_another_mpi_size_is_another_run() {
    { report 2 'a 40 2 3 100' && report 8 'a 160 1 4 160'; } >log
    equal "$(sums log 2>&1)" 'a 200 260'
    equal "$(sums --reports last log)" 'a 200 260'
}

test_the_librarys_reports_say_what_they_cover() {
    timer-phases call report call report >log
    equal "$(sums log | cut -d ' ' -f 2)" 2
    equal "$(sums --reports add log | cut -d ' ' -f 2)" 2
    timer-phases call call report reset call call call report report >log
    equal "$(sums log | cut -d ' ' -f 2)" 5
    timer-phases call call call call report >>log
    equal "$(sums log | cut -d ' ' -f 2)" 9
    equal "$(sed 's/^/3: /' log | sums --reports last | cut -d ' ' -f 2)" 9
    paste -d '\n' <(timer-phases call report) <(timer-phases call call report) >log
    equal "$(sums log | cut -d ' ' -f 2)" 3
}

test_many_reports() {
    many() {
        awk "BEGIN { for (i = 1; i <= 60000; i++) printf \"cr_info:\nname a n %d tmin %e tmax %e tavg 0 tsum %e\n\n\", $1 }"
    }
    equal "$(many '1, i, i, i' | sums)" 'a 60000 1.80003e+09'
    equal "$(many 'i, 1, 1, i' | sums --reports last)" 'a 60000 60000'
    exits 1 'too many timer reports' "many 'i, i, i, i * i' | pf-parse"
}

test_otherwise_reports_add() {
    after() { { report 0 'a 3 2 4 9' && report 0 "$1"; } | sums; }
    equal "$(after 'a 2 1 9 10')" 'a 5 19'
    equal "$(after 'a 3 1 4 8')" 'a 6 17'
    equal "$(after 'a 4 2 3 10')" 'a 7 19'
    equal "$(after 'a 4 3 4 13')" 'a 7 22'
    equal "$(after 'b 4 1 5 12')" 'b 4 12, a 3 9'
    report 0 'a 3 2 4 9' | tee one.log >two.log
    equal "$(sums one.log two.log)" 'a 6 18'
}

test_timers_that_never_stopped() {
    equal "$(report 1 'a 1 1 1 1' 'b 0 0 0 0' | sums)" 'a 1 1'
    equal "$({ report 2 'a 2 0 3 5' && report 2 'a 4 2 3 10'; } | sums --reports last)" 'a 4 10'
    report 2 'a 1 0 3 3' | pf-parse | pf-reduce --to cr | diff - <(report 2 'a 1 3 3 3')
}

test_launchers_tags() {
    report 0 'a 2 1 3 4' 'b 1 1 1 1' >zero
    report 0 'a 3 1 3 6' 'b 1 1 1 1' >one
    for tag in 'R: ' ' R: ' '[R] ' '[1,R]<stdout>:' '[prterun-n1-77@1,R]<stderr>: ' \
        'Mon Jan  4 11:26:01 2027[1,R]<stdout>:'; do
        paste -d '\n' <(sed "s/^/${tag/R/0}/" zero) <(sed "s/^/${tag/R/1}/" one) >log
        equal "$(sums log)" 'a 5 10, b 2 2'
        equal "$(pf-parse log | pf-cat --fields rank,count --to csv | xargs)" 'rank,count 0,2 0,1 1,3 1,1'
    done
}

test_tags_within_a_line() {
    a=$(row a 2 1 3 4) b=$(row b 1 1 1 1)
    printf '[1,0]<stdout>:%s[1,1]<stdout>:%s\n[1,0]<stdout>:%s[1,0]<stdout>:\n' \
        "${a::60}" "$b" "${a:60}" >log
    equal "$(sums log)" 'a 2 4, b 1 1'
}

test_ranks_that_make_up_a_merged_report_count_once() {
    { report 0 'a 1 1 1 1' && report 3 'a 4 1 4 9' && report 0 'a 1 4 4 4'; } >log
    exits 1 'line 6: this merged report may hold' 'pf-parse log'
    equal "$(sums --reports last log)" 'a 4 9'
    equal "$(sums --reports add log)" 'a 6 14'
    { report 0 'a 2 1 3 4' && report 0 'b 1 1 1 1' | sed 's/^/0: /'; } >>log
    equal "$(sums log 2>&1)" 'a 4 9, b 1 1'
}

test_untagged_ranks_that_print_at_once() {
    paste -d '\n' <(report 0 'a 2 2 3 5' 'b 1 1 1 1') <(report 0 'a 2 1 6 7' 'b 1 2 2 2') >log
    equal "$(sums log)" 'a 4 12, b 2 3'
    paste -d '\n' <(report 0 'a 2 2 3 5' 'b 1 1 1 1') <(report 0 'a 3 1 4 7' 'b 1 1 1 1') >log
    exits 1 'running total' 'pf-parse log'
    equal "$(sums --reports add log)" 'a 5 12, b 2 2'
    equal "$({ row a 1 2 2 2 | tr -d '\n' && row b 1 1 1 1; } | sums)" 'a 1 2, b 1 1'
}

test_other_output_within_a_report() {
    report 1 'a 1 2 2 2' 'b 1 1 1 1' >log
    report 1 'a 2 2 2 4' 'b 2 1 1 2' | sed '3s/$/\nwarning: the name is taken\n/' >>log
    equal "$(sums --reports last log)" 'a 2 4, b 2 2'
    equal "$(sed 's/^/2027-01-04T11:26:01 INFO /; s/$/\r/' log | sums --reports last)" 'a 2 4, b 2 2'
}

test_a_log_in_colour() {
    equal "$(report 1 'a 1 2 2 2' 'b 1 1 1 1' | sed 's/.*/\x1b[1;32m&\x1b[0m/' | sums)" 'a 1 2, b 1 1'
}

test_a_report_at_the_end_of_a_long_log() {
    for line in 'step & done' '[INFO] step &' '&: step' '&,0.5,0.25' '& 1 2 3' '{"step": &}'; do
        { seq 30000 | sed "s/.*/$line/" && report 4 'a 4 1 3 8'; } >job.out
        equal "$(sums --format timers job.out)" 'a 4 8'
        equal "$(sums job.out 2>&1 | grep -c -e '^a 4 8$' -e 'format timers')" 1
    done
    { seq 30000 | sed 's/.*/step & done/' && report 4 'a 4 1 3 8'; } | gzip >job.gz
    equal "$(sums <job.gz)" 'a 4 8'
}

test_a_log_with_no_report() {
    echo 'name of the game' >log
    exits 1 'no format' 'pf-parse log'
    exits 1 'no cr_info report' 'pf-parse --format timers log'
}

test_a_log_that_is_cut_is_not_counted_twice() {
    report 1 'a 1 2 2 2' 'b 1 1 1 1' >first
    report 1 'a 2 2 2 4' 'b 2 0.25 1 1.25' >second
    for bytes in 40 130 141 143 144 145 160 255 263; do
        { cat first && head -c $bytes second; } >log
        got=$(sums --reports last log 2>/dev/null) || true
        [[ $got =~ ^a\ (1\ 2|2\ 4),\ b\ (1\ 1|2\ 1.25)$ ]] || fail "cut at $bytes: $got"
    done
    { cat first && head -c -12 second; } >log
    exits 3 'line 9: a timer.s row is cut short' 'pf-parse --reports last log | pf-reduce'
    sed '4s/ /\xc2\xa0/' first >log
    exits 3 'line 4: a timer.s row' 'pf-parse log | pf-reduce'
}

test_limits() {
    seq 30000 | sed "s/.*/$(row 'timer&' 1 1 1 1)/" >log
    exits 1 'more memory than --mem' 'pf-parse --mem 1M log'
    equal "$(pf-parse log | pf-reduce --to cr | grep -c ^name)" 30000
}

test_spans_and_hostile_names_as_a_report() {
    nested 'X f 0 100' 'X g\u001b\n 10 60' 'X f 20 30' | pf-reduce --to cr >got
    { printf '\ncr_info:\n' && row f 2 30e-6 100e-6 130e-6 && row 'g\x1b\n' 1 60e-6 60e-6 60e-6 &&
        echo; } | diff - got
}

test_a_program_saves_its_timers_and_its_calls() {
    timer-user saved.log calls.pfw 3000
    pf-parse calls.pfw | pf-nest >calls.pf
    pf-reduce --to cr calls.pf >got
    agree <(tail -n +3 saved.log) got
    equal "$(pf-parse saved.log | pf-cat --fields count --to tsv | xargs)" 'count 2 6000'
    equal "$(pf-cat --fields path --to csv calls.pf | grep -c '^"outer ""\\;inner"$')" 6000
}
