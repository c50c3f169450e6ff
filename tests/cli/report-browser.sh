# shellcheck shell=bash source=tests/pictures.sh
# Release build only.
# Drives the page in headless Chromium, through the WebDriver protocol.
. "$ROOT/tests/pictures.sh"

# ask METHOD PATH [JSON]: prints the answer's value.
ask() {
    curl -sS --fail-with-body --noproxy '*' -X "$1" ${3:+--data "$3"} "$driver_url$2" | jq -r .value
}

close_browser() {
    ask DELETE '' >/dev/null || true
    kill "$driver"
}

open_in_browser() {
    local port='' flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --disable-dev-shm-usage
        '--window-size=1280,900' "--user-data-dir=$PWD/profile")
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    command -v chromedriver >/dev/null || skip 'no chromedriver'
    : >driver.log
    TMPDIR=$PWD chromedriver --port=0 >driver.log 2>&1 &
    driver=$! driver_url=
    trap close_browser EXIT
    until [ "$port" ]; do
        kill -0 "$driver" && sleep 0.1
        port=$(sed -n 's/.*started successfully on port \([0-9]*\)\..*/\1/p' driver.log)
    done
    driver_url=http://127.0.0.1:$port/session
    driver_url+=/$(ask POST '' "$(printf '%s\n' "${flags[@]}" | jq -Rn '{capabilities: {alwaysMatch: {
        "goog:chromeOptions": {args: [inputs]}, "goog:loggingPrefs": {browser: "ALL"}}}}')" | jq -r .sessionId)
    ask POST /url "$(jq -n --arg url "file://$PWD/$1" '{$url}')" >/dev/null
}

element_at() {
    ask POST /element "$(jq -n --arg value "$1" '{using: "xpath", $value}')" | jq -r '.[]'
}

click() {
    ask POST "/element/$(element_at "$1")/click" '{}' >/dev/null
}

# type_into XPATH TEXT
type_into() {
    ask POST "/element/$(element_at "$1")/value" "$(jq -n --arg text "$2" '{$text}')" >/dev/null
}

evaluate() {
    ask POST /execute/sync "$(jq -n --arg script "return $1" '{$script, args: []}')"
}

# The text of the elements that match a CSS selector and can be seen.
seen() {
    evaluate "[...document.querySelectorAll('$1')].filter(e => e.checkVisibility())
              .map(e => e.textContent.trim()).join(' ')"
}

# The width of a frame of the flame graph, in percent.
width_of() {
    evaluate "Math.round(100 * [...document.querySelectorAll('.flame [title]')]
              .find(e => e.textContent === '$1').offsetWidth / document.querySelector('.flame > div').offsetWidth)"
}

# press KEY...: each is a character, or one of the names below; Shift+KEY holds Shift.
press() {
    ask POST /actions "$(jq -n '{Tab: "\ue004", Enter: "\ue007", Escape: "\ue00c", Shift: "\ue008", Left: "\ue012",
        Up: "\ue013", Right: "\ue014", Down: "\ue015"} as $codes | {actions: [{type: "key", id: "keys", actions: [
        $ARGS.positional[] | (if . == "+" then [.] else split("+") end | map($codes[.] // .)) |
        (.[] | {type: "keyDown", value: .}), (reverse[] | {type: "keyUp", value: .})]}]}' --args -- "$@")" >/dev/null
}

# pointer SELECTOR ACTION...: an action is down, up, or X,Y in pixels from the element's top left.
pointer() {
    local corner
    corner=$(evaluate "(e => (e.scrollIntoView({block: 'center'}), e.getBoundingClientRect()))(document.querySelector('$1'))")
    ask POST /actions "$(jq -n --argjson corner "$corner" '{actions: [{type: "pointer", id: "mouse", actions: [
        $ARGS.positional[] | if . == "down" then {type: "pointerDown", button: 0} elif . == "up" then {type: "pointerUp", button: 0}
        else split(",") | {type: "pointerMove", x: ((.[0] | tonumber) + $corner.x | round), y: ((.[1] | tonumber) + $corner.y | round)}
        end]}]}' --args "${@:2}")" >/dev/null
}

# Waits for what is due to be drawn.
settle() {
    ask POST /execute/async '{"script": "requestAnimationFrame(() => setTimeout(arguments[0]))", "args": []}' >/dev/null
}

# tab_to SELECTOR
tab_to() {
    for _ in {1..60}; do
        press Tab
        [ "$(evaluate "document.activeElement.matches('$1')")" = false ] || return 0
    done
    fail "Tab never reaches $1"
}

