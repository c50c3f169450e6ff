# shellcheck shell=bash disable=SC2059 # the tables are printf formats
# The reader of CSV and TSV.

# reads_as_mosaic FORMAT...: each gives the same three cells, from a named file and from a pipe.
reads_as_mosaic() {
    local format expected=$'src\tdst\tvalue\n0\t1\t1228800\n1\t0\t0.25\n1\t2\t6400'
    for format; do
        printf "$format" >m.csv
        exits 0 '' 'pf-parse m.csv | pf-matrix --to tsv && pf-parse <m.csv | pf-matrix --to tsv'
        [ "$(cat stdout stderr)" = "$expected"$'\n'"$expected" ] ||
            fail "$format"$'\n'"$(cat stdout stderr)"
    done
}

test_separators_and_line_ends() {
    reads_as_mosaic 'a,b,c\n0,1,1228800\n1,0,0.25\n1,2,6400\n' \
        'a,b,c\r\n0,1,1228800\r\n1,0,0.25\r\n1,2,6400' \
        'a,b,c\r0,1,1228800\r1,0,0.25\r1,2,6400\r' \
        'a,b,c\r\r\n0,1,1228800\r\r\n1,0,0.25\r\r\n1,2,6400\r\r\n' \
        '\xef\xbb\xbfa\tb\tc\n0\t1\t1228800\n1\t0\t0.25\n1\t2\t6400\n' \
        'a|b|c\n0|1|1228800\n1|0|0.25\n1|2|6400\n' \
        '# a b c\n 0   1 1228800\n 1   0    0.25\n 1   2    6400\n 1   2       0\n' \
        'a, b, c\n0, 1, 1228800 \n 1,0, 0.25\n1,2,6400\n' \
        '"a","b","c"\n"0","1","1228800"\n"1","0","0.25"\n"1","2","6400"\n' \
        '"a"\t"b"\t"c"\n0\t1\t1228800\n1\t0\t0.25\n1\t2\t6400\n'
}

test_spellings_of_numbers() {
    reads_as_mosaic 'a;b;c\n0;1;1228800\n1;0;0,25\n1;2;6400\n' \
        'sep=;\na;b;c\n0;1;1.228.800\n1;0;0,25\n1;2;6.400\n' \
        'a;b;c\n0;1;1228800\n1;0;0.25\n1;2;6400\n' \
        'a;b;c\n0;1;1\xc2\xa0228\xc2\xa0800\n1;0;2,5E-01\n1;2;6 400\n' \
        'a,b,c\n0,1,"1,228,800"\n1,0,.25\n1,2,"6,400"\n' \
        'a,b,c\n0,1,1228800\n1,0,"0,25"\n1,2,6400\n' \
        '0.0e+00,1.0e+00,1.2288e+06\n1.0,0.0,2.5e-01\n+1,002,6400.0\n1,2,0\n' \
        'Run 5, Monday\nRanks 0, 1, 2\n0;1;1228800,0\n1;0;0,25\n1;2;6400,0\n1;2;0\n'
}

test_what_surrounds_the_rows() {
    reads_as_mosaic '0,1,1228800\n1,0,0.25\n1,2,6400\n1,2,0\n' \
        '\xef\xbb\xbf0,1,1228800\n\n1,0,0.25\n,,\n1,2,6400\n1,2,0\n\n' \
        'Mosaic,,\nRanks,3,\n,,\na,b,c\n0,1,1228800\n1,0,0.25\n1,2,6400\n' \
        'Mosaic, of a run, in bytes\na,b,c\n0,1,1228800\n1,0,0.25\n1,2,6400\n' \
        'Mosaic\n0,1,1228800\n# a remark\n#0,1,7\n1,0,0.25\n1,2,6400\n1,2,0\n' \
        'a,b,c,\n0,1,1228800,\n1,0,0.25,\n1,2,6400,\n' \
        ',a,b,c\n,0,1,1228800\n,1,0,0.25\n,1,2,6400\n' \
        ',a,b,c\n0,0,1,1228800\n1,1,0,0.25\n2,1,2,6400\n' \
        'a,b,c,note\n0,1,1228800,\n1,0,0.25,"two\nlines"\n1,2,6400,\n' \
        'Rank 0,Rank 1,2027\n0,1,1228800\n1,0,0.25\n1,2,6400\n' \
        'VALUE,DST,SRC\n1228800,1,0\n0.25,0,1\n6400,2,1\n' \
        'a,b,c\n0,1,1228800\n\xef\xbb\xbfa,b,c\n1,0,0.25\n1,2,6400\n'
}

