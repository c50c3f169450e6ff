# shellcheck shell=bash source=tests/pictures.sh
. "$ROOT/tests/pictures.sh"

# Two ranks of two threads at 1 MHz. Rank 0's step lasts 100 ms, and rank 1's, with no tasks, 50.
small_dump() {
    cat >thread_info_MPI-step1.dat <<'END'
 000 0 0 0 0 1000000 1100000 0 0 0 0 0 1000000
 000 1 1 0 1 1010000 1030000 1 0 0 0 0 -1
 000 1 7 0 1 1030000 1040000 1 0 0 0 0 -1
 000 1 11 0 1 1060000 1090000 1 0 0 0 0 -1
 001 0 0 0 0 7000000 7050000 0 0 0 0 0 1000000
END
    pf-parse --labels 2017 thread_info_MPI-step1.dat
}

# The columns of a PNG that are dashed lines, as x.
dashed_columns() {
    png-colours "$1" | awk 'NR > 1 { for (i = 1; i <= NF; i++) {
            is_ink = $i == "1a1a1a"; dashes[i] += run[i] == 5 && !is_ink; run[i] = is_ink ? run[i] + 1 : 0 } }
        END { for (i = 1; i in run; i++) if (dashes[i] >= 6) printf "%d ", i - 1; print "" }'
}

test_spans_lie_at_their_times_and_depths() {
    nested 'X main 1000 100' 'X f 1025 50' 'X other 1050 50 "tid":2' >in.pf
    pf-timeline -o t.svg in.pf
    read -r x y width height < <(box t.svg 'main: 100 us')
    read -r f_x f_y f_width _ < <(box t.svg 'f: 50.0 us')
    read -r other_x other_y _ < <(box t.svg 'other: ')
    holds "near($f_x, $x + $width / 4, 1) && near($f_width, $width / 2, 1)"
    holds "near($f_y, $y + $height, 2) && $other_y > $f_y + $height"
    holds "near($other_x, $x + $width / 2, 1)"
    pf-timeline -o t.png in.pf
    equal "$(pixel t.png 800 "${f_y%.*}")" "$(colour_of f)"
}

test_formats_sizes_and_equal_bytes() {
    pf-parse "$ROOT/examples/solver.pfw" | pf-nest >in.pf
    for ending in png svg PDF; do
        pf-timeline --width 5 --height 3 -o "a.$ending" in.pf
    done
    sleep 1
    for ending in png svg PDF; do
        pf-timeline --width 5 --height 3 -o "b.$ending" <in.pf
        cmp "a.$ending" "b.$ending"
    done
    equal "$(png_size a.png)" '500 300'
    xmllint --noout a.svg
    pdfinfo a.PDF | has 'Page size: *360 x 216 pts'
    pf-timeline --width 5 --height 3 --dpi 200 -o a.png in.pf
    equal "$(png_size a.png)" '1000 600'
}

test_axis_legend_and_lane_names() {
    nested 'X ok 7000000000000 50' 'X void 0 0' 'X cut 7000000000010 -1' \
        'M thread_name 0 "args":{"name":"worker"}' 2>/dev/null >in.pf
    pf-timeline --title 'A run' -o t.pdf in.pf
    [[ $(words t.pdf) == 'A run ok cut '*worker*' 45 50 Time (µs)'* ]] || fail "$(words t.pdf)"
    pf-timeline --nolegend -o t.svg in.pf
    equal "$(tooltips t.svg | cut -d ' ' -f 5 | xargs)" 'ok: cut:'
    pf-where 'name == "ok"' in.pf | pf-timeline -o t.pdf
    words t.pdf | has worker
    nested 'X long 1 7200000000' | pf-timeline -o t.pdf
    words t.pdf | has ' 110 120 Time (min)'
}

test_a_window_keeps_its_place_on_the_axis() {
    nested 'X main 1000 1000' | pf-clip --start 400us --end 500us | pf-timeline -o t.pdf
    words t.pdf | has 'Thread 1 400 410 .* 500 Time (µs)'
}

