# shellcheck shell=bash
# What the tests of pictures share.
command -v pf-timeline >/dev/null || skip 'built without cairo'

png_size() {
    png-colours "$1" | sed -n 1p
}

# pixels FILE COLOUR: how many pixels of a PNG have just that colour.
pixels() {
    png-colours "$1" | awk -v colour="x$2" '{ for (i = 1; i <= NF; i++) n += "x" $i == colour }
                                            END { print n + 0 }'
}

# pixel FILE X Y
pixel() {
    png-colours "$1" | awk -v x="$2" -v y="$3" 'NR == int(y) + 2 { print $(int(x) + 1) }'
}

# The colour that pictures give a name.
colour_of() {
    nested "X $1 1 1" | pf-timeline -v --width 2 -o colour.png 2>&1 | sed -n 's/.*: #\(......\) .*/\1/p'
}

# tooltips FILE: a line of `x y width height text` for each tooltip of an SVG, in dots.
tooltips() {
    sed -n 's|^<rect x="\(.*\)" y="\(.*\)" width="\(.*\)" height="\(.*\)"><title>\(.*\)</title>.*|\1 \2 \3 \4 \5|p' "$1"
}

# box FILE TEXT: the first four of those, for the first tooltip that starts with TEXT.
box() {
    tooltips "$1" | awk -v text="$2" '{ box = $1 " " $2 " " $3 " " $4 }
        !found && index($0, box " " text) == 1 { print box; found = 1 } END { exit !found }'
}

# The text in a PDF, with single spaces.
words() {
    pdftotext -raw "$1" - | tr -s ' \n\f' ' '
}

# holds EXPRESSION: an awk expression is true. near(a, b, slack) is at hand.
holds() {
    awk "function near(a, b, slack) { return a - b <= slack && b - a <= slack }
         BEGIN { exit !($1) }" || fail "not so: $1"
}

# A trace of spans in a row, whose names would do harm as markup or upset a drawing library.
hostile_trace() {
    local name time=1
    for name in '</script><script>document.title=1</script>' '<img src=x onerror=\"document.title=1\">' \
        '</title></svg>&amp;]]>' '<!--' "\\\" onclick='x'" 'a\u0000b\u001b[2J\n' '\uffff\ufdd0\udbff\udfff' \
        $'raw\xff' "$(printf 'é%.0s' {1..3000})" ''; do
        printf '{"ph":"X","pid":1,"tid":"%s","ts":%d,"dur":10,"name":"%s"}\n' "t$name" $((time += 10)) "$name"
    done
}

# As grep -q, but it reads to the end, so that the stage before it meets no closed pipe.
has() {
    grep "$@" >/dev/null
}

# A step as PyTorch records it: 100 us on the host, and two kernels on GPU 3 under a longer range.
gpu_step() {
    local stream='"pid":3,"tid":7,"args":{"device":3,"stream":7}'
    echo '{"schemaVersion":1,"deviceProperties":[{"id":3}],"traceEvents":['
    printf '{"ph":"X","name":"%s","ts":%d,"dur":%d,"cat":"%s",%s},\n' \
        step 1000 100 user_annotation '"pid":50,"tid":50' launch 1010 25 cuda_runtime '"pid":50,"tid":50' \
        gemm 1020 15 kernel "$stream" relu 1070 5 kernel "$stream" forward 1020 55 gpu_user_annotation "$stream" \
        recording 1 9000 Trace '"pid":"Spans","tid":"PyTorch Profiler"'
    echo '{"ph":"M","name":"thread_name","pid":3,"tid":7,"args":{"name":"stream 7 "}}]}'
}