test_what_is_ambiguous_is_named() {
    printf 'a;b;c\n0;1;5\n1;0;6.400\n' >m.csv
    exits 3 "line 3: '6.400' is ambiguous" 'pf-parse m.csv --to tsv'
    printf 'a,b,c\n0,1,"6,400"\n' >m.csv
    exits 1 "line 2: '6,400' is ambiguous" 'pf-parse m.csv --to tsv'
    printf 'a,b,c\n0,1,0,25\n1,0,0,75\n' >m.csv
    exits 1 'line 2 has 4 cells, with no header' 'pf-parse m.csv --to tsv'
    printf 'main,5,3\nsolve,2,1\n' >m.csv
    exits 1 'line 1 has 3 cells, with no header' 'pf-parse m.csv --to tsv'
    printf 'a,b,c\n0,1,5\n' | iconv -t UTF-16 >m.csv
    exits 1 UTF-16 'pf-parse m.csv --to tsv'
}

test_a_bad_row_is_told_by_its_line() {
    printf 'a,b,c\n0,1,"x\ny"\n\n1,0\n2,0,7\n3,0,7,9\n4,0,7\n' >m.csv
    exits 3 'm.csv: line 5: 2 cells, where the header has 3' 'pf-parse m.csv --to jsonl'
    equal "$(wc -l <stdout)" 3
    printf 'name,kind,note\nf,a\ng,b\nh,c,d\n' >m.csv
    exits 3 'line 2: 2 cells, where the header has 3' 'pf-parse m.csv --to tsv'
    printf 'a,b\nx,y\np,q,r\nv,w\n' >m.csv
    exits 3 'line 3: 3 cells, where the header has 2' 'pf-parse m.csv --to tsv'
    printf '0,1\n2,0,7\n4,0,7\n' >m.csv
    exits 3 'line 1: 2 cells, where the table has 3' 'pf-parse m.csv --to tsv'
    printf 'n/a,1,5\n2,0,7\n4,0,7\n' >m.csv
    exits 3 "line 1: src is 'n/a'" 'pf-parse m.csv | pf-matrix --to tsv'
    printf 'a,b,c\n0,1,5\n1,0,"7\n2,0,7\n' >m.csv
    exits 3 'line 3: a quote opens here' 'pf-parse m.csv --to tsv'
}

test_a_spreadsheets_error_is_no_remark() {
    local row
    for row in '#N/A,0,999' '#DIV/0!,0,999' '#WERT!,0,999' '####,0,999' '#REF!,#REF!,#REF!'; do
        printf 'a,b,c\n0,1,10\n%s\n1,0,20\n' "$row" >m.csv
        exits 3 "line 3: . is '#" 'pf-parse m.csv | pf-matrix --to tsv'
        printf 'a,b,c\n%s\n0,1,10\n1,0,20\n' "$row" >m.csv
        exits 3 "line 2: . is '#" 'pf-parse m.csv | pf-matrix --to tsv'
        equal "$(cut -f 3 stdout | xargs)" 'value 10 20'
    done
}

test_a_grid_is_not_taken_for_pairs() {
    printf '0 7 90 \n7 0 30 \n90 30 0 \n' >m.mat
    exits 1 'may be a grid of three ranks' 'pf-parse m.mat | pf-ratio -n 2'
    exits 1 'may be a grid of three ranks' "tr ' ' , <m.mat | pf-parse | pf-ratio -n 2"
    exits 1 'no header' "printf '0,7\\n7,0\\n' | pf-parse | pf-ratio -n 2"
}

