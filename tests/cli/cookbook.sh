# shellcheck shell=bash

# Writes each sh block of a page to N.sh, and the text block after it, if any, to N.expected.
extract() {
    awk '/^```sh$/ { file = ++n ".sh"; printf "" >(n ".expected"); next }
         /^```text$/ { file = n ".expected"; next }
         /^```$/ { file = "" }
         file { print >file }' "$1"
}

# holds PAGE LEAST_COUNT: on a terminal, each example prints what the page says, and makes its files.
holds() {
    local example file count=0
    ln -s "$ROOT/examples" .
    extract "$ROOT/docs/$1"
    for example in *.sh; do
        NO_COLOR=1 script -qec "bash -eo pipefail $example 2>messages" /dev/null >printed ||
            fail "failed: $(cat "$example" messages)"
        tr -d '\r' <printed | cat messages - | diff "${example%.sh}.expected" - ||
            fail "(< the page, > printed) by: $(cat "$example")"
        while read -r file; do
            [ -s "$file" ] || fail "no $file from: $(cat "$example")"
        done < <(sed -n 's|.* -o \([^ ]*\).*|\1|p' "$example")
        count=$((count + 1))
    done
    [ $count -ge "$2" ] || fail "only $count examples in $1"
}

test_every_answer_in_the_cookbook() {
    holds cookbook.md 20
}

test_every_example_on_gpu_runs() {
    holds gpu.md 6
}

test_every_example_on_mpi_runs() {
    holds mpi.md 6
}

test_every_example_in_the_manual_of_queries() {
    holds queries.md 4
}

test_every_example_in_the_readme() {
    holds ../README.md 3
}

test_the_recipe_for_reads_on_a_real_trace() {
    needs_shared
    extract "$ROOT/docs/cookbook.md"
    mkdir examples
    zcat "$SHARED/traces/dftracer/test-trace.pfw.gz" >examples/loader.pfw
    bash -eo pipefail "$(grep -l loader.pfw ./*.sh)" >rows
    equal "$(awk '$2 == "io" { printf "%.2f %.2f %.0f", $3 / 1e6, $4 / 1e6, $7 / 1e6 }' rows)" '49.66 45.83 432'
}
