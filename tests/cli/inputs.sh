# shellcheck shell=bash
# Which files pf-parse reads, and the ranks that it gives them.

traces() {
    local path
    for path; do
        mkdir -p "$(dirname "$path")"
        trace "X f 1 5" >"$path"
    done
}

# ranks ARGUMENT...: each file that pf-parse reads, with its rank.
ranks() {
    pf-parse "$@" | pf-cat --fields file,rank --to tsv | tail -n +2 | tr '\t' = | paste -sd ' '
}

test_files_without_ranks_go_by_their_natural_order() {
    traces a.10.pfw a.9.pfw b.1.pfw
    equal "$(ranks b.1.pfw a.10.pfw a.9.pfw)" 'a.9.pfw=0 a.10.pfw=1 b.1.pfw=2'
}

test_ranks_in_names() {
    local name
    for name in rank-3.json RANK_003.pfw sampled_rank3.json app.r3.pfw r3 trace-3-of-8.pfw \
        rank3of8.pfw run/rank-3/trace.json rank-5/rank-3.json r1.rank-3.pfw; do
        traces "$name"
        equal "$(ranks "$name")" "$name=3"
    done
}

test_other_numbers_in_names_are_no_ranks() {
    local name
    for name in trace-20240101.json worker3.json ranks64.pfw 8rank_2nodes.pfw r3x.pfw r7/a.pfw \
        rank-99999999999.pfw; do
        traces "$name"
        equal "$(ranks "$name")" "$name=0"
    done
    traces r2.100.pfw r2.101.pfw
    equal "$(ranks r2.*)" 'r2.100.pfw=0 r2.101.pfw=1'
}

test_a_place_never_takes_a_named_rank() {
    traces driver.pfw rank-0.pfw rank-1.pfw rank-7.pfw
    equal "$(ranks driver.pfw rank-[01].pfw)" 'driver.pfw=3 rank-0.pfw=0 rank-1.pfw=1'
    equal "$(ranks driver.pfw rank-7.pfw)" 'driver.pfw=0 rank-7.pfw=7'
}

# stating PATH RANK WORLD_SIZE
stating() {
    mkdir -p "$(dirname "$1")"
    printf '{"distributedInfo": {"rank": %d, "world_size": %d},\n"traceEvents": [%s]}\n' "$2" "$3" \
        '{"ph":"X","name":"f","pid":1,"ts":1,"dur":5}' >"$1"
}

# span_ranks ARGUMENT...: the rank of each span.
span_ranks() {
    pf-parse "$@" | pf-where 'kind == "span"' | pf-cat --fields rank --to tsv | tail -n +2 | paste -sd ' '
}

test_numbers_that_repeat_are_no_ranks() {
    local run
    traces hosts/perfflow.r00{1,2}.10{0,1}.pfw nodes/node{0,1}/local_rank{0,1}.pfw \
        grid/dp_rank{0,1}_tp_rank{0,1}.json
    for run in hosts nodes grid; do
        exits 0 'ranked 4 files by place' "span_ranks $run"
        equal "$(cat stdout)" '0 1 2 3'
    done
    equal "$(span_ranks --rank-from 'rank([0-9])' nodes)" '0 1 0 1'
}

test_a_folder_names_the_rank_where_the_files_do_not() {
    traces run/rank{4,6}/local_rank0.pfw npu/dp0_rank{1,3}_17_ascend_pt/OUT/trace_view.json
    equal "$(span_ranks run 2>&1)" '4 6'
    equal "$(span_ranks npu 2>&1)" '1 3'
    traces lora_rank8/a.pfw
    equal "$(span_ranks lora_rank8 2>&1)" 0
}

test_the_cycles_of_a_pytorch_worker_have_one_rank() {
    traces run/host_{70,71}.169412820155{1,2}.pt.trace.json named/rank{2,5}.169412820155{1,2}.pt.trace.json
    equal "$(span_ranks run 2>&1)" '0 0 1 1'
    equal "$(span_ranks named 2>&1)" '2 2 5 5'
}

