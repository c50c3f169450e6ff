# shellcheck shell=bash

# spares FILE COMMAND: the command is refused, and the file is as it was.
spares() {
    cp "$1" before
    exits 2 'would replace an input' "$2"
    cmp "$1" before
}

test_an_input_is_never_the_output() {
    mkdir run
    trace 'X a 0 5' >run/a.pfw
    ln -s run/a.pfw symbolic
    ln run/a.pfw hard
    echo run/a.pfw >list
    local command
    for command in 'run/a.pfw -o run/a.pfw' 'run/a.pfw -o symbolic' 'symbolic -o run/a.pfw' 'run/a.pfw -o hard' \
        '-o run/a.pfw <run/a.pfw' 'run -o run/a.pfw' '--files-from list -o run/a.pfw' \
        'run | pf-nest | pf-reduce -o run/a.pfw'; do
        spares run/a.pfw "pf-parse $command"
    done
    trace 'X b 0 5' >run/b.pfw
    spares run/a.pfw 'pf-parse --shard 0/2 run -o run/a.pfw'
    spares run/a.pfw 'pf-parse --shard 1/2 run -o run/a.pfw'
    spares list 'pf-parse --files-from list -o list'
}

test_no_tool_replaces_its_input() {
    nested 'X a 0 5' >s.svg
    cp s.svg other.pf
    local command
    for command in pf-{nest,cat,reduce,tree,idle,info,imbalance,skew,bottleneck,matrix,timeline,flame,heatmap,report} \
        'pf-where 1' 'pf-awk 1' 'pf-sort -k dur' 'pf-clip --end 1ms' 'pf-ratio -n 2' 'pf-diff other.pf'; do
        spares s.svg "$command s.svg -o s.svg"
        spares s.svg "$command - -o s.svg <s.svg"
    done
}

test_the_file_of_an_option_is_an_input_too() {
    printf '0,1,5\n1,0,5\n' | pf-parse | pf-matrix >m.pf
    cp m.pf old.pf
    echo '{ n++ }' >count.awk
    printf 'a\nb\n' >map
    spares count.awk 'pf-awk -f count.awk m.pf -o count.awk'
    spares map 'pf-ratio --map map m.pf -o map'
    spares old.pf 'pf-matrix --minus old.pf m.pf -o old.pf'
}

test_a_result_may_be_kept_in_the_folder_that_is_read() {
    mkdir run
    trace 'X a 0 5' >run/a.pfw
    for _ in first again; do
        pf-parse run -o run/all.pf
        pf-parse run | pf-nest | pf-reduce --stats count -o run/profile.tsv
        pf-parse run | pf-nest | pf-cat --to chrome -o run/export.json
        prints 'cat run/profile.tsv' <<<$'count|name\n1|a'
    done
}

access_of() {
    stat -c '%a %u %g' "$1"
    getfacl --omit-header --numeric "$1"
}

test_a_file_gets_the_access_that_the_shell_gives() {
    nested 'X a 0 5' >s.pf
    mkdir plain shared
    setfacl -d -m u::rw,g::r,g:4242:rw,o::- shared || skip 'no ACLs'
    local folder change mask
    for folder in plain shared; do
        for mask in 022 077; do
            umask $mask
            for change in rm 'chmod 604' 'setfacl -b' 'setfacl -m u:4243:rw' "chgrp $(id -G | sed 's/.* //')"; do
                rm -f $folder/*
                touch $folder/{ours,shells}
                $change $folder/{ours,shells}
                pf-cat s.pf -o $folder/ours
                pf-cat s.pf >$folder/shells
                equal "$change: $(access_of $folder/ours)" "$change: $(access_of $folder/shells)"
            done
        done
    done
}

test_only_a_pipe_that_carries_much_is_widened() {
    local usual
    usual=$(true | pipe-size)
    equal "$(nested 'X a 0 5' | pipe-size)" "$usual"
    equal "$(make-trace --spans 100000 | pf-parse --to jsonl | pipe-size)" $((usual > 262144 ? usual : 262144))
}