# f24 and f27 get nearly one colour. A wide span is a shape, and many short ones are pixels.
test_the_lesser_of_two_alike_is_hatched() {
    local events dur whole
    for dur in 1000 2; do
        mapfile -t events < <(seq -f "X f27 %g $dur" 1000 $dur 1999)
        nested 'X f2 2000 2000' "${events[@]}" | pf-timeline --nolegend --width 4 -o apart.png
        nested 'X f24 2000 2000' "${events[@]}" | pf-timeline --nolegend --width 4 -o alike.png
        whole=$(pixels apart.png "$(colour_of f27)")
        holds "near($(pixels alike.png "$(colour_of f27)") / $whole, 0.55, 0.25)"
        holds "$(pixels alike.png "$(colour_of f24)") > 1.8 * $whole"
    done
}

test_long_names_keep_their_ends() {
    local start=void_ams::ResourceManager::allocate_on_the_device
    nested "X $start<int> 1 5" "X $start<double> 6 5" | pf-timeline -o t.pdf
    words t.pdf | has '^void_ams[^ ]* …double> void_ams[^ ]* …int> '
}

test_colours_follow_the_name_alone() {
    nested 'X z 1 5' 'X y 6 5' 'X solve 11 5' | pf-timeline -v -o t.png 2>notes
    grep -q "#$(colour_of solve) solve" notes
    pf-parse "$ROOT/examples/swift" | pf-timeline -v -o t.png 2>notes
    holds "$(grep -c '#' notes) > 10"
    equal "$(grep -o '#......' notes | sort | uniq -d)" ''
}

test_spans_finer_than_a_pixel_are_summed() {
    awk 'BEGIN { for (i = 1; i <= 60000; i++)
        printf "{\"ph\":\"X\",\"pid\":1,\"name\":\"%s\",\"ts\":%d,\"dur\":1}\n", i % 4 ? "most" : "some", i }' |
        pf-parse | pf-nest >in.pf
    pf-timeline --nolegend --width 4 -o t.png in.pf
    holds "near($(pixels t.png "$(colour_of most)") / $(pixels t.png "$(colour_of some)"), 3, 0.1)"
    pf-timeline -o t.svg in.pf
    holds "$(wc -c <t.svg) < 100000"
}

test_a_lone_short_span_shows() {
    nested 'X long 1 1000000000' 'X blip 500000000 0 "tid":2' 'X last 1000000001 0 "tid":2' |
        pf-timeline --nolegend --width 4 -o t.png
    equal "$(png-colours t.png | awk 'NR == 100 { for (i = 70; i <= NF; i++) n += $i !~ /ffffff|f3f3f3|d9d9d9/
                                                  print n }')" 2
}

test_crowded_lanes_show_the_innermost_span() {
    awk 'BEGIN { for (tid = 1; tid <= 2000; tid++) {
        printf "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"main\",\"ts\":1,\"dur\":100}\n", tid
        printf "{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"leaf\",\"ts\":51,\"dur\":50}\n", tid } }' |
        pf-parse | pf-nest >in.pf
    pf-timeline --width 4 --height 3 -o t.png in.pf
    equal "$(pixel t.png 150 150) $(pixel t.png 300 150)" "$(colour_of main) $(colour_of leaf)"
    pf-where 'name == "leaf" || tid == 1' in.pf | pf-timeline --width 4 --height 3 -o t.png
    equal "$(pixel t.png 300 150)" "$(colour_of leaf)"
}

test_calls_of_any_depth() {
    awk 'BEGIN { for (i = 1; i <= 100000; i++)
        printf "{\"ph\":\"X\",\"pid\":1,\"name\":\"f\",\"ts\":%d,\"dur\":%d}\n", i, 2 * (100001 - i) }' |
        pf-parse | pf-nest | pf-timeline --width 3 --height 3 -o t.png
    equal "$(pixel t.png 170 200)" "$(colour_of f)"
}

test_steps_have_bounds_and_ranks_share_a_range() {
    small_dump >in.pf
    pf-timeline --per-rank --width 6 -o rank in.pf
    equal "$(echo rank*)" 'rank0.png rank1.png'
    read -r start end < <(dashed_columns rank0.png)
    read -r empty_start empty_end < <(dashed_columns rank1.png)
    holds "$start == $empty_start && near($empty_end, ($start + $end) / 2, 1)"
    pf-timeline --per-rank --width 6 -o rank.svg in.pf
    read -r x _ width _ < <(box rank0.svg 'sort: 20.0 ms')
    holds "near($x, $start + ($end - $start) / 10, 1) && near($width, ($end - $start) / 5, 1)"
    pf-nest in.pf | pf-timeline --per-rank --width 6 -o nested
    cmp rank0.png nested0.png
}

