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

# heat_example FOLDER: makes examples/heat. Four ranks in a ring take three steps, in each of which
# rank 2 computes twice as long as the others. Rank 0 first reads the input, and broadcasts it.
heat_example() {
    awk 'BEGIN {
        for (r = 0; r < 4; r++) {
            up = (r + 1) % 4; down = (r + 3) % 4
            print r, 100, "enter main\n" r, "100-5000 MPI_Init"
            if (r == 0) print r, "5010-13000 read_input"
            print r, (r ? 5010 : 13010) "-13400 MPI_Bcast collective bcast 0 0", r ? "0 4096" : "12288 0"
            for (t = 13500; t < 13500 + 3 * 21500; t += 21500) {
                done = t + (r == 2 ? 20000 : 10000); has_halo = r ? t + 20500 : done + 500
                print r, t, "enter step\n" r, t "-" done, "compute\n" r, done, "enter exchange"
                print r, done + 10 "-" done + 20, "MPI_Irecv post 1"
                print r, done + 30 "-" done + 40, "MPI_Irecv post 2"
                print r, done + 50 "-" done + 60, "MPI_Isend isend", up, "0 1 65536 3"
                print r, done + 70 "-" done + 80, "MPI_Isend isend", down, "0 2 1024 4"
                print r, done + 90 "-" has_halo, "MPI_Waitall irecv", down, "0 1 65536 1; irecv", up,
                    "0 2 1024 2; done 3; done 4"
                print r, has_halo + 10, "leave exchange"
                print r, has_halo + 20 "-" t + 21000, "MPI_Allreduce collective allreduce 0 9 8 8"
                print r, t + 21400, "leave step"
            }
            print r, t + (r == 2) * 50 "-" t + 900, "MPI_Finalize\n" r, t + 1000, "leave main"
        } }' | archive "$1" 4
}
