/* Any text through the table reader. Plain rows must read as libcsv reads them, and whatever comes
 * out must make a matrix or be refused. */
#include "fuzz.h"
#include "inputs/formats.h"
#include "matrix/matrix.h"
#include "stream/writer.h"

struct reading {
    struct pf_slice input;
    bool no_cache;
    struct pf_sink *sink;
};

static void write_stream(void *context)
{
    struct reading *reading = context;
    /* Standalone, as the two ways need not cut the rows into the same batches. */
    struct pf_consumer *writer = pf_writer_open(reading->sink, true);
    fuzz_import(&pf_csv_format, (struct pf_import_options){.no_cache = reading->no_cache},
                reading->input, writer);
    pf_close(writer);
}

static void sum(void *input)
{
    struct pf_consumer *drain = fuzz_drain();
    struct pf_consumer *matrix =
        pf_matrix_open(&(struct pf_matrix_options){.spill = {16 << 20, "/var/tmp"}}, drain);
    fuzz_import(&pf_csv_format, (struct pf_import_options){0}, *(struct pf_slice *)input, matrix);
    pf_close(matrix);
    pf_close(drain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_slice input = fuzz_slice(data, size);
    struct reading quick = {input, false, pf_sink_open_memory()};
    struct reading slow = {input, true, pf_sink_open_memory()};
    fuzz_reader(&pf_csv_format, input);
    if (fuzz_survives(write_stream, &quick) != fuzz_survives(write_stream, &slow) ||
        !pf_slice_equal(pf_buffer_slice(&quick.sink->buffer), pf_buffer_slice(&slow.sink->buffer)))
        abort();
    pf_sink_close(quick.sink);
    pf_sink_close(slow.sink);
    fuzz_survives(sum, &input);
    return 0;
}
