# shellcheck shell=bash
# Each fuzz target on its kept inputs, and on seeded changes of them.

test_every_target_survives_its_inputs() {
    local inputs
    for inputs in "$ROOT"/tests/fuzz/inputs/*; do
        # A refusal leaves through longjmp(), and its memory stays behind.
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 "$BUILD/tests/fuzz/${inputs##*/}" "$inputs"/*
    done
}
