/* Trace Event JSON. Threads scan chunks of the file at once, and take turns to frame and build
 * them, so the records do not depend on where the chunks end. */
#include "formats/chrome/frame.h"
#include "formats/import.h"
#include "io/relay.h"

/* With smaller chunks, passing the turn costs more than the cache saves. */
enum { CHUNK_SIZE = 768 * 1024 };

struct worker {
    struct pf_framer *framer;
    struct pf_scanner *scanner;
    struct pf_buffer chunk;
    struct pf_series series;
};

static bool holds(struct pf_slice text, const char *part)
{
    return memmem(text.bytes, text.size, part, strlen(part));
}

static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    bool is_whole_file = start.size < PF_FORMAT_PEEK, is_empty_array = true;
    while (start.size && pf_is_json_space(start.bytes[0]))
        start = pf_slice_from(start, 1);
    for (size_t i = 0; i < start.size && is_empty_array; i++)
        is_empty_array = pf_is_json_space(start.bytes[i]) || strchr("[],", start.bytes[i]);

    bool is_array = pf_slice_starts(start, "["), is_object = pf_slice_starts(start, "{");
    if (holds(start, "\"ph\"") || holds(start, "\"traceEvents\""))
        return is_array || is_object || holds(start, "\n{") || holds(start, "\n[");
    /* What tells may lie further on, behind a long member. */
    return (is_array && is_empty_array) ||
           (!is_whole_file && (is_object || (is_array && holds(start, "\"args\":"))));
}

static bool fetch(void *context)
{
    struct worker *worker = context;
    const struct pf_import *import = worker->framer->import;
    size_t size = import->options->chunk_size ? import->options->chunk_size : CHUNK_SIZE;
    worker->chunk.size = 0;
    return pf_source_append(import->source, &worker->chunk, size) == size;
}

static void scan(void *context)
{
    struct worker *worker = context;
    if (!worker->scanner)
        worker->scanner = pf_scanner_new(!worker->framer->import->options->no_cache);
    pf_scanner_tidy(worker->scanner);
    pf_scan_series(worker->scanner, pf_buffer_padded(&worker->chunk), &worker->series);
}

static void frame(void *context)
{
    struct worker *worker = context;
    worker->framer->scanner = worker->scanner;
    pf_frame(worker->framer, pf_buffer_slice(&worker->chunk), &worker->series);
}

static void release(struct worker *worker, struct pf_cache_tally *tally)
{
    if (!worker->scanner)
        return;
    if (tally) {
        tally->hits += worker->scanner->hits;
        tally->misses += worker->scanner->misses;
        tally->bytes_through_yajl += worker->scanner->json.bytes_read;
    }
    pf_scanner_free(worker->scanner);
    free(worker->chunk.bytes);
    free(worker->series.events.items);
    free(worker->series.tokens.items);
}

static void read_file(struct pf_import *import)
{
    struct pf_framer framer = {.import = import, .builder = pf_builder_new(import)};
    struct worker workers[PF_RELAY_WORKERS];
    size_t count = import->options->single_thread ? 1 : pf_relay_width();
    for (size_t i = 0; i < count; i++)
        workers[i] = (struct worker){.framer = &framer};
    pf_relay_run(&(struct pf_relay){fetch, scan, frame, workers, sizeof *workers, count});
    pf_frame_finish(&framer);
    for (size_t i = 0; i < count; i++)
        release(&workers[i], import->options->cache_tally);
    pf_builder_free(framer.builder);
}

const struct pf_format pf_trace_format = {
    .name = "trace", .holds = PF_HOLDS_CALLS, .recognises = recognises, .read = read_file};
