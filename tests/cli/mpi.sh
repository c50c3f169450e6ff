# shellcheck shell=bash
# Who waits for whom in an MPI run, and its critical path.
# shellcheck source=tests/mpi.sh
. "$ROOT/tests/mpi.sh"

linked() {
    pf-parse "$1" | pf-nest | pf-link
}

waits() {
    linked run | pick 'has(wait)' rank,name,wait,cause,waits_for
}

test_late_senders_and_receivers() {
    archive run 3 <<'EOF'
0 50-51 MPI_Send send 1 0 7 8
1 10-52 MPI_Recv recv 0 0 7 8
1 60-95 MPI_Ssend send 2 0 7 8
2 90-96 MPI_Recv recv 1 0 7 8
0 100-101 MPI_Send send 2 0 7 8
2 150-151 MPI_Recv recv 0 0 7 8
EOF
    prints waits <<'EOF'
1|MPI_Recv|40.000|late_sender|0
1|MPI_Ssend|30.000|late_receiver|2
EOF
    prints 'linked run | pf-matrix --row rank --col waits_for --value wait --to tsv' <<'EOF'
src|dst|value_us
1|0|40.000
1|2|30.000
EOF
    equal "$(linked run | pf-link | pick 'has(wait)' rank,name,wait,cause,waits_for)" "$(waits)"
}

test_messages_match_by_communicator_tag_and_order_of_posting() {
    archive run 2 <<'EOF'
comm 1 1 0
0 10-11 MPI_Send send 1 0 3 8
0 20-21 MPI_Send send 0 1 3 8
0 30-31 MPI_Send send 1 0 4 8
0 70-71 MPI_Send send 1 0 3 8
1 1-2 MPI_Irecv post 100
1 3-4 MPI_Irecv post 200
1 5-72 MPI_Wait irecv 0 0 3 8 200
1 73-74 MPI_Wait irecv 0 0 3 8 100
1 75-76 MPI_Recv recv 0 0 4 8
1 77-78 MPI_Recv recv 1 1 3 8
EOF
    equal "$(waits | xargs)" '1 MPI_Wait 65.000 late_sender 0'
}

test_a_call_has_its_longest_wait_and_a_test_has_none() {
    archive run 4 <<'EOF'
0 1-2 MPI_Irecv post 1
0 3-4 MPI_Irecv post 2
0 5-6 MPI_Isend isend 3 0 0 8 3
0 10-100 MPI_Waitall irecv 1 0 0 8 1; irecv 2 0 0 8 2; done 3
1 60-61 MPI_Send send 0 0 0 8
2 40-41 MPI_Send send 0 0 0 8
3 90-91 MPI_Recv recv 0 0 0 8
0 110-110 MPI_Isend isend 1 0 0 8 3
0 110-110 MPI_Isend isend 2 0 0 8 1
0 110-150 MPI_Waitall done 1; done 3
1 120-121 MPI_Recv recv 0 0 0 8
2 140-141 MPI_Recv recv 0 0 0 8
3 200-201 MPI_Irecv post 1
3 202-230 MPI_Test irecv 2 0 0 8 1
2 220-221 MPI_Send send 3 0 0 8
EOF
    prints waits <<'EOF'
0|MPI_Waitall|50.000|late_sender|1
0|MPI_Waitall|30.000|late_receiver|2
EOF
}

test_threads_of_a_rank_share_a_channel() {
    archive run 2 <<'EOF'
0.1 10-11 MPI_Send send 1 0 0 8
0 50-51 MPI_Send send 1 0 0 8
1 5-12 MPI_Recv recv 0 0 0 8
1 20-52 MPI_Recv recv 0 0 0 8
EOF
    equal "$(waits | cut -f 3 | xargs)" '5.000 30.000'
}

