# shellcheck shell=bash source=tests/pictures.sh
. "$ROOT/tests/pictures.sh"

sections() {
    sed -n 's/^<section id=\(.*\)>/\1/p' "$1" | xargs
}

# rows FILE SECTION: the text of its table rows, with a | before each cell.
rows() {
    sed -n "/^<section id=$2>/,/^<\/section>/p" "$1" | grep '^<tr' | sed 's/<td[^>]*>/|/g; s/<[^>]*>//g'
}

test_sections_follow_the_input() {
    nested 'X f 1 5' | pf-report -o one.html
    equal "$(sections one.html)" 'health profile flame timeline idle'
    pf-parse "$ROOT/examples/mosaic.csv" | pf-report >matrix.html
    equal "$(sections matrix.html)" 'health matrix'
    pf-parse "$ROOT/examples/swift" | pf-nest | pf-report -o swift.html
    equal "$(sections swift.html)" 'health profile flame timeline imbalance idle steps'
    pf-parse "$ROOT/examples/swift" | pf-nest | pf-report | cmp - swift.html
    pf-parse "$ROOT/examples/swift" | pf-report | cmp - swift.html
}

test_timers_need_no_nesting_and_have_no_idle_time() {
    needs_shared
    exits 0 '' "pf-parse $SHARED/pylom/np4.log | pf-report -o r.html"
    equal "$(sections r.html)$(cat stderr)" 'health profile flame'
}

test_too_many_paths_cost_only_the_flame_graph() {
    awk 'BEGIN { print "{\"ph\":\"X\",\"name\":\"main\",\"ts\":1,\"dur\":1e6}"
        for (i = 1; i <= 20000; i++) printf "{\"ph\":\"X\",\"name\":\"f%d\",\"ts\":%d,\"dur\":1}\n", i, 2 * i }' |
        pf-parse | pf-nest | pf-where 'depth > 0' | pf-report --mem 4M -o r.html
    equal "$(sections r.html)" 'health profile flame timeline idle'
    grep -q 'more call paths than fit' r.html
}

test_a_table_is_no_rank() {
    trace 'X f 1 10' >rank-0.json
    trace 'X f 1 30' >rank-1.json
    printf 'host,rack\na,1\n' >hosts.csv
    exits 0 'left out 1 row' "pf-parse rank-?.json hosts.csv $ROOT/examples/mosaic.csv | pf-nest | pf-report -o r.html"
    equal "$(rows r.html imbalance)" '|10.0 us|20.0 us|20.0 us|30.0 us|1.5|10.0 us|1|f'
    [[ $(sections r.html) == *matrix ]]
}

test_problems_come_first() {
    make-trace --ranks 6 --spans 100 --dir run
    rm run/rank-2.pfw
    truncate -s 3000 run/rank-4.pfw
    exits 3 '' 'pf-parse run | pf-nest | pf-report -o r.html'
    equal "$(rows r.html health | sed -n 1,3p | cut -d '|' -f 2,3 | xargs)" 'cut short|4 missing|2 |0'
    grep -q '2 problems found' r.html
    grep -q '<h1>run</h1>' r.html
}

test_each_rank_of_each_step_has_its_tasks() {
    cat >thread_info_MPI-step2.dat <<'END'
 000 0 0 0 0 1000000 1100000 0 0 0 0 0 1000000
 000 1 1 0 1 1010000 1030000 1 0 0 0 0 -1
 000 1 1 0 1 1030000 1040000 1 0 0 0 0 -1
 001 0 0 0 0 7000000 7050000 0 0 0 0 0 1000000
END
    sed 's/ 1 1 0 1 / 1 7 0 1 /' thread_info_MPI-step2.dat >thread_info_MPI-step10.dat
    pf-parse --labels 2017 ./*.dat | pf-nest | pf-report -o r.html
    equal "$(grep -o 'step[0-9]*.dat, rank .' r.html | xargs)" \
        'step2.dat, rank 0 step2.dat, rank 1 step10.dat, rank 0 step10.dat, rank 1'
    prints 'rows r.html steps' <<'END'
|2|10.0 ms|20.0 ms|30.0 ms|15.0 ms|15|sort
|2|10.0 ms|20.0 ms|30.0 ms|15.0 ms|15|ghost
END
    equal "$(grep -c '^<img' r.html) $(grep -c 'ran no tasks' r.html)" '5 2'
    pf-parse --labels 2017 ./*2.dat | pf-nest | pf-where 'dur > 15ms' | pf-report -o r.html
    equal "$(rows r.html steps)" '|1|20.0 ms|20.0 ms|20.0 ms|20.0 ms|10|sort'
}

test_a_failure_upstream_leaves_no_page() {
    exits 1 'put pf-nest in front' 'trace "X f 1 5" | pf-parse | pf-report -o r.html'
    exits 1 '' 'nested "X f 1 5" | head -c -3 | pf-report -o r.html'
    [ ! -e r.html ]
}

# Every section is given more than it can hold.
test_the_page_stays_under_5_mb() {
    [ "$VARIANT" = release ] || skip 'it is slow in other builds'
    awk 'BEGIN { srand(1); long = sprintf("%300s", ""); gsub(/ /, "<", long)
        for (tid = 1; tid <= 1000; tid++) for (i = 0; i < 100; i++)
            printf "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"%d%s\",\"ts\":%f,\"dur\":%f}\n",
                tid, rand() * 5000, long, 1 + 300 * (i + rand() / 2), 150 }' >noise.json
    awk 'BEGIN { srand(2); for (i = 0; i < 600; i++) for (j = 0; j < 600; j++) print i "," j "," 10 ^ (6 * rand()) }' >noise.csv
    make-swift --ranks 300 --threads 2 --cells 1 >thread_info_MPI-step1.dat
    pf-parse --labels "$ROOT/examples/swift" noise.* ./*.dat | pf-nest | pf-report -o r.html
    holds "$(wc -c <r.html) < 5000000 && $(wc -c <r.html) > 4000000"
    grep -q 'more did not fit' r.html
    grep -q 'rows fit; <code>pf-reduce' r.html
}
