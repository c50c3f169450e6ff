# shellcheck shell=bash disable=SC2154 # tests/bench/run sets `seconds`
# The main job beside its peers, which do less: yajl only reads, and DuckDB only groups by name.

# whole 'PF-PARSE ARGUMENTS' ['PF-NEST ARGUMENTS']: the command.
whole() {
    echo "pf-parse $1 | pf-nest ${2-} | pf-reduce"
}

# pipeline LABEL ARGUMENTS_OF_WHOLE...
pipeline() {
    measure "$1" "$(whole "${@:2}")"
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

# varied [OPTION]...: the trace that the goals are for.
varied() {
    generated --varied --threads 4 "$@"
}

# beside_yajl GOAL FILE [FILE_FOR_YAJL]
beside_yajl() {
    peer yajl "yajl-pass <${3:-$2}"
    pipeline "pf, $(($(stat -c %s "$2") / 1000000)) MB" "$2"
    faster_than_peer "$1"
    within_default_memory
}

# beside_duckdb GOAL 'PF-PARSE OPTIONS' FILE LINES [COMPRESSION]
beside_duckdb() {
    local trace=$3 lines=$4
    [ $# = 4 ] || trace=$(packed "$5" "$3") lines=$(packed "$5" "$4")
    duckdb_peer "DuckDB${5:+, $5}" "$(group_by "$lines" "${5-}")"
    pipeline "pf${2:+ $2}${5:+, $5}" "$2 $trace"
    faster_than_peer "$1"
    within_default_memory
}

bench_x() {
    beside_duckdb 2 '' "$(varied --shape x)" "$(varied --shape x --lines)"
}

bench_x_one_thread() {
    beside_duckdb 2 '' "$(generated --shape x)" "$(generated --shape x --lines)"
}

bench_dftracer() {
    beside_duckdb 2 '--args none' "$(varied --shape dftracer)" "$(varied --shape dftracer --lines)"
}

bench_gzip() {
    beside_duckdb 2 '' "$(varied --shape x)" "$(varied --shape x --lines)" gzip
}

bench_zstd() {
    beside_duckdb 1.5 '' "$(varied --shape x)" "$(varied --shape x --lines)" zstd
}

bench_distinct() {
    local trace query
    trace=$(varied --distinct) query=$(group_by "$(varied --distinct --lines)")
    duckdb_peer 'DuckDB, every row' "COPY ($query) TO '/dev/stdout'"
    pipeline 'all names distinct' "$trace"
    faster_than_peer 1
    duckdb_peer 'DuckDB, 40 rows' "$query LIMIT 40"
    measure 'the same, --top 40' "pf-parse $trace | pf-nest | pf-reduce --top 40"
    faster_than_peer
}

bench_be() {
    beside_yajl 4 "$(varied --shape be)"
}

bench_kineto() {
    beside_yajl 2.5 "$(varied --shape kineto)"
}

bench_dynamic_shapes() {
    beside_yajl 2.5 "$(varied --shape kineto --dynamic-shapes)"
}

bench_dftracer_args() {
    # DFTracer's array has no commas, so yajl takes the same events without the brackets.
    beside_yajl 2.5 "$(varied --shape dftracer)" "$(varied --shape dftracer --lines)"
}

has_real_kineto() {
    [ -d "$ROOT/../shared/gpu/traces" ] || ! echo "  left out, as there is no ../shared/gpu/traces"
}

# Prints a pattern for six copies of each of the four large traces, whatever SPANS is.
real_kineto() {
    local traces=$ROOT/../shared/gpu/traces name copy
    mkdir -p "$BENCH_DATA/real-kineto"
    for name in diff_control memory_events mi300_resnet mtia_train; do
        for copy in {1..6}; do
            cached "real-kineto/$name-$copy.json" gzip -dc "$traces/$name.json.gz" >/dev/null
        done
    done
    echo "$BENCH_DATA/real-kineto/*.json"
}

bench_real_kineto() {
    has_real_kineto || return 0
    peer yajl "for file in $(real_kineto); do yajl-pass <\$file; done"
    pipeline '24 real Kineto files' "$(real_kineto)"
    faster_than_peer 4
    within_default_memory
}

# gzip_ranks [OPTION]...: prints a pattern for 64 compressed files.
gzip_ranks() {
    local run file
    run=$(generated --varied --ranks 64 --spans $((SPANS / 64)) "$@")
    mkdir -p "$run.gzip"
    for file in "$run"/*; do
        cached "${run##*/}.gzip/${file##*/}.gz" gzip -c "$file" >/dev/null
    done
    echo "$run.gzip/*.gz"
}

bench_gzip_ranks() {
    duckdb_peer DuckDB "$(group_by "$(gzip_ranks --lines)" gzip)"
    pipeline '64 gzip files' "$(gzip_ranks)"
    faster_than_peer 2
    within_default_memory
}

# serial_share LABEL FILES: the part of the CPU time that more cores cannot share. The stages run side
# by side, so the busiest main thread bounds the time on any number of cores. With fewer threads than
# these, a main thread would also do work for which no other is free.
serial_share() {
    local run share busiest
    for ((run = 0; run < RUNS; run++)); do
        rm -f serial
        PF_THREADS=8 PATH=$ROOT/build/release/clocked:$PATH timed "$(whole "$2")" >/dev/null
        awk '{ serial += $2; all += $3; if ($2 > most) most = $2 }
             END { print serial / all, most / all }' serial
    done >shares
    # shellcheck disable=SC2016 # awk's dollars
    share=$(median '$1' shares) busiest=$(median '$2' shares)
    echo "  $1"
    figure 'percent that is serial' "100 * $share" at most 10
    figure 'percent on the busiest main thread' "100 * $busiest"
}

bench_serial_share() {
    serial_share '64 plain files' "$(generated --varied --ranks 64 --spans $((SPANS / 64)))"
    serial_share '64 gzip files' "$(gzip_ranks)"
    ! has_real_kineto || serial_share '24 real Kineto files' "$(real_kineto)"
}

bench_small() {
    RUNS=$((7 * RUNS)) pipeline "a trace of 5 KB" "$(generated --spans 36)"
    figure milliseconds "1000 * $seconds" at most 5
}

bench_awkward() {
    peer plain "$(whole "$(generated --shape x)")"
    pipeline shuffled "$(generated --shuffle)"
    as_long_as_peer 3
    pipeline '--mem 16M' "$(generated --shape x)" '--mem 16M'
    as_long_as_peer 3
    within_mb pf-nest $((16 + 32))
    pipeline '10,000 threads' "$(generated --threads 10000)"
    as_long_as_peer 3
}

bench_flat() {
    peer yajl "yajl-pass <$(generated --flat)"
    pipeline 'one root, all on one line' "$(generated --flat)"
    faster_than_peer
    within_default_memory
}

bench_tenfold() {
    peer plain "$(whole "$(generated --shape x)")"
    pipeline 'ten times the spans' "$(generated --spans $((10 * SPANS)))"
    as_long_as_peer 12
    within_default_memory
}

bench_many_files() {
    local share=$((SPANS / 4096))
    peer 'one file' "$(whole "$(generated --shape x)")"
    pipeline '4,096 files' "$(generated --ranks 4096 --spans $share)"
    faster_than_peer 0.7
    peer 'one zstd file' "$(whole "$(packed zstd "$(generated --shape x)")")"
    pipeline '4,096 zstd files' "$(generated --ranks 4096 --zstd --spans $share)"
    faster_than_peer 0.7
}