test_collectives_wait_by_their_kind_and_communicator() {
    archive run 4 <<'EOF'
comm 1 3 0
0 10-50 MPI_Barrier collective barrier 1 9 0 0
3 40-50 MPI_Barrier collective barrier 1 9 0 0
0 100-130 MPI_Bcast collective bcast 0 2 0 8
1 125-130 MPI_Bcast collective bcast 0 2 0 8
2 120-121 MPI_Bcast collective bcast 0 2 24 0
3 115-130 MPI_Bcast collective bcast 0 2 0 8
0 200-260 MPI_Reduce collective reduce 0 0 8 32
1 250-251 MPI_Reduce collective reduce 0 0 8 0
2 207-208 MPI_Reduce collective reduce 0 0 8 0
3 230-231 MPI_Reduce collective reduce 0 0 8 0
0 300-320 MPI_Allreduce collective allreduce 1 9 8 8
3 311-320 MPI_Allreduce collective allreduce 1 9 8 8
0 400-420 MPI_Alltoallv collective alltoallv 1 9 8 8
3 411-420 MPI_Alltoallv collective alltoallv 1 9 8 8
0 500-600 MPI_Finalize
3 590-600 MPI_Finalize
EOF
    prints waits <<'EOF'
0|MPI_Barrier|30.000|wait_barrier|3
0|MPI_Bcast|20.000|late_broadcast|2
0|MPI_Reduce|7.000|early_reduce|2
0|MPI_Allreduce|11.000|wait_nxn|3
3|MPI_Bcast|5.000|late_broadcast|2
EOF
    exits 0 '2 of 5 collectives lack some' "pf-parse run | pf-nest | pf-where 'rank != 1' | pf-link"
}

# The clock of rank 1 is 7 ms ahead, and that of rank 2, which never meets rank 0, is 2 ms ahead.
test_clocks_are_aligned_across_communicators() {
    archive run 3 <<'EOF'
comm 1 0 1
comm 2 1 2
0 100-200 MPI_Barrier collective barrier 1 9 0 0
1 7150-7200 MPI_Barrier collective barrier 1 9 0 0
1 7300-7400 MPI_Barrier collective barrier 2 9 0 0
2 2390-2400 MPI_Barrier collective barrier 2 9 0 0
0 500-901 MPI_Recv recv 2 0 0 8
2 2900-2901 MPI_Send send 0 0 0 8
EOF
    exits 0 'up to 7.00 ms, which is how far rank 0 was behind rank 1' 'linked run'
    prints 'pick "has(wait)" rank,ts,offset,wait,waits_for <stdout' <<'EOF'
0|7100.000|0.000|50.000|1
0|7500.000|400.000|400.000|2
1|7300.000|150.000|90.000|2
EOF
    equal "$(pf-info stdout --to tsv | cut -f 5 | xargs)" 'ts_us 7100.000 7150.000 7390.000'
    mv stdout run.pf
    equal "$(pf-link run.pf 2>&1 >/dev/null)" ''
}

test_clocks_that_nearly_agree_move_no_further_than_they_must() {
    archive run 2 <<'EOF'
0 100-5000 MPI_Barrier collective barrier 0 9 0 0
1 50-97 MPI_Barrier collective barrier 0 9 0 0
EOF
    exits 0 'up to 3.00 us' 'linked run'
    rm -r run
    archive run 2 <<'EOF'
0 100-110 MPI_Barrier collective barrier 0 9 0 0
1 90-95 MPI_Barrier collective barrier 0 9 0 0
0 190-195 MPI_Barrier collective barrier 0 9 0 0
1 200-210 MPI_Barrier collective barrier 0 9 0 0
EOF
    exits 0 'drift apart' 'linked run'
    equal "$(waits 2>/dev/null | cut -f 3 | xargs)" '5.000 5.000'
}

test_what_cannot_be_matched_is_told() {
    archive run 2 <<'EOF'
0 30-31 MPI_Send send 1 0 0 8
0 40-41 MPI_Isend isend 1 0 0 8 1
1 10-20 MPI_Recv recv 0 0 0 8
1 50-51 MPI_Recv recv 0 0 9 8
EOF
    exits 0 '1 send and 1 receive have no other end.*1 message matched' 'linked run'
    grep -q '1 of 1 messages arrived before they were sent' stderr
    equal "$(waits 2>/dev/null | xargs)" '1 MPI_Recv 10.000 late_sender 0'
    exits 0 'put pf-link in front' "pf-parse run | pf-nest | pf-where 'ts > 15us' | pf-link"
    cp -r run again
    exits 1 'link each run by itself' 'pf-parse run again | pf-nest | pf-link'
}

test_spilling_and_threads_change_nothing() {
    needs_otf2
    make-otf2 run 6 300
    pf-parse run | pf-nest >run.pf
    pf-link -j 1 run.pf >one.pf 2>notes
    equal "$(cat notes)" ''
    pf-link -j 4 --mem 2M run.pf | cmp - one.pf
}

