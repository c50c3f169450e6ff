#include "calls/clip.h"

#include "record/mark.h"
#include "record/thinned.h"
#include "stream/pack.h"
#include "table/old_sorter.h"

#define MARK_EXCLUDED "excluded"

enum { ATOM_SHARE = 8 };

struct clipper {
    struct pf_consumer consumer, *trimmer, *out;
    const struct pf_clip_options *options;
    struct pf_spool *spool;
    pf_windows windows;
    struct pf_row_builder mark;

    /* With `during`, a file waits here: the calls may be on its last track. */
    struct pf_sorter *held;
    struct pf_pack *pack;
    struct pf_slice name;
    uint64_t file, count; /* the hash of its name, and its records */
    size_t most_calls;
    enum pf_kind call_kind; /* ranges count only in a file that has no span of the name */
    struct pf_buffer file_name;
    int64_t origin;
};

static int compare_windows(const void *first, const void *second)
{
    const struct pf_window *a = first, *b = second;
    return a->start != b->start ? PF_COMPARE(a->start, b->start) : PF_COMPARE(b->end, a->end);
}

/* Turns the calls into windows. */
static void merge_calls(pf_windows *calls, size_t only)
{
    size_t count = calls->count;
    if (count)
        qsort(calls->items, count, sizeof *calls->items, compare_windows);
    calls->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct pf_window call = calls->items[i];
        if (call.start == call.end || (only && i + 1 != only))
            continue;
        if (calls->count && call.start <= PF_LAST(*calls).end)
            PF_LAST(*calls).end = PF_MAX(PF_LAST(*calls).end, call.end);
        else
            calls->items[calls->count++] = call;
    }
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
    struct pf_value file = pf_record_get(mark, "file"), start = pf_record_get(mark, "start"),
                    end = pf_record_get(mark, "end");
    if (file.type != PF_TEXT || start.type != PF_TIME || end.type != PF_TIME ||
        !pf_times_fit(start.integer, 0) || !pf_times_fit(end.integer, 0) ||
        end.integer < start.integer)
        return false;
    *exclusion = (struct pf_exclusion){pf_text_slice(file.text), (int64_t)start.integer,
                                       (int64_t)end.integer};
    return true;
}

/* A window that only ends early leaves each call its place in the count. */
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
    pf_sorter_rewind(clipper->held, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(clipper->held));
         pf_pack_tidy(clipper->pack)) {
        struct pf_record record;
        pf_unpack(clipper->pack, item->payload, &record);
        pf_put(clipper->trimmer, &record);
    }
    pf_trimmer_flush(clipper->trimmer);
    pf_sorter_clear(clipper->held);
    pf_pack_clear(clipper->pack);
    clipper->windows.count = 0;
}

static void add_call(struct clipper *clipper, const struct pf_record *span)
{
    int64_t start = span->ts - span->track->origin;
    if (span->kind == PF_SPAN && clipper->call_kind == PF_RANGE)
        clipper->windows.count = 0;
    if (!clipper->windows.count) {
        clipper->call_kind = span->kind;
        clipper->origin = span->track->origin;
        clipper->file_name.size = 0;
        pf_append(&clipper->file_name, pf_text_slice(span->track->file));
    }
    if (span->kind != clipper->call_kind)
        return;
    if (clipper->windows.count == PF_WINDOW_LIMIT)
        pf_fail(
            "%s has more calls of '%s' than the limit of %d; cut it down with --start and --end "
            "first",
            span->track->file->bytes, span->name->bytes, PF_WINDOW_LIMIT);
    PF_PUSH(clipper->windows) = (struct pf_window){start, start + span->dur};
}

static void hold(struct clipper *clipper, const struct pf_record *record)
{
    if (pf_is_event(record) && record->track->file->atom.hash != clipper->file) {
        release_file(clipper); /* one that was cut short has no mark */
        clipper->file = record->track->file->atom.hash;
    }
    if (pf_has_dur(record->kind) && pf_slice_equal(pf_text_slice(record->name), clipper->name))
        add_call(clipper, record);
    pf_pack(clipper->pack, record, pf_sorter_begin(clipper->held));
    pf_sorter_add(clipper->held, (struct pf_key){.middle = clipper->count++});
    if (record->kind == PF_MARK && pf_is_mark(record, PF_MARK_FILE))
        release_file(clipper);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct clipper *clipper = (struct clipper *)consumer;
    if (record->kind == PF_MARK && pf_is_mark(record, PF_MARK_LOOSE))
        pf_fail("clipping needs each track in order, but the records were %s; clip before that",
                pf_loose_cause(record));
    if (clipper->held)
        hold(clipper, record);
    else
        pf_put(clipper->trimmer, record);
}

static void close_clipper(struct pf_consumer *consumer)
{
    struct clipper *clipper = (struct clipper *)consumer;
    const struct pf_clip_options *options = clipper->options;
    if (clipper->held) {
        release_file(clipper);
        if (!clipper->most_calls)
            pf_fail("no span is named '%s'; pf-reduce lists the names", options->during);
        if (clipper->most_calls < options->call)
            pf_fail("there is no call %zu of '%s': no file has more than %zu", options->call,
                    options->during, clipper->most_calls);
        pf_sorter_free(clipper->held);
        pf_pack_free(clipper->pack);
    }
    pf_close(clipper->trimmer);
    pf_spool_free(clipper->spool);
    pf_row_builder_release(&clipper->mark);
    free(clipper->file_name.bytes);
    free(clipper->windows.items);
    free(clipper);
}

struct pf_consumer *pf_clipper_open(const struct pf_clip_options *options, struct pf_spill spill,
                                    struct pf_consumer *out)
{
    struct clipper *clipper = PF_NEW(struct clipper);
    size_t atom_budget = spill.memory / ATOM_SHARE;
    spill.memory -= 2 * atom_budget;
    *clipper = (struct clipper){.consumer = {.put = put, .close = close_clipper},
                                .out = out,
                                .options = options,
                                .spool = pf_spool_new(spill)};
    clipper->trimmer = pf_trimmer_open(&clipper->windows, clipper->spool, atom_budget, out);
    if (options->during) {
        clipper->name = pf_slice_of(options->during);
        clipper->held = pf_sorter_new(clipper->spool, NULL);
        clipper->pack = pf_pack_new(atom_budget, false);
    } else {
        PF_PUSH(clipper->windows) = options->window;
    }
    put_thinned_mark(clipper);
    return &clipper->consumer;
}
