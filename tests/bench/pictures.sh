# shellcheck shell=bash
# Pictures and the report, on small and crowded inputs.

# Tasks of random types make the picture that is slowest to compress.
mixed_dump() {
    make-swift --ranks 4 --threads 16 --cells 6250 |
        awk 'BEGIN { srand(1) } $3 { $3 = 1 + int(13 * rand()); $4 = 0 } { print "", $0 }'
}

bench_timeline() {
    local dump
    for dump in "$(cached swift.dat make-swift --ranks 4 --threads 16 --cells 6250)" \
        "$(cached swift-mixed.dat mixed_dump)"; do
        peer mawk "mawk '{ sum += \$7 } END { print sum }' $dump"
        measure "${dump##*/}: pf-parse | pf-timeline" "pf-parse --labels 2017 $dump | pf-timeline -o t.png"
        as_long_as_peer 3
    done
}

# beside_reduce LABEL INPUT
beside_reduce() {
    local command
    prepare "pf-parse --args none $2 | pf-nest >nested.pf"
    measure "$1: pf-reduce" 'pf-reduce nested.pf'
    for command in 'pf-timeline -o t.png' 'pf-timeline -o t.svg' 'pf-flame -o t.svg' 'pf-report -o t.html'; do
        measure "$1: $command" "$command nested.pf"
        figure 'MB written' "$(wc -c <"${command##* }") / 1e6"
    done
}

bench_traces() {
    beside_reduce small "$ROOT/examples/solver.pfw"
    beside_reduce large "$(generated --shape x)"
    beside_reduce '4096 ranks' "$(generated --ranks 4096 --zstd --spans $((SPANS / 4096)))"
}

bench_heatmap() {
    prepare 'make-mosaic -x 50 -y 50 -z 40 | pf-parse | pf-matrix >matrix.pf'
    measure '100,000 ranks: pf-ratio' 'pf-ratio -n 128 matrix.pf'
    measure '100,000 ranks: pf-heatmap' 'pf-heatmap -n 128 -o t.png matrix.pf'
}

# beside_main_pipeline LABEL INPUT
beside_main_pipeline() {
    local nested="pf-parse $2 | pf-nest" options
    measure_peer "the main pipeline, $1" "$nested | pf-reduce"
    measure pf-report "$nested | pf-report -o t.html"
    as_long_as_peer 3
    figure 'MB written' "$(wc -c <t.html) / 1e6" at most 5
    for options in '-x offset -y dur' '--histogram dur --by cat'; do
        measure "pf-chart $options" "$nested | pf-chart $options -o t.png"
        as_long_as_peer 1.5
    done
}

bench_report_and_chart() {
    beside_main_pipeline x "$(generated --shape x)"
    beside_main_pipeline '64 ranks' "$(generated --ranks 64 --spans $((SPANS / 64)))"
    beside_main_pipeline kineto "$(generated --shape kineto --spans $((SPANS / 4)))"
}
