# shellcheck shell=bash source=tests/pictures.sh
. "$ROOT/tests/pictures.sh"

# matrix SRC,DST,VALUE...
matrix() {
    printf '%s\n' src,dst,value "$@" | pf-parse | pf-matrix
}

# draw [OPTION]...: standard input as t.svg, t.png and t.pdf.
draw() {
    cat >in.pf
    for ending in svg png pdf; do
        pf-heatmap "$@" -o "t.$ending" in.pf
    done
}

# colour_at 'SRC → DST': red, green and blue in that cell, above its value.
colour_at() {
    local x y width height colour
    read -r x y width height < <(box t.svg "$1:" | sed 's/\.[0-9]*//g')
    colour=$(pixel t.png $((x + width / 2)) $((y + height / 4)))
    echo $((0x${colour:0:2})) $((0x${colour:2:2})) $((0x${colour:4:2}))
}

test_sources_run_down_and_silence_is_white() {
    matrix 0,0,1 0,2,5 1,0,7 | draw
    read -r x y width height < <(box t.svg '0 → 0: 1' | sed 's/\.[0-9]*//g')
    equal "$(box t.svg '0 → 2: 5')" "$((x + 2 * width)).00 $y.00 $width.00 $height.00"
    equal "$(box t.svg '1 → 0: 7')" "$x.00 $((y + height)).00 $width.00 $height.00"
    equal "$(pixel t.png $((x + width + 9)) $((y + 9)))" ffffff
    words t.pdf | has 'Source rank.*Destination rank'
}

test_colours_are_logarithmic() {
    matrix 0,0,1 0,1,1000 1,1,1000000 | draw
    middle=$(colour_at '0 → 1')
    words t.pdf | has '10⁶ 10⁵ 10⁴ 10³ 100 10 1 '
    matrix 0,0,2 0,1,4 1,1,8 | draw
    equal "$(colour_at '0 → 1')" "$middle"
    holds "$(colour_at '0 → 0' | tr ' ' +) > ${middle// /+} && ${middle// /+} > $(colour_at '1 → 1' | tr ' ' +)"
}

test_differences_diverge() {
    matrix 0,0,5 0,1,1 1,0,101 >old.pf
    matrix 0,0,5 0,1,101 1,0,1 | pf-matrix --minus old.pf | draw
    read -r red _ blue < <(colour_at '0 → 1')
    holds "$red > 2 * $blue"
    read -r red _ blue < <(colour_at '1 → 0')
    holds "$blue > 2 * $red"
    words t.pdf | has '+100 −100 0 Difference in value'
    pf-matrix --minus old.pf old.pf 2>/dev/null | draw 2>/dev/null
    words t.pdf | has 'Difference in value: none'
}

test_node_lines_lie_on_the_edges_of_cells() {
    matrix 0,0,1 4,4,1 7,7,1 | draw -n 4
    read -r x y _ < <(box t.svg '4 → 4' | sed 's/\.[0-9]*//g')
    equal "$(pixel t.png "$x" $((y - 20))) $(pixel t.png $((x - 20)) "$y")" '8c8c8c 8c8c8c'
    exits 2 'nodes already' 'pf-matrix -n 4 -c in.pf | pf-heatmap -n 2 -o t.png'
}

test_many_ranks_are_binned() {
    awk 'BEGIN { for (i = 0; i < 100000; i++) print i "," (i + 1) % 100000 ",8" }' | pf-parse | draw -n 128
    words t.pdf | has 'value per bin of'
    holds "$(wc -c <t.svg) < 300000"
    matrix 0,2147483647,1 | pf-heatmap --width 3 -o t.png
    equal "$(png_size t.png | cut -d ' ' -f 1)" 300
}

test_names_on_the_sides() {
    nested 'X f10 1 5' 'X f2 6 20 "tid":2' | pf-matrix --row name --col tid --value dur | draw
    read -r _ upper _ < <(box t.svg 'f2 → 2: 20.0 us')
    read -r _ lower _ < <(box t.svg 'f10 → 1: 5.00 us')
    holds "$upper < $lower"
    hostile_trace | pf-parse 2>/dev/null | pf-matrix --row name --col tid | draw
    xmllint --xpath 'string(/*)' t.svg | has -F '<!-- → t<!--: 1'
}

test_extreme_values_and_sizes() {
    matrix 0,0,1e-300 0,1,1e300 1,1,-1e308 | draw --width 2 --height 2
    equal "$(png_size t.png)" '200 200'
    matrix 0,0,1000000 0,1,1020000 | draw
    words t.pdf | has '1.01×10⁶'
}

test_refusals() {
    exits 1 'pf-matrix --row' 'nested "X f 1 5" | pf-heatmap -o t.png'
    exits 2 'add -o FILE.png' 'matrix 0,0,1 | pf-heatmap'
    [ ! -e t.png ]
}

test_a_small_matrix_prints_its_values() {
    printf '0,1,1234\n1,0,5600000\n' | pf-parse --format table | pf-heatmap -o m.pdf
    words m.pdf | has '^1234 5.6 M '
}
