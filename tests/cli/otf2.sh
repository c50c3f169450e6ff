# shellcheck shell=bash
# Reading OTF2 archives and Open MPI's monitoring files, and their matrices.
# shellcheck source=tests/mpi.sh
. "$ROOT/tests/mpi.sh"

show() {
    pf-parse "$1" | pf-nest | pick "$2" "$3"
}

test_regions_threads_streams_and_metrics() {
    archive run 2 <<'EOF'
0 0 metric 1000
0 0 enter main
0 10 metric 1100
0 10 enter write
0 11 io 4096
0 12 size 7
0 30 metric 1400
0 30 leave write
0 50 metric 2000
0 50 leave main
1.1 5-8 task
1.9 6-9 kernel
EOF
    prints "show run 'kind==\"span\"' rank,tid,path,ts,dur,class,device,bytes,args.size" <<'EOF'
0|0|main|0.000|50.000||||
0|0|main;write|10.000|20.000|io||4096|7
1|1|task|5.000|3.000||||
1|2|kernel|6.000|3.000|compute|5||
EOF
    prints "show run 'has(args.cycles)' name,args.cycles,args.cycles_self" <<'EOF'
main|1000|700
write|300|300
EOF
    equal "$(show run 'kind=="counter" && name=="cycles"' args.value | xargs)" '1000 1100 1400 2000'
    equal "$(show run 'name=="thread_name"' args.name | xargs)" 'main main worker worker'
    equal "$(pf-parse --args none run --to jsonl | grep -c '"size"')" 0
    equal "$(pf-parse --raw run --to jsonl | grep -c '"class"')" 0
}

test_regions_that_do_not_nest() {
    archive run 1 <<'EOF'
0 1 enter main
0 2 enter outer
0 3 enter inner
0 5 leave outer
0 6 leave inner
0 7-9 last
EOF
    exits 0 'ended 1 region early' 'pf-parse run >run.pf'
    exits 0 '1 unmatched end' 'pf-nest run.pf'
    prints "show run 'kind==\"span\"' path,dur,open" <<'EOF'
main|8.000|1
main;outer|3.000|0
main;outer;inner|2.000|0
main;last|2.000|0
EOF
}

test_a_callee_as_long_as_its_caller_stays_its_callee() {
    archive run 2 <<'EOF'
0 1 enter wrapper
0 1-2 MPI_Isend isend 1 0 0 8 1
0 2 leave wrapper
0 3-4 MPI_Wait done 1
EOF
    equal "$(show run 'has(dst)' path)" 'wrapper;MPI_Isend'
}

test_peers_are_ranks_of_the_world() {
    archive run 5 <<'EOF'
comm 1 3 1
comm 2 0 1 / 3 2
1 1-2 MPI_Send send 0 1 7 100
1 3-4 MPI_Send send 1 2 0 20
1 5-6 MPI_Send send 4294967294 0 0 999
1 7-9 MPI_Sendrecv send 0 0 1 3; recv 2 0 1 4
1 10 send 0 0 1 2
3 1-2 MPI_Recv recv 1 1 7 100
3 3-4 MPI_Bcast collective bcast 1 1 0 64
2 3-4 MPI_Recv recv 1 2 0 20
EOF
    prints "show run 'has(comm)' rank,kind,path,dst,src,root,tag,comm,bytes" <<'EOF'
1|span|MPI_Send|3|||7|comm 1|100
1|span|MPI_Send|2|||0|comm 2|20
1|flow|MPI_Sendrecv;MPI_Sendrecv|0|||1|MPI_COMM_WORLD|3
1|flow|MPI_Sendrecv;MPI_Sendrecv||2||1|MPI_COMM_WORLD|4
1|flow|message|0|||1|MPI_COMM_WORLD|2
2|span|MPI_Recv||1||0|comm 2|20
3|span|MPI_Recv||1||7|comm 1|100
3|span|MPI_Bcast|||1||comm 1|64
EOF
    prints 'pf-parse run | pf-matrix --dense' <<'EOF'
src|0|1|2|3|4
0|0|0|0|0|0
1|5|0|20|100|0
2|0|0|0|0|0
3|0|0|0|0|0
4|0|0|0|0|0
EOF
    prints "pf-parse run | pf-where 'bytes >= 20' | pf-matrix --value tag --to tsv" <<'EOF'
src|dst|value
1|2|0
1|3|7
EOF
}

test_the_matrix_of_a_long_run_and_its_ratio() {
    needs_otf2
    make-otf2 run 4 200
    equal "$(pf-parse run | pf-matrix --to tsv | tail -n +2 | cut -f 3 | uniq -c | xargs)" '8 409600'
    equal "$(pf-parse run | pf-nest | pf-matrix | pf-ratio -n 2 --to tsv)" \
        "$(pf-parse run | pf-matrix --row rank --col dst --value bytes | pf-where 'has(dst)' |
            pf-ratio -n 2 --to tsv)"
}

