# shellcheck shell=bash
# pf-matrix and pf-ratio.

# cells 'SRC,DST,VALUE'...: the records of a mosaic.
cells() {
    printf '%s\n' From,To,Bytes "$@" | pf-parse
}

test_pairs_add_up_in_order() {
    prints 'cells 10,2,1 2,10,5 2,3,0.5 2,10,18446744073709551615 2,3,1 | pf-matrix --to tsv' <<'EOF'
src|dst|value
2|3|1.5
2|10|18446744073709551620
10|2|1
EOF
}

test_coarsening_and_grids() {
    cells 0,1,1 1,2,2 0,3,4 6,0,8 | pf-matrix >m.pf
    prints 'pf-matrix m.pf -n 2 -c --dense' <<'EOF'
src|0|1|2|3
0|1|6|0|0
1|0|0|0|0
2|0|0|0|0
3|8|0|0|0
EOF
    prints 'pf-matrix m.pf -n 2 -c | pf-matrix -n 2 -c --dense' <<<$'src|0|1\n0|7|0\n1|8|0'
    exits 2 'go together' 'pf-matrix m.pf -n 2'
    exits 1 "like a grid's" 'pf-matrix m.pf --dense | pf-parse | pf-matrix'
    exits 1 'limit of 16384' 'cells 0,2000000000,1 | pf-matrix --dense'
}

test_differences() {
    cells 0,1,0.1 0,1,0.2 1,0,7 >a.pf
    cells 1,0,9 1,1,2 0,1,0.2 0,1,0.1 >b.pf
    prints 'pf-matrix a.pf --minus b.pf --to tsv' <<<$'src|dst|value\n0|1|0\n1|0|-2\n1|1|-2'
    prints 'pf-matrix a.pf --minus b.pf -n 2 -c --dense' <<<$'src|0\n0|-4'
    exits 0 'differ in size, 2 and 6' 'pf-matrix a.pf --minus <(cells 5,0,1)'
    exits 1 'not coarsened alike' 'pf-matrix a.pf -n 2 -c | pf-matrix --minus b.pf'
    exits 1 'put pf-parse in front' "pf-matrix a.pf --minus $ROOT/examples/mosaic.csv"
}

test_pivots() {
    nested 'X main 0 10' 'X f 1 2' 'X f 4 3' 'X g 5 1 "args":{"peer":"2","bytes":64}' >t.pf
    prints 'pf-matrix t.pf --row parent --col name --value dur --to tsv' <<'EOF'
src|dst|value_us
f|g|1.000
main|f|5.000
|main|10.000
EOF
    prints 'pf-matrix t.pf --row name --col parent --dense | tee grid.tsv' <<'EOF'
src|(none)|f|main
f|0|0|2
g|0|1|0
main|1|0|0
EOF
    pf-parse grid.tsv --to tsv | diff - grid.tsv
    pf-matrix t.pf --row rank --col name --to tsv >by-name.tsv
    pf-parse by-name.tsv | pf-matrix --to tsv | diff - by-name.tsv
    prints 'pf-matrix t.pf --row rank --col args.peer --value args.bytes | pf-ratio -n 4 | cut -f 2-5' \
        <<<$'node|ranks|silent|min\n0|3|2|1\nall|3|2|1'
    prints 'cells 0,1,5 | pf-matrix --row To --col From --to tsv' <<<$'src|dst|value\n1|0|5'
    exits 2 "nearest is 'name'" 'pf-matrix t.pf --row rank --col nmae'
    exits 1 'events, not a matrix' 'pf-matrix t.pf'
}

test_bad_rows_are_told_and_the_status_travels() {
    exits 3 "line 3: To is '-1', not a rank; skipped 3 records" \
        'cells 0,1,5 0,-1,5 1,0,7 1,0,n/a 1,1,1 Total,,13 | pf-matrix | pf-cat --to tsv'
    equal "$(cut -f 3 stdout | xargs)" 'value 5 7 1'
    exits 3 "line 2: From is '1.5'" 'cells 1.5,0,1 0,1,5 1,0,7 | pf-ratio -n 2'
}

test_spilling_changes_nothing() {
    make-mosaic -x 20 -y 20 -z 16 --shuffle | pf-parse >m.pf
    pf-matrix m.pf --to tsv >expected.tsv
    make-mosaic -x 20 -y 20 -z 16 | tail -n +2 | sort -t, -k1,1n -k2,2n | tr , '\t' |
        cmp - <(tail -n +2 expected.tsv)
    pf-matrix m.pf --mem 1M --tmp . --to tsv | cmp - expected.tsv
    pf-matrix m.pf --mem 1M --tmp . --row Source --col Destination --to tsv | cmp - expected.tsv
}

