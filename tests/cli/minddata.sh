# shellcheck shell=bash
# MindData profiles, and pf-bottleneck.

SUMMARY=minddata_pipeline_summary

# profile 'ID TYPE WORKERS CPU QUEUE CHILDREN'...: device 0 in the folder p. A queue holds 100 and is
# given by its sizes, or - for none.
profile() {
    local op id type workers cpu queue children ops='' cpus=''
    for op; do
        read -r id type workers cpu queue children <<<"$op"
        [ "$queue" = - ] && queue=null || queue="{\"output_queue\":{\"length\":100,\"size\":[$queue]}}"
        ops+=",{\"children\":[$children],\"metrics\":$queue,\"num_workers\":$workers,\"op_id\":$id,\"op_type\":\"${type}Op\"}"
        cpus+=",{\"metrics\":{\"sys_utilization\":[0],\"user_utilization\":[$cpu]},\"op_id\":$id}"
    done
    mkdir -p p
    echo "{\"op_info\":[${ops#,}]}" >p/pipeline_profiling_0.json
    echo "{\"cpu_processor_num\":8,\"op_info\":[${cpus#,}]}" >p/minddata_cpu_utilization_0.json
    printf '1 16 %d 0 %d\n' 1 100 2 110 3 125 >p/dataset_iterator_profiling_0.txt
}

# key KEY: that list of the summary of the folder p.
key() {
    pf-parse p | pf-bottleneck --summary . >/dev/null
    jq -c ".$1" ${SUMMARY}_0.json
}

example() {
    cp -r "$ROOT/examples/minddata" p
}

test_summaries_equal_the_originals() {
    needs_shared
    for expected in "$SHARED"/minddata/*/expected/*.json; do
        set=${expected%/expected/*} name=$(basename "$expected" .json)
        pf-parse "$set" | pf-bottleneck --summary . >/dev/null
        # The original's bugs: a queue without samples is -100/length full, and two means are mixed.
        mend='s/-0\.78/-1/g; s/-6\.25/-1/; s/23\.387/8.411/'
        words='s/, "(cpu|queue)_analysis_details.*/}/'
        diff <(sed -E "$mend; $words" "$expected") <(sed -E "$words" "$name.json")
        diff <(sed "$mend;14q" "${expected%json}csv") <(sed 14q "$name.csv")
        diff <(jq -r 'keys_unsorted[]' "$name.json") <(cut -d, -f1 "$name.csv")
        echo "${set##*/} $(jq -r '.bottleneck_warning[0]' "$name.json")" >>blamed
    done
    prints 'sort blamed' <<EOF
basic Generator(id=4)
empty-samples null
healthy null
op-count-mismatch null
sequential Generator(id=2)
v2-data-queue Map(id=3)
v2-iterator Generator(id=2)
zip Map(id=4)
EOF
}

