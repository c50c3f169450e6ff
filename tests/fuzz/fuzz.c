#include "fuzz.h"

#include <setjmp.h>
#include <stdio.h>

#include "io/workers.h"
#include "record/field.h"
#include "stream/reader.h"
#include "stream/writer.h"

static jmp_buf *escape;

static void ignore(const char *message)
{
    (void)message;
}

static void stop(enum pf_status status, const char *message)
{
    (void)status;
    if (!escape) {
        fprintf(stderr, "refused: %s\n", message);
        abort();
    }
    longjmp(*escape, 1);
}

/* Each leaves memory behind. libFuzzer's child ends before that adds up, and another starts. */
static void count_refusal(void)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    static int refusals;
    if (++refusals == 10000)
        _Exit(0);
#endif
}

bool fuzz_survives(void (*work)(void *context), void *context)
{
    static const struct pf_reporter reporter = {.note = ignore, .stop = stop};
    jmp_buf here, *outer = escape;
    pf_report_to(&reporter);
    escape = &here;
    if (setjmp(here)) {
        escape = outer;
        count_refusal();
        return false;
    }
    work(context);
    escape = outer;
    return true;
}

void fuzz_on_threads(void (*work)(void *context), void *context)
{
    pf_set_threads(3);
    work(context);
    pf_set_threads(1);
}

void fuzz_import(const struct pf_format *format, struct pf_import_options options,
                 struct pf_slice input, struct pf_consumer *out)
{
    char path[] = "input";
    options.device = -1;
    options.spill = (struct pf_spill){16 << 20, "/var/tmp"};
    struct pf_import import = {.options = &options,
                               .input = &(struct pf_input){.path = path, .was_named = true},
                               .source = pf_source_open_memory(path, input),
                               .out = out};
    import.facts = pf_import_first_facts(&import);
    struct pf_slice start = pf_source_peek(import.source, PF_FORMAT_PEEK);
    if (start.size) {
        (void)format->recognises(path, start); /* --format can overrule it */
        format->read(&import);
    }
    pf_put_file_mark(out, &import.facts);
    pf_source_close(import.source);
    free(import.problem);
}

struct drain {
    struct pf_consumer consumer;
    struct pf_buffer text;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct pf_buffer *text = &((struct drain *)consumer)->text;
    text->size = 0;
    for (enum pf_builtin field = 0; pf_is_event(record) && field < PF_FIELD_OTHER; field++)
        pf_append_json_value(text, pf_builtin_get(field, record));
    for (size_t i = 0; i < record->schema->count; i++)
        pf_append_json_value(text, record->values[i]);
}

static void close_drain(struct pf_consumer *consumer)
{
    free(((struct drain *)consumer)->text.bytes);
    free(consumer);
}

struct pf_consumer *fuzz_drain(void)
{
    struct drain *drain = PF_NEW(struct drain);
    drain->consumer = (struct pf_consumer){.put = put, .close = close_drain};
    return &drain->consumer;
}

struct trip {
    const struct pf_format *format;
    struct pf_slice input;
    struct pf_sink *sink;
    struct pf_consumer *writer;
};

static void write_stream(void *context)
{
    struct trip *trip = context;
    fuzz_import(trip->format, (struct pf_import_options){0}, trip->input, trip->writer);
}

static void read_back(void *sink)
{
    struct pf_source *source =
        pf_source_open_memory("stream", pf_buffer_slice(&((struct pf_sink *)sink)->buffer));
    struct pf_consumer *drain = fuzz_drain();
    pf_read_stream(source, drain);
    pf_close(drain);
    pf_source_close(source);
}

void fuzz_reader(const struct pf_format *format, struct pf_slice input)
{
    struct trip trip = {format, input, pf_sink_open_memory(), NULL};
    trip.writer = pf_writer_open(trip.sink, false);
    bool is_read = fuzz_survives(write_stream, &trip);
    pf_close(trip.writer);
    if (is_read && !fuzz_survives(read_back, trip.sink))
        abort();
    pf_sink_close(trip.sink);
}
