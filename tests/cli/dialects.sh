# shellcheck shell=bash
# What each producer means by its events.

# fields FIELDS [OPTION]...: those fields of each timed record of standard input, hidden ones too.
fields() {
    local field columns=() copies=()
    for field in ${1//,/ }; do
        columns+=("${field#.}")
        [[ $field != .* ]] || copies+=(--set "${field#.}=\$\"$field\"")
    done
    pf-parse "${@:2}" | pf-where "${copies[@]}" 'kind != "meta"' |
        pf-cat --fields "$(IFS=, && echo "${columns[*]}")" --to tsv | sed 1d
}

# process PID NAME: the event that names it, for `trace`.
process() {
    echo "M process_name 0 \"pid\":$1,\"args\":{\"name\":\"$2\"}"
}

test_kineto_work_and_ranges() {
    trace 'X mm 1 2 "cat":"kernel","pid":0,"args":{"device":3,"correlation":8}' \
        'X mm 4 2 "cat":"kernel","pid":2' \
        'X Memcpy 7 1 "cat":"gpu_memcpy","args":{"device":3,"bytes":832}' \
        'X Memset 9 1 "cat":"Memset","args":{"device":3,"bytes":16}' \
        'X __amd_rocclr_copyBuffer 9 1 "cat":"kernel"' \
        'X dma_request 9 1 "cat":"mtia_ccp_events","pid":9,"args":{"size":64}' \
        'X event_wait 9 1 "cat":"mtia_ccp_events","pid":9' \
        'X layer 1 9 "cat":"gpu_user_annotation"' 'X Sync 1 9 "cat":"cuda_sync"' \
        'X window 1 9 "cat":"Trace"' 'X buffer 1 9 "cat":"overhead"' 'X untimed 0 0 "cat":"kernel"' \
        'X counters 1 9 "cat":"cuda_profiler_range"' \
        'X triton 1 2 "cat":"cpu_op","args":{"stream":7,"device":3}' \
        'X cudaLaunchKernel 1 1 "cat":"cuda_runtime","args":{"correlation":8}' >k.json
    local args
    for args in device none; do
        prints "fields kind,name,device,class,bytes,.correlation --args $args <k.json" <<'EOF'
span|mm|3|compute||8
span|mm|2|compute||
span|Memcpy|3|memory|832|
span|Memset|3|memory|16|
span|__amd_rocclr_copyBuffer|1|memory||
span|dma_request|9|memory|64|
range|event_wait||||
range|layer||||
range|Sync||||
range|window||||
range|buffer||||
range|untimed||||
range|counters||||
span|triton||||
span|cudaLaunchKernel||||8
EOF
    done
    equal "$(pf-parse k.json --args bytes --to jsonl | jq -c 'select(.name == "Memcpy") | [.args.bytes, .bytes]')" '[832,832]'
    equal "$(pf-parse --raw k.json --to jsonl | jq -c '[.kind, .device, .class, .bytes]' | sort -u)" '["span",null,null,null]'
}

test_kineto_collectives() {
    local k='1 2 "cat":"kernel"' sizes='"In msg nelems":10,"Out msg nelems":40,"dtype":"BFloat16"'
    trace "X ncclDevKernel_Generic(x) $k" "X ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t(x) $k" \
        "X ncclKernel_ReduceScatter_RING_LL(x) $k" "X vllm::cross_device_reduce_1stage<half>() $k" \
        "X multimem_all_reduce_kernel<float>() $k" "X scale<ncclFloat>(ncclAllReduceArgs) $k" \
        "X ncclKernel_AllReduce(x) $k,\"args\":{\"Collective name\":\"_allgather_base\",$sizes}" \
        "X own $k,\"args\":{\"Collective name\":\"all_to_allv\",$sizes,\"Process Group Name\":\"tp\",\"Seq\":4}" \
        'X nccl:all_to_all 1 2 "cat":"user_annotation"' 'X gloo:barrier 1 2 "cat":"user_annotation"' >k.json
    prints 'fields class,bytes,.collective,.queues,.group,.sequence --args none <k.json' <<'EOF'
comm|||||
comm||sendrecv|||
comm||reducescatter|||
comm||allreduce|||
comm||allreduce|||
compute|||||
comm|80|allgather|||
comm|20|alltoall||tp|4
|||alltoall||
comm||barrier|||
EOF
}

test_python_addresses_leave_names() {
    local name='<built-in method item of Tensor object at 0x7f00a0>'
    echo "[{\"ph\":\"X\",\"cat\":\"python_function\",\"name\":\"$name\",\"ts\":1,\"dur\":2}," \
        '{"ph":"X","cat":"user_annotation","name":"fault at 0x10","ts":1,"dur":2}]' >k.json
    prints 'fields name <k.json' <<<$'<built-in method item of Tensor object>\nfault at 0x10'
    equal "$(fields name --raw <k.json | head -1)" "$name"
}

test_a_dialect_holds_only_in_its_producers_files() {
    local generic=('X a 1 2 "cat":"Trace"' 'X b 1 2 "cat":"Kernel"' 'X Free 1 2' 'X c 1 2 "id":7' 'X c 1 2 "id":7')
    equal "$(trace "${generic[@]}" | pf-parse --to jsonl | jq -r '.kind + (.class // "")' | xargs)" 'span span span span span'
    equal "$(trace 'X op 1 2 "cat":"Operator","args":{"External id":1}' "${generic[@]}" | fields kind,class | xargs)" \
        'span range span compute span span span'
    # PerfFlowAspect's category is the name of a module.
    echo '[{"name":"f","cat":"kernel","pid":1,"tid":1,"ts":1.0,"ph":"X","dur":2.0}' >module.pfw
    equal "$(pf-parse module.pfw --to jsonl | jq -c '[.device, .class]')" '[null,null]'
}

test_mpi_calls_of_any_producer() {
    prints "trace 'X MPI_Allreduce 1 2 \"args\":{\"comm\":5}' 'X PMPI_Send 4 1' 'X MPI_File_write 6 1' 'X use_MPI_ 8 1' |
        fields name,class,.group" <<'EOF'
MPI_Allreduce|comm|5
PMPI_Send|comm|
MPI_File_write|io|
use_MPI_||
EOF
}

test_dftracer_bytes_are_what_moved() {
    local posix='1 2 "cat":"POSIX","args":'
    trace "X read $posix{\"ret\":\"30\",\"count\":99}" "X pwrite64 $posix{\"ret\":7}" "X write $posix{\"ret\":-1}" \
        "X lseek $posix{\"ret\":4096}" "X readlink $posix{\"ret\":12}" \
        'X fread 1 2 "cat":"STDIO","args":{"size":8,"count":9,"ret":5}' 'X read 1 2 "cat":"reader","args":{"ret":1}' >d.pfw
    prints 'fields name,class,bytes --args none <d.pfw' <<'EOF'
read|io|30
pwrite64|io|7
write|io|
lseek|io|
readlink|io|
fread|io|40
read||
EOF
}

test_dftracer_aggregates_may_be_counters() {
    trace 'C read 1 "cat":"POSIX","args":{"dft_cnt":1000,"dur_sum":900000,"dur_min":10,"dur_max":5000,"ret":4}' \
        'C load 1 "cat":"sys","args":{"user":3}' >d.pfw
    prints 'fields kind,name,count,sum,bytes <d.pfw' <<<$'tally|read|1000|900000.000|4000\ncounter|load|||'
}

test_tensorflow_writes_each_kernel_twice() {
    trace "$(process 1 '/device:GPU:1/stream:all Compute')" "$(process 2 '/device:GPU:1/memcpy Compute')" \
        "$(process 3 '/device:GPU:1/stream:12 Compute')" "$(process 4 '/job:localhost/task:0/device:GPU:1 Compute')" \
        'X MatMul 1 10 "pid":1' 'X MatMul 1 10 "pid":3' 'X MEMCPYHtoD 20 1 "pid":2' 'X MEMCPYHtoD 20 1 "pid":3' \
        'X MatMul 1 1 "pid":4' >tf.json
    prints 'fields kind,pid,device,class <tf.json' <<'EOF'
range|1||
span|3|1|compute
range|2||
span|3|1|memory
span|4||
EOF
}

test_ascend_tasks_and_summaries() {
    local task='"pid":1026,"args":{"Task Type":"AI_CORE","Physic Stream Id":4}'
    trace 'X aten::mm 1 2 "cat":"cpu_op"' "X MatMul 3 2 $task" "X EVENT_WAIT 5 2 $task" "X MEMCPY_ASYNC 7 1 $task" \
        'X hcom_allReduce__503_98_1 8 2 "pid":1058' 'X Computing 3 2 "pid":1090' 'X Free 5 2 "pid":1090' >trace_view.json
    prints 'fields kind,device,class,.collective,.group <trace_view.json' <<'EOF'
span||||
span|2|compute||
range||||
span|2|memory||
span|2|comm|allreduce|503
range||||
range||||
EOF
}

# perfflow 'PH NAME TS TID [MEMBERS]'...: as PerfFlowAspect writes them.
perfflow() {
    local event phase name ts tid rest
    echo '['
    for event; do
        read -r phase name ts tid rest <<<"$event"
        echo "{\"name\": \"$name\", \"cat\": \"m\", \"pid\": 1, \"tid\": $tid, \"ts\": $ts, \"ph\": \"$phase\"${rest:+, $rest}},"
    done
}

usage() {
    echo "\"args\": {\"cpu_usage\": $1, \"memory_usage\": $2}"
}

test_perfflow_usage_joins_its_call_in_every_mode() {
    local inner=("C f 2 1 $(usage 0.0 70)" "C f 5 1 $(usage 0.0 0)") outer=("C f 1 1 $(usage 2.5 80)" "C f 9 1 $(usage 0 0)")
    local other=("C g 3 2 $(usage 1 90)" "C g 4 2 $(usage 0 0)") file
    perfflow "${inner[0]}" "${other[0]}" "${inner[1]}" "${other[1]}" 'X f 2 1 "dur":3' 'X g 3 2 "dur":1' \
        "${outer[@]}" 'X f 1 1 "dur":8' >compact.pfw
    perfflow 'B f 1 1' 'B f 2 1' 'B g 3 2' "${inner[@]}" "${other[@]}" 'E f 5 1' 'E g 4 2' "${outer[@]}" 'E f 9 1' >python.pfw
    perfflow 'B f 1 1' 'B f 2 1' 'B g 3 2' 'E f 5 1' 'E g 4 2' "${other[@]}" "${inner[@]}" 'E f 9 1' "${outer[@]}" >c.pfw
    for file in compact.pfw python.pfw c.pfw; do
        prints "pf-parse $file | pf-nest | pf-cat --fields kind,path,args.cpu_usage,args.memory_usage --to tsv | sed 1d | sort" <<'EOF'
span|f|2.5|80
span|f;f|0|70
span|g|1|90
EOF
        equal "$(pf-parse --args none $file | pf-nest | pf-cat --fields kind --to tsv | xargs)" 'kind span span span'
        equal "$(fields kind --raw <$file | grep -c counter)" 6
    done
}

test_counters_of_no_call_are_kept() {
    equal "$(trace 'C cpu 3 "args":{"cpu_usage":0}' 'C cpu 4 "args":{"cpu_usage":50}' | fields args.cpu_usage | xargs)" '0 50'
    equal "$(trace "C f 3 $(usage 5 7)" "C f 4 $(usage 0 0)" 'X f 1 9' "C f 12 $(usage 1 2)" | fields kind,ts | xargs)" \
        'counter 3.000 counter 4.000 span 1.000 counter 12.000'
}

# dftracer PID RANK: a call, the statement of the rank, and another call.
dftracer() {
    local ids="\"pid\":$1,\"tid\":$1"
    echo "{\"id\":0,\"name\":\"HH\",\"cat\":\"dftracer\",$ids,\"ph\":\"M\",\"args\":{\"name\":\"h\",\"value\":1}}"
    echo "{\"id\":1,\"name\":\"open\",\"cat\":\"POSIX\",$ids,\"ts\":1,\"dur\":1,\"ph\":\"X\"}"
    echo "{\"id\":2,\"name\":\"PR\",\"cat\":\"dftracer\",$ids,\"ph\":\"M\",\"args\":{\"name\":\"rank\",\"value\":\"$2\"}}"
    echo "{\"id\":3,\"name\":\"read\",\"cat\":\"POSIX\",$ids,\"ts\":3,\"dur\":1,\"ph\":\"X\"}"
}

test_dftracer_states_its_rank() {
    local ranks="pf-nest | pf-where 'kind == \"span\"' | pf-cat --fields pid,rank --to tsv | sed 1d | uniq"
    dftracer 100 5 >a.pfw
    dftracer 200 2 >b.pfw
    prints 'pf-parse a.pfw b.pfw | pf-cat --fields pid,rank --to tsv | sed 1d | uniq' <<<$'100|5\n200|2'
    prints "{ echo [ && cat a.pfw && echo [ && cat b.pfw; } | pf-parse | $ranks" <<<$'100|5\n200|2'
    exits 0 'states the ranks 5 and 2, so it takes neither' "cat a.pfw b.pfw | pf-parse | $ranks"
    equal "$(xargs <stdout)" '100 0 200 0'
}

test_the_bracket_before_a_stated_rank_starts_no_second_file() {
    { echo [ && dftracer 100 5; } >a.pfw
    prints 'pf-parse a.pfw | pf-nest | pf-info -b | pf-cat --fields rank,spans --to tsv' <<<$'rank|spans\n5|2'
    prints 'pf-parse a.pfw | pf-cat --fields rank --to tsv | uniq' <<<$'rank\n5'
}

test_the_memory_of_copies_needs_no_scratch_file_within_mem() {
    make-trace --shape dftracer --spans 100000 >once.pfw
    exits 0 '' 'pf-parse --tmp missing once.pfw'
    exits 1 'missing' 'pf-parse --mem 1M --tmp missing once.pfw'
}

test_a_time_metric_in_a_converted_trace_changes_no_time() {
    local events='{"name":"CM","cat":"dftracer","ph":"M","args":{"name":"time_metric","value":"NS"}},
        {"name":"read","ph":"X","ts":2000,"dur":500}'
    equal "$(echo "[$events]" | fields dur)" 0.500
    equal "$(echo "{\"traceEvents\":[$events]}" | fields dur)" 500.000
}

test_a_late_unit_is_refused_if_it_needs_digits_that_were_rounded_off() {
    local end='{"id":4,"name":"end","ph":1,"ts":5,"dur":0,"args":{"cfg":{"time_metric":"SEC"}}}'
    exits 1 'after times that need it; give --unit' "echo '{\"id\":1,\"name\":\"a\",\"ph\":1,\"ts\":1,\"dur\":0.0005} $end' | pf-parse"
    equal "$(echo "{\"id\":1,\"name\":\"a\",\"ph\":1,\"ts\":1,\"dur\":0.005} $end" | pf-parse | pf-nest |
        pf-cat --fields dur --to tsv | sed -n 2p)" 5000.000
}

test_a_late_unit_below_a_microsecond_needs_no_further_digits() {
    printf '%s\n' '{"id":1,"name":"a","ph":1,"ts":1,"dur":500.0004}' \
        '{"id":4,"name":"end","ph":1,"ts":5000,"dur":0,"args":{"cfg":{"time_metric":"NS"}}}' >late.pfw
    prints 'pf-parse late.pfw | pf-nest | pf-cat --fields dur --to tsv | sed -n 2p' <<<0.500
}
