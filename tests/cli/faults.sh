# shellcheck shell=bash
# Release build only.
# Whatever goes wrong, the last stage gives the right table or none, and no file is left behind.

# right_or_nothing STATUS: judges the files stdout and stderr against `expected`.
right_or_nothing() {
    if [ "$1" = 0 ]; then
        cmp stdout expected
    else
        [[ $1 = 1 && -s stderr && ! -s stdout ]] || fail "status $1: $(cat stderr stdout)"
    fi
}

# sabotage VARIABLE COMMAND: fails each call in turn in the stage that the command marks with @.
sabotage() {
    local number status preload="LD_PRELOAD=$BUILD/tests/faults/sabotage.so"
    mkdir -p spill
    eval "${2/@/}" >expected
    for ((number = 1; ; number += 1 + number / 60)); do
        status=0
        rm -f sabotaged
        (set +o pipefail && eval "${2/@/$preload $1=$number}") >stdout 2>stderr || status=$?
        [ -e sabotaged ] || break
        ! grep -E 'Segmentation|Abort' stderr || fail "$1=$number: $2"
        right_or_nothing $status
        equal "$(ls -A spill)" ''
    done
    [ $number -gt 1 ]
}

test_every_allocation_may_fail() {
    make-trace --shape kineto --spans 30 | zstd >trace
    sabotage FAIL_ALLOCATION '@ pf-parse trace | pf-nest | pf-reduce'
    pf-parse trace >parsed.pf
    sabotage FAIL_ALLOCATION '@ pf-nest parsed.pf | pf-reduce'
    sabotage FAIL_ALLOCATION 'pf-nest parsed.pf | @ pf-reduce'
    sabotage FAIL_ALLOCATION 'pf-nest parsed.pf | @ pf-where "dur > 1us" | pf-reduce'
    sabotage FAIL_ALLOCATION 'pf-nest parsed.pf | @ pf-tree'
}

test_every_allocation_of_the_gpu_tools_may_fail() {
    pf-parse "$ROOT/examples/gpu/before" | pf-nest >nested.pf
    pf-link nested.pf >linked.pf
    sabotage FAIL_ALLOCATION '@ pf-link nested.pf | pf-overlap'
    sabotage FAIL_ALLOCATION '@ pf-overlap linked.pf'
    sabotage FAIL_ALLOCATION '@ pf-critical linked.pf | pf-reduce'
}

test_every_write_of_the_gpu_tools_may_fail() {
    local tool
    make-trace --shape kineto --spans 20000 | pf-parse | pf-nest >nested.pf
    pf-link nested.pf >linked.pf
    sabotage FAIL_WRITE '@ pf-link --mem 1M --tmp spill nested.pf | pf-overlap'
    sabotage FAIL_WRITE '@ pf-overlap -b --by ts --mem 1M --tmp spill linked.pf | pf-reduce --value exposed --by class'
    sabotage FAIL_WRITE '@ pf-critical --mem 1M --tmp spill linked.pf | pf-reduce'
    for tool in pf-link 'pf-overlap --by ts' pf-critical; do
        exits 1 'No space left' "$tool linked.pf >/dev/full"
        (ulimit -f 10 && trap '' XFSZ && exits 1 'cannot spill' "$tool --mem 1M --tmp spill linked.pf >/dev/null")
    done
}

test_reading_a_database_may_fail_anywhere() {
    sqlite3 run.sqlite ".read $ROOT/tests/databases/nsight.sql" 'CREATE TEMP TABLE size AS SELECT 20 AS operators' \
        ".read $ROOT/tests/databases/nsight-run.sql" >/dev/null
    sabotage FAIL_ALLOCATION '@ pf-parse run.sqlite | pf-nest | pf-reduce'
    sabotage FAIL_WRITE 'cat run.sqlite | @ pf-parse --tmp spill | pf-nest | pf-reduce'
    (ulimit -f 10 && trap '' XFSZ && exits 1 'cannot copy the database' 'cat run.sqlite | pf-parse --tmp spill | pf-reduce')
}

test_every_allocation_may_fail_in_an_mpi_run() {
    command -v make-otf2 >/dev/null || skip "pf was built without libotf2"
    make-otf2 run 2 1
    pf-parse run | pf-nest >nested.pf
    sabotage FAIL_ALLOCATION '@ pf-link nested.pf | pf-reduce --value wait --by cause'
    sabotage FAIL_ALLOCATION 'pf-link nested.pf | @ pf-critical | pf-reduce'
}

