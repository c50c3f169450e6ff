# shellcheck shell=bash
# What a timer costs the program that uses it, and the readers of timer logs and MindData profiles.

bench_overhead() {
    local threads pairs=$((3 * SPANS))
    for threads in 1 2; do
        peer "two clock reads, threads: $threads" "timer-cost clock $threads $pairs"
        measure "start and stop" "timer-cost timer $threads $pairs"
        as_long_as_peer 2
        measure "start and stop with a suffix" "timer-cost suffix $threads $pairs"
        as_long_as_peer 2
    done
}

bench_step() {
    peer "1000 times time(1)" 'for _ in {1..1000}; do /usr/bin/time -a -o times true; done'
    measure "1000 times pf-time" 'for _ in {1..1000}; do command pf-time --log job.pfw step -- true; done'
    as_long_as_peer
}

# job_log LINES REPORTS: chatter, and then the reports of so many ranks.
job_log() {
    awk -v lines="$1" -v reports="$2" 'BEGIN {
        for (i = 0; i < lines; i++)
            printf "Iteration %d of the solver has the residual %e\n", i, 1 / (i + 1)
        for (i = 0; i < reports; i++) {
            print "\ncr_info:"
            for (j = 1; j <= 30; j++) {
                t = (1 + i / reports) / j
                printf "name %-30s n %9d tmin %e tmax %e tavg %e tsum %e\n", "part" j, 1, t, t, t, t
            }
            print ""
        }
    }'
}

bench_log() {
    local shape log
    for shape in "$SPANS 4" "0 $((SPANS / 300))"; do
        # shellcheck disable=SC2086 # two numbers
        log=$(cached "job-${shape/ /-}.log" job_log $shape)
        peer awk "awk '/^name/ { n[\$2] += \$4; sum[\$2] += \$NF } END { for (k in n) print k, n[k], sum[k] }' $log"
        measure "pf, ${shape% *} lines and ${shape#* } reports" "pf-parse $log | pf-reduce --to cr"
        faster_than_peer
    done
}

# samples COUNT: a pipeline of one operator.
samples() {
    printf '{"op_info":[{"metrics":{"output_queue":{"length":128,"size":[0'
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) printf ",%d", i * 7 % 129 }'
    echo ']}},"num_workers":1,"op_id":0,"op_type":"GeneratorOp"}]}'
}

batches() {
    awk -v count="$1" 'BEGIN { for (i = 1; i <= count; i++) printf "0 %d %d %d %d\n", i % 3, i, i % 50, i }'
}

bench_minddata() {
    local queue lines
    queue=$(cached "samples-$SPANS" samples $((3 * SPANS)))
    lines=$(cached "batches-$SPANS" batches "$SPANS")
    peer yajl "yajl-pass <$queue"
    measure "pf-parse, $((3 * SPANS)) samples" "pf-parse $queue"
    as_long_as_peer
    within_mb pf-parse 32

    prepare "cp $ROOT/examples/minddata/*.json . && ln -s $lines device_queue_profiling_0.txt"
    peer awk "awk '{ n[\$2]++; sum[\$2] += \$4 } END { for (k in n) print sum[k] / n[k] }' $lines"
    measure "pf, $SPANS lines" 'pf-parse ./*_0.* | pf-bottleneck'
    faster_than_peer
}
