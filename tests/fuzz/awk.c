/* Any text as an awk program to scan. One that has no args or times must come back as it was. */
#include "base/number.h"
#include "expr/awk_text.h"
#include "fuzz.h"

static void scan(void *program)
{
    struct pf_awk_text text = {0};
    struct pf_buffer rewritten = {0};
    pf_awk_text_scan(&text, program);
    pf_awk_text_rewrite(&text, &rewritten);
    bool may_change = strstr(program, "args");
    for (const char *at = program; *at; at++) /* a digit, and the start of a unit */
        may_change |= pf_is_digit(at[0]) && at[1] && strchr("nNuUmMsShH\xc2", at[1]);
    if (!may_change && strcmp(program, pf_buffer_string(&rewritten)) != 0)
        abort();
    pf_awk_text_release(&text);
    free(rewritten.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *program = pf_copy_string(fuzz_slice(data, size));
    fuzz_survives(scan, program);
    free(program);
    return 0;
}
