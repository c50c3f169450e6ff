/* The layout cache, and the size of a read, must not change a byte of the output. */
#include "fuzz.h"
#include "inputs/formats.h"
#include "stream/writer.h"

/* It passes records on one by one, as the batches do follow the size of a read. */
struct reading {
    struct pf_consumer consumer, *writer;
    struct pf_slice input;
    struct pf_import_options options;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    pf_put(((struct reading *)consumer)->writer, record);
}

static void import(void *context)
{
    struct reading *reading = context;
    fuzz_import(&pf_trace_format, reading->options, reading->input, &reading->consumer);
}

static struct pf_sink *stream_of(struct pf_slice input, struct pf_import_options options)
{
    struct pf_sink *sink = pf_sink_open_memory();
    struct reading reading = {{.put = put}, pf_writer_open(sink, false), input, options};
    bool is_read = fuzz_survives(import, &reading);
    pf_close(reading.writer);
    if (!is_read) /* then it must fail either way, but may have come to another record */
        sink->buffer.size = 0;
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
