# shellcheck shell=bash
# Exports of Nsight Systems, against sqlite3's own sums by name.

against_sqlite3() {
    local table sums=
    for table in KERNEL:demangledName RUNTIME:nameId; do
        sums+="SELECT value, count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_${table%:*}
               JOIN StringIds ON id = ${table#*:} GROUP BY ${table#*:};"
    done
    sums+='SELECT text, count(*), sum(end - start) FROM NVTX_EVENTS GROUP BY text;'
    peer sqlite3 "sqlite3 -readonly $1 '$sums'"
    measure 'pf-parse | pf-nest | pf-reduce' "pf-parse $1 | pf-nest | pf-reduce"
    as_long_as_peer 1.5
}

bench_generated() {
    sqlite3 run.sqlite "CREATE TEMP TABLE size AS SELECT $((SPANS / 3)) AS operators" \
        ".read $ROOT/tests/databases/nsight.sql" ".read $ROOT/tests/databases/nsight-run.sql"
    against_sqlite3 run.sqlite
}

# One second of a real run, and that second a hundred times over.
bench_real() {
    local export=$ROOT/../shared/gpu/nsight/h100_2gpu_1s.sqlite table
    [ -f "$export" ] || return 0
    cat "$export" >run.sqlite
    against_sqlite3 run.sqlite
    for table in NVTX_EVENTS CUPTI_ACTIVITY_KIND_{KERNEL,RUNTIME}; do
        sqlite3 run.sqlite "CREATE TEMP TABLE later AS SELECT t.*, value AS second
                                FROM generate_series(1, 99) CROSS JOIN $table t;
            UPDATE later SET start = start + second * 2000000000, end = end + second * 2000000000;
            ALTER TABLE later DROP COLUMN second;
            INSERT INTO $table SELECT * FROM later"
    done
    against_sqlite3 run.sqlite
}
