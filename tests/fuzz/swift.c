/* Any text through the SWIFT reader, and its spans through pf-idle's sums. */
#include "fuzz.h"
#include "inputs/formats.h"
#include "ranks/idle.h"

static void check(struct pf_consumer *self, const struct pf_record *record)
{
    (void)self;
    for (size_t i = 0; record->kind == PF_ROW && i < record->schema->count; i++)
        if (record->values[i].type == PF_TIME && record->values[i].integer < 0)
            abort();
}

static void measure(void *input)
{
    struct pf_idle_options options = {.with_gaps = true, .spill = {16 << 20, "/var/tmp"}};
    struct pf_consumer checker = {.put = check}, *idle = pf_idle_open(&options, &checker);
    fuzz_import(&pf_swift_format, (struct pf_import_options){.labels = "2017"},
                *(struct pf_slice *)input, idle);
    pf_close(idle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_slice input = fuzz_slice(data, size);
    fuzz_reader(&pf_swift_format, input);
    fuzz_survives(measure, &input);
    return 0;
}
