/* The layout cache, and the size of a read, must not change a byte of the output. */
#include "fuzz.h"
#include "inputs/formats.h"
#include "stream/writer.h"

struct reading {
    struct pf_slice input;
    struct pf_import_options options;
    struct pf_consumer *writer;
};

static void import(void *context)
{
    struct reading *reading = context;
    fuzz_import(&pf_trace_format, reading->options, reading->input, reading->writer);
}

static struct pf_sink *stream_of(struct pf_slice input, struct pf_import_options options)
{
    struct pf_sink *sink = pf_sink_open_memory();
    struct reading reading = {input, options, pf_writer_open(sink, false)};
    fuzz_survives(import, &reading);
    pf_close(reading.writer);
    return sink;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_slice input = fuzz_slice(data, size);
    const size_t chunk_sizes[] = {size + 1, 1 + pf_hash(input) % 300};
    struct pf_sink *plain =
        stream_of(input, (struct pf_import_options){.no_cache = true, .chunk_size = size + 1});
    for (size_t i = 0; i < PF_COUNT(chunk_sizes); i++) {
        struct pf_sink *cached =
            stream_of(input, (struct pf_import_options){.chunk_size = chunk_sizes[i]});
        if (!pf_slice_equal(pf_buffer_slice(&plain->buffer), pf_buffer_slice(&cached->buffer)))
            abort();
        pf_sink_close(cached);
    }
    pf_sink_close(plain);
    return 0;
}
