/* Chooses each file's windows for the trimmer. With `during`, a file waits in a backlog until its
 * end, as the calls that make the windows may be on its last track. */
#include "calls/clip.h"

#include "record/entry.h"
#include "record/step.h"
#include "record/thinned.h"
#include "table/backlog.h"

#define MARK_EXCLUDED "excluded"

struct clipper {
    struct pf_consumer consumer, *trimmer, *out;
    const struct pf_clip_options *options;
    struct pf_store *store;
    pf_windows windows; /* until the file ends, the calls as they came */
    struct pf_row_builder mark;

    struct pf_backlog held;
    struct pf_rows rows;
    struct pf_slice name;
    struct pf_buffer file_name;
    int64_t origin;
    size_t most_calls;      /* in any file */
    enum pf_kind call_kind; /* ranges count only in a file that has no span of the name */
};

static int compare_windows(const void *first, const void *second)
{
    const struct pf_window *a = first, *b = second;
    return a->start != b->start ? PF_COMPARE(a->start, b->start) : PF_COMPARE(b->end, a->end);
}

/* Turns the calls into windows, in place. `only` counts from 1, and 0 keeps all. */
static void merge_calls(pf_windows *calls, size_t only)
{
    size_t count = calls->count;
    if (count)
        qsort(calls->items, count, sizeof *calls->items, compare_windows);
    calls->count = 0;
    for (size_t i = 0; i < count; i++)
        if (calls->items[i].start < calls->items[i].end && (!only || i + 1 == only))
            pf_windows_add(calls, calls->items[i]);
}

static void put_exclusions(struct clipper *clipper)
{
    struct pf_row_builder *mark = &clipper->mark;
    for (size_t i = 1; i < clipper->windows.count; i++) {
        const struct pf_window *after = &clipper->windows.items[i];
        pf_mark_start(mark, MARK_EXCLUDED);
        pf_row_builder_set(mark, "file",
                           pf_text(pf_pool_text(mark->pool, pf_buffer_slice(&clipper->file_name))));
        pf_row_builder_set(mark, "start", pf_time((pf_int)clipper->origin + after[-1].end));
        pf_row_builder_set(mark, "end", pf_time((pf_int)clipper->origin + after->start));
        pf_mark_put(mark, clipper->out);
    }
}

bool pf_read_exclusion(const struct pf_record *mark, struct pf_exclusion *exclusion)
{
    if (!pf_is_mark(mark, MARK_EXCLUDED))
        return false;
    struct pf_value file = pf_record_get(mark, "file");
    if (file.type != PF_TEXT)
        return false;
    exclusion->file = pf_text_slice(file.text);
    return pf_read_bounds(mark, &exclusion->window.start, &exclusion->window.end);
}

/* A window from the start of the file needs no mark: its Nth call is still the Nth of the run. */
static void put_thinned_mark(struct clipper *clipper)
{
    const struct pf_clip_options *options = clipper->options;
    if (!options->during && options->window.start <= 0)
        return;
    pf_mark_start(&clipper->mark, PF_MARK_THINNED);
    pf_row_builder_set_string(&clipper->mark, "cause", PF_THINNED_BY_CLIP);
    if (options->during)
        pf_row_builder_set_string(&clipper->mark, PF_THINNED_WITHIN, options->during);
    pf_mark_put(&clipper->mark, clipper->out);
}

static void release_file(struct clipper *clipper)
{
    clipper->most_calls = PF_MAX(clipper->most_calls, clipper->windows.count);
    merge_calls(&clipper->windows, clipper->options->call);
    put_exclusions(clipper);
    pf_backlog_flush(&clipper->held, clipper->trimmer);
    pf_trimmer_flush(clipper->trimmer);
    clipper->windows.count = 0;
}

static void enter_file(struct clipper *clipper, struct pf_slice file)
{
    if (pf_slice_equal(file, pf_buffer_slice(&clipper->file_name)))
        return;
    release_file(clipper); /* a file that was cut short has no mark at its end */
    clipper->file_name.size = 0;
    pf_append(&clipper->file_name, file);
}

