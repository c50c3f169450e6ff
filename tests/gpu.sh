# shellcheck shell=bash
# Events of PyTorch's profiler for trace(), and the real runs of ../shared/gpu.

# op|annotation|frame NAME TS DUR [TID] [ARGS]: spans of the host.
host_span() {
    echo "X $2 $3 $4 \"cat\":\"$1\",\"tid\":${5:-1},\"args\":{${6-}}"
}
op() { host_span cpu_op "$@"; }
annotation() { host_span user_annotation "$@"; }
# The name has an escaped space, as trace() parts its words by spaces.
module() { host_span python_function "nn.Module:\\u0020$1" "${@:2}"; }

# call NAME TS DUR CORRELATION [TID]
call() {
    host_span cuda_runtime "$1" "$2" "$3" "${5:-1}" "\"correlation\":$4"
}

# launch TS CORRELATION [TID]: it takes 2 us.
launch() {
    call cudaLaunchKernel "$1" 2 "${@:2}"
}

# kernel|copy NAME TS DUR CORRELATION [STREAM] [ARGS]
device_span() {
    echo "X $2 $3 $4 \"cat\":\"$1\",\"pid\":0,\"tid\":${6:-7},\"args\":{\"correlation\":$5${7:+,$7}}"
}
kernel() { device_span kernel "$@"; }
copy() { device_span gpu_memcpy "$@"; }

linked() {
    nested "$@" | pf-link
}

# real_run NAME: linked records.
real_run() {
    local files
    files=$(awk -v name="$1" '$1 == name { print $2 }' "$SHARED/gpu/expected/traces.tsv")
    # shellcheck disable=SC2086 # it may be a pattern
    pf-parse "$SHARED"/gpu/$files 2>/dev/null | pf-nest 2>/dev/null | pf-link 2>/dev/null
}

# runs_in TABLE: the names of the runs that it has rows of.
runs_in() {
    awk 'NR > 1 && !seen[$1]++ { print $1 }' "$SHARED/gpu/expected/$1.tsv"
}

# expected TABLE RUN: those rows, without the name of the run.
expected() {
    awk -F'\t' -v run="$2" '$1 == run' "$SHARED/gpu/expected/$1.tsv" | cut -f 2-
}