test_every_write_may_fail() {
    make-trace --spans 40000 >trace
    sabotage FAIL_WRITE '@ pf-parse trace | pf-nest | pf-reduce'
    sabotage FAIL_WRITE 'pf-parse trace | @ pf-nest --mem 1M --tmp spill | pf-reduce'
    sabotage FAIL_WRITE 'pf-parse trace | @ pf-sort -k dur --mem 1M --tmp spill | pf-nest | pf-reduce'
    sabotage FAIL_WRITE 'pf-parse trace | @ pf-nest -o spill/n.pf.zst && pf-reduce spill/n.pf.zst && rm spill/n.pf.zst'
}

test_a_full_disk_fails_the_last_stage() {
    make-trace --spans 100000 >trace
    exits 1 'No space left' 'pf-parse trace | pf-nest | pf-reduce >/dev/full'
    (ulimit -f 100 && trap '' XFSZ && exits 1 'pf-nest: .*--tmp' 'pf-parse trace | pf-nest --mem 1M --tmp . | pf-reduce')
    [ ! -s stdout ]
    (ulimit -f 100 && trap '' XFSZ && exits 1 'cannot write' 'pf-parse trace >cut.pf')
    exits 1 'ends inside a record' 'pf-nest cut.pf | pf-reduce'
    [ ! -s stdout ]
}

test_a_killed_stage_fails_the_last() {
    local signal stage
    make-trace --spans 50000 >trace
    pf-parse trace >parsed.pf
    mkdir out
    mkfifo input
    for signal in KILL INT TERM; do
        for stage in 'trace pf-parse' 'parsed.pf pf-nest' 'parsed.pf pf-cat' 'parsed.pf pf-cat -o out/copy.pf'; do
            # The stage has read most of its input, and waits for the rest, when the signal comes.
            { cat "${stage%% *}" && kill -s $signal "$(cat pid)"; } >input &
            exits 1 'stage before this one failed' \
                "sh -c 'echo \$\$ >pid; exec env --default-signal ${stage#* } <input' | pf-nest | pf-reduce"
            wait
            equal "$(cat stdout; ls -A out)" ''
        done
    done
}

test_a_compressed_trace_cut_at_any_byte_is_never_taken_as_whole() {
    local packer size status
    make-trace --spans 6 >trace
    for packer in gzip zstd; do
        $packer <trace >packed
        for ((size = $(stat -c %s packed) - 1; size >= 0; size--)); do
            status=0
            (set +o pipefail && head -c $size packed | pf-parse | pf-reduce) >stdout 2>stderr || status=$?
            [[ $status == [13] ]] || fail "$packer, $size bytes: status $status"
        done
    done
}

test_a_stream_cut_at_any_byte_fails_or_says_so() {
    local size
    make-trace --shape kineto --spans 5 | pf-parse | pf-nest >whole.pf
    for ((size = $(stat -c %s whole.pf) - 1; size >= 0; size--)); do
        head -c $size whole.pf >cut.pf
        if [ "$(tail -c 1 cut.pf | tr -dc '\n' | wc -c)" = 1 ]; then
            exits 0 'last record is missing' 'pf-reduce cut.pf'
        else
            exits 1 'stage before this one failed' 'pf-reduce cut.pf'
            [ ! -s stdout ]
        fi
    done
}

test_memory_does_not_follow_the_trace() {
    local spans peaks=()
    for spans in 300000 3000000; do
        make-trace --flat --spans $spans | /usr/bin/time -f %M -o parse.kb pf-parse -j 2 >flat.pf
        peaks+=("$(peak_mb pf-nest --mem 4M flat.pf -o nested.pf)")
        [ "$(cat parse.kb)" -lt 32000 ]
        [ "$(peak_mb pf-reduce -j 2 nested.pf)" -lt 16 ]
        equal "$(pf-reduce --by depth --stats count,self nested.pf | sed 1d | sort -k3 | xargs)" \
            "1 $spans.000 0 $spans $spans.000 1"
    done
    [ "${peaks[1]}" -le $((peaks[0] + 8)) ] || fail "peaks of ${peaks[*]} MB"
}