test_shares() {
    cells 0,0,1 0,2,3 1,0,6 1,4,2 4,6,5 >m.pf
    prints "pf-matrix m.pf | pf-ratio -n 2,8 | sed -E 's/(\.[0-9]{6})[0-9]+/\1/g'" <<'EOF'
ranks_per_node|node|ranks|silent|min|max|mean|stddev|share
2|0|2|0|0.25|0.75|0.5|0.25|0.583333
2|1|2|2|||||
2|2|2|1|0|0|0|0|0
2|3|1|1|||||
2|all|7|4|0|0.75|0.333333|0.311804|0.411764
8|0|7|4|1|1|1|0|1
8|all|7|4|1|1|1|0|1
EOF
    diff <(pf-ratio m.pf -n 2) <(pf-matrix m.pf | pf-ratio -n 2)
}

test_what_has_no_shares_is_refused() {
    cells 0,1,1 1,0,2 >m.pf
    exits 1 coarsened 'pf-matrix m.pf -n 2 -c | pf-matrix | pf-ratio -n 2'
    exits 1 'is a difference' 'pf-matrix m.pf --minus m.pf | pf-ratio -n 2'
    exits 1 negative 'cells 0,1,-1 | pf-ratio -n 2'
    exits 1 'limit of 16777216' 'cells 0,2000000000,1 | pf-ratio -n 2'
    exits 1 'events, not a matrix' "nested 'X f 0 1' | pf-ratio -n 2"
    exits 2 'give the size of a node' 'pf-ratio m.pf'
    exits 2 'whole numbers from 1' 'pf-ratio m.pf -n 2,0'
}

test_a_matrix_of_nodes_says_so_as_text() {
    cells 0,1,1 1,2,2 7,0,4 >m.pf
    pf-matrix m.pf -n 2 -c --to tsv >nodes.tsv
    exits 1 coarsened 'pf-parse nodes.tsv | pf-ratio -n 2'
    exits 1 coarsened 'pf-parse nodes.tsv | pf-matrix | pf-sort -k value --to csv | pf-parse | pf-ratio -n 2'
    prints 'pf-parse nodes.tsv | pf-matrix -n 2 -c --to tsv' <<<$'src|dst|value|coarsened_by\n0|0|3|4\n1|0|4|4'
    exits 1 'do not add up' 'pf-matrix <(pf-parse nodes.tsv) m.pf'
    exits 1 'do not add up' '{ cat nodes.tsv && pf-matrix m.pf -n 4 -c --to tsv; } | pf-parse | pf-matrix'
    exits 1 'not coarsened alike' 'pf-matrix m.pf --minus <(pf-parse nodes.tsv)'
}

test_maps() {
    local map
    cells 0,2,3 0,1,1 1,3,1 2,0,1 >m.pf
    for map in 'a\nb\na\nb\n' 'host\r\na\r\nb\r\na\r\nb' '0: a\n3: b\n2: a\n1: b\n' \
        'rank,node\n0,a\n1,b\n2,a\n3,b\n' 'Host;Core;Rank\na;0;0\nb;0;1\na;1;2\nb;1;3\n' \
        'NodeID,PE\na,0\nb,1\na,2\nb,3\n' "$(printf '[PE_0]: rank %d is on %s\n' 0 a 1 b 2 a 3 b)" \
        '# job\nrank 0=a slot=0\nrank 1=b slot=0\nrank 2=a slot=1\nrank 3=b slot=1\n'; do
        printf %b "$map" >map
        prints 'pf-ratio m.pf --map map | cut -f 2-6 | head -3' \
            <<<$'node|ranks|silent|min|max\na|2|0|0.75|1\nb|2|1|1|1'
    done
    exits 1 'gives rank 2 no node' "pf-ratio m.pf --map <(printf 'a\\nb\\n')"
    exits 1 'line 1: a map has' "pf-ratio m.pf --map <(printf 'a slots=2\\nb slots=2\\n')"
    exits 1 'line 1: a map has' "pf-ratio m.pf --map <(printf '0 7 a\\n1 8 b\\n')"
    exits 1 'a map has' "pf-ratio m.pf --map <(printf 'Rank 0 runs on a\\n')"
    exits 0 'places 5 ranks, and the matrix has 4' "pf-ratio m.pf --map <(printf '%s\\n' where a b a b)"
    exits 1 'line 2: the rank is on another' "pf-ratio m.pf --map <(printf '0 a\\n0 b\\n')"
}