test_steps_outlive_a_filter() {
    small_dump | pf-where 'dur > 15ms' | pf-timeline --per-rank --width 6 -o rank
    equal "$(echo rank*)" rank0.png
    equal "$(dashed_columns rank0.png | wc -w)" 2
}

test_an_empty_trace_gets_its_picture() {
    trace 'X f 1 5' >rank-0.json
    echo '[]' >rank-1.json
    pf-parse rank-?.json | pf-nest | pf-timeline --per-rank -o p
    equal "$(echo p*)" 'p0.png p1.png'
}

test_limit_and_expand() {
    small_dump >in.pf
    pf-timeline -l 50 -o bare.svg in.pf
    pf-timeline --limit 0.05s -o unit.svg in.pf
    cmp bare.svg unit.svg
    equal "$(tooltips bare.svg | grep -c ' ms$')" 2
    pf-timeline -l 200 -o t.pdf in.pf
    words t.pdf | has ' 200 Time since the start of the step (ms)'
    pf-timeline -e 2 -o t.svg in.pf
    read -r _ first _ height < <(box t.svg sort:)
    read -r _ second _ < <(box t.svg ghost:)
    read -r _ third _ < <(box t.svg kick1:)
    holds "near($second, $first + $height, 2) && $third == $first"
}

test_files_share_a_clock_unless_they_lie_far_apart() {
    trace 'X a 1000 100' >rank-0.json
    trace 'X b 1050 100' >rank-1.json
    pf-parse rank-?.json | pf-nest | pf-timeline -o t.svg
    holds "$(box t.svg b: | cut -d ' ' -f 1) > 500"
    trace 'X b 9000000 100' >rank-1.json
    exits 0 'far apart' 'pf-parse rank-?.json | pf-nest | pf-timeline -o t.svg'
    equal "$(box t.svg b: | cut -d ' ' -f 1)" "$(box t.svg a: | cut -d ' ' -f 1)"
    pf-parse rank-?.json | pf-nest | pf-timeline --zero run -o t.pdf
    words t.pdf | has 'Time (s)'
}

test_times_at_the_limits() {
    nested 'X a -4600000000000000 1' 'X b 4600000000000000 1' | pf-timeline -o t.png
    nested 'X a 1 0' | pf-timeline -o t.png
    nested 'X a -4600000000000000 1' 'X b 4600000000000000 0' | pf-where 'name == "b"' |
        pf-timeline -l 1ns -o t.png
    equal "$(png_size t.png | cut -d ' ' -f 1)" 1600
}

test_hostile_names_stay_text() {
    hostile_trace | pf-parse 2>/dev/null | pf-nest >in.pf
    for ending in png pdf svg; do
        pf-timeline --title $'<b>\xff' -o "t.$ending" in.pf
    done
    equal "$(xmllint --xpath 'count(//*[local-name()="script" or local-name()="img"])' t.svg)" 0
    xmllint --xpath 'string(/*)' t.svg | has -F '</title></svg>&amp;]]>: 10.0 us'
}

test_refusals_leave_no_file() {
    nested 'X f 1 5' >in.pf
    exits 2 'add -o FILE.png' 'pf-timeline in.pf'
    exits 2 'add -o PREFIX' 'pf-timeline --per-rank in.pf'
    exits 2 'end the name in .png' 'pf-timeline -o t.jpg in.pf'
    exits 2 'count inches' 'pf-timeline --width 1600 -o t.png in.pf'
    exits 2 'at least 2 inches' 'pf-timeline --height 0.1 -o t.png in.pf'
    exits 2 'at most 100' 'pf-timeline -e 101 -o t.png in.pf'
    exits 2 'takes milliseconds' 'pf-timeline -l soon -o t.png in.pf'
    exits 1 'put pf-nest in front' 'trace "X f 1 5" | pf-parse | pf-timeline -o t.png'
    exits 1 'no spans' 'nested "i f 1" | pf-timeline -o t.png'
    exits 1 '' 'head -c -3 in.pf | pf-timeline -o t.png'
    equal "$(ls -A)" $'in.pf\nstderr\nstdout'
}

