# shellcheck shell=bash
# pf-parse on exports of Nsight Systems and rocpd databases.

# The globalPid of the processes 10 and 20. A globalTid is that plus the tid.
P10=$((1 << 48 | 10 << 24)) P20=$((1 << 48 | 20 << 24))

# nsight FILE [SQL]...
nsight() {
    sqlite3 "$1" ".read $ROOT/tests/databases/nsight.sql" "${@:2}" >/dev/null
}

# kernel START END NAME_ID [PROCESS [DEVICE]]: SQL for one, on stream 7 and with the correlation 1.
kernel() {
    echo "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
          VALUES ($1, $2, ${5:-0}, 7, 1, ${4:-$P10}, $3, 32, 4, 2, 1, 128, 1, 1, 16, 8);"
}

# one_kernel FILE [SQL]...
one_kernel() {
    nsight "$1" "INSERT INTO StringIds VALUES (1, 'k')" "$(kernel 1000 3000 1)" "${@:2}"
}

# long_run FILE OPERATORS
long_run() {
    nsight "$1" "CREATE TEMP TABLE size AS SELECT $2 AS operators" \
        ".read $ROOT/tests/databases/nsight-run.sql"
}

# show FIELDS: of the events but metadata, with no header.
show() {
    pf-where 'kind != "meta"' | pf-cat --fields "$1" --to tsv | tail -n +2
}

kernels_in() {
    pf-parse "$@" | pf-where 'cat == "kernel"' | show name | wc -l
}