test_stated_ranks_need_no_note_and_no_place_takes_one() {
    stating run/node0/local_rank0.json 1 4
    stating run/node1/local_rank0.json 0 4
    stating run/node2/local_rank0.json 2 4
    equal "$(span_ranks run 2>&1)" '1 0 2'
    traces run/driver.json
    equal "$(span_ranks run 2>&1)" '4 1 0 2'
}

test_a_folder_of_traces_yields_only_those() {
    local rank
    for rank in 0 1; do
        traces run/t$rank/trace.pfw
        printf 'Name,Count\nwork,1\n' >run/t$rank/statistic.csv
        head -c 8192 /dev/zero >run/t$rank/trace.pfw.gz.zindex
        seq -f '"op%.0f": 1,' 20000 | sed '1s/^/{/; $s/,$/}/' >run/t$rank/communication.json
    done
    : >run/being-written.csv
    echo 'name f n 1 tmin 1 tmax 1 tavg 1 tsum 1' >run/job.out
    exits 0 'left out 8 files' 'ranks run'
    equal "$(cat stdout; wc -l <stderr)" $'run/t0/trace.pfw=0 run/t1/trace.pfw=1\n1'
    equal "$(span_ranks run/t*/*.csv run/t*/*.pfw)" '0 1'
    prints 'pf-parse run run/t0/statistic.csv | pf-where Count==1 | wc -l' <<<1
}

test_a_folder_of_task_dumps_yields_only_those() {
    cp -r "$ROOT/examples/swift" run
    pf-parse run >expected.pf
    printf '# Step Time Updates\n0 0.0 10\n1 0.5 10\n' >run/timesteps.txt
    exits 0 'left out 1 file .*timesteps.txt' 'pf-parse run'
    cmp stdout expected.pf
}

