/* Any text as a job's log. */
#include "fuzz.h"
#include "inputs/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(&pf_timers_format, fuzz_slice(data, size));
    return 0;
}
