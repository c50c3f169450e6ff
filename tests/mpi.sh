# shellcheck shell=bash
# For the tests of MPI runs.

needs_otf2() {
    command -v make-otf2 >/dev/null || skip "pf was built without libotf2"
}

# archive FOLDER RANKS <<EOF: the events are those of make-otf2, and a line may also be a whole call,
# as in "0 10-25 MPI_Send send 1 0 7 64; EVENT; ...". Its events come at its end.
archive() {
    needs_otf2
    awk '$2 !~ /^[0-9]+-[0-9]+$/ { print; next }
        { split($2, times, "-"); where = $1; name = $3; $1 = $2 = $3 = ""
          print where, times[1], "enter", name
          for (n = split($0, events, ";"); i++ < n;)
              if (events[i] ~ /[a-z]/) print where, times[2], events[i]
          print where, times[2], "leave", name; i = 0 }' | make-otf2 "$@"
}

# pick CONDITION FIELDS: those fields of the records on standard input that meet it, with no header.
pick() {
    pf-where "$1" | pf-cat --fields "$2" --to tsv | tail -n +2
}

# real_traces SUFFIX: the names of the traces in ../shared/otf2 that have such an expected table.
real_traces() {
    basename -s ".$1.tsv" "$SHARED"/otf2/expected/*."$1".tsv
}

# agrees ABSOLUTE RELATIVE EXPECTED ACTUAL: both files have lines of a key, a tab and a number. A key
# that one lacks is 0 there.
agrees() {
    [ -s "$3" ] || fail "nothing is expected in $3"
    awk -F '\t' -v absolute="$1" -v relative="$2" '
        { keys[$1]; sums[FILENAME == ARGV[1], $1] += $2 }
        END { for (key in keys) {
                  want = sums[1, key]; error = sums[0, key] - want; error *= error < 0 ? -1 : 1
                  if (error > absolute && error > relative * want) {
                      printf "%s: %s: %.0f, not %.0f\n", ARGV[1], key, sums[0, key], want; bad = 1 } }
              exit bad }' "$3" "$4" >&2
}
