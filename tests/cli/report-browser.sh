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
              .find(e => e.textContent === '$1').offsetWidth / document.querySelector('.flame div').offsetWidth)"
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
    local names='#profile td:last-child' profile='//*[@id="profile"]' flame='//*[@id="flame"]'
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
    equal "$(seen '#flame .tools output')" 'Matches take 50.0% of all time'
    page_is_sound
}

test_hostile_names_stay_text_and_steps_open() {
    local name='</script><script>document.title=1</script>'
    hostile_trace >'<img src=x>.json'
    pf-parse ./*.json "$ROOT/examples/swift" "$ROOT/examples/mosaic.csv" 2>/dev/null | pf-nest |
        pf-report --title '</title><b>' -o r.html
    open_in_browser r.html
    equal "$(evaluate 'document.title + document.scripts.length')" '</title><b>1'
    equal "$(evaluate 'document.querySelectorAll("[onerror], [onclick], [src=x]").length')" 0
    type_into '//*[@id="profile"]//input' '</script>'
    equal "$(seen '#profile td:last-child')" "$name"

    equal "$(seen 'details:last-of-type th:last-child')" ''
    click '//details[last()]/summary'
    equal "$(seen 'details:last-of-type th:last-child')" name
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
    equal "$(seen '#flame .tools output' | xargs)" 'Matches take 25.0% of GPU time'
    click "$flame//div[.='relu']"
    equal "$(width_of "void relu<${arguments}int>()") $(width_of launch)" '100 25'
    page_is_sound
}
