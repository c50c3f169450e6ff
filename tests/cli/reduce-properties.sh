# shellcheck shell=bash

# random_calls SEED [NAMES [ROOTS]]: recursive calls on three threads, with some overlaps and a
# real-valued arg. With ROOTS, two calls run through half of them each.
random_calls() {
    awk -v seed="$1" -v names="${2-20000}" -v roots="${3-12}" '
        function call(start, end, depth,    at, to) {
            printf "{\"ph\":\"X\",\"name\":\"f%d\",\"cat\":\"c%d\",\"pid\":1,\"tid\":%d,",
                rand() ^ 6 * names, rand() * 3, tid
            printf "\"ts\":%d,\"dur\":%d,\"args\":{\"x\":%.4f}}\n",
                start, (end - start) * (rand() < 0.05 ? 1.2 : 1), rand() * 1000 - 100
            for (at = start; depth < 5 && end - at > 9 && rand() < 0.75; at = to)
                call(at + 1, to = at + 2 + int(rand() * (end - at - 2) / 2), depth + 1)
        }
        BEGIN {
            srand(seed)
            for (tid = 1; tid <= 3; tid++) {
                for (root = 0; root < roots; root++)
                    call(root * 2e6, root * 2e6 + 1e6, 0)
                for (half = 0; half < 2 && roots > 12; half++)
                    call(half * roots * 1e6, (half + 0.8) * roots * 1e6, 5)
            }
        }' >"rank-$1.json"
    pf-parse "rank-$1.json" | pf-nest >"rank-$1.pf"
}

groupings() {
    printf '%s\n' '--by name' '--by path' '--by cat,tid' '--by depth --value args.x'
}

test_merged_equals_whole() {
    for seed in 1 2 3; do random_calls $seed; done
    while read -ra how; do
        pf-reduce "${how[@]}" --stats all rank-?.pf >whole
        for seed in 1 2 3; do pf-reduce -b "${how[@]}" --stats all -o part-$seed.pf rank-$seed.pf; done
        cat part-{3,1,2}.pf | pf-reduce | cmp - whole
        pf-reduce -b part-{2,3}.pf | pf-reduce "${how[@]}" --stats all rank-1.pf - | cmp - whole
    done < <(groupings)
    pf-reduce -b --by rank,tid,name rank-?.pf | pf-reduce --by name --stats all |
        cmp - <(pf-reduce --stats all rank-?.pf)
}

test_any_memory_gives_the_same_bytes() {
    for seed in 4 5; do random_calls $seed; done
    while read -ra how; do
        for stats in all count,total; do
            pf-reduce "${how[@]}" --stats $stats rank-?.pf >roomy
            pf-reduce "${how[@]}" --stats $stats --mem 1M rank-?.pf | cmp - roomy
        done
    done < <(groupings)
    pf-imbalance --mem 1M rank-?.pf | cmp - <(pf-imbalance rank-?.pf)
    pf-diff --mem 1M rank-4.pf rank-5.pf | cmp - <(pf-diff rank-4.pf rank-5.pf)
    [ "$(pf-reduce rank-?.pf | wc -l)" -gt 1000 ] || fail "too few names to fill a table"
}

test_distinct_names_spill_to_disk() {
    make-trace --distinct --spans 50000 | pf-parse | pf-nest >in.pf
    pf-reduce --mem 1M in.pf in.pf | cmp - <(pf-reduce in.pf in.pf)
    exits 1 no-such-folder 'pf-reduce --mem 1M --tmp no-such-folder --top 1 in.pf'
}

total_agrees_with_a_plain_union() {
    pf-reduce --stats count,total --sort name rank-6.pf | tail -n +2 >got
    # Leaves the name, cat, pid, tid, ts and dur.
    tr -c 'f0-9\n' ' ' <rank-6.json | tr -s ' ' | sort -k 1,1 -k 4,4n -k 5,5n | awk '
        $1 " " $4 != last { until = 0; last = $1 " " $4 }
        { count[$1]++; from = $5 > until ? $5 : until }
        $5 + $6 > from { total[$1] += $5 + $6 - from; until = $5 + $6 }
        END { for (name in count) printf "%d\t%d.000\t%s\n", count[name], total[name], name }' |
        sort -k 3 | diff - got
}

test_total_of_many_names() {
    random_calls 6
    total_agrees_with_a_plain_union
}

# Workers sum up each batch by itself, unless the records come one by one.
test_recursion_across_batches() {
    random_calls 6 8 200
    [ "$(wc -l <rank-6.json)" -gt 100000 ] || fail "too few calls for a track to fill two batches"
    total_agrees_with_a_plain_union
    pf-cat --standalone rank-6.pf >lines.pf
    for by in name path cat tid tid,cat,name; do
        pf-reduce --by $by --stats count,sum,total,self,min,max -j 1 lines.pf >expected
        pf-reduce --by $by --stats count,sum,total,self,min,max -j 8 rank-6.pf | cmp - expected
        pf-reduce --by $by --stats count,sum,total,self,min,max --mem 1M rank-6.pf | cmp - expected
    done
}

# The expected files leave out async and unfinished names, and have - for a self that hangs on a tie.
# They end a begin where an outer one ends, even if its own end follows: these rows take that end.
crossed_rows() {
    case ${1##*/} in
    *unbalanced-name.json) printf '1\t9.000\t9.000\t9.000\tbeta\n' ;;
    traceviewify.json)
        printf '%s\t%s\t%s\t-\t%s\n' 1 79503.593 79503.593 '~ <anonymous> node.js:497' \
            2 106004.791 106004.791 '~createWritableStdioStream node.js:417'
        ;;
    esac
}

test_real_traces() {
    needs_shared
    local expected trace checked=0
    while read -r expected; do
        trace=${expected/\/expected\///} trace=${trace%.tsv}
        { pf-parse --raw "$trace" | pf-nest | pf-reduce --stats count,sum,total,self; } >got 2>messages ||
            [ $? = 3 ] || fail "$trace: $(cat messages)"
        crossed_rows "$trace" >crossed
        awk -F '\t' -v trace="${trace#*/traces/}" '
            function differs(a, b) { return a "" != b "" }
            FILENAME == "got" { got[$5] = $0; next }
            FILENAME == "crossed" { crossed[$5] = $0; next }
            FNR > 1 {
                if ($5 in crossed)
                    $0 = crossed[$5]
                split(got[$5], own)
                is_wrong = own[1] != $1 || differs(own[2], $2) || differs(own[3], $3)
                if ((is_wrong || ($4 != "-" && differs(own[4], $4))) && wrong++ < 3)
                    print trace ":\n  expected " $0 "\n       got " got[$5]
            }' got crossed "$expected" >>wrong
        checked=$((checked + 1))
    done < <(find "$SHARED/traces/expected" -name '*.tsv')
    [ $checked -gt 50 ] || fail "only $checked traces"
    [ ! -s wrong ] || fail "$(cat wrong)"
}
