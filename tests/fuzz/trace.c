/* Any text through the trace reader and the nester. What comes out must be a tree. */
#include "calls/nest/nest.h"
#include "fuzz.h"
#include "inputs/formats.h"

static void check(struct pf_consumer *self, const struct pf_record *record)
{
    (void)self;
    if (pf_is_timed(record) &&
        (!record->path || pf_is_unpaired(record) || record->self < 0 ||
         record->self > record->dur || !pf_times_fit(record->ts, record->dur)))
        abort();
}

static void nest(void *input)
{
    struct pf_consumer *nester = pf_nester_open((struct pf_spill){16 << 20, "/var/tmp"},
                                                &(struct pf_consumer){.put = check});
    fuzz_import(&pf_trace_format, (struct pf_import_options){.chunk_size = 256},
                *(struct pf_slice *)input, nester);
    pf_close(nester);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_slice input = fuzz_slice(data, size);
    fuzz_reader(&pf_trace_format, input);
    if (fuzz_survives(nest, &input))
        fuzz_on_threads(nest, &input);
    return 0;
}