test_names_and_types() {
    printf 'name,dur_us,n,n,,.id\nf,1.5,007,18446744073709551615,x,\n007,2,1e3,-4,y,z\ng,,,,,\n' >t.csv
    prints 'pf-parse t.csv --to jsonl' <<'EOF'
{"name":"f","dur_us":1.500,"n":7,"n_4":18446744073709551615,"column5":"x"}
{"name":"007","dur_us":2.000,"n":1000,"n_4":-4,"column5":"y","_.id":"z"}
{"name":"g"}
EOF
    prints "pf-parse t.csv | pf-where 'dur > 1700ns' | wc -l" <<<1
    printf 'Kernels\nname,kind\nf,a\ng,b\n' >t.csv
    prints 'pf-parse t.csv --to tsv' <<<$'name|kind\nf|a\ng|b'
    printf 'path\tn\nC:\\new\t1\nC:\\data\t2\n' >t.tsv
    prints 'pf-parse t.tsv --to csv' <<<$'path,n\nC:\\new,1\nC:\\data,2'
}

test_our_own_tables_read_back() {
    local name form time=1790000000000000.123
    for name in 'a,b' 'a;b' '\"q\"' '\"open' 'tab\there' 'two\nlines' 'back\\\\n' '=1+1' '\u001b[0m' \
        '\u0085' '1,5' '#1' 'é'; do
        printf '{"ph":"X","name":"%s","ts":%s,"dur":0.007,"pid":1,"args":{"k":"v w"}}\n' "$name" $time
    done >t.json
    pf-parse t.json | pf-nest >spans.pf
    pf-reduce spans.pf --by name,ts -b >summary.pf
    for form in tsv csv; do
        pf-cat summary.pf --to $form | pf-parse --to jsonl | diff - <(pf-cat summary.pf --to jsonl)
        pf-cat spans.pf --to $form | pf-parse --to $form | diff - <(pf-cat spans.pf --to $form)
    done
    printf 'sum_us\tn\n92233720368547758070.001\t1\n' >wide.tsv
    pf-parse wide.tsv --to tsv | diff - wide.tsv
    prints "printf 'name\\nf\\ng h\\n' | pf-parse --format table --to tsv" <<<$'name\nf\ng h'
    printf 'path\nmain;f\nmain;g\nmain;h\n' >paths.tsv
    pf-parse paths.tsv --to tsv | diff - paths.tsv
}

test_text_is_not_taken_for_a_table() {
    local text
    for text in 'Hello, world.\nThis is prose, and no more.\n' \
        '2027-01-04 12:00:00,123 INFO start\n2027-01-04 12:00:01,456 INFO done\n' \
        'INFO\tstarting\nINFO\tdone\n' 'step 1 took 5 s\nstep 2 took 6 s\n' 'one\ntwo\n' \
        'int a, b;\nint c, d;\n' 'Loss: 0.5, step: 1\nLoss: 0.4, step: 2\n' '1\n2\n3\n' \
        'min, max\n------\nNode 0: 1, 2\nNode 1: 3, 4\n'; do
        printf "$text" >job.out
        exits 1 'no format that pf-parse knows' 'pf-parse job.out --to tsv'
    done
}

test_plain_rows_read_as_libcsv_reads_them() {
    local separator
    for separator in ',' ';' '\t' ' '; do
        awk -v OFS="$separator" 'BEGIN {
            srand(7)
            n = split("0 007 12345678 123456789 9999999999999999999 18446744073709551616 0.5 1.234" \
                      " 3. 0.1234567890123456789 123456789.123456789 0.30000000000000004 1.5e-3 1.5e 1.2.3 -4 +5 1e5 x 1.0e999" \
                      " 2.5e-07 1.25E+22 7.0e-30 3.5e-100 1.5e+ 9999999999999999999.9999999999999999999", words, " ")
            print "a", "b", "c"
            for (i = 0; i < 9000; i++)
                print i, i < 600 ? 0.5 : words[int(rand() * n) + 1],
                      rand() < 0.7 ? int(rand() * 1e9) ".25" : words[int(rand() * n) + 1]
        }' >t.csv
        cmp <(pf-parse t.csv) <(pf-parse t.csv --no-cache)
        equal "$(pf-parse t.csv | wc -l)" 9000
    done
}

test_limits() {
    (printf 'a,b\n1,2\n1,' && head -c 68000000 /dev/zero | tr '\0' x) >t.csv
    exits 3 'longer than the limit of 64 MiB' 'pf-parse t.csv --to tsv'
    seq -f 'c%.0f' -s, 70000 >t.csv
    exits 1 'more columns than the limit of 65535' 'pf-parse t.csv --to tsv'
}