test_real_wait_states() {
    needs_shared && needs_otf2
    for name in $(real_traces waits); do
        awk -F '\t' 'NR == 1 { gsub(/_ns/, ""); split($0, causes) }
            NR > 1 { for (i = 2; i <= NF; i++) print $1, causes[i] "\t" $i }' \
            "$SHARED/otf2/expected/$name.waits.tsv" >"$name"
        linked "$SHARED/otf2/$name" | pick 'has(wait)' rank,cause,wait |
            awk '{ printf "%s %s\t%.0f\n", $1, $2, $3 * 1000 }' >actual
        agrees 1000 0.001 "$name" actual
    done
}

test_real_matches() {
    needs_shared && needs_otf2
    tail -n +2 "$SHARED/otf2/expected/summary.tsv" | while read -r name _ _ _ _ _ _ sends receives matched _; do
        linked "$SHARED/otf2/$name" 2>notes >/dev/null
        if ((sends + receives > 2 * matched)); then
            grep -q "$((sends - matched)) sends and $((receives - matched)) rec.* $matched messages matched" notes
        elif grep 'no other end' notes; then
            fail "in $name"
        fi
    done
}

# sum_of CAUSE: in milliseconds, from linked records.
sum_of() {
    pick "cause==\"$1\"" wait | awk '{ sum += $1 } END { printf "%.0f\n", sum / 1000 }'
}

test_real_clocks_that_disagree() {
    needs_shared && needs_otf2
    exits 0 'aligned the ranks' "linked $SHARED/otf2/eztrace-late"
    late=$(sum_of late_sender <stdout)
    ((late >= 475 && late <= 525)) || fail "late senders cost $late ms"
}