test_exports_in_the_folder_do_not_count_again() {
    local form
    traces run/a.pfw run/b.pfw
    pf-parse run >expected.pf
    for form in csv tsv jsonl chrome; do
        pf-cat expected.pf --to $form -o run/all-$form.json
        pf-parse run | cmp - expected.pf
    done
    rm run/*.pfw run/*sv.json
    equal "$(pf-parse run | pf-where 'name == "f"' | wc -l)" 2
}

test_a_merged_copy_is_left_out_of_a_whole_world() {
    stating run/tp-0.json 0 2
    stating run/tp-1.json 1 2
    traces run/merged.json
    exits 0 'merged copy.*run/merged.json' 'span_ranks run'
    equal "$(cat stdout)" '0 1'
    equal "$(span_ranks run/*)" '3 0 1'
    equal "$(for shard in 0/2 1/2; do span_ranks --shard $shard run; done | sort | xargs)" '0 1'
    stating run/tp-1.json 0 2
    equal "$(span_ranks run)" '3 0 0'
}

test_an_archive_is_named_as_one() {
    traces run/a.pfw run/b.pfw
    mkdir packed
    tar -czf packed/run.tar.gz run
    exits 1 'tar archive' 'pf-parse packed/run.tar.gz'
    exits 1 'tar archive' 'pf-parse packed'
    exits 1 'tar archive' 'tar -c run | pf-parse --format trace'
    cp packed/run.tar.gz run
    equal "$(span_ranks run)" '0 1'
}

test_what_was_mended_is_told_for_all_joined_files() {
    local rank
    for rank in 0 1 2; do
        stating a.json $rank 3
        sed 's/"dur":5/&,"args":{"x":nan}/' a.json
    done >joined.json
    exits 0 'mended 3 events' 'pf-parse joined.json'
}

test_rank_from() {
    traces run2/t.5.pfw run2/t.6.pfw node4/t.pfw
    echo 'Two runs' >run2/README
    equal "$(ranks --rank-from '[0-9]+' run2 node4)" 'node4/t.pfw=4 run2/t.5.pfw=5 run2/t.6.pfw=6'
    exits 2 'node4/t.pfw: --rank-from captures no number' "pf-parse --rank-from 't\.([0-9])' run2 node4"
    exits 2 'regular expression' "pf-parse --rank-from '(' run2"
}

test_strangers_in_a_folder_take_no_rank() {
    traces run/t.100.pfw run/t.101.pfw run/.hidden.pfw
    echo 'The second run' >run/README
    echo '{"nodes": 2}' >run/config.json
    : >run/slurm-1.err
    pf-parse run/t.100.pfw -o run/saved.pf
    exits 0 'left out 3 files in no known format' 'pf-parse run'
    equal "$(ranks run)" 'run/t.100.pfw=0 run/t.101.pfw=1'
}

test_a_file_named_twice_is_read_once() {
    traces run/a.pfw run/b.pfw
    ln -s run/b.pfw z.pfw
    exits 0 'left out 3 files named a second time' 'pf-parse run run/a.pfw run/b.pfw z.pfw'
    equal "$(ranks run run/a.pfw run/b.pfw z.pfw)" 'run/a.pfw=0 run/b.pfw=1'
    ln run/a.pfw c.pfw
    equal "$(ranks c.pfw run/a.pfw run)" 'c.pfw=0 run/a.pfw=1 run/b.pfw=2'
}

test_a_compressed_copy_in_a_folder_is_left_out() {
    traces run/a.pfw run/b.pfw
    zstd -q run/a.pfw
    trace 'X other 1 2' | gzip >run/b.pfw.gz
    equal "$(ranks run)" 'run/a.pfw=0 run/b.pfw=1 run/b.pfw.gz=2'
}

test_a_lost_file_among_many_is_damage_and_keeps_its_place() {
    local spoil
    for spoil in ': >' 'head -c 4096 /dev/zero >' 'ln -s gone' "printf '[' | iconv -t UTF-16 >"; do
        traces run/t.1.json run/t.3.json
        eval "$spoil run/t.2.json"
        exits 3 't.2.json: ' 'pf-parse run | pf-cat --fields rank --to tsv'
        equal "$(paste -sd ' ' stdout)" 'rank 0 2'
        rm -r run
    done
}

test_a_file_that_cannot_be_unpacked_is_damage_whatever_its_name() {
    traces run/a.pfw
    seq 1000 | zstd | head -c 20 >run/job.log.zst || true
    exits 3 'job.log.zst: the compressed data is cut short' 'pf-parse run'
}

test_nothing_to_read_fails() {
    mkdir empty lost
    : >lost/a.pfw
    : >lost/b.pfw
    echo '{"nodes": 2}' >config.json
    traces a.pfw
    exits 1 'holds no files' 'pf-parse empty'
    exits 1 'nothing could be read' 'pf-parse lost'
    exits 1 'a.pfw: it is empty' 'pf-parse lost/a.pfw'
    exits 1 'typo.pfw: No such file' 'pf-parse a.pfw typo.pfw'
    exits 1 'JSON, but not a trace' 'pf-parse config.json'
    exits 1 'UTF-16' 'iconv -t UTF-16 a.pfw | pf-parse'
    exits 1 'records already' 'pf-parse a.pfw | pf-parse'
}

test_many_complaints_are_counted() {
    mkdir run
    traces run/a.pfw
    touch run/{1..100}.pfw
    exits 3 'and 80 more of such notes' 'pf-parse run'
    equal "$(wc -l <stderr)" 21
}

test_a_byte_order_mark_is_passed_over() {
    { printf '\xef\xbb\xbf' && trace 'X f 1 5'; } | gzip >a.gz
    equal "$(pf-parse a.gz | pf-cat --fields name --to tsv | tail -n 1)" f
}

test_files_from() {
    traces a.pfw 'b c.pfw' run/d.pfw
    local all='a.pfw=0 b c.pfw=1 run/d.pfw=2'
    printf '\xef\xbb\xbfrun\r\n\r\nb c.pfw\r\na.pfw' >list
    equal "$(ranks --files-from list)" "$all"
    equal "$(printf '%s\0' 'b c.pfw' run | ranks --files-from - a.pfw)" "$all"
    exits 1 'names no files' 'pf-parse --files-from /dev/null'
    exits 1 'nowhere: No such file' 'pf-parse --files-from nowhere'
}
