/* Any bytes as a record stream, into each kind of consumer. */
#include "calls/nest/nest.h"
#include "formats/text/jsonl.h"
#include "formats/text/tabular.h"
#include "fuzz.h"
#include "profile/reducer.h"
#include "stream/reader.h"

struct reading {
    struct pf_slice input;
    struct pf_sink *sink;
    int route;
};

enum { DRAINED, AS_TABLE, AS_JSONL, NESTED, REDUCED, ROUTES };

static void read_stream(void *context)
{
    const struct reading *reading = context;
    const struct pf_spill spill = {16 << 20, "/var/tmp"};
    struct pf_consumer *drain = fuzz_drain(), *into = drain;
    if (reading->route == AS_TABLE)
        into = pf_tabular_open(reading->sink, PF_TABULAR_ALIGNED);
    else if (reading->route == AS_JSONL)
        into = pf_jsonl_open(reading->sink);
    else if (reading->route == NESTED)
        into = pf_nester_open(spill, drain);
    else if (reading->route == REDUCED)
        into = &pf_reducer_new((struct pf_grouping){0}, spill)->consumer;
    struct pf_source *source = pf_source_open_memory("stream", reading->input);
    pf_read_stream(source, into);
    pf_source_close(source);
    if (into != drain)
        pf_close(into);
    pf_close(drain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reading reading = {fuzz_slice(data, size), pf_sink_open_memory(), DRAINED};
    if (fuzz_survives(read_stream, &reading))
        while (++reading.route < ROUTES)
            if (fuzz_survives(read_stream, &reading))
                fuzz_on_threads(read_stream, &reading);
    pf_sink_close(reading.sink);
    return 0;
}