test_memory_does_not_follow_the_trace() {
    [ "$VARIANT" = release ] || skip 'memory is measured in the release build'
    make-trace --flat --spans 200000 | pf-parse --args none | pf-nest >small.pf
    make-trace --flat --spans 2000000 | pf-parse --args none | pf-nest >large.pf
    holds "$(peak_mb pf-timeline --tmp /nowhere --mem 64M -o t.png large.pf) <= \
           $(peak_mb pf-timeline -o t.png small.pf) + 3"
}

test_a_name_that_does_not_fit_is_shortened() {
    local long
    long="void ns::gemm<$(printf 'float, %.0s' {1..60})int>(float*, int)"
    printf '{"ph":"X","pid":1,"name":"%s","ts":%d,"dur":10}\n' "$long" 1 'f<int>(int)' 11 |
        pf-parse | pf-nest >in.pf
    pf-timeline -o t.pdf in.pf
    equal "$(words t.pdf | grep -o 'ns::gemm \|f<int>(int)\|float' | sort | xargs)" \
        'f<int>(int) f<int>(int) ns::gemm ns::gemm'
    pf-flame -o t.pdf in.pf
    words t.pdf | has 'f<int>(int) ns::gemm '
    pf-flame -o t.svg in.pf
    box t.svg 'void ns::gemm&#60;float, '
}

test_streams_go_by_their_device_and_ranges_are_no_work() {
    gpu_step | pf-parse | pf-nest >in.pf
    pf-timeline -o t.pdf in.pf
    [[ $(words t.pdf) == 'step launch gemm relu '*'stream 7 (ranges) stream 7 Host GPU 3 '*' 100 Time (µs)'* ]] ||
        fail "$(words t.pdf)"
    pf-timeline -o t.svg in.pf
    read -r x _ width _ < <(box t.svg 'step: 100 us')
    read -r whole_x _ whole_width _ < <(box t.svg 'recording: 9.00 ms, a range')
    holds "near($whole_x, $x, 1) && near($whole_width, $width, 1)"
    read -r _ range_y _ range_height < <(box t.svg 'forward: 55.0 us, a range')
    read -r _ y _ < <(box t.svg 'gemm: 15.0 us')
    holds "$y >= $range_y + $range_height"
    pf-timeline -o t.png in.pf
    equal "$(pixel t.png $((${x%.*} + ${width%.*} * 45 / 100)) $((${y%.*} + 5)))" f3f3f3
    equal "$(pixels t.png "$(colour_of forward)")" 0
    pf-where 'kind == "range"' in.pf | pf-timeline -o t.svg
    box t.svg 'forward: '
}

test_colours_by_a_field_keep_the_names() {
    gpu_step | pf-parse | pf-nest >s.pf
    pf-timeline --colour class s.pf -o t.svg
    equal "$(tooltips t.svg | cut -d ' ' -f 5- | sed -n 1,2p | xargs)" '(none) compute'
    box t.svg 'gemm: 15.0 us' >/dev/null
    exits 2 "no record has the field 'klass'" 'pf-timeline --colour klass s.pf -o t.svg'
}

test_a_stream_is_no_sliver_beside_a_deep_stack() {
    local calls=() depth
    for depth in {1..150}; do calls+=("X f$depth $depth $((1000 - 2 * depth))"); done
    nested "${calls[@]}" "$(on_gpu kernel 7 gemm 100 500)" | pf-timeline -o t.svg
    holds "$(box t.svg 'gemm: ' | cut -d ' ' -f 4) >= 24"
}

test_the_legend_goes_by_time_and_tells_long_names_apart() {
    local filler
    filler=$(printf 'float, %.0s' {1..15})
    printf '{"ph":"X","name":"%s","ts":%d,"dur":1}\n' "void k<${filler}Add, ${filler}int>()" 1 \
        "void k<${filler}Mul, ${filler}int>()" 2 z 3 z 4 z 5000 | pf-parse | pf-nest | pf-timeline -o t.pdf
    words t.pdf | has '^z k …Add, .* k …Mul, '
}

test_batches_give_the_picture_that_records_give() {
    make-trace --spans 60000 --threads 2 --seed 3 | pf-parse | pf-nest | pf-where 'depth != 3 || dur > 100us' >s.pf
    pf-timeline --height 2 s.pf -o a.png
    pf-cat --standalone s.pf | pf-timeline --height 2 -o b.png
    cmp a.png b.png
}