static void add_call(struct clipper *clipper, enum pf_kind kind, int64_t origin, int64_t ts,
                     int64_t dur)
{
    if (kind == PF_SPAN && clipper->call_kind == PF_RANGE)
        clipper->windows.count = 0;
    if (!clipper->windows.count && pf_has_dur(kind)) {
        clipper->call_kind = kind;
        clipper->origin = origin;
    }
    if (kind != clipper->call_kind)
        return;
    if (clipper->windows.count == PF_WINDOW_LIMIT)
        pf_fail(
            "%s has more calls of '%s' than the limit of %d; cut it down with --start and --end "
            "first",
            pf_buffer_string(&clipper->file_name), clipper->options->during, PF_WINDOW_LIMIT);
    PF_PUSH(clipper->windows) = (struct pf_window){ts - origin, ts - origin + dur};
}

static void hold(struct clipper *clipper, const struct pf_record *record)
{
    if (pf_is_event(record)) {
        enter_file(clipper, pf_text_slice(record->track->file));
        if (pf_slice_equal(pf_text_slice(record->name), clipper->name))
            add_call(clipper, record->kind, record->track->origin, record->ts, record->dur);
    }
    pf_put(&clipper->held.consumer, record);
    if (pf_is_mark(record, PF_MARK_FILE))
        release_file(clipper);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct clipper *clipper = (struct clipper *)consumer;
    if (pf_is_mark(record, PF_MARK_LOOSE))
        pf_fail("clipping needs each track in order, but the records were %s; clip before that",
                pf_loose_cause(record));
    if (clipper->options->during)
        hold(clipper, record);
    else
        pf_put(clipper->trimmer, record);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct clipper *clipper = (struct clipper *)consumer;
    if (!clipper->options->during) {
        pf_put_batch(&clipper->rows, batch, clipper->trimmer);
    } else if (batch->columns[PF_COLUMN_PART].mask || !pf_batch_cell(batch, PF_COLUMN_PART, 0)) {
        pf_put_rows(&clipper->rows, batch, consumer); /* they are not all events of one file */
    } else {
        struct pf_part part = pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, 0));
        enter_file(clipper, part.file);
        for (size_t row = 0; row < batch->count; row++)
            if (pf_slice_equal(pf_decode_label(pf_batch_entry(batch, PF_COLUMN_LABEL, row)).name,
                               clipper->name))
                add_call(clipper, pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS,
                         part.origin, pf_batch_cell(batch, PF_COLUMN_TS, row),
                         pf_batch_cell(batch, PF_COLUMN_DUR, row));
        pf_put_batch(&clipper->rows, batch, &clipper->held.consumer);
    }
}

static void close_clipper(struct pf_consumer *consumer)
{
    struct clipper *clipper = (struct clipper *)consumer;
    const struct pf_clip_options *options = clipper->options;
    if (options->during) {
        release_file(clipper);
        if (!clipper->most_calls)
            pf_fail("no span is named '%s'; pf-reduce lists the names", options->during);
        if (clipper->most_calls < options->call)
            pf_fail("there is no call %zu of '%s': no file has more than %zu", options->call,
                    options->during, clipper->most_calls);
    }
    pf_close(clipper->trimmer);
    pf_backlog_release(&clipper->held);
    pf_rows_release(&clipper->rows);
    pf_store_free(clipper->store);
    pf_row_builder_release(&clipper->mark);
    free(clipper->file_name.bytes);
    free(clipper->windows.items);
    free(clipper);
}

struct pf_consumer *pf_clipper_open(const struct pf_clip_options *options, struct pf_spill spill,
                                    struct pf_consumer *out)
{
    struct clipper *clipper = PF_NEW(struct clipper);
    *clipper = (struct clipper){{.put = put, .close = close_clipper, .put_batch = put_batch},
                                .out = out,
                                options,
                                pf_store_new(spill)};
    clipper->trimmer = pf_trimmer_open(&clipper->windows, clipper->store, out);
    pf_backlog_init(&clipper->held, clipper->store, NULL);
    if (options->during)
        clipper->name = pf_slice_of(options->during);
    else
        PF_PUSH(clipper->windows) = options->window;
    put_thinned_mark(clipper);
    return &clipper->consumer;
}