test_ratios_equal_patmat() {
    needs_shared
    local expected name mosaics=$SHARED/mosaic
    for expected in "$mosaics"/expected/*.ratio.txt; do
        name=$(basename "$expected" .ratio.txt)
        pf-parse "$mosaics/${name%.n*}.csv" | pf-matrix | pf-ratio -n "${name##*.n}" --to patmat >ours
        case $name in
        halo64-no-header.*) diff ours "$mosaics/expected/halo64.n16.ratio.txt" ;;
        # patmat drops the first row of a file with no header, and a node that sends nothing.
        torus16-no-header.*) diff <(sed 4d ours) <(sed 4d "$expected") ;;
        halo64-silent-last-node.*) diff ours <(cat "$expected" - <<<'Node 3: nan, nan, nan, nan') ;;
        *) diff ours "$expected" ;;
        esac
    done
    # On these patmat crashes.
    prints "pf-parse $mosaics/halo64-silent-rank.csv | pf-ratio -n 16 | tail -1 | cut -f 3,4" <<<'64|1'
    prints "pf-parse $mosaics/halo27-partial-node.csv | pf-ratio -n 8 | cut -f 3 | xargs" \
        <<<'ranks 8 8 8 3 27'
    prints "pf-parse $mosaics/tiny-blank-line.csv | pf-ratio -n 2 | tail -1 | cut -f 3,4" <<<'2|0'
}

# same_grid EXPECTED: but for the 1e-8 that patmat adds to each cell.
same_grid() {
    tail -n +2 | cut -f 2- | tr '\t' , | diff - <(
        awk -F, -v OFS=, '{ for (i = 1; i <= NF; i++) $i = sprintf("%.0f", $i + 0.001) } 1' "$1"
    )
}

test_matrices_equal_patmat() {
    needs_shared
    local mosaics=$SHARED/mosaic
    pf-parse "$mosaics/halo512.csv" | pf-matrix -n 128 -c --dense |
        same_grid "$mosaics/expected/halo512.n128.coarse-matrix.csv"
    pf-parse "$mosaics/halo64.csv" | pf-matrix --minus <(pf-parse "$mosaics/halo64-blocked.csv") --dense |
        same_grid "$mosaics/expected/halo64-minus-blocked.delta-matrix.csv"
}

test_columns_go_by_name_only_if_both_axes_are_named() {
    local table
    for table in 'Value,DST,Src\n5,1,0' 'dst,src,bytes\n1,0,5' 'step,src,dst,bytes\n9,0,1,5' \
        'bytes,src,dst\n5,0,1' 'src,dst,calls,value\n0,1,9,5' 'a,b,c,value\n0,1,5,9' 'Value,b,c\n0,1,5' \
        'Bytes,Source,Destination\n5,0,1' 'To PE,From PE,Bytes\n1,0,5'; do
        prints "printf '$table\\n' | pf-parse --format table | pf-matrix --to tsv 2>&1" \
            <<<$'src|dst|value\n0|1|5'
    done
    printf 'From node,From PE,To node,To PE,Bytes\n0,1,2,3,5\n' >m.csv
    exits 1 "'From PE', by its place, or 'To node'" 'pf-parse m.csv | pf-matrix'
    prints "pf-parse m.csv | pf-matrix --row 'From PE' --col 'To PE' --to tsv" <<<$'src|dst|value\n1|3|5'
    prints "cells 0,1,5 '# a, b, c' 0,1,1 | pf-matrix --to tsv" <<<$'src|dst|value\n0|1|6'
}

test_a_tally_counts_as_its_calls() {
    echo 'name f n 4 tmin 1e-6 tmax 3e-6 tavg 2e-6 tsum 8.000000e-06' | pf-parse >t.pf
    prints 'pf-matrix t.pf --row rank --col name --to tsv | tail -1' <<<'0|f|4'
    prints 'pf-matrix t.pf --row rank --col name --value dur --to tsv | tail -1' <<<'0|f|8.000'
}

test_several_matrices() {
    cells 0,1,5 3,0,1 >m.pf
    prints 'pf-matrix m.pf --minus m.pf --minus m.pf --to tsv' <<<$'src|dst|value\n0|1|-5\n3|0|-1'
    pf-matrix m.pf -n 2 -c >nodes.pf
    prints 'pf-matrix nodes.pf nodes.pf --to tsv' <<<$'src|dst|value|coarsened_by\n0|0|10|2\n1|0|2|2'
    exits 1 'do not add up' 'pf-matrix nodes.pf m.pf'
    exits 1 'do not add up' 'pf-matrix m.pf nodes.pf'
}

test_pairs_add_up_across_batches() {
    awk 'BEGIN {
        print "src,dst,value"
        for (i = 0; i < 60000; i++) print i % 20000 "," i % 2 "," (i < 20000 ? -7 : 5)
        print "total,,1"
    }' >m.csv
    pf-parse m.csv >m.pf
    exits 3 'skipped 1 record' 'pf-matrix --to tsv m.pf >cells.tsv'
    equal "$(awk 'NR > 1 && $1 == NR - 2 && $2 == $1 % 2 && $3 == 3' cells.tsv | wc -l)" 20000
    equal "$(wc -l <cells.tsv)" 20001
}
