# shellcheck shell=bash
# Release build only.

# frugally COMMAND...: it meets damage, and stays under 256 MB.
frugally() {
    local status=0
    /usr/bin/time -q -f %M -o "$1.kb" "$@" 2>"$1.log" || status=$?
    equal "$1 $status" "$1 3"
    [ "$(cat "$1.kb")" -lt $((256 * 1024)) ] || fail "$1 took $(cat "$1.kb") KB"
}

test_a_run_of_4096_ranks_is_diagnosed_with_64_descriptors() {
    make-trace --ranks 4096 --slow 2917 --spans 201 --zstd --dir run
    rm run/rank-1234.pfw.zst
    zstd -dc run/rank-77.pfw.zst >whole.pfw
    head -c 20000 whole.pfw | zstd >run/rank-77.pfw.zst
    ulimit -n 64
    frugally pf-parse run | frugally pf-nest >run.pf

    prints 'frugally pf-info --problems run.pf | cut -f 1,14' <<'END'
rank|problem
77|cut short
1234|missing
END
    prints 'frugally pf-skew --top 1 run.pf | cut -f 1-3' <<'END'
rank|calls|last
2917|2|2
END
    prints 'frugally pf-reduce run.pf | grep main$ | cut -f 1' <<<4094
    frugally pf-imbalance --to jsonl run.pf >imbalance.jsonl
    equal "$(jq -s 'map(select(.name == "Mesh::UpdateQuadrature"))[0].slowest_rank' imbalance.jsonl)" 2917
}