test_any_name_of_an_archive_will_do() {
    needs_otf2
    make-otf2 run 3 2
    echo settings >run/scorep.cfg
    pf-parse run/traces.otf2 >anchor.pf
    for name in run run/traces run/traces/; do
        pf-parse "$name" 2>notes | cmp - anchor.pf
        equal "$(cat notes)" ''
    done
    exits 1 'only as a plain file' 'pf-parse <run/traces.otf2'
    exits 2 'input' 'pf-parse run -o run/traces.otf2'
}

test_archives_of_one_process_are_ranked_like_files() {
    archive runs/rank-4 1 <<<'0 1-2 f'
    archive runs/rank-6 1 <<<'0 1-2 f'
    equal "$(show runs 'kind=="span"' rank | xargs)" '4 6'
}

test_threads_shards_and_few_descriptors() {
    needs_otf2
    make-otf2 run 200 3
    pf-parse -j 1 run >whole.pf
    (ulimit -n 32 && pf-parse -j 8 run) | cmp - whole.pf
    for shard in 0 1 2; do
        pf-parse --shard $shard/3 run | pf-nest >"$shard.pf"
    done
    equal "$(pf-where 'kind=="meta"' 1.pf --partial --to jsonl 2>/dev/null | wc -l)" 67
    equal "$(pf-reduce ./?.pf)" "$(pf-nest whole.pf | pf-reduce)"
}

test_a_missing_file_names_its_rank() {
    needs_otf2
    make-otf2 run 4 2
    rm run/traces/1.evt run/traces/2.def
    exits 3 'rank 1: run/traces/1.evt is missing' 'pf-parse run | pf-nest | pf-reduce --by rank'
    grep -q 'rank 2: run/traces/2.def is missing' stderr
    equal "$(grep -c OTF2 stderr)" 0
    equal "$(awk 'NR > 1 { print $NF }' stdout | sort | xargs)" '0 3'
    truncate -s -9 run/traces.def
    exits 1 'run/traces.def is cut short' 'pf-parse run'
    rm run/traces.def
    exits 1 'run/traces.def is missing' 'pf-parse run'
    truncate -s 12 run/traces.otf2
    exits 1 'cannot open this anchor' 'pf-parse run'
    equal "$(wc -l <stderr)" 1
}

finished_calls() {
    pf-nest | pick 'kind=="span" && name!="step" && !open' name,ts,dur
}

# libotf2 takes the stale bytes of its buffer for events.
test_a_cut_file_gives_all_that_is_whole_and_nothing_else() {
    needs_otf2
    make-otf2 run 1 80
    pf-parse run | finished_calls >whole
    local chunk=$((256 * 1024)) last=999999 count
    for size in $(($(stat -c %s run/traces/0.evt) - 2)) $((2 * chunk + 5000)) \
        $(seq $((2 * chunk + 40)) -5 $((2 * chunk - 20))) $(seq 4000 -1 3970) 18 7 0; do
        truncate -s "$size" run/traces/0.evt
        exits 3 'rank 0: run/traces/0.evt is (cut short|empty)' 'pf-parse run'
        finished_calls <stdout >part 2>/dev/null || true
        count=$(wc -l <part)
        head -n "$count" whole | cmp - part
        ((count <= last && count >= size / 60 - 2)) || fail "$count calls in $size bytes"
        last=$count
    done
}

test_a_false_end_is_damage() {
    needs_otf2
    make-otf2 run 2 1
    # The type of the second record, after the chunk's header and a time stamp.
    printf '\2' | dd of=run/traces/1.evt bs=1 seek=27 conv=notrunc status=none
    exits 3 'rank 1: run/traces/1.evt is damaged' 'pf-parse run'
}

test_an_anchor_with_a_wild_count_is_refused() {
    needs_otf2
    make-otf2 run 2 1
    printf '\x7f' | dd of=run/traces.otf2 bs=1 seek=52 conv=notrunc status=none
    exits 1 'anchor file is damaged' 'pf-parse run/traces.otf2'
}

