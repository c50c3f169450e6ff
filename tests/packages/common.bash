# shellcheck shell=bash
# Nothing here may lean on the checkout's own build.
PATH=${PATH#"$BIN:"}
unset MAKEFLAGS MAKELEVEL
VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
export VERSION

# build FOLDER [ARGUMENT]...: quickly, as only the installing is under test.
build() {
    make -s -j"$(nproc)" CFLAGS=-O0 -C "$@"
}

runs_the_main_job() {
    local bin=$1/bin
    zstd <"$1/share/doc/pf/examples/solver.pfw" | "$bin/pf-parse" | "$bin/pf-nest" |
        "$bin/pf-reduce" --stats count --sort name --top 2 >result.tsv
    prints 'cat result.tsv' <<'END'
count|name
7|MPI_Allreduce
7|apply_matrix
END
}

# count_of NAME TREE INPUT: how many spans of that name the installed tools find.
count_of() {
    "$2/bin/pf-parse" "$3" | "$2/bin/pf-nest" | "$2/bin/pf-where" "name ~ /^$1/" |
        "$2/bin/pf-reduce" --by kind --stats count | awk 'NR == 2 { print $1 }'
}

reads_every_kind_of_trace() {
    make-gpu-trace --steps 3 | gzip >kineto.json.gz
    equal "$(count_of ProfilerStep "$1" kineto.json.gz)" 3
    make-otf2 ring 4 5
    equal "$(count_of MPI_Allreduce "$1" ring)" 20
    sqlite3 nsight.sqlite ".read $ROOT/tests/databases/nsight.sql" \
        "INSERT INTO StringIds VALUES (1, 'gemm')" \
        'INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10, 30, 0, 7, 1, 1 << 24, 1, 32, 1, 1, 1, 1, 1, 1, 0, 0)'
    equal "$(count_of gemm "$1" nsight.sqlite)" 1
}

is_whole() {
    local page
    runs_the_main_job "$1"
    reads_every_kind_of_trace "$1"
    gzip <"$ROOT/examples/solver.pfw" | "$1/bin/pf-parse" | "$1/bin/pf-nest" |
        "$1/bin/pf-timeline" -o timeline.pdf
    pdftotext timeline.pdf
    grep -q assemble timeline.txt
    for page in pf pf-stream $(basename -s .c "$ROOT"/cmd/*.c); do
        MANPATH=$1/share/man man "$page" >page.txt
        grep -q "^ *$page  *- " page.txt
    done
    diff <(ls "$1/bin") <(ls "$1/share/bash-completion/completions")
    PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --exists pf-timer
}