# The pf-clip line below the timeline.
window() {
    settle
    seen '.advice code'
}

# No script failed, every picture is one, and nothing was asked of the network.
page_is_sound() {
    equal "$(ask POST /se/log '{"type": "browser"}')" '[]'
    equal "$(evaluate '[...document.images].every(image => image.naturalWidth > 100)')" true
    equal "$(evaluate 'performance.getEntriesByType("resource").length')" 0
}

test_sorting_filtering_zooming_and_searching() {
    nested 'X main 1 2000' 'X solve 1 1000' 'X mult 1 250' 'X mult 301 250' 'X solve 601 100' \
        'X io 1001 900' | pf-report -o r.html
    open_in_browser r.html
    local names='#profile td:first-child' profile='//*[@id="profile"]' flame='//*[@id="flame"]'
    equal "$(seen "$names")" 'main solve io mult'
    click "$profile//button[.='max']"
    equal "$(seen "$names")" 'main solve io mult'
    click "$profile//button[.='self']"
    equal "$(seen "$names")" 'io solve mult main'
    click "$profile//button[.='self']"
    equal "$(seen "$names")" 'main solve mult io'
    click "$profile//button[.='name']"
    equal "$(seen "$names")" 'io main mult solve'
    type_into "$profile//input" M
    equal "$(seen "$names") / $(seen '#profile output')" 'main mult / 2 of 4 rows'

    equal "$(width_of solve) $(width_of mult)" '50 25'
    click "$flame//div[.='solve']"
    equal "$(width_of main) $(width_of solve) $(width_of mult)" '100 100 50'
    equal "$(seen '.flame [title]')" 'main solve mult solve'
    click "$flame//button[.='Zoom out']"
    equal "$(width_of io)" 45
    type_into "$flame//input" solv
    equal "$(seen '.flame [title]:not(.unmatched)')" 'solve solve'
    equal "$(seen '#flame .tools output')" '2 calls: 1.00 ms, 50% of all time'
    page_is_sound
}

