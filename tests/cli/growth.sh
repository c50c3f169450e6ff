# shellcheck shell=bash
# Inputs on which memory or time could grow faster than they should.
# Release build only.

# stays_small COMMAND...: on names.pf, it takes no more than --mem and a fixed overhead beyond what
# it takes on one name.
stays_small() {
    local base peak
    base=$(peak_mb "$@" --mem 16M one.pf)
    peak=$(peak_mb "$@" --mem 16M names.pf)
    ((peak - base <= 16 + 16)) || fail "$peak MB, against $base MB for one name: $*"
}

# long_names COUNT: as many spans, each with a name of its own of 2 KB.
long_names() {
    awk -v count="$1" 'BEGIN {
        for (i = 0; i < count; i++)
            printf "{\"ph\":\"X\",\"name\":\"%d%2000s\",\"ts\":%d,\"dur\":1}\n", i, "x", 2 * i
    }' | pf-parse | pf-nest -o "$2"
}

write_names() {
    long_names 1 one.pf
    long_names 25000 names.pf
}

test_long_names_in_tables() {
    write_names
    stays_small pf-reduce
    stays_small pf-reduce --value dur --value ts
    stays_small pf-tree --min 1%
    stays_small pf-imbalance
    stays_small pf-diff one.pf
    stays_small pf-matrix --row name --col rank
    equal "$(pf-reduce --mem 16M names.pf | wc -l)" 25001
}

test_long_names_in_pictures() {
    command -v pf-flame >/dev/null || skip "built without cairo"
    write_names
    stays_small pf-flame -o flame.svg
    stays_small pf-report -o report.html
}

# deep_calls DEPTH: one stack, with a call of leaf at each level.
deep_calls() {
    awk -v depth="$1" 'BEGIN {
        for (i = 0; i < depth; i++) {
            printf "{\"ph\":\"X\",\"name\":\"f%d\",\"ts\":%d,\"dur\":%d}\n", i, 3 * i, 4 * (depth - i)
            printf "{\"ph\":\"X\",\"name\":\"leaf\",\"ts\":%d,\"dur\":1}\n", 3 * i + 1
        }
    }' | pf-parse | pf-nest
}

# At this depth, work that follows its square would outlast the runner's limit on a test.
test_deep_calls() {
    deep_calls 150000 >deep.pf
    equal "$(pf-diff --by path --top 1 deep.pf deep.pf | tail -n 1 | cut -f 1,8,9)" \
        $'600000.000\tsame\tf0'
    equal "$(pf-imbalance --by path --top 1 deep.pf | tail -n 1 | cut -f 4)" 600000.000
    pf-where 'name == "leaf"' deep.pf >leaves.pf
    equal "$(pf-tree --mem 1G --depth 0 leaves.pf | tail -n 1 | cut -f 2)" 150000.000
    exits 1 'raise --mem' 'pf-tree --depth 0 --mem 64M leaves.pf'
}

# within MB COMMAND...: on 8 threads, with that much as --mem.
within() {
    local peak
    peak=$(peak_mb "${@:2}" -j 8 --mem "$1M" --tmp .)
    [ "$peak" -le $(($1 * 5 / 4)) ] || fail "$peak MB for --mem $1M: ${*:2}"
}

test_threads_share_the_memory() {
    local rank
    make-trace --shape dftracer --spans 400000 | zstd -q >one.pfw.zst
    mkdir run
    for rank in {0..9}; do ln one.pfw.zst run/rank-"$rank".pfw.zst; done
    within 64 pf-parse one.pfw.zst
    within 64 pf-parse run
    within 256 pf-parse run -o run.pf
    within 64 pf-nest run.pf -o nested.pf
    within 32 pf-reduce nested.pf
    make-trace --varied --shape be --spans 2000000 | pf-parse >one.pf
    within 64 pf-nest one.pf
}

test_gpu_tools_stay_within_their_memory() {
    make-gpu-trace --steps 5000 | pf-parse | pf-nest >nested.pf
    within 64 pf-link nested.pf -o linked.pf
    within 64 pf-overlap linked.pf
    within 64 pf-critical linked.pf
}
