/* Trace Event JSON. The file is cut into chunks, between events where it can be. Workers read and
 * transcribe chunks ahead of their turn. When its turn comes, a chunk's transcript is used if the
 * framer is indeed between events, and the document is as the worker took it to be. Otherwise the
 * framer reads the chunk itself. So the result does not depend on the workers. */
#include "base/text.h"
#include "formats/chrome/frame.h"
#include "formats/chrome/survey.h"
#include "io/workers.h"

enum {
    FIRST_CHUNK_SIZE = 64 * 1024, /* small, as workers wait for the dialect and clock */
    CHUNK_SIZE = 3 << 20,
    CUT_WINDOW = 32 * 1024, /* how far past a chunk's end the next event is sought */
    CUT_TRIES = 32,
};

struct chunk {
    struct pf_job job;
    struct pf_framer *framer;
    struct pf_consumer *out;
    const struct pf_import_options *options;

    struct pf_extent extent; /* what is left for the job to read */
    struct pf_buffer bytes;  /* `size` of them, and the window that follows */
    size_t size, window;
    bool is_first;
    struct pf_slice text; /* from one cut to the next */

    bool is_ahead; /* it is to be transcribed ahead of its turn; afterwards, it was */
    struct pf_document document;
    int64_t last;
    struct pf_transcript transcript;
};

static bool recognises(const char *path, struct pf_slice start)
{
    (void)path;
    bool is_whole_file = start.size < PF_FORMAT_PEEK, is_empty_array = true;
    start = pf_after_space(start);
    for (size_t i = 0; i < start.size && is_empty_array; i++)
        is_empty_array = pf_is_json_space(start.bytes[i]) || strchr("[],", start.bytes[i]);

    bool is_array = pf_slice_starts(start, "["), is_object = pf_slice_starts(start, "{");
    if (pf_slice_find(start, "\"ph\"") || pf_slice_find(start, "\"traceEvents\""))
        return is_array || is_object || pf_slice_find(start, "\n{") || pf_slice_find(start, "\n[");
    /* The first ph or traceEvents may lie past `start`, behind a long member. */
    return (is_array && is_empty_array) ||
           (!is_whole_file && (is_object || (is_array && pf_slice_find(start, "\"args\":"))));
}

/* Where an event seems to start, at `offset` or soon after. The chunks on both sides work this out
 * from the same bytes, and so agree. */
static size_t cut_near(const struct chunk *chunk, size_t offset)
{
    const char *start = chunk->bytes.bytes + offset, *at = start,
               *end = start + PF_MIN(chunk->window, chunk->bytes.size - offset);
    for (int tries = 0; tries < CUT_TRIES && (at = memchr(at, '}', (size_t)(end - at))); tries++) {
        while (++at < end && pf_separates_events(*at))
            continue;
        const char *event_end =
            at < end && *at == '{'
                ? pf_skip(&(struct pf_skipper){0}, (struct pf_slice){at, (size_t)(end - at)})
                : NULL;
        if (event_end && pf_slice_find((struct pf_slice){at, (size_t)(event_end - at)}, "\"ph\""))
            return offset + (size_t)(at - start);
    }
    return offset;
}

static void find_text(struct chunk *chunk)
{
    pf_extent_read(&chunk->extent, &chunk->bytes);
    pf_buffer_padded(&chunk->bytes);
    size_t start = chunk->is_first ? 0 : cut_near(chunk, 0);
    chunk->bytes.size = cut_near(chunk, PF_MIN(chunk->size, chunk->bytes.size));
    chunk->text = pf_slice_from(pf_buffer_padded(&chunk->bytes), start);
}

static void prepare_chunk(struct pf_job *job)
{
    struct chunk *chunk = (struct chunk *)job;
    find_text(chunk);
    chunk->is_ahead =
        chunk->is_ahead && pf_transcribe_ahead(chunk->options, &chunk->document, chunk->last,
                                               chunk->text, &chunk->transcript);
    if (chunk->transcript.batch && !chunk->transcript.hashes.blanks)
        pf_prepare_batch(chunk->out, chunk->transcript.batch);
    if (chunk->is_ahead && chunk->extent.size) { /* it can be read again, and seldom is */
        free(chunk->bytes.bytes);
        chunk->bytes = (struct pf_buffer){0};
    }
}

static void frame_chunk(struct pf_job *job)
{
    struct chunk *chunk = (struct chunk *)job;
    struct pf_framer *framer = chunk->framer;
    struct pf_document *document = &framer->trace.document;
    if (chunk->is_ahead && pf_framer_is_between_events(framer) &&
        document->version == chunk->document.version &&
        pf_trace_put(&framer->trace, &chunk->transcript)) {
        document->clock.has_run |= chunk->document.clock.has_run;
        document->clock.has_rounded |= chunk->document.clock.has_rounded;
        pf_framer_pass_events(framer, chunk->text.size);
    } else {
        if (!chunk->bytes.bytes)
            find_text(chunk);
        pf_frame(framer, chunk->text);
    }
    pf_source_check_extent(framer->trace.import->source, &chunk->extent);
    pf_transcript_release(&chunk->transcript);
    free(chunk->bytes.bytes);
    free(chunk);
}

/* False if the file ends with this chunk. */
static bool fetch(struct chunk *chunk, struct pf_source *source)
{
    if (pf_source_take_extent(source, chunk->size, chunk->window, &chunk->extent))
        return true;
    pf_buffer_room(&chunk->bytes, chunk->size + chunk->window);
    pf_source_append(source, &chunk->bytes, chunk->size);
    struct pf_slice next = pf_source_peek(source, chunk->window);
    pf_append(&chunk->bytes, (struct pf_slice){next.bytes, PF_MIN(next.size, chunk->window)});
    return next.size;
}

static void read_file(struct pf_import *import)
{
    struct pf_framer framer = {0};
    struct pf_queue queue = {0};
    size_t size = import->options->chunk_size ? import->options->chunk_size : CHUNK_SIZE;
    pf_trace_init(&framer.trace, import);
    for (bool is_first = true, goes_on = true; goes_on; is_first = false) {
        struct chunk *chunk = PF_NEW(struct chunk);
        *chunk = (struct chunk){.job = {.run = prepare_chunk, .finish = frame_chunk},
                                .framer = &framer,
                                .out = import->out,
                                .options = import->options,
                                .size = is_first ? PF_MIN(size, FIRST_CHUNK_SIZE) : size,
                                .window = PF_MIN(size, CUT_WINDOW),
                                .is_first = is_first,
                                .document = framer.trace.document,
                                .last = import->facts.last};
        goes_on = fetch(chunk, import->source);
        bool is_ahead = chunk->is_ahead =
            goes_on && pf_framer_is_between_events(&framer) && pf_workers_can_help();
        pf_queue_submit(&queue, &chunk->job);
        if (!is_ahead)
            pf_queue_drain(&queue);
    }
    pf_frame_finish(&framer);
    pf_trace_release(&framer.trace);
}

const struct pf_format pf_trace_format = {.name = "trace",
                                          .holds = PF_HOLDS_CALLS,
                                          .recognises = recognises,
                                          .read = read_file,
                                          .is_reentrant = true,
                                          .survey = pf_survey_trace};
