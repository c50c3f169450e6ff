# shellcheck shell=bash
# A dump of 600,000 tasks, beside mawk summing one of its columns.

bench_dump() {
    local dump parse
    dump=$(cached swift.dat make-swift --ranks 4 --threads 16 --cells 6250)
    parse="pf-parse --labels $ROOT/examples/swift $dump"
    peer mawk "mawk '{ sum += \$7 } END { print sum }' $dump"
    measure 'pf-parse | pf-idle' "$parse | pf-idle"
    as_long_as_peer 1
    measure 'pf-parse | pf-nest | pf-idle' "$parse | pf-nest | pf-idle"
    as_long_as_peer
    measure 'pf-parse | pf-nest | pf-timeline' "$parse | pf-nest | pf-timeline -o step.png"
    as_long_as_peer 3
}
