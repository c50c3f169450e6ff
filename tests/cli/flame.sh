# shellcheck shell=bash source=tests/pictures.sh
. "$ROOT/tests/pictures.sh"

calls() {
    nested 'X main 1 100' 'X g 1 20' 'X f 31 30' 'X f 61 30' 'X leaf 61 10'
}

test_frames_are_as_wide_as_their_totals() {
    calls | pf-flame -o t.svg
    prints 'tooltips t.svg | cut -d " " -f 5-' <<'END'
main: 100 us (100%), self 20.0 us, 1 call
f: 60.0 us (60%), self 50.0 us, 2 calls
leaf: 10.0 us (10%), self 10.0 us, 1 call
g: 20.0 us (20%), self 20.0 us, 1 call
END
    read -r x y width _ < <(box t.svg main:)
    read -r g_x g_y g_width _ < <(box t.svg g:)
    holds "near($g_x, $x + 0.6 * $width, 1) && near($g_width, 0.2 * $width, 1) && $g_y == $y - 18"
    calls | pf-flame -o t.png
    equal "$(pixel t.png "$((${g_x%.*} + 100))" "$((${g_y%.*} + 5))")" "$(colour_of g)"
}

test_a_saved_profile_gives_the_same_picture() {
    calls | pf-flame -o direct.pdf
    calls | pf-reduce -b --by path | pf-flame -o saved.pdf
    cmp direct.pdf saved.pdf
}

test_overlapping_callees_stay_within_their_caller() {
    nested 'X main 1 100' 'X a 1 80' 'X b 21 80' 2>/dev/null | pf-flame -o t.svg
    read -r x _ width _ < <(box t.svg main:)
    read -r b_x _ b_width _ < <(box t.svg b:)
    holds "near($b_x + $b_width, $x + $width, 0.1)"
}

test_metric_and_callers() {
    nested 'X main 1 9' 'X read 2 1 "args":{"size":300}' 'X write 4 1 "args":{"size":100}' |
        pf-flame --metric args.size -o t.svg
    box t.svg 'read: 300 (75%)'
    calls | pf-flame --callers leaf -o t.svg
    equal "$(tooltips t.svg | cut -d ' ' -f 5 | xargs)" 'leaf: f: main:'
}

test_the_file_follows_the_picture() {
    make-trace --distinct --spans 30000 | pf-parse | pf-nest | pf-flame -o t.svg
    holds "$(tooltips t.svg | wc -l) <= 10000"
    awk 'BEGIN { for (i = 1; i <= 9000; i++)
        printf "{\"ph\":\"X\",\"pid\":1,\"name\":\"f%d\",\"ts\":%d,\"dur\":1}\n", i, i }' |
        pf-parse | pf-nest | pf-flame -o t.svg
    equal "$(tooltips t.svg | cut -d ' ' -f 5-)" '(smaller calls): 100%'
    awk 'BEGIN { for (i = 1; i <= 20000; i++)
        printf "{\"ph\":\"X\",\"pid\":1,\"name\":\"f\",\"ts\":%d,\"dur\":%d}\n", i, 2 * (20001 - i) }' >deep.json
    exits 0 'deeper than 500' 'pf-parse deep.json | pf-nest | pf-flame -o t.svg'
    equal "$(tooltips t.svg | wc -l)" 500
}

test_hostile_names_stay_text() {
    hostile_trace | pf-parse 2>/dev/null | pf-nest | pf-flame -o t.svg
    equal "$(xmllint --xpath 'count(//*[local-name()="title"])' t.svg)" 10
    equal "$(xmllint --xpath 'count(//*[local-name()="script" or local-name()="img"])' t.svg)" 0
    xmllint --xpath 'string(/*)' t.svg | has -F 'a\x00b\x1b[2J\n: 10.0 us'
}

test_refusals() {
    exits 1 'put pf-nest in front' 'trace "X f 1 5" | pf-parse | pf-flame -o t.svg'
    exits 1 'no calls' 'nested "i f 1" | pf-flame -o t.svg'
    [ ! -e t.svg ]
}

test_device_work_has_a_graph_of_its_own() {
    gpu_step | pf-parse | pf-nest >in.pf
    pf-flame -o t.svg in.pf
    prints 'tooltips t.svg | cut -d " " -f 5- | cut -d , -f 1' <<'END'
[GPU 3]: 20.0 us (100%)
gemm: 15.0 us (75%)
relu: 5.00 us (25%)
step: 100 us (100%)
launch: 25.0 us (25%)
END
    pf-flame -o t.pdf in.pf
    words t.pdf | has 'Percent of GPU time (20.0 us).*Percent of host time (100 us)'
    pf-where 'cat == "kernel"' in.pf | pf-flame -o t.pdf
    [[ $(words t.pdf) == *'GPU time'* && $(words t.pdf) != *host* ]]
}

test_no_callee_exceeds_its_caller_after_a_filter() {
    nested 'X step 1 10 "args":{"i":1}' 'X step 100 600 "args":{"i":2}' 'X solve 150 500 "args":{"i":1}' |
        pf-where 'args.i == 1' >in.pf
    pf-flame -o t.svg in.pf
    prints 'tooltips t.svg | cut -d " " -f 5-8' <<<$'step: 510 us (100%),\nsolve: 500 us (98%),'
    pf-report in.pf | has 'title="500 us (98%), .*>solve<'
}

test_long_names_stay_within_the_memory() {
    [ "$VARIANT" = release ] || skip 'memory is measured in the release build'
    awk 'BEGIN { for (i = 1; i <= 60000; i++)
        printf "{\"ph\":\"X\",\"pid\":1,\"name\":\"%02000dx\",\"ts\":%d,\"dur\":1}\n", i, i }' |
        pf-parse | pf-nest | pf-cat -z >in.pf.zst
    holds "$(peak_mb pf-flame --mem 16M -o t.png in.pf.zst) < 60"
    holds "$(peak_mb pf-report --mem 16M -o r.html in.pf.zst) < 80"
}