test_remarks_are_on_the_operators_that_the_original_picks() {
    needs_shared
    subjects='[.cpu_analysis_details, .queue_analysis_details] | map(map(scan("\\w+\\(id=\\d+")))'
    for set in basic sequential v2-iterator zip; do
        pf-parse "$SHARED/minddata/$set" | pf-bottleneck --summary $set >/dev/null
        jq "$subjects" "$SHARED/minddata/$set"/expected/*.json >expected
        jq "$subjects" $set/*.json | diff expected -
    done
}

test_sets_that_crash_the_original() {
    needs_shared
    answer() { exits "$1" "$2" "pf-parse $SHARED/minddata/$3 | pf-bottleneck --to table"; }
    for set in four-column-trace missing-size; do
        answer 0 '' $set
        grep -q 'Bottleneck: Generator(id=2)' stdout
    done
    answer 0 'has 5 operators .* has 1 \(1\); with this mismatch' mindinsight-0
    answer 0 'has 5 operators .* has 1 \(1\); with this mismatch' mindinsight-1
    answer 3 'minddata_cpu_utilization_0.json is missing' mindinsight-pipeline-only
    grep -q '^  Shuffle(id=1) ' stdout
}

test_the_tree_and_the_rows() {
    profile '0 Batch 2 10 0,0,3 7' '7 Generator 1 90 0,1'
    prints 'pf-parse p | pf-bottleneck --to table' <<EOF
Device 0 of p/: 12.5 ms per batch

operator             workers  cpu_pct  worker_pct  queue  capacity  full_pct  empty_pct
Batch(id=0)                2       10           5      1       100         1      66.67
  Generator(id=7) *        1       90          90    0.5       100       0.5         50

* Bottleneck: Generator(id=7) runs at 90% CPU per worker and can go no faster. Raise its num_parallel_workers above 1 or give it less work per row.
- Batch(id=0) leaves its 2 workers mostly idle at 5% CPU each: fewer would do.
- Generator(id=7) is a slow source that keeps its queue only 0.5% full: try num_parallel_workers above 1.
EOF
    prints 'pf-parse p | pf-nest | pf-bottleneck | cut -f 1-12' <<EOF
device|id|name|parent|workers|cpu_pct|worker_pct|queue|capacity|full_pct|empty_pct|bottleneck
0|0|Batch||2|10|5|1|100|1|66.67|0
0|7|Generator|0|1|90|90|0.5|100|0.5|50|1
EOF
}

test_the_layout_of_the_summary() {
    profile '0 Zip 1 0 - 1,2' '1 CSV 2 61 99,100' '2 CSV 1 40 60'
    pf-parse p | pf-bottleneck --summary out >/dev/null
    printf %s '{"pipeline_ops": ["Zip(id=0)", "CSV(id=1)", "CSV(id=2)"], "op_names": ["Zip", "CSV", "CSV"], ' \
        '"op_ids": [0, 1, 2], "num_workers": [1, 2, 1], "queue_average_size": [-1, 99.5, 60.0], ' \
        '"queue_utilization_pct": [-1, 99.5, 60.0], "queue_empty_freq_pct": [-1, 0.0, 0.0], ' \
        '"children_ids": [[1, 2], [], []], "parent_id": [-1, 0, 0], "avg_cpu_pct": [0.0, 61.0, 40.0], ' \
        '"per_batch_time": [12.5], "per_pipeline_time": [-1], "per_push_queue_time": [-1], ' \
        '"avg_cpu_pct_per_worker": [0.0, 30.5, 40.0]}' | cmp - out/${SUMMARY}_0.json
    equal "$(sed -n 8p out/${SUMMARY}_0.csv)" $'children_ids,"[1, 2]",[],[]\r'
}

test_who_is_blamed() {
    blamed() { profile "${@:2}" && equal "$(key 'bottleneck_warning[0]')" "$1"; }
    blamed null '0 Map 1 75 50 1' '1 CSV 1 20 50'
    blamed '"Map(id=0)"' '0 Map 1 76 50 1' '1 CSV 1 99 50'
    blamed '"Map(id=0)"' '0 Map 1 19 50 1' '1 CSV 1 30 9'
    blamed null '0 Map 1 19 60 1' '1 CSV 1 30 10'
    blamed '"Map(id=0)"' '0 Map 1 19 61 1' '1 CSV 1 30 10'
    blamed '"CSV(id=2)"' '0 Batch 1 5 0 1' '1 Map 1 5 0 2' '2 CSV 1 99 0'
    blamed '"Batch(id=0)"' '0 Batch 1 5 0 1' '1 Zip 1 0 - 2,3' '2 CSV 1 30 99' '3 CSV 1 30 0'
    blamed '"CSV(id=3)"' '0 Batch 1 5 0 1' '1 Zip 1 0 - 2,3' '2 CSV 1 30 99' '3 CSV 1 99 0'
    blamed null '0 DataQueue 1 1 - 1' '1 Shuffle 1 99 0 2' '2 CSV 1 30 0'
    equal "$(key 'queue_analysis_details[0][:15]')" '"DataQueue(id=0)"'
}

test_batch_times() {
    profile '0 CSV 1 30 50'
    printf '%s\n' '0 1 1 9 100' '0 2 1 99 100' '0 0 1 90 100' '1 8 1 0 100' '' \
        '0 1 2 1 150' '0 2 2 7 150' '0 0 2 6 150' '1 8 2 0 150' >p/dataset_iterator_profiling_0.txt
    times='per_batch_time + .per_pipeline_time + .per_push_queue_time'
    equal "$(key "$times")" '[7,6,1]'
    printf '%s\r\n' '0 2 1 50' '0 2 2 1' '0 2 3 1' '0 2 4 2' '1 8 4 0' >p/device_queue_profiling_0.txt
    equal "$(key "$times")" '[1.333,-1,-1]'
}

test_any_layout_and_compression() {
    example
    pf-parse p | pf-bottleneck >clean
    grep -q $'\tMap\t.*\t1\tp/\t' clean
    for file in p/*.json; do
        { printf '\xef\xbb\xbf' && jq '.op_info |= (reverse | map(to_entries | reverse | from_entries))' "$file"; } |
            sed 's/Op"/"/' | zstd -q >"$file.zst"
        rm "$file"
    done
    gzip p/*.txt
    pf-parse p | pf-bottleneck --summary p | cmp - clean
    pf-parse p 2>messages | pf-bottleneck | cmp - clean
    [ ! -s messages ]
}

test_devices() {
    example
    for file in p/*; do cp "$file" "${file/_0./_12.}"; done
    equal "$(pf-parse p | pf-bottleneck --summary all | cut -f 1 | uniq | xargs)" 'device 0 12'
    cmp all/${SUMMARY}_0.csv all/${SUMMARY}_12.csv
    equal "$(pf-parse --device 12 p | pf-bottleneck | cut -f 1 | uniq | xargs)" 'device 12'
    equal "$(pf-parse --device 0 p/* | pf-bottleneck | cut -f 1 | uniq | xargs)" 'device 0'
    cp -r p q
    exits 1 'both have a device 0' 'pf-parse p q | pf-bottleneck --summary .'
}

test_missing_and_mismatched_files() {
    profile '0 Batch 1 5 0 1' '1 CSV 1 99 0'
    sed -i 's/"op_id":1/"op_id":2/' p/minddata*
    exits 0 'has 2 operators \(0 1\).* has 2 \(0 2\)' 'pf-parse p | pf-bottleneck'
    equal "$(key 'avg_cpu_pct + [.avg_cpu_pct_per_worker]')" '[5,99,null]'
    rm p/dataset*
    exits 3 'p/dataset_iterator_profiling_0.txt is missing' 'pf-parse p | pf-bottleneck'
    rm p/pipeline*
    exits 1 'p/pipeline_profiling_0.json is missing' 'pf-parse p | pf-bottleneck'
    exits 1 'no MindData profile' "trace 'X a 0 1' | pf-parse | pf-bottleneck"
}

test_damage() {
    broken() { profile "${@:3}" && exits "$1" "$2" 'pf-parse p | pf-bottleneck'; }
    broken 1 'in a circle' '0 Map 1 1 1 1' '1 Map 1 1 1 0'
    broken 1 'no tree' '0 Zip 1 1 1 1,1' '1 Map 1 1 1'
    broken 1 'listed twice' '0 Map 1 1 1' '0 Map 1 1 1'
    broken 0 'operator 5, which is not listed' '0 Map 1 1 1 5'
    broken 3 'entry 2 of op_info: size is not' '0 Map 1 1 1 1' '1 Map 1 1 true'
    broken 3 'entry 2 of op_info: size is not' '0 Map 1 1 1 1' '1 Map 1 1 4,null'
    broken 3 'more than 64 deep' '0 Map 1 1 1' "1 Map 1 1 $(printf '[%.0s' {1..70})"
    profile '0 Map 1 1 1'
    echo '1 16 4 0' >>p/dataset_iterator_profiling_0.txt
    exits 3 'line 4: it lacks the time stamp' 'pf-parse p | pf-bottleneck'
    truncate -s -3 p/pipeline*
    exits 3 'the JSON is cut short' 'pf-parse p/pipeline* | pf-bottleneck'
}

test_names_stay_text() {
    profile '0 =1+\u001b\" 1 99 1'
    pf-parse p | pf-bottleneck --to table --summary . >page
    equal "$(grep -c $'\e' page) $(grep -cF '=1+\x1b"(id=0)' page)" '0 3'
    equal "$(jq -r '.op_names[0]' ${SUMMARY}_0.json)" $'=1+\e"'
    grep -q "^op_names,\"'=1" ${SUMMARY}_0.csv
}

test_samples_are_streamed() {
    [ "$VARIANT" = release ] || skip "measures memory"
    profile '0 Map 1 1 1,2'
    { printf '{"op_info":[{"metrics":{"output_queue":{"length":16,"size":[' &&
        awk 'BEGIN { for (i = 0; i < 2000000; i++) printf "0,8,16,8," }' &&
        echo '8]}},"num_workers":1,"op_id":0,"op_type":"MapOp"}]}'; } >p/pipeline_profiling_0.json
    [ "$(peak_mb pf-parse p)" -lt 12 ]
    equal "$(key 'queue_utilization_pct + .queue_empty_freq_pct')" '[50,25]'
}

test_what_is_left_of_other_runs_and_lines_is_not_measured() {
    profile '0 Generator 1 50 1'
    printf '1 16 %d 0 %d\n' 1 100 2 900 >p/dataset_iterator_profiling_0.txt.bak
    equal "$(key per_batch_time)" '[12.5]'
    exits 1 'no files of device 3' 'rm p/*.bak; pf-parse --device 3 p'
    printf '1 16 4 0 14' >>p/dataset_iterator_profiling_0.txt
    exits 3 'line 4: its time stamp is cut short' 'pf-parse p | pf-bottleneck --summary .'
    equal "$(jq -c .per_batch_time ${SUMMARY}_0.json)" '[12.5]'
}
