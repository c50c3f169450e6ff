# shellcheck shell=bash source=tests/pictures.sh
. "$ROOT/tests/pictures.sh"

# told OPTION...: the tooltips of the chart of standard input.
told() {
    pf-chart "$@" -o c.svg
    tooltips c.svg | cut -d ' ' -f 5-
}

# heading OPTION...: the line above the plot.
heading() {
    pf-chart "$@" -o c.pdf
    pdftotext -raw c.pdf - | tr -d '\f' | grep -E '^Peak|values?, from'
}

table() {
    printf '%s\n' "$@" | pf-parse --format table
}

test_a_line_goes_through_its_points_in_the_order_of_x() {
    table n,t,run 4,30,a 1,10,a 2,40,a 1,5,b >s.pf
    prints 'told -x n -y t --by run s.pf' <<'END'
a
b
a: 10 at 1
a: 40 at 2
a: 30 at 4
b: 5 at 1
END
    local x1 y1 x2 y2 x3 y3
    read -r x1 y1 _ < <(box c.svg 'a: 10')
    read -r x2 y2 _ < <(box c.svg 'a: 40')
    read -r x3 y3 _ < <(box c.svg 'a: 30')
    holds "near(($x2 - $x1) / ($x3 - $x1), 1 / 3, 0.001) && near(($y1 - $y2) / ($y1 - $y3), 1.5, 0.001)"
}

test_a_counter_keeps_its_level() {
    trace 'C m 0 "args":{"bytes":1000}' 'C m 10 "args":{"bytes":3000000}' | pf-parse >s.pf
    equal "$(heading -y args.bytes s.pf)" 'Peak: 3 MB at 10.0 us'
    words c.pdf | has 'args.bytes (MB)'
    pf-chart -y args.bytes s.pf -o c.png
    png-colours c.png | awk 'NR > 60 && NR < 300 && $525 != "ffffff" && $525 != "d9d9d9" { exit 1 }'
}

test_one_peak_among_many_points_is_drawn() {
    awk 'BEGIN { srand(1); print "x,y"; for (i = 0; i < 200000; i++) print (i * 7919) % 200000 "," (i == 1 ? 900 : int(9 * rand())) }' |
        pf-parse >s.pf
    equal "$(heading -x x -y y s.pf)" 'Peak: 900 at 7919'
    heading -x x -y y --style bars --mem 1M --tmp . s.pf | has '^Peak: 900 from 7[0-9.]* to [78][0-9.]*\. .*tallest is shown'
    holds "$(wc -c <c.pdf) < 200000"
    pf-chart -x x -y y s.pf -o c.png
    png-colours c.png | awk 'NR == 80 { for (i = 100; i < 130; i++) n += $i != "ffffff" && $i != "d9d9d9" } END { exit !n }'
}

test_bars_of_bins_stack_and_give_rates() {
    nested 'X read 0 15' 'X write 5 5 "tid":2' 'X read 40 1' | pf-where --set bytes=3000 1 | pf-clip --every 10us >s.pf
    prints 'told -x bin -y bytes --by name s.pf' <<'END'
read
write
read: 2 kB from 0 ns to 10.0 us
write: 3 kB from 0 ns to 10.0 us
read: 1 kB from 10.0 us to 20.0 us
read: 3 kB from 40.0 us to 50.0 us
END
    local top height above
    read -r _ top _ height < <(box c.svg 'read: 2')
    above=$(box c.svg 'write: 3' | cut -d ' ' -f 2)
    holds "near($top - $above, 1.5 * $height, 2)"
    equal "$(heading -x bin -y bytes --rate s.pf)" 'Peak: 500 MB/s from 0 ns to 10.0 us'
    equal "$(pf-reduce -b --by bin --value bytes --stats sum s.pf | heading -x bin -y sum --unit B --rate)" \
        'Peak: 500 MB/s from 0 ns to 10.0 us'
}

test_bars_of_texts_keep_their_order_and_minor_series_share_a_layer() {
    prints 'table k,v z,1 a,-2 z,3 | told -x k -y v --style bars' <<'END'
v: 4 for z
v: -2 for a
END
    seq 15 | sed 's/.*/1,&,s&/; 1i x,y,s' | pf-parse --format table | told -x x -y y --by s --style bars | has -Fx '(3 others): 6 at 1'
}

test_histograms_count_exactly() {
    prints 'table v 3 1 3 | told --histogram v' <<'END'
count: 1 at 1
count: 2 at 3
END
    prints 'table bytes 0 1 1024 1024 0 0 | told --histogram bytes | cut -d " " -f 2-5' <<'END'
3 at 0
1 from 1 B
2 from 1.02 kB
END
    make-trace --spans 50000 --seed 2 | pf-parse | pf-nest >s.pf
    equal "$(told --histogram dur s.pf | awk '{ sum += $2 } END { print sum }')" "$(pf-awk '{ n++ } END { print n }' s.pf)"
}

test_batches_give_the_picture_that_records_give() {
    make-trace --spans 60000 --threads 2 --seed 3 | pf-parse | pf-nest >s.pf
    pf-cat --standalone s.pf >rows.pf
    local options
    for options in '-y dur --by tid' '-x offset -y self' '--histogram self --by name' '-x dur -y self --style bars'; do
        eval "pf-chart $options s.pf -o a.png && pf-chart $options rows.pf -o b.png"
        cmp a.png b.png
    done
}

test_odd_numbers_and_hostile_names() {
    local rows style
    for rows in 0,0 '1e-300,1e-300 2e-300,0' '1e99,-1e99 -1e99,5' '1e18,1 1000000000000000001,2' '5,-1 5,-1' '0,0 1e-20,0'; do
        for style in '-x x -y y' '-x x -y y --style bars' '--histogram x'; do
            eval "table x,y $rows | pf-chart $style --width 2 --height 2 -o c.svg"
            xmllint --noout c.svg
        done
    done
    hostile_trace | pf-parse | pf-chart -x name -y dur --by name --style bars --unit '<b>' -o c.svg
    xmllint --noout c.svg
}

test_what_it_cannot_draw() {
    table k,v a,1 b,2 >s.pf
    exits 2 'either -y' 'pf-chart s.pf -o c.png'
    exits 2 "no record has the field 'w'" 'pf-chart -x k -y w s.pf -o c.png'
    exits 2 "no record has the field 'w'" 'pf-chart -x v -y v --by w s.pf -o c.png'
    exits 1 'with --style bars, -x may be text' 'pf-chart -x k -y v s.pf -o c.png'
    exits 2 'put pf-clip --every in front' 'pf-chart -x v -y v --style bars --rate s.pf -o c.png'
    exits 1 'limit of 256' "table v $(seq 300 | xargs) | pf-chart -x v -y v --by v -o c.png"
    [ ! -e c.png ]
    exits 0 'left out 1 record' 'table v 1 1e200 | pf-chart --histogram v -o c.png'
}
