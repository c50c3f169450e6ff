# shellcheck shell=bash disable=SC2154 # tests/bench/run sets `seconds`
# The main job beside its peers, which do less: yajl only reads, and DuckDB only groups by name.

# pipeline LABEL 'PF-PARSE ARGUMENTS' ['PF-NEST ARGUMENTS']
pipeline() {
    measure "$1" "pf-parse $2 | pf-nest ${3-} | pf-reduce"
}

within_default_memory() {
    within_mb pf-parse 32
    within_mb pf-nest $((256 + 32))
    within_mb pf-reduce 32
}

# group_by FILE [COMPRESSION]: the query.
group_by() {
    echo "SELECT name, count(*), sum(dur) AS total, min(dur), avg(dur), max(dur)
          FROM read_json('$1', format = 'newline_delimited', compression = '${2:-uncompressed}',
                         columns = {name: 'VARCHAR', dur: 'DOUBLE'})
          GROUP BY name ORDER BY total DESC"
}

duckdb_groups() {
    measure_duckdb "DuckDB${2:+, $2}" "$(group_by "$@")"
}

# beside_yajl GOAL FILE [FILE_FOR_YAJL]
beside_yajl() {
    measure yajl "yajl-pass <${3:-$2}"
    pipeline "pf, $(($(stat -c %s "$2") / 1000000)) MB" "$2"
    faster_than yajl "$1"
    within_default_memory
}

# beside_duckdb SHAPE 'PF-PARSE OPTIONS'
beside_duckdb() {
    local trace lines compression
    trace=$(generated --shape "$1") lines=$(generated --shape "$1" --lines)
    duckdb_groups "$lines"
    pipeline "pf $2" "$2 $trace"
    faster_than DuckDB 2
    for compression in zstd gzip; do
        duckdb_groups "$(packed $compression "$lines")" $compression
        pipeline "pf${2:+ $2}, $compression" "$2 $(packed $compression "$trace")"
        faster_than "DuckDB, $compression" 1.5
    done
}

bench_x() {
    beside_yajl 2 "$(generated --shape x)"
}

bench_be() {
    beside_yajl 3 "$(generated --shape be)"
}

bench_kineto() {
    beside_yajl 2.5 "$(generated --shape kineto)"
}

bench_dftracer() {
    # DFTracer's array has no commas, so yajl takes the same events without the brackets.
    beside_yajl 2.5 "$(generated --shape dftracer)" "$(generated --shape dftracer --lines)"
}

bench_x_duckdb() {
    beside_duckdb x ''
}

bench_dftracer_duckdb() {
    beside_duckdb dftracer '--args none'
}

bench_small() {
    RUNS=20 pipeline "a trace of 5 KB" "$(generated --spans 36)"
    figure milliseconds "1000 * ${seconds[a trace of 5 KB]}" at most 10
}

bench_awkward() {
    pipeline plain "$(generated --shape x)"
    pipeline shuffled "$(generated --shuffle)"
    as_long_as plain 3
    pipeline '--mem 16M' "$(generated --shape x)" '--mem 16M'
    as_long_as plain 3
    within_mb pf-nest $((16 + 32))
    pipeline '10,000 threads' "$(generated --threads 10000)"
    as_long_as plain 3
}

bench_flat() {
    measure yajl "yajl-pass <$(generated --flat)"
    pipeline 'one root, all on one line' "$(generated --flat)"
    faster_than yajl
    within_default_memory
}

bench_distinct() {
    local query
    query=$(group_by "$(generated --distinct --lines)")
    measure_duckdb 'DuckDB, every row' "COPY ($query) TO '/dev/stdout'"
    pipeline 'all names distinct' "$(generated --distinct)"
    faster_than 'DuckDB, every row' 1
    measure_duckdb 'DuckDB, 40 rows' "$query LIMIT 40"
    measure 'the same, --top 40' "pf-parse $(generated --distinct) | pf-nest | pf-reduce --top 40"
    faster_than 'DuckDB, 40 rows'
}

bench_tenfold() {
    pipeline plain "$(generated --shape x)"
    pipeline 'ten times the spans' "$(generated --spans $((10 * SPANS)))"
    as_long_as plain 12
    within_default_memory
}

bench_many_files() {
    local share=$((SPANS / 4096))
    pipeline 'one file' "$(generated --shape x)"
    pipeline '4,096 files' "$(generated --ranks 4096 --spans $share)"
    faster_than 'one file' 0.7
    pipeline 'one zstd file' "$(packed zstd "$(generated --shape x)")"
    pipeline '4,096 zstd files' "$(generated --ranks 4096 --zstd --spans $share)"
    faster_than 'one zstd file' 0.7
}