test_damaged_bytes_are_told_or_harmless() {
    needs_otf2
    make-otf2 sound 2 1
    local files=(traces.otf2 traces.def traces/0.evt traces/1.evt traces/0.def) file status
    RANDOM=13
    for _ in $(seq "${FUZZ_ROUNDS:-120}"); do
        rm -rf run && cp -r sound run
        file=run/${files[RANDOM % 5]}
        printf %b "\\x$(printf %x $((RANDOM % 3 ? RANDOM % 32 : RANDOM % 256)))" |
            dd of="$file" bs=1 seek=$((RANDOM % $(stat -c %s "$file"))) conv=notrunc status=none
        status=0
        pf-parse run/traces.otf2 >run.pf 2>notes || status=$?
        [[ $status == [013] ]] || fail "status $status: $(cmp -l "$file" "sound${file#run}"; cat notes)"
        if grep -v '^pf-parse: ' notes; then fail "a raw message"; fi
        ((status == 1)) || exits "$status" '' 'pf-nest run.pf'
    done
}

monitoring() {
    printf '# POINT TO POINT\n%b# COLLECTIVES\nC\t0\t1\t8 bytes\t1 msgs sent\n' "$1"
    printf 'D\tMPI_COMM_WORLD\tprocs: 0,1,2\nO2A\t0\t0 bytes\t0 msgs sent\n'
}

test_open_mpi_monitoring() {
    mkdir run
    monitoring 'E\t0\t1\t100 bytes\t2 msgs sent\t0,1,1\nI\t0\t1\t8 bytes\t1 msgs sent\n# OSC\n' >run/p.0.prof
    monitoring '# OSC\nS\t1\t0\t30 bytes\t1 msgs sent\nR\t1\t0\t5 bytes\t1 msgs sent\n' >run/p.1.prof
    printf '0 50 0\n50 0 1\n0 1 0\n' >run/p_size_all.mat
    prints 'pf-parse run --to tsv' <<'EOF'
src|dst|bytes|messages|traffic
0|1|100|2|external
0|1|8|1|internal
1|0|30|1|put
0|1|5|1|get
EOF
    prints 'pf-parse run | pf-matrix --dense' <<'EOF'
src|0|1|2
0|0|113|0
1|30|0|0
2|0|0|0
EOF
    monitoring 'E\t0\t1\tmany bytes\t2 msgs sent\nE\t0\t2\t1 bytes\t1 msgs sent\n' >bad.prof
    exits 3 'line 2: skipped' 'pf-parse bad.prof'
    head -n 2 run/p.0.prof >cut.prof
    exits 3 'ends before' 'pf-parse cut.prof'
}

test_real_monitoring_files() {
    needs_shared
    equal "$(pf-parse "$SHARED/mosaic/open-mpi" | pf-matrix --to tsv | xargs)" \
        'src dst value 0 1 100 1 2 200 2 3 300 3 0 400'
}

# Each time stamp is rounded to a nanosecond.
test_real_regions() {
    needs_shared && needs_otf2
    for name in $(real_traces regions); do
        pf-parse "$SHARED/otf2/$name" | pf-nest | pf-reduce --by name --to tsv >profile
        awk -F '\t' -v OFS='\t' 'NR > 1 { print $1, $2 }' "$SHARED/otf2/expected/$name.regions.tsv" >"$name"
        awk -F '\t' -v OFS='\t' 'NR > 1 { print $NF, $1 }' profile >actual
        agrees 0 0 "$name" actual
        awk -F '\t' 'NR > 1 { print $1 " total\t" $5 "\n" $1 " self\t" $6 }' \
            "$SHARED/otf2/expected/$name.regions.tsv" >"$name"
        awk -F '\t' 'NR > 1 { printf "%s total\t%.0f\n%s self\t%.0f\n", $NF, $2 * 1000, $NF, $3 * 1000 }' \
            profile >actual
        agrees 30 0 "$name" actual
    done
}

test_real_matrices() {
    needs_shared && needs_otf2
    for name in $(real_traces matrix); do
        pf-parse "$SHARED/otf2/$name" >run.pf
        diff <(cut -f 1,2,4 "$SHARED/otf2/expected/$name.matrix.tsv" | tail -n +2) \
            <(pf-matrix run.pf --to tsv | tail -n +2)
        diff <(cut -f 1-3 "$SHARED/otf2/expected/$name.matrix.tsv" | tail -n +2) \
            <(pf-where 'has(dst)' run.pf | pf-matrix --row rank --col dst --to tsv | tail -n +2)
    done
}

test_real_collectives() {
    needs_shared && needs_otf2
    for name in $(real_traces collectives); do
        diff <(tail -n +2 "$SHARED/otf2/expected/$name.collectives.tsv" | sort) \
            <(show "$SHARED/otf2/$name" 'has(args.sent)' name,rank,args.sent,args.received |
                awk -v OFS='\t' '{ k = toupper(substr($1, 5)) OFS $2; n[k]++; s[k] += $3; r[k] += $4 }
                    END { for (k in n) print k, n[k], s[k], r[k] }' | sort)
    done
}

test_real_counts_of_messages() {
    needs_shared && needs_otf2
    tail -n +2 "$SHARED/otf2/expected/summary.tsv" | while read -r name _ ranks _ _ _ strays sends receives _; do
        pf-parse "$SHARED/otf2/$name" | pf-nest >run.pf
        equal "$name $(pf-info run.pf --to tsv | awk -F '\t' 'NR > 1 { n += $11 } END { print NR - 1, n }')" \
            "$name $ranks $strays"
        pf-cat run.pf --to jsonl >run.jsonl
        equal "$name $(grep -c '"dst":' run.jsonl) $(grep -c '"src":' run.jsonl)" "$name $sends $receives"
    done
}

test_skew_lines_up_by_communicator() {
    archive run 4 <<'EOF'
comm 1 0 2
comm 2 1 3
0 10-11 MPI_Allreduce collective allreduce 1 9 8 8
2 10-11 MPI_Allreduce collective allreduce 1 9 8 8
1 10-71 MPI_Allreduce collective allreduce 2 9 8 8
3 70-71 MPI_Allreduce collective allreduce 2 9 8 8
EOF
    equal "$(pf-parse run | pf-nest | pf-skew --to tsv | cut -f 1,4 | sed -n 2p | xargs)" '3 60.000'
}
