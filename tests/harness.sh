# shellcheck shell=bash
# What every test_ function in tests/cli can use. Each runs in an empty folder of its own, with the
# tools and tests/programs on its PATH, and fails at the first command that fails.
set -Eeuo pipefail
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
export LC_ALL=C.UTF-8 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$ROOT/tests/leaks.supp:print_suppressions=0

SHARED=$ROOT/../shared

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*"
    exit 77
}

needs_shared() {
    [ -d "$SHARED" ] || skip "no ../shared"
}

# equal ACTUAL EXPECTED
equal() {
    [ "$1" = "$2" ] || fail "expected: $2"$'\n'"     got: $1"
}

# prints COMMAND <<EOF: the shell command succeeds and prints just that, with each tab as a |.
prints() {
    local actual
    actual=$(eval "$1" </dev/null | tr '\t' '|'; echo "status $?")
    diff <(cat; echo "status 0") - <<<"$actual" >&2 || fail "(< expected, > got) from: $1"
}

# exits STATUS PATTERN COMMAND: the shell command ends so, as its last stage has it, and its messages
# match the extended regular expression. Its output is left in the files stdout and stderr.
exits() {
    local status=0
    (set +o pipefail && eval "$3") >stdout 2>stderr || status=$?
    [ "$status" = "$1" ] || fail "status $status, not $1, from: $3"$'\n'"$(cat stderr)"
    [ -z "$2" ] || grep -qE -- "$2" stderr || fail "no '$2' from: $3"$'\n'"$(cat stderr)"
}

# peak_mb COMMAND...: runs it with its output dropped, and prints its peak memory.
peak_mb() {
    /usr/bin/time -f %M -o peak.kb "$@" >/dev/null
    echo $(($(cat peak.kb) / 1024))
}

# trace 'X main 0 10' 'B f 2' 'E - 5 "tid":2': an unclosed JSON array of events. The words are the
# phase, the name (- for none), ts, for X the dur, and then any further members.
trace() {
    local event phase name ts dur rest
    echo '['
    for event; do
        read -r phase name ts rest <<<"$event"
        printf '{"ph":"%s","ts":%s' "$phase" "$ts"
        [ "$name" = - ] || printf ',"name":"%s"' "$name"
        if [ "$phase" = X ]; then
            read -r dur rest <<<"$rest"
            printf ',"dur":%s' "$dur"
        fi
        [[ $rest == *'"pid"'* ]] || printf ',"pid":1'
        printf '%s},\n' "${rest:+,$rest}"
    done
}

# on_gpu CAT STREAM NAME TS DUR: an event for trace() on GPU 0, as PyTorch's profiler writes it.
on_gpu() {
    echo "X $3 $4 $5 \"cat\":\"$1\",\"pid\":0,\"tid\":$2,\"args\":{\"device\":0,\"stream\":$2,\"correlation\":1}"
}

# nested EVENT...: the same events as nested records.
nested() {
    trace "$@" | pf-parse | pf-nest
}
