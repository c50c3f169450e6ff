#include "inputs/reading.h"

#include "io/file.h"
#include "io/workers.h"
#include "table/backlog.h"

/* A plain file of this size keeps all threads busy by itself, and so waits for its turn. */
enum { LARGE_FILE = 64 << 20 };
/* Each file that is read side by side takes this much of --mem, and one such share is kept back. */
enum { MEMORY_PER_FILE = 28 << 20 };

/* The job that reads one file. Ahead of its turn, it keeps the records and notes for later. */
struct reading {
    struct pf_job job;
    struct readings *all;
    const struct pf_input *input;
    uint64_t size;
    bool is_read, has_given;
    struct pf_backlog records;
    struct pf_buffer notes; /* each with a terminator */
    struct pf_remarks remarks;
};

struct readings {
    const struct pf_import_options *options;
    struct pf_consumer *out;
    bool is_alone, has_read;
    struct pf_remarks remarks;
};

static void read_file(struct reading *reading, const struct pf_import_options *options,
                      struct pf_source *source, struct pf_consumer *out)
{
    struct pf_import import = {
        .options = options, .input = reading->input, .source = source, .out = out};
    import.facts = pf_import_first_facts(&import);
    reading->has_given = pf_import_file(&import, reading->all->is_alone, &reading->remarks);
    reading->is_read = true;
    free(import.problem);
}

static const char *source_path(const struct pf_input *input)
{
    return input->member.archive ? input->member.path : input->path;
}

static void keep_note(void *notes, const char *message)
{
    pf_append(notes, (struct pf_slice){message, strlen(message) + 1});
}

static void read_ahead(struct pf_job *job)
{
    struct reading *reading = (struct reading *)job;
    const char *path = source_path(reading->input);
    if (job->is_in_turn || !pf_is_file_of_type(path, S_IFREG))
        return;
    struct pf_import_options options = *reading->all->options;
    options.spill = pf_spill_share(options.spill, pf_threads());
    struct pf_source *source = pf_source_open(path);
    const struct pf_format *format = pf_format_of(path, pf_peek_past_bom(source), options.format);
    uint64_t size = reading->input->member.archive ? reading->size : pf_source_plain_size(source);
    if (format && format->is_reentrant && size < LARGE_FILE) {
        pf_divert_notes(keep_note, &reading->notes);
        read_file(reading, &options, source, &reading->records.consumer);
        pf_divert_notes(NULL, NULL);
    }
    pf_source_close(source);
}

static void add_occurrences(struct pf_occurrences *sum, struct pf_occurrences more)
{
    sum->first_file = sum->count ? sum->first_file : more.first_file;
    sum->count += more.count;
}

static void put_file(struct pf_job *job)
{
    struct reading *reading = (struct reading *)job;
    struct readings *all = reading->all;
    if (!reading->is_read) {
        struct pf_source *source = pf_source_open(source_path(reading->input));
        read_file(reading, all->options, source, all->out);
        pf_source_close(source);
    }
    for (size_t at = 0; at < reading->notes.size; at += strlen(reading->notes.bytes + at) + 1)
        pf_note("%s", reading->notes.bytes + at);
    pf_backlog_flush(&reading->records, all->out);
    all->has_read |= reading->has_given;
    for (size_t i = 0; i < PF_REMARKS; i++)
        add_occurrences(&all->remarks.kinds[i], reading->remarks.kinds[i]);
    pf_backlog_release(&reading->records);
    free(reading->notes.bytes);
    free(reading);
}

struct pf_remarks pf_import_all(const struct pf_inputs *inputs,
                                const struct pf_import_options *options, struct pf_consumer *out)
{
    struct readings all = {.options = options, .out = out, .is_alone = inputs->total == 1};
    struct pf_store *store = pf_store_new(pf_spill_share(options->spill, 4));
    size_t side_by_side = PF_MAX(options->spill.memory / MEMORY_PER_FILE, 2) - 1;
    struct pf_queue queue = {.has_long_jobs = true,
                             .job_limit = side_by_side < pf_threads() ? side_by_side : 0};
    for (size_t i = 0; i < inputs->count; i++) {
        struct reading *reading = PF_NEW(struct reading);
        reading->job = (struct pf_job){.run = read_ahead, .finish = put_file};
        reading->all = &all;
        reading->input = &inputs->items[i].input;
        reading->size = inputs->items[i].size;
        pf_backlog_init(&reading->records, store, out);
        pf_queue_submit(&queue, &reading->job);
    }
    pf_queue_drain(&queue);
    pf_store_free(store);
    if (!all.has_read && inputs->count == inputs->total) {
        pf_tell_remarks(&all.remarks);
        pf_fail("nothing could be read");
    }
    return all.remarks;
}
