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

test_one_rank_may_have_several_files() {
    traces rank-0.a.json rank-0.b.json
    equal "$(ranks rank-*)" 'rank-0.a.json=0 rank-0.b.json=0'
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
