/* The layout cache, the size of a read and the count of threads must not change a byte of the
 * output. */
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

/* With reads of one size, the batches too are the same. */
static void write_batches(void *context)
{
    struct reading *reading = context;
    fuzz_import(&pf_trace_format, reading->options, reading->input, reading->writer);
}

static void compare_threads(struct pf_slice input, struct pf_import_options options)
{
    struct pf_sink *one = pf_sink_open_memory(), *three = pf_sink_open_memory();
    struct reading reading = {.writer = pf_writer_open(one, false), input, options};
    bool is_read = fuzz_survives(write_batches, &reading);
    pf_close(reading.writer);
    if (is_read) {
        reading.writer = pf_writer_open(three, false);
        fuzz_on_threads(write_batches, &reading);
        pf_close(reading.writer);
        if (!pf_slice_equal(pf_buffer_slice(&one->buffer), pf_buffer_slice(&three->buffer)))
            abort();
    }
    pf_sink_close(one);
    pf_sink_close(three);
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
    compare_threads(input, (struct pf_import_options){.chunk_size = 100 + chunk_sizes[1]});
    return 0;
}
