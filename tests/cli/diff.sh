# shellcheck shell=bash

two_runs() {
    nested 'X main 0 1000' 'X solve 0 500' 'X log 500 10' 'X gone 600 40' >old.pf
    nested 'X main 0 1000' 'X solve 0 300' 'X solve 300 250' 'X log 600 2' 'X fresh 700 60' >new.pf
}

test_largest_change_first() {
    two_runs
    prints 'pf-diff old.pf new.pf' <<EOF
old_us|new_us|change_us|percent|old_count|new_count|count_change|status|name
0.000|60.000|60.000||0|1|1|appeared|fresh
500.000|550.000|50.000|10|1|2|1|grew|solve
40.000|0.000|-40.000|-100|1|0|-1|vanished|gone
10.000|2.000|-8.000|-80|1|1|0|shrank|log
1000.000|1000.000|0.000|0|1|1|0|same|main
EOF
}

test_saved_profiles() {
    two_runs
    pf-reduce -b --by path -o saved.pf.zst old.pf
    pf-cat new.pf | pf-diff saved.pf.zst - | cmp - <(pf-diff --by path old.pf new.pf)
    equal "$(pf-diff --top 1 saved.pf.zst new.pf | cut -f 9 | xargs)" 'path main;fresh'
    pf-diff --value self <(pf-reduce -b old.pf) <(pf-reduce -b new.pf) >saved
    pf-diff --value self old.pf new.pf | cmp - saved
    exits 1 trimmed 'pf-reduce -b --top 1 new.pf | pf-diff old.pf -'
}

test_fail_over() {
    two_runs
    exits 0 '' 'pf-diff --fail-over 10% old.pf new.pf'
    exits 4 '1 group grew by more than 9.9%, most of all solve' 'pf-diff --fail-over 9.9% old.pf new.pf'
    equal "$(wc -l <stdout)" 6
    exits 4 '2 groups .* fresh' 'pf-diff --fail-over 5% old.pf new.pf'
    exits 0 '' 'pf-diff --fail-over 9% --ignore-under 51us old.pf new.pf'
    equal "$(wc -l <stdout)" 2
}

test_a_total_is_never_held_against_a_sum() {
    trace 'X f 0 100' 'X f 20 30' | pf-parse >raw.pf
    exits 0 'sum takes the place of total' 'pf-nest raw.pf | pf-diff - raw.pf'
    equal "$(tail -n 1 stdout | cut -f 1,2,8 | xargs)" '130.000 130.000 same'
}

test_wrong_inputs() {
    two_runs
    exits 2 'NEW is missing' 'pf-diff old.pf'
    exits 2 'more than two' 'pf-diff old.pf new.pf new.pf'
    exits 1 'nothing to compare' "nested 'i mark 1' | pf-diff --fail-over 1% old.pf -"
}

test_self_is_self_however_it_was_saved() {
    two_runs
    local run old new
    for run in old new; do
        pf-reduce -b -o $run-dur.pf $run.pf
        pf-reduce -b --value self -o $run-self.pf $run.pf
    done
    pf-diff --value self old.pf new.pf >expected
    equal "$(grep main expected | cut -f 1,2 | xargs)" '450.000 388.000'
    for old in old*.pf; do
        for new in new*.pf; do
            pf-diff --value self "$old" "$new" | cmp - expected
        done
    done
    pf-diff old-self.pf new.pf | cmp - expected
}

test_a_saved_row_counts_as_its_calls() {
    two_runs
    prints 'pf-diff --value max <(pf-reduce -b old.pf) <(pf-reduce -b new.pf) | grep solve' <<EOF
500.000|300.000|-200.000|-40|1|2|1|shrank|solve
EOF
    exits 1 trimmed 'pf-diff --value max <(pf-reduce -b old.pf) <(pf-reduce -b --top 1 new.pf)'
}

test_keys_that_look_alike_stay_apart() {
    nested 'X f 0 1 "args":{"x":true}' 'X f 1 2 "args":{"x":"true"}' >in.pf
    equal "$(pf-diff --by args.x in.pf in.pf | cut -f 8 | xargs)" 'status same same'
}

test_no_verdict_when_files_are_missing() {
    mkdir old new
    trace 'X work 0 100' | tee old/rank{0,1,2}.json >old/rank3.json
    trace 'X work 0 150' | tee new/rank0.json >new/rank1.json
    pf-parse old | pf-nest | pf-reduce -b >old.pf
    pf-parse new | pf-nest >new.pf
    exits 1 'OLD was made from 4 files and NEW from 2' 'pf-diff --fail-over 10% old.pf new.pf'
    exits 1 'OLD was made from 2 files and NEW from 4' 'pf-diff --fail-over 90% new.pf old.pf'
    exits 0 'from 4 files and NEW from 2' 'pf-diff --fail-over 10% --partial old.pf new.pf'
    exits 0 'from 4 files and NEW from 2' 'pf-diff old.pf new.pf'
}

test_steps_compare_whatever_their_numbers() {
    nested 'X Step#9 0 100' 'X Step#10 100 100' >old.pf
    nested 'X Step#4 0 101' 'X Step#5 101 101' >new.pf
    equal "$(pf-diff --fail-over 5% old.pf new.pf | tail -n +2 | cut -f 3,8,9)" $'2.000\tgrew\tStep#N'
    equal "$(pf-diff --by name old.pf new.pf | wc -l)" 5
}