test_a_run_that_eztrace_records() {
    needs_otf2
    command -v eztrace >/dev/null || skip "no eztrace"
    cat >late.c <<'EOF'
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, data[25] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 4; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) {
            usleep(200000);
            MPI_Send(data, 25, MPI_INT, 0, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(data, 25, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    return MPI_Finalize();
}
EOF
    mpicc late.c -o late
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    mpirun --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo \
        --mca mpi_yield_when_idle 1 --mca pml_monitoring_enable 2 \
        --mca pml_monitoring_enable_output 3 --mca pml_monitoring_filename counts \
        -n 2 eztrace -t openmpi ./late >log 2>&1 || fail "$(cat log)"
    equal "$(pf-parse late_trace | pf-matrix --to tsv | xargs)" 'src dst value 1 0 400'
    linked late_trace >run.pf
    equal "$(pick 'cause=="late_sender"' rank,waits_for <run.pf | uniq | xargs)" '0 1'
    late=$(sum_of late_sender <run.pf)
    ((late >= 600)) || fail "late senders cost $late ms"
    sent=$(pf-parse counts.*.prof | pick 'src==1 && traffic=="external"' bytes)
    ((sent >= 400)) || fail "Open MPI counted $sent bytes"
}

relay() {
    archive run 3 <<'EOF'
0 10 enter main
0 10-40 load
0 40-42 MPI_Send send 1 0 0 8
0 42-101 MPI_Barrier collective barrier 0 9 0 0
0 101-130 MPI_Finalize
0 130 leave main
1 4-45 MPI_Recv recv 0 0 0 8
1 47-100 solve
1 100-102 MPI_Barrier collective barrier 0 9 0 0
1 102-128 MPI_Finalize
2 4-103 MPI_Barrier collective barrier 0 9 0 0
2 103-125 save
2 125-127 MPI_Finalize
2.1 4-140 helper
EOF
}

test_the_critical_path_crosses_ranks() {
    relay
    exits 0 'started 6.00 us after the first' 'linked run | pf-critical'
    prints "pick 'kind==\"span\"' rank,path,ts,dur <stdout" <<'EOF'
0|main;load|10.000|30.000
1|MPI_Recv|40.000|5.000
1|(untraced)|45.000|2.000
1|solve|47.000|53.000
2|MPI_Barrier|100.000|3.000
2|save|103.000|22.000
0|main;MPI_Finalize|125.000|5.000
0|(untraced)|130.000|10.000
EOF
    mv stdout path.pf
    equal "$(pf-cat --to chrome path.pf | jq '[.traceEvents[] | select(.ph == "X") | .pid] | unique | length')" 3
    equal "$(pf-tree path.pf --to tsv | grep -c solve)" 1
    exits 1 'a filter has dropped' "linked run | pf-where 'rank != 1' | pf-critical"
}

test_the_critical_path_of_a_window() {
    relay
    prints "linked run | pf-clip --start 20us --end 60us --zero first | pf-critical | pick 'kind==\"span\"' rank,name,dur" <<'EOF'
0|load|16.000
1|MPI_Recv|5.000
1|(untraced)|2.000
1|solve|17.000
EOF
}

test_real_critical_paths() {
    needs_shared && needs_otf2
    for name in $(real_traces scalasca); do
        awk -F '\t' '$1 == "critical_path" { print $2 "\t" $4 }' "$SHARED/otf2/expected/$name.scalasca.tsv" >"$name"
        linked "$SHARED/otf2/$name" | pf-critical | pick 'kind=="span"' rank,dur |
            awk '{ printf "%s\t%.0f\n", $1, $2 * 1000 }' >actual
        agrees "$(awk '{ sum += $2 } END { print sum / 50 }' "$name")" 0 "$name" actual
    done
}

# arrows: of the export on standard input, where and when each starts and ends.
arrows() {
    jq -r '[.traceEvents[] | select(.ph == "s" or .ph == "f")] | group_by(.id)[] |
        sort_by(.ph) | reverse | map("\(.ph) \(.pid) \(.ts)") | join(" ")' | sort
}

test_messages_are_exported_as_flows() {
    archive run 2 <<'EOF'
0 10-11 MPI_Send send 1 0 0 8
0 20-21 MPI_Isend isend 1 0 0 16 1
0 30-31 MPI_Send send 1 0 5 8
1 1-2 MPI_Irecv post 1
1 3-4 MPI_Irecv post 2
1 5-25 MPI_Waitall irecv 0 0 0 16 2; irecv 0 0 0 8 1
EOF
    prints 'pf-parse run | pf-cat --to chrome | arrows' <<'EOF'
s 0 10 f 1 24.999
s 0 20 f 1 24.999
EOF
    equal "$(pf-parse run | pf-cat --to chrome | pf-parse | pick 'name=="MPI_Isend"' bytes,args.dst | xargs)" '16 1'
    equal "$(linked run 2>/dev/null | pf-where 'ts > 15us' | pf-cat --to chrome | arrows)" 's 0 20 f 1 24.999'
    exits 0 'none has an arrow' "pf-parse run | pf-where 'ts > 15us' | pf-cat --to chrome"
}

test_a_timeline_draws_messages_and_waits() {
    command -v pf-timeline >/dev/null || skip "no pictures"
    relay
    linked run >run.pf
    pf-timeline run.pf -o plain.svg
    pf-timeline run.pf --messages -o lines.svg
    equal "$(($(grep -c 'stroke-width' lines.svg) - $(grep -c 'stroke-width' plain.svg || true)))" 1
    pf-timeline run.pf --waits -o waits.svg
    equal "$(grep -o 'waiting for a rank[^<]*' waits.svg | grep -o '[0-9.]* us' | xargs)" '58.0 us 36.0 us 96.0 us'
    exits 1 'put that in front' 'pf-parse run | pf-nest | pf-timeline --waits -o x.png'
    make-otf2 ring 4 100
    exits 0 'drew [0-9]{4} of 25600 messages' 'linked ring | pf-timeline --messages --waits -o ring.png'
}

test_the_example_is_what_its_recipe_makes() {
    heat_example heat
    cmp <(pf-parse heat) <(cd "$ROOT/examples" && pf-parse heat)
}

test_threads_may_take_turns_at_collectives() {
    archive run 2 <<'EOF'
0.1 10-50 MPI_Barrier collective barrier 0 9 0 0
0 100-200 MPI_Allreduce collective allreduce 0 9 8 8
0.2 290-300 MPI_Barrier collective barrier 0 9 0 0
1 40-50 MPI_Barrier collective barrier 0 9 0 0
1 170-200 MPI_Allreduce collective allreduce 0 9 8 8
1 210-300 MPI_Barrier collective barrier 0 9 0 0
EOF
    equal "$(waits 2>&1 | sort | xargs)" \
        '0 MPI_Allreduce 70.000 wait_nxn 1 0 MPI_Barrier 30.000 wait_barrier 1 1 MPI_Barrier 80.000 wait_barrier 0'
    equal "$(pf-parse run | pf-nest | pf-skew --by rank -b | pick 'has(cost)' rank,cost | xargs)" '1 100.000 0 80.000'
}

test_a_cancelled_send_meets_no_receive() {
    archive run 2 <<'EOF'
0 10-11 MPI_Isend isend 1 0 0 8 1
0 12-13 MPI_Wait cancel 1
0 20-20 MPI_Isend isend 1 0 0 8 1
0 20-21 MPI_Wait cancel 1
0 50-51 MPI_Send send 1 0 0 8
0 60-61 MPI_Put put 1 64
1 5-52 MPI_Recv recv 0 0 0 8
EOF
    equal "$(waits 2>&1 | xargs)" '1 MPI_Recv 45.000 late_sender 0'
    exits 0 '2 cancelled sends' 'pf-parse run | pf-matrix'
    grep -q '1 one-sided put or get' stderr
}

test_calls_whose_waits_are_not_judged_are_told() {
    archive run 2 <<'EOF'
comm 1 0 / 1
0 10-50 MPI_Barrier collective barrier 1 9 0 0
1 40-50 MPI_Barrier collective barrier 1 9 0 0
0 60-61 MPI_Iallreduce
0 62-63 MPI_Iallreduce
0 70-71 MPI_Comm_rank
1 60-90 MPI_Win_fence
EOF
    exits 0 '5 calls .* MPI_Barrier, MPI_Iallreduce, MPI_Win_fence$' 'linked run'
}

test_a_rank_that_finished_does_not_end_early() {
    archive run 3 <<'EOF'
0 0-70 main
1 0-100 main
2 0-100 main
EOF
    equal "$(pf-parse run | pf-info -b | pick 'rank == 0' rank,problem | xargs)" 0
}

test_an_exchange_with_no_message_is_told() {
    archive run 2 <<'EOF'
0 10-11 MPI_Send send 1 0 0 8
1 5-12 MPI_Recv recv 0 0 0 8
0 20-30 MPI_Sendrecv
EOF
    exits 0 'no message for 1 call of MPI_Sendrecv' 'pf-parse run | pf-matrix'
    exits 0 '1 call may hold waiting .* MPI_Sendrecv$' 'linked run'
}

test_kernels_meet_their_launches_by_call_site() {
    archive run 1 <<'EOF'
0.1 0-10 hipLaunchKernel site 7
0 20-30 hipLaunchKernel site 8
0 40-50 hipLaunchKernel site 7
0 60-400 hipDeviceSynchronize
0 400-500 save
0.9 15-100 a site 7
0.9 100-200 b site 8
0.9 200-398 a site 7
EOF
    equal "$(linked run | pick 'has(device)' name,launch_delay | xargs)" 'a 5.000 b 70.000 a 150.000'
    equal "$(linked run | pf-critical | pick 'dur > 50us' name | sort | xargs)" 'a a b save'
}

test_skew_by_communicator_survives_an_export() {
    archive run 4 <<'EOF'
comm 1 0 1
comm 2 2 3
0 10-100 MPI_Barrier collective barrier 1 9 0 0
1 70-100 MPI_Barrier collective barrier 1 9 0 0
2 0-9 MPI_Barrier collective barrier 2 9 0 0
3 0-9 MPI_Barrier collective barrier 2 9 0 0
2 10-19 MPI_Barrier collective barrier 2 9 0 0
3 10-19 MPI_Barrier collective barrier 2 9 0 0
EOF
    for rank in 0 1 2 3; do
        pf-parse run | pf-where "rank == $rank" | pf-cat --to chrome >rank$rank.json
    done
    equal "$(pf-parse rank?.json | pf-nest | pf-skew -b | pick 'cost > 0us' rank,cost | xargs)" '1 60.000'
    sed -i 's/"comm":/"other":/g' rank?.json
    exits 0 'names no communicators' 'pf-parse rank?.json | pf-nest | pf-skew'
}

test_clipping_trims_a_wait_with_its_call() {
    archive run 2 <<'EOF'
0 0-100 MPI_Recv recv 1 0 0 8
1 0-70 solve
1 70-71 MPI_Send send 0 0 0 8
EOF
    linked run >run.pf
    equal "$(pf-clip --zero first --start 40us run.pf | pick 'has(wait)' dur,wait | xargs)" '60.000 30.000'
    equal "$(pf-clip --zero first --end 20us run.pf | pick 'has(wait)' dur,wait | xargs)" '20.000 20.000'
    equal "$(pf-clip --zero first --start 80us run.pf | pick 'has(wait)' dur,wait | xargs)" '20.000 0.000'
    equal "$(pf-clip --zero first --start 40us run.pf | pf-cat --to chrome | arrows)" 's 1 70 f 0 99.999'
}
