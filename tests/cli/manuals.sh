# shellcheck shell=bash
# Release build only.
# What every tool says about itself.

tools() {
    basename -s .c "$ROOT"/cmd/*.c
}

options_in_help() {
    "$1" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p'
}

# completions TOOL PREVIOUS_WORD WORD
completions() {
    local COMPREPLY
    eval "$("$1" --describe bash)"
    "$(complete -p "$1" | sed 's/.*-F \([^ ]*\).*/\1/')" "$1" "$3" "$2"
    printf '%s\n' "${COMPREPLY[@]}"
}

test_help_and_version() {
    local tool version
    version=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")
    for tool in $(tools); do
        equal "$($tool --version)" "$tool $version"
        $tool --help >help.txt
        grep -q "^Usage: $tool " help.txt
        sed '1,/^Example:/d' help.txt >example
        grep -q "$tool" example || fail "$tool is not in its own example"
        equal "$(sed '/^Example:/q' help.txt | grep -E '.{81}' || true)" ''
        equal "$(options_in_help "$tool" | sort | uniq -d)" ''
        equal "$(grep -oE '^  -[a-zA-Z],' help.txt | sort | uniq -d)" ''
        exits 2 "^$tool: unknown" "$tool --no-such-option"
    done
}

test_man_pages_have_every_option() {
    local tool option
    for tool in $(tools); do
        $tool --describe man >"$tool.1"
        MANWIDTH=200 man --warnings --local-file "$tool.1" >page 2>warnings
        equal "$(cat warnings)" ''
        lexgrog "$tool.1" >/dev/null
        for option in $(options_in_help "$tool"); do
            grep -qE -- "^ +(-., )?$option( |$)" page || fail "$tool(1) lacks $option"
        done
    done
}

test_completion_offers_every_option() {
    local tool
    for tool in $(tools); do
        equal "$(completions "$tool" "$tool" --)" "$(options_in_help "$tool")"
    done
    equal "$(completions pf-reduce --to t | paste -sd ' ')" 'table tsv'
    equal "$(completions pf-parse pf-parse --sh)" --shard
    equal "$(completions pf-parse pf-parse run)" ''
}

test_the_overview_lists_every_tool() {
    equal "$(grep -oP '^\| `\Kpf-[a-z]+' "$ROOT/docs/tools.md" | sort)" "$(tools | sort)"
}