test_hostile_names_stay_text_and_steps_open() {
    local name='</script><script>document.title=1</script>'
    hostile_trace >'<img src=x>.json'
    pf-parse ./*.json "$ROOT/examples/swift" "$ROOT/examples/mosaic.csv" 2>/dev/null | pf-nest |
        pf-report --title '</title><b>' -o r.html
    open_in_browser r.html
    equal "$(evaluate 'document.title + document.querySelectorAll("script:not([type])").length')" '</title><b>1'
    equal "$(evaluate 'document.querySelectorAll("[onerror], [onclick], [src=x]").length')" 0
    type_into '//*[@id="profile"]//input' '</script>'
    equal "$(seen '#profile td:first-child')" "$name"

    equal "$(seen '#steps > details:last-of-type th:first-child')" ''
    click '//*[@id="steps"]/details[last()]/summary'
    equal "$(seen '#steps > details:last-of-type th:first-child')" name
    page_is_sound
}

test_host_and_gpu_zoom_and_search_on_their_own() {
    local flame='//*[@id="flame"]' arguments
    arguments=$(printf 'float, %.0s' {1..15})
    gpu_step | sed "s/relu/void relu<${arguments}int>()/" | pf-parse | pf-nest | pf-report -o r.html
    open_in_browser r.html
    equal "$(seen '#flame h3')" 'On the GPU: 20.0 us On the host: 100 us'
    equal "$(width_of gemm) $(width_of relu) $(width_of launch)" '75 25 25'
    type_into "$flame//input" float
    equal "$(seen '#flame .tools output' | xargs)" '1 call: 5.00 us, 25% of GPU time'
    click "$flame//div[.='relu']"
    equal "$(width_of "void relu<${arguments}int>()") $(width_of launch)" '100 25'
    page_is_sound
}

test_the_timeline_by_pointer() {
    nested 'X main 1000 1000' 'X solve 1100 400' 'X tiny 1750 0.05' | pf-report -o r.html
    open_in_browser r.html
    local width
    width=$(evaluate 'document.querySelector(".timeline canvas").clientWidth - 200')
    pointer '.timeline canvas' $((200 + width * 3 / 10)),50
    equal "$(seen '.timeline .pointed')" '400 us from 100 us, on thread 1: solve'
    pointer '.timeline canvas' $((200 + width * 3 / 4)),50
    equal "$(seen '.timeline .pointed')" '50 ns from 750.000 us, on thread 1: tiny'
    pointer '.timeline canvas' $((200 + width * 3 / 10)),50 down up down up
    equal "$(window)" 'pf-clip --start 80.0us --end 520.0us'
    pointer '.timeline canvas' $((200 + width / 2)),50 down 200,50 up
    [[ $(window) =~ --start\ (299|300)\..*--end\ 7[34] ]] || fail "$(window)"
    click '//*[@id="timeline"]//button[.="Show all"]'
    equal "$(window)" 'pf-clip --start 0ns --end 1.000ms'
    page_is_sound
}

test_everything_by_keys() {
    trace 'X main 1000 1000' 'X solve 1100 400' 'X io 1600 100' >t.json
    printf 'src,dst,value\n0,1,1234567\n1,0,5\n9,9,1\n' >m.csv
    pf-parse t.json m.csv | pf-nest | pf-report -o r.html
    open_in_browser r.html
    tab_to '.timeline .frame'
    press Down Down Right
    equal "$(seen '.timeline .pointed')" '100 us from 600 us, on thread 1: io'
    press Enter
    equal "$(window)" 'pf-clip --start 595.0us --end 705.0us'
    press - Left
    equal "$(window)" 'pf-clip --start 190.0us --end 410.0us'

    tab_to '#profile th:nth-child(4) button'
    press Enter Enter
    equal "$(seen '#profile td:first-child')" 'io solve main'
    tab_to .flame
    press Down Down Right Enter
    equal "$(width_of io) $(seen '#flame .pointed')" '100 io: 100 us (10%), self 100 us, 1 call'
    press Escape
    equal "$(width_of io)" 10

    tab_to '.matrix .frame'
    press Right Right
    equal "$(seen '.matrix .pointed')" 'src 0 → dst 1: value 1,234,567'
    press + +
    settle
    pointer '.matrix canvas' 60,230
    equal "$(seen '.matrix .pointed')" 'src 1 → dst 0: value 5'
    page_is_sound
}

test_search_counts_calls_that_have_no_frames() {
    nested 'X main 1 1000000' 'X launch 10 2' 'X f 20 5' 'X launch 21 3' | pf-report -o r.html
    open_in_browser r.html
    type_into '//*[@id="flame"]//input' launch
    equal "$(seen '.flame [title]') / $(seen '#flame .tools output')" 'main / 2 calls: 5.00 us, 0.0005% of all time'
    type_into '//*[@id="flame"]//input' z
    equal "$(seen '#flame .tools output')" 'No call matches'
}

test_the_line_under_summed_spans_gives_single_ones() {
    make-trace --spans 1000000 --ranks 2 --dir run
    pf-parse run | pf-nest >s.pf
    pf-report s.pf -o r.html
    open_in_browser r.html
    tab_to '.timeline .frame'
    press + + + + + + + +
    local line
    line=$(window)
    [[ $(seen .advice) == 'Short spans are summed'* && $line == 'pf-clip --zero '* ]] || fail "$(seen .advice)"
    $line s.pf | pf-report -o close.html
    ask POST /url "{\"url\": \"file://$PWD/close.html\"}" >/dev/null
    tab_to '.timeline .frame'
    press + +
    settle
    [[ $(seen .advice) == 'This window'* ]] || fail "$(seen .advice)"
    page_is_sound
}

test_names_and_figures_stay_in_view_and_print_whole() {
    local i long
    long=$(printf 'long%.0s' {1..100})
    for i in {1..80}; do echo "{\"ph\":\"X\",\"name\":\"$long-f$i-\",\"ts\":$((100 * i)),\"dur\":$((90 - i))}"; done |
        pf-parse | pf-nest | pf-report -o r.html
    open_in_browser r.html
    ask POST /goog/cdp/execute '{"cmd": "Emulation.setDeviceMetricsOverride",
        "params": {"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": false}}' >/dev/null
    settle
    evaluate 'document.querySelector("#profile").scrollIntoView()' >/dev/null
    settle
    local cells='document.querySelector("#profile tbody tr").cells'
    holds "$(evaluate "${cells}[2].getBoundingClientRect().right") < 400"
    holds "$(evaluate document.documentElement.scrollWidth) <= 400"
    evaluate 'document.querySelector("#profile .table").scrollLeft = 1000' >/dev/null
    holds "$(evaluate "${cells}[0].getBoundingClientRect().left") > 0"
    ask POST /print '{}' | base64 -d >r.pdf
    pdftotext -raw r.pdf - | tr -d '\n' | has -- '-f80-.*Its time without its callees'
}