# The names, sizes, times and contents of all in a folder.
state_of() {
    stat -c '%n %s %y' "$1" "$1"/*
    cksum "$1"/*
}

test_device_work_has_kinetos_fields() {
    nsight a.sqlite "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000001);
        INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'ncclDevKernel_AllReduce_Sum_f32_RING_LL');
        $(kernel 1000 3000 1) $(kernel 3000 4000 2)
        INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (4000, 4500, 0, 7, 2, $P10, 5);
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (5000, 6000, 1, 8, 3, $P10, 4096, 1, 0, 2);
        INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (6000, 6001, 1, 8, 4, $P10, 64, 2)"
    prints 'pf-parse a.sqlite | show name,cat,pid,tid,ts,dur,device,class,bytes' <<'EOF'
gemm|kernel|10:gpu0|7|1700000000000001.001|2.000|0|compute|
ncclDevKernel_AllReduce_Sum_f32_RING_LL|kernel|10:gpu0|7|1700000000000003.001|1.000|0|comm|
CUDA graph 5|cuda_graph|10:gpu0|7|1700000000000004.001|0.500|0|compute|
Memcpy HtoD (Pageable -> Device)|gpu_memcpy|10:gpu1|8|1700000000000005.001|1.000|1|memory|4096
Memset (Device)|gpu_memset|10:gpu1|8|1700000000000006.001|0.001|1|memory|64
EOF
    prints "pf-parse a.sqlite --to jsonl | jq -c 'select(.name == \"gemm\").args'" <<'EOF'
{"device":0,"stream":7,"correlation":42949672961,"grid":[4,2,1],"block":[128,1,1],"registers per thread":32,"shared memory":24}
EOF
    prints "pf-parse a.sqlite --raw --args grid --to jsonl |
            jq -c 'select(.name == \"gemm\") | [.args, .device, .class]'" <<<'[{"grid":[4,2,1]},null,null]'
}

test_host_calls_nest_across_tables() {
    nsight a.sqlite "INSERT INTO StringIds VALUES (1, 'cudaFree_v3020'), (2, 'cuLaunchKernel'),
            (3, 'read'), (4, 'poll'), (5, 'registered'), (6, 'flush'), (7, CAST(x'ff' AS TEXT));
        INSERT INTO NVTX_EVENTS VALUES (1000, 9000, 59, 'step', $P10 + 11, NULL, NULL),
            (1500, NULL, 34, NULL, $P10 + 11, NULL, 5), (1, NULL, 75, 'domain', $P10 + 11, NULL, NULL),
            (2500, 9500, 60, 'handed over', $P10 + 11, $P10 + 12, NULL),
            (9000, NULL, 59, 'unfinished', $P10 + 11, NULL, NULL);
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (2000, 5000, 0, $P10 + 11, 1, 1),
            (6000, 7000, 1, $P10 + 11, 2, 2);
        INSERT INTO OSRT_API VALUES (3000, 4000, 27, $P10 + 11, 4), (7000, 7500, 27, $P10 + 11, 3),
            (7500, 8000, 27, $P10 + 11, 7);
        INSERT INTO PROFILER_OVERHEAD VALUES (8000, 8500, $P10 + 11, 6)"
    prints 'pf-parse a.sqlite | pf-nest | pf-sort -k ts | show kind,path,cat,self,class' <<'EOF'
span|step|user_annotation|3.000|
instant|step;registered|user_annotation||
span|step;cudaFree_v3020|cuda_runtime|2.000|sync
span|handed over|user_annotation|7.000|
span|step;cudaFree_v3020;poll|os_runtime|1.000|
span|step;cuLaunchKernel|cuda_driver|1.000|
span|step;read|os_runtime|0.500|io
span|step;\\xff|os_runtime|0.500|
range|flush|overhead||
span|unfinished|user_annotation|0.500|
EOF
}

test_pytorchs_ranges_lose_their_numbers() {
    nsight a.sqlite "INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text) VALUES
        (1, 2, 59, $P10, 'aten::mm, seq = 5, op_id = 9, sizes = [[2, 3], [3]], input_op_ids = []'),
        (2, 3, 59, $P10, 'aten::view, op_id = 10'), (3, 4, 59, $P10, 'MmBackward0, seq = 5'),
        (4, 5, 59, $P10, 'FSDP::pre_forward (a, b), op_id = 11'), (5, 6, 59, $P10, 'load, n = 3')"
    prints 'pf-parse a.sqlite | show name,cat' <<'EOF'
aten::mm|cpu_op
aten::view|cpu_op
MmBackward0|cpu_op
FSDP::pre_forward (a, b)|user_annotation
load, n = 3|user_annotation
EOF
    prints 'pf-parse --raw a.sqlite | show name | sed -n 2p' <<<'aten::view, op_id = 10'
}

test_only_threads_with_events_are_named() {
    one_kernel a.sqlite "INSERT INTO StringIds VALUES (2, 'python'), (3, 'sshd');
        INSERT INTO OSRT_API VALUES (1, 2, 27, $P10 + 11, 1);
        INSERT INTO ThreadNames VALUES (2, 20, $P10 + 11), (3, 20, $P20 + 20);
        INSERT INTO PROCESSES VALUES ($P10, 10, 'train'), ($P20, 20, 'sshd');
        INSERT INTO NVTX_EVENTS VALUES (1, NULL, 39, 'loader', $P10 + 11, NULL, NULL)"
    prints "pf-parse a.sqlite --to jsonl |
            jq -r 'select(.kind == \"meta\") | [.name, .pid, .tid, .args.name] | @tsv'" <<'EOF'
thread_name|10:gpu0|7|stream 7
process_name|10|10|train
thread_name|10|11|python
thread_name|10|11|loader
EOF
}

test_processes_that_each_see_a_gpu_0_are_kept_apart() {
    one_kernel a.sqlite "$(kernel 1000 2000 1 "$P20")" \
        'INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (2, 0, 10), (3, 0, 20)'
    prints 'pf-parse a.sqlite | show pid,device,args.correlation' <<'EOF'
10:gpu2|2|42949672961
20:gpu3|3|85899345921
EOF
}

test_work_is_linked_to_the_launch_of_its_own_process() {
    one_kernel a.sqlite "$(kernel 1000 2000 1 "$P20") INSERT INTO StringIds VALUES (2, 'launch');
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (300, 400, 0, $P10, 1, 2), (300, 500, 0, $P20, 1, 2);
        INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, text) VALUES
            (100, 900, 59, $P10, 'ProfilerStep#3'), (100, 900, 59, $P20, 'warm up'),
            (200, 800, 59, $P10, 'aten::mm, seq = 5, sizes = [[2, 3], [3]], input_op_ids = []')"
    prints "pf-parse a.sqlite | pf-nest | pf-link | pf-where 'has(device)' |
            show pid,operator,shapes,annotation,step,launch_delay | sort" <<'EOF'
10:gpu0|aten::mm|[[2,3],[3]]||ProfilerStep#3|0.600
20:gpu0|||warm up||0.500
EOF
}

test_a_wait_is_on_the_device_of_its_context() {
    nsight a.sqlite "$(kernel 1000 3000 1 "$P10" 1)
        INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (2000, 3000, 0, 7, 2, $P10, 3, NULL);
        ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD contextId DEFAULT 2;
        ALTER TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION ADD contextId DEFAULT 2"
    prints 'pf-parse a.sqlite | show kind,name,pid,tid | tail -n 1' <<<'range|Stream Sync|10:gpu1|7'
}

test_an_mpi_call_with_several_rows_counts_once() {
    nsight a.sqlite "INSERT INTO StringIds VALUES (1, 'MPI_Send'), (2, 'MPI_Sendrecv'),
            (3, 'MPI_Bcast'), (4, 'MPI_Waitall');
        INSERT INTO MPI_P2P_EVENTS VALUES (1000, 2000, $P10, 1, 9, 1, 80),
            (2000, 3000, $P10, 2, 0, 1, 8), (2000, 3000, $P10, 2, 0, 2, 16);
        INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (3000, 4000, $P10, 3, 2, NULL, 400);
        INSERT INTO MPI_START_WAIT_EVENTS VALUES (4000, 9000, $P10, 4, 1), (4000, 9000, $P10, 4, 2)"
    prints 'pf-parse a.sqlite | show name,dur,class,bytes,args.peer,args.tag,args.root' <<'EOF'
MPI_Send|1.000|comm|80|1|9|
MPI_Sendrecv|1.000|comm|24|||
MPI_Bcast|1.000|comm|400|||2
MPI_Waitall|5.000|comm||||
EOF
}

test_ranks_are_stated_or_taken_from_names() {
    one_kernel one.sqlite "INSERT INTO MPI_RANKS VALUES ($P10 + 10, 5)"
    prints 'pf-parse one.sqlite | show rank' <<<5
    one_kernel node1.sqlite "$(kernel 0 9000 1 "$P20")" \
        "INSERT INTO MPI_RANKS VALUES ($P10 + 10, 7), ($P20 + 20, 6)"
    exits 0 'it holds 2 ranks' 'pf-parse node1.sqlite | pf-nest | show rank,dur'
    equal "$(xargs <stdout)" '6 9.000 7 2.000'
    prints "pf-parse node1.sqlite --rank-from 'node([0-9])' | show rank | xargs" <<<'1 1'
}

test_a_folder_is_read_as_the_profiler_left_it() {
    mkdir run
    for rank in 0 1 2 10; do
        one_kernel run/rank$rank.sqlite
        echo 'NVIDIA Tegra Profiler Report 2025' >run/rank$rank.nsys-rep
    done
    : >run/rank1.sqlite-journal
    printf 'Time,Name\n1,k\n' >run/rank0_cuda_gpu_kern_sum.csv
    sqlite3 run/cache.db 'CREATE TABLE t (x)'
    exits 0 'left out 2 files' 'pf-parse run | show rank'
    equal "$(xargs <stdout)" '0 1 2 10'
    for shard in 0 1; do
        pf-parse run --shard $shard/2 2>/dev/null | show rank >ranks$shard
        equal "$(wc -l <ranks$shard)" 2
    done
    equal "$(sort -n ranks0 ranks1 | xargs)" '0 1 2 10'
    rm run/rank2.sqlite
    exits 3 'nsys export -t sqlite run/rank2.nsys-rep' 'pf-parse run'
}

test_a_report_gets_the_command_that_exports_it() {
    printf 'NVIDIA Tegra Profiler Report 2025\0' >a.nsys-rep
    exits 1 'nsys export -t sqlite a.nsys-rep' 'pf-parse a.nsys-rep'
    exits 1 'nsys export -t sqlite FILE.nsys-rep' 'pf-parse <a.nsys-rep'
}

test_compressed_and_piped_databases_are_read() {
    mkdir tmp
    one_kernel a.sqlite 'PRAGMA journal_mode = WAL'
    zstd -q a.sqlite && gzip -k a.sqlite
    equal "$(kernels_in --tmp tmp a.sqlite.zst a.sqlite.gz <(zcat a.sqlite.gz) - <a.sqlite)" 4
    equal "$(ls -A tmp)" ''
    exits 1 'cannot copy the database to missing' 'pf-parse --tmp missing a.sqlite.zst'
    exits 1 'compressed data is cut short' 'head -c -20 a.sqlite.gz | pf-parse'
}

test_any_file_name_will_do() {
    one_kernel a.sqlite
    mv a.sqlite 'file:a b?mode=rwc#%41'
    equal "$(kernels_in file:*)" 1
}

test_a_cut_database_is_named_as_such() {
    one_kernel whole.sqlite
    local size cut
    size=$(stat -c %s whole.sqlite)
    for cut in 16 99 100 4096 5000 $((size - 4096)) $((size - 1)); do
        head -c $cut whole.sqlite >cut.sqlite
        exits 1 "cut short, at $cut of" 'pf-parse cut.sqlite'
        exits 1 "cut short, at $cut of" 'pf-parse <cut.sqlite'
    done
    exits 3 'cut short' 'pf-parse whole.sqlite cut.sqlite'
}

test_damage_costs_only_what_it_touches() {
    long_run a.sqlite 1000
    local page
    page=$(sqlite3 a.sqlite "SELECT rootpage FROM sqlite_master WHERE name = 'NVTX_EVENTS'")
    dd if=/dev/zero of=a.sqlite bs=4096 seek=$((page - 1)) count=1 conv=notrunc status=none
    exits 3 malformed 'pf-parse a.sqlite --to tsv'
    equal "$(grep -c elementwise stdout)" 1000

    one_kernel b.sqlite "$(kernel 5 4 1) $(kernel NULL 4 1) $(kernel '1 << 62' '1 << 62' 1)" \
        "$(kernel 0 '1 << 60' 1)"
    exits 3 'a row of CUPTI_ACTIVITY_KIND_KERNEL has an impossible time' 'pf-parse b.sqlite --to tsv'
    equal "$(grep -c ^span stdout)" 1
}

test_other_schemas_are_named() {
    sqlite3 other.db 'CREATE TABLE t (x)'
    exits 1 'neither an export of Nsight Systems nor a rocpd' 'pf-parse other.db'
    one_kernel a.sqlite 'ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN gridY'
    prints 'pf-parse a.sqlite | show name,args.block' <<<'k|[128,1,1]'
    sqlite3 a.sqlite 'ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN deviceId'
    exits 1 'CUPTI_ACTIVITY_KIND_KERNEL is of a version .* t.deviceId' 'pf-parse a.sqlite'
    echo text >text
    exits 1 'no SQLite database' 'pf-parse --format sqlite text'
}

test_a_locked_database_is_named_as_such() {
    one_kernel a.sqlite
    sqlite3 a.sqlite 'BEGIN EXCLUSIVE' '.shell pf-parse a.sqlite >stdout 2>stderr; echo $? >status'
    equal "$(cat status)" 1
    grep -q 'the database is locked' stderr
}

test_a_hot_journal_is_left_alone() {
    mkdir crashed
    long_run a.sqlite 5000
    sqlite3 a.sqlite 'PRAGMA cache_size = 1' BEGIN 'UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = start' \
        '.shell cp a.sqlite a.sqlite-journal crashed'
    state_of crashed >before
    exits 1 'interrupted, and its -journal' 'pf-parse crashed/a.sqlite'
    state_of crashed | diff before -
    sqlite3 crashed/a.sqlite .tables >/dev/null
    equal "$(kernels_in crashed)" 5000
}

test_nothing_is_written_beside_a_database_in_wal_mode() {
    mkdir closed crashed copied
    one_kernel closed/a.sqlite 'PRAGMA journal_mode = WAL' 'PRAGMA wal_autocheckpoint = 0' \
        "$(kernel 4000 5000 1)" '.shell cp closed/* crashed; cp closed/a.sqlite closed/*-wal copied' \
        '.shell pf-parse closed/a.sqlite --to tsv >live'
    equal "$(grep -c ^span live)" 2
    local folder
    for folder in closed crashed copied; do
        ln -s $folder/a.sqlite $folder.sqlite
        state_of $folder >before
        equal "$(kernels_in $folder) $(kernels_in $folder.sqlite)" '2 2'
        state_of $folder | diff before -
    done
}

test_a_read_only_folder_is_read() {
    local obey=()
    [ "$(id -u)" != 0 ] || obey=(setpriv --bounding-set -dac_override)
    "${obey[@]}" true || skip 'root may write anywhere'
    mkdir closed crashed copied
    one_kernel closed/a.sqlite 'PRAGMA journal_mode = WAL' "$(kernel 4000 5000 1)" \
        '.shell cp closed/* crashed; cp closed/a.sqlite closed/*-wal copied'
    chmod -R a-w closed crashed copied
    "${obey[@]}" pf-parse closed crashed copied --to tsv >events || true
    chmod -R u+w .
    equal "$(grep -c ^span events)" 6
}

test_many_batches_agree_with_sqlite3() {
    long_run a.sqlite 40000
    sqlite3 -tabs a.sqlite 'SELECT value, count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL
        JOIN StringIds ON id = demangledName GROUP BY 1' | sort >expected
    sums_by_name a.sqlite 'has(device)' | diff expected -
}

test_rocpd_ids_are_followed() {
    sqlite3 77_results.db "
        CREATE TABLE rocpd_string_u (id INTEGER PRIMARY KEY, string);
        INSERT INTO rocpd_string_u VALUES (1, 'HIP_RUNTIME_API_EXT'), (2, 'MARKER_CORE_RANGE_API'),
            (3, 'hipLaunchKernel'), (4, 'roctxThreadRangeA'), (5, 'MEMORY_COPY_DEVICE_TO_HOST');
        CREATE TABLE rocpd_info_process_u (id INTEGER PRIMARY KEY, pid, command, environment);
        INSERT INTO rocpd_info_process_u VALUES (1, 77, 'app', '{\"SLURM_PROCID\":\"0\",\"RANK\":\"3\"}');
        CREATE TABLE rocpd_info_thread_u (id INTEGER PRIMARY KEY, pid, tid, name);
        INSERT INTO rocpd_info_thread_u VALUES (1, 1, 78, 'main');
        CREATE TABLE rocpd_info_agent_u (id INTEGER PRIMARY KEY, type, type_index);
        INSERT INTO rocpd_info_agent_u VALUES (0, 'CPU', 0), (3, 'GPU', 1);
        CREATE TABLE rocpd_info_kernel_symbol_u (id INTEGER PRIMARY KEY, kernel_name, display_name);
        INSERT INTO rocpd_info_kernel_symbol_u VALUES (9, '_Z3addv.kd', 'add()');
        CREATE TABLE rocpd_event_u (id INTEGER PRIMARY KEY, category_id, stack_id, extdata);
        INSERT INTO rocpd_event_u VALUES (1, 2, 4, '{\"message\":\"step\"}'), (2, 1, 5, '{}'),
            (3, NULL, 5, '{}'), (4, 2, 6, '{\"message\":\"here\"}');
        CREATE TABLE rocpd_region_u (pid, tid, start, end, name_id, event_id);
        INSERT INTO rocpd_region_u VALUES (1, 1, 1000, 9000, 4, 1), (1, 1, 2000, 3000, 3, 2);
        CREATE TABLE rocpd_track_u (id INTEGER PRIMARY KEY, pid, tid, name_id);
        INSERT INTO rocpd_track_u VALUES (1, 1, 1, 2);
        CREATE TABLE rocpd_sample_u (track_id, timestamp, event_id);
        INSERT INTO rocpd_sample_u VALUES (1, 3500, 4), (1, 3600, 3);
        CREATE TABLE rocpd_kernel_dispatch_u (pid, agent_id, kernel_id, stream_id, start, end, event_id,
            grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z);
        INSERT INTO rocpd_kernel_dispatch_u VALUES (1, 3, 9, 0, 4000, 6000, 3, 1000, 1, 1, 256, 1, 1);
        CREATE TABLE rocpd_memory_copy_u (pid, start, end, name_id, src_agent_id, dst_agent_id, size,
            stream_id, event_id);
        INSERT INTO rocpd_memory_copy_u VALUES (1, 7000, 8000, 5, 3, 0, 512, 2, NULL)"
    prints 'pf-parse . | show rank,pid,tid,name,cat,dur,class,bytes,args.correlation,args.grid' <<'EOF'
3|77|78|step|user_annotation|8.000||||
3|77|78|hipLaunchKernel|cuda_runtime|1.000|||4294967301|
3|77|78|here|user_annotation|||||
3|77:gpu1|0|add()|kernel|2.000|compute||4294967301|[4,1,1]
3|77:gpu1|2|MEMORY_COPY_DEVICE_TO_HOST|gpu_memcpy|1.000|memory|512||
EOF
    prints "pf-parse 77_results.db | pf-nest | pf-link | pf-where 'cat == \"kernel\"' |
            show launch_path" <<<'step;hipLaunchKernel;add()'
}

# sums_by_name FILE CONDITION: name, count and nanoseconds.
sums_by_name() {
    pf-parse "$1" | pf-nest 2>/dev/null | pf-where "$2" | pf-reduce --by name --stats count,sum --to tsv |
        awk -F '\t' -v OFS='\t' 'NR > 1 { sub(/\./, "", $2); sub(/^0+/, "", $2); print $3, $1, $2 }' | sort
}

test_real_databases_give_the_expected_tables() {
    needs_shared
    local -A conditions=([kernels]='cat == "kernel"' [nvtx]='cat == "user_annotation"'
        [runtime]='cat == "cuda_runtime" || cat == "cuda_driver"')
    local table name file count=0
    for table in "$SHARED"/gpu/expected/{nsys,rocpd}_*.tsv; do
        name=$(basename "$table" .tsv)
        file=${name%.*}
        case $name in
        nsys_*) file=$SHARED/gpu/nsight/${file#nsys_}.sqlite ;;
        *) file=$(echo "$SHARED/gpu/rocpd/${file#rocpd_}"_*.db) ;;
        esac
        sums_by_name "$file" "${conditions[${name#*.}]}" | diff <(tail -n +2 "$table" | sort) -
        count=$((count + 1))
    done
    equal $count 11
}
