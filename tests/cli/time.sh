# shellcheck shell=bash disable=SC2016 # quoted for an inner shell

steps() {
    pf-parse job.pfw | pf-nest | pf-cat --fields "$1" --to tsv | tail -n +2 | tr '\t' '|' | sort | xargs
}

await() {
    until [ -e "$1" ]; do sleep 0.01; done
}

test_a_step_is_a_span() {
    equal "$(echo in | pf-time --log job.pfw 'say "it"' -- sh -c 'cat; sleep 0.05; echo "$0"' --help)" \
        $'in\n--help'
    pf-parse job.pfw | pf-cat --to jsonl >step
    jq -e --argjson now "$(date +%s)" \
        '.name == "say \"it\"" and .dur_us >= 50000 and (.ts_us / 1e6 - $now | fabs) < 60' step
}

test_the_status_is_the_commands() {
    export PF_TRACE=job.pfw
    exits 7 '' 'pf-time seven -- sh -c "exit 7"'
    exits 127 'cannot run no-such-command' 'pf-time absent -- no-such-command'
    exits 126 'cannot run' 'pf-time folder -- /'
    equal "$(steps name,args.status)" 'absent|127 folder|126 seven|7'
}

test_it_dies_by_the_commands_signal() {
    /usr/bin/time -o ending pf-time --log job.pfw killed -- sh -c 'kill -KILL $$' || true
    grep -q 'terminated by signal 9' ending
    equal "$(steps args.status)" 137
}

test_signals_reach_the_command() {
    for signal in TERM USR1 USR2; do
        pf-time --log job.pfw $signal -- \
            sh -c "trap 'exit 42' $signal; : >$signal; while sleep 0.01; do :; done" &
        await $signal
        kill -$signal $!
        wait $! || equal $? 42
    done
    equal "$(steps name,args.status)" 'TERM|42 USR1|42 USR2|42'
}

test_killing_it_kills_the_command() {
    mkfifo output
    pf-time --log job.pfw step -- sh -c 'echo started; exec sleep 100' >output &
    exec 3<output
    read -r <&3
    kill -KILL $!
    timeout 20 cat <&3
}

test_steps_within_steps_nest() {
    mkdir elsewhere
    pf-time job --log job.pfw -- sh -c \
        'cd elsewhere; pf-time a -- pf-time b -- true; pf-time c -- true'
    pf-time --log job.pfw next -- true
    equal "$(steps path,tid)" 'job;a;b|0 job;a|0 job;c|0 job|0 next|0'
}

test_a_step_beside_another_is_its_sibling() {
    export -f await
    pf-time --log job.pfw job -- bash -c '
        pf-time long -- bash -c ": >started; await ended" &
        await started
        pf-time short -- pf-time part -- true
        : >ended
        wait'
    equal "$(steps path,tid,args.within)" 'job;long|0|job job;short;part|1|short job;short|1|job job|0|'
}

test_steps_side_by_side_have_one_parent_whatever_its_name() {
    export -f await
    pf-time --log job.pfw job -- pf-time 'a;b\c' -- bash -c '
        pf-time left -- bash -c ": >left; await right" &
        pf-time right -- bash -c ": >right; await left"
        wait'
    prints 'pf-parse job.pfw | pf-nest | pf-nest | pf-where "depth == 2" | pf-cat --to jsonl | jq -r .parent' <<'EOF'
a;b\c
a;b\c
EOF
    equal "$(pf-parse job.pfw | pf-nest | pf-tree --to tsv | awk '$5 == 0 { print $1, $4, $6 }')" '1 1 job'
}

test_a_step_in_another_log_is_no_caller() {
    pf-time --log other.pfw outer -- pf-time --log job.pfw inner -- true
    equal "$(steps path)" inner
}

test_concurrent_steps_append_safely() {
    for i in {1..40}; do
        pf-time --log job.pfw "step $i $(printf '%05000d' 0)" -- sleep 0.1 &
    done
    wait
    equal "$(grep -c '^\[$' job.pfw) $(head -n 1 job.pfw)" '1 ['
    equal "$(steps depth)" "$(printf '0\n%.0s' {1..40} | xargs)"
}

test_nothing_runs_without_a_log() {
    exits 2 'add --log' 'env -u PF_TRACE pf-time step -- touch ran'
    exits 2 'command is missing' 'pf-time --log job.pfw step'
    exits 2 'goes before the --' 'pf-time --log job.pfw -- nice touch ran'
    exits 2 'goes before the --' 'pf-time --log job.pfw step touch -- ran'
    exits 1 'cannot write no/job.pfw' 'pf-time --log no/job.pfw step -- touch ran'
    [ ! -e ran ]
    exits 1 'No space' 'pf-time --log /dev/full step -- true'
}
