# shellcheck shell=bash
# A mosaic of 2 million rows to on-node shares, beside DuckDB computing the same table.

# mosaic [OPTION]: prints the path of one with 76,800 ranks.
mosaic() {
    cached "mosaic$*.csv" make-mosaic -x 48 -y 40 -z 40 "$@"
}

# beside_duckdb FILE [GOAL]
beside_duckdb() {
    duckdb_peer DuckDB "
        WITH ranks AS (
            SELECT src // 128 AS node, sum(amount) AS sent,
                   sum(CASE WHEN src // 128 = dst // 128 THEN amount ELSE 0 END) AS kept
            FROM read_csv('$1', header = true, names = ['src', 'dst', 'amount']) GROUP BY src)
        SELECT node, count(*), min(kept / sent), max(kept / sent), avg(kept / sent),
               stddev_pop(kept / sent), sum(kept) / sum(sent)
        FROM ranks GROUP BY node ORDER BY node"
    measure 'pf-parse | pf-matrix | pf-ratio' "pf-parse $1 | pf-matrix | pf-ratio -n 128"
    faster_than_peer ${2:+"$2"}
    measure 'pf-parse | pf-ratio' "pf-parse $1 | pf-ratio -n 128"
    faster_than_peer ${2:+"$2"}
}

bench_ratio() {
    beside_duckdb "$(mosaic)" 1
}

bench_shuffled() {
    beside_duckdb "$(mosaic --shuffle)"
}

bench_reals() {
    beside_duckdb "$(mosaic --seconds)"
}

bench_options() {
    measure plain "pf-parse $(mosaic) | pf-matrix"
    measure '-n 128 -c' "pf-parse $(mosaic) | pf-matrix -n 128 -c"
    measure '--minus' "pf-parse $(mosaic) | pf-matrix --minus <(pf-parse $(mosaic --block=4))"
    measure 'every row through libcsv' "pf-parse --no-cache $(mosaic)"
}
