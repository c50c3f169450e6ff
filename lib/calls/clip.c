/* Chooses each file's windows for the trimmer. Where there may be several, a file waits in a
 * backlog until its end, as the calls that make them may be on its last track. */
#include "calls/clip.h"

#include "base/units.h"
#include "calls/by_launch.h"
#include "expr/regex.h"
#include "record/entry.h"
#include "record/link_fields.h"
#include "record/step.h"
#include "record/thinned.h"
#include "table/backlog.h"

#define MARK_EXCLUDED "excluded"

struct clipper {
    struct pf_consumer consumer, *trimmer, binner, *out; /* records pass these in turn */
    const struct pf_clip_options *options;
    struct pf_store *store;
    pf_windows windows; /* until the file ends, the calls as they came */
    struct pf_row_builder mark, fields;
    struct pf_window origins; /* the earliest and the latest of any file */
    int64_t longest_file;

    struct pf_consumer *device_trimmer; /* for by_launch.h; NULL unless the stream is linked */
    int64_t unlaunched;

    bool holds_files;
    struct pf_backlog held;
    struct pf_rows rows;
    struct pf_regex *regex; /* NULL if `during` is a name */
    PF_LIST(bool) wanted_labels;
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
    bool cuts_start = options->window.start > (options->has_zero ? INT64_MIN : 0);
    if (!clipper->holds_files && !options->bin_length && !cuts_start)
        return;
    pf_mark_start(&clipper->mark, PF_MARK_THINNED);
    pf_row_builder_set_string(&clipper->mark, "cause", PF_THINNED_BY_CLIP);
    if (options->during && !options->is_inverted && !options->bin_length)
        pf_row_builder_set_string(&clipper->mark, PF_THINNED_WITHIN, options->during);
    pf_mark_put(&clipper->mark, clipper->out);
}

static bool is_wanted(const void *context, struct pf_slice name)
{
    const struct clipper *clipper = context;
    const char *during = clipper->options->during;
    return clipper->regex ? pf_regex_matches(clipper->regex, name)
                          : during && pf_slice_is(name, during);
}

static void release_file(struct clipper *clipper)
{
    clipper->most_calls = PF_MAX(clipper->most_calls, clipper->windows.count);
    merge_calls(&clipper->windows, clipper->options->call);
    if (!clipper->options->during)
        PF_PUSH(clipper->windows) = clipper->options->window;
    if (clipper->options->is_inverted)
        pf_windows_invert(&clipper->windows);
    if (clipper->file_name.size)
        put_exclusions(clipper);
    clipper->file_name.size = 0;
    struct pf_launch_clip by_launch = {&clipper->held,          &clipper->windows, clipper->trimmer,
                                       clipper->device_trimmer, is_wanted,         clipper,
                                       &clipper->unlaunched};
    if (!clipper->device_trimmer || !clipper->windows.count || clipper->call_kind == PF_RANGE ||
        !pf_clip_by_launch(&by_launch))
        pf_backlog_flush(&clipper->held, clipper->trimmer);
    pf_trimmer_flush(clipper->trimmer);
    clipper->windows.count = 0;
}

static void enter_file(struct clipper *clipper, struct pf_part part)
{
    if (pf_slice_equal(part.file, pf_buffer_slice(&clipper->file_name)))
        return;
    release_file(clipper); /* a file that was cut short has no mark at its end */
    pf_append(&clipper->file_name, part.file);
    clipper->origin = part.origin;
}

static void add_call(struct clipper *clipper, enum pf_kind kind, int64_t ts, int64_t dur)
{
    if (kind == PF_SPAN && clipper->call_kind == PF_RANGE)
        clipper->windows.count = 0;
    if (!clipper->windows.count && pf_has_dur(kind))
        clipper->call_kind = kind;
    if (kind != clipper->call_kind)
        return;
    if (clipper->windows.count == PF_WINDOW_LIMIT)
        pf_fail(
            "%s has more calls of '%s' than the limit of %d; cut it down with --start and --end "
            "first",
            pf_buffer_string(&clipper->file_name), clipper->options->during, PF_WINDOW_LIMIT);
    PF_PUSH(clipper->windows) =
        (struct pf_window){ts - clipper->origin, ts - clipper->origin + dur};
}

static void hold(struct clipper *clipper, const struct pf_record *record)
{
    if (pf_is_event(record)) {
        enter_file(clipper, pf_part_of(record->track));
        if (is_wanted(clipper, pf_text_slice(record->name)))
            add_call(clipper, record->kind, record->ts, record->dur);
    }
    pf_put(&clipper->held.consumer, record);
    if (pf_is_mark(record, PF_MARK_FILE))
        release_file(clipper);
}

/* Its rows are events of one file. */
static void hold_batch(struct clipper *clipper, struct pf_batch *batch)
{
    const struct pf_entries *labels = &batch->dicts[PF_COLUMN_LABEL];
    enter_file(clipper, pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, 0)));
    clipper->wanted_labels.count = 0;
    for (size_t id = 0; id < labels->count; id++)
        PF_PUSH(clipper->wanted_labels) =
            is_wanted(clipper, pf_decode_label(pf_entry(labels, id)).name);
    for (size_t row = 0; row < batch->count; row++)
        if (clipper->wanted_labels.items[pf_batch_cell(batch, PF_COLUMN_LABEL, row)])
            add_call(clipper, pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS,
                     pf_batch_cell(batch, PF_COLUMN_TS, row),
                     pf_batch_cell(batch, PF_COLUMN_DUR, row));
    pf_put_batch(&clipper->rows, batch, &clipper->held.consumer);
}

static void see_origin(struct clipper *clipper, int64_t origin)
{
    clipper->origins.start = PF_MIN(clipper->origins.start, origin);
    clipper->origins.end = PF_MAX(clipper->origins.end, origin);
}

static struct pf_consumer *open_trimmer(struct clipper *clipper, const pf_windows *windows)
{
    int64_t bin_length = clipper->options->bin_length;
    return pf_trimmer_open(windows, bin_length, clipper->store,
                           bin_length ? &clipper->binner : clipper->out);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct clipper *clipper = (struct clipper *)consumer;
    struct pf_file_facts facts;
    if (pf_is_mark(record, PF_MARK_LOOSE))
        pf_fail("clipping needs each track in order, but the records were %s; clip before that",
                pf_loose_cause(record));
    static struct pf_window all_time = {INT64_MIN, INT64_MAX};
    static const pf_windows everything = {&all_time, 1, 1};
    if (pf_is_mark(record, PF_MARK_LINKED) && clipper->options->during && !clipper->device_trimmer)
        clipper->device_trimmer = open_trimmer(clipper, &everything);
    if (pf_has_dur(record->kind))
        see_origin(clipper, record->track->origin);
    else if (pf_read_file_mark(record, &facts) && facts.first <= facts.last)
        clipper->longest_file = PF_MAX(clipper->longest_file, facts.last - facts.first);
    if (clipper->holds_files)
        hold(clipper, record);
    else
        pf_put(clipper->trimmer, record);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct clipper *clipper = (struct clipper *)consumer;
    if (batch->columns[PF_COLUMN_PART].mask || !pf_batch_cell(batch, PF_COLUMN_PART, 0)) {
        pf_put_rows(&clipper->rows, batch, consumer); /* they are not all events of one file */
        return;
    }
    if (pf_batch_kinds(batch) & 1U << PF_SPAN)
        see_origin(clipper, pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, 0)).origin);
    if (clipper->holds_files)
        hold_batch(clipper, batch);
    else
        pf_put_batch(&clipper->rows, batch, clipper->trimmer);
}

static void put_with_bin(struct pf_consumer *binner, const struct pf_record *record)
{
    struct clipper *clipper = PF_OWNER(struct clipper, binner, binner);
    struct pf_record binned = *record;
    if (pf_is_timed(record)) {
        int64_t offset = record->ts - record->track->origin;
        pf_row_builder_start(&clipper->fields);
        pf_row_builder_merge(&clipper->fields, record);
        pf_row_builder_set(&clipper->fields, PF_BIN,
                           pf_time(pf_bin_at(offset, clipper->options->bin_length).start));
        pf_row_builder_finish(&clipper->fields, &binned);
    }
    pf_put(clipper->out, &binned);
}

/* An offset is then not the same moment in all files, which a reader would assume. */
static void tell_of_distant_starts(const struct clipper *clipper)
{
    const struct pf_clip_options *options = clipper->options;
    pf_int spread = (pf_int)clipper->origins.end - clipper->origins.start;
    pf_int length = options->bin_length
                        ? options->bin_length
                        : (pf_int)PF_MIN(options->window.end, clipper->longest_file) -
                              PF_MAX(options->window.start, 0);
    if (spread <= 0 || spread <= length || (options->during && !options->bin_length))
        return;
    struct pf_buffer text = {0};
    pf_append_duration(&text, spread);
    pf_note("the files start up to %s apart, which is more than a %s is long, and offsets count "
            "from each one's start; if they share a clock, add --zero first",
            pf_buffer_string(&text), options->bin_length ? "bin" : "window");
    free(text.bytes);
}

static void close_clipper(struct pf_consumer *consumer)
{
    struct clipper *clipper = (struct clipper *)consumer;
    const struct pf_clip_options *options = clipper->options;
    if (clipper->holds_files)
        release_file(clipper);
    if (options->during && !clipper->most_calls)
        pf_fail("no span %s '%s'; pf-reduce lists the names",
                clipper->regex ? "matches" : "is named", options->during);
    if (clipper->most_calls < options->call)
        pf_fail("there is no call %zu of '%s': no file has more than %zu", options->call,
                options->during, clipper->most_calls);
    tell_of_distant_starts(clipper);
    if (clipper->unlaunched)
        pf_note(
            "left out %lld device event%s that ran in that time, but whose launch is not in the "
            "trace; to go by the clock, clip before pf-link",
            (long long)clipper->unlaunched, pf_plural(clipper->unlaunched));
    pf_close(clipper->trimmer);
    if (clipper->device_trimmer)
        pf_close(clipper->device_trimmer);
    pf_backlog_release(&clipper->held);
    pf_rows_release(&clipper->rows);
    pf_store_free(clipper->store);
    pf_row_builder_release(&clipper->mark);
    pf_row_builder_release(&clipper->fields);
    pf_regex_free(clipper->regex);
    free(clipper->wanted_labels.items);
    free(clipper->file_name.bytes);
    free(clipper->windows.items);
    free(clipper);
}

/* NULL unless `during` lies between slashes. */
static struct pf_regex *regex_of(const char *during)
{
    struct pf_slice text = pf_slice_of(during ? during : "");
    if (text.size < 3 || !pf_slice_take(&text, "/") || !pf_slice_ends(text, "/"))
        return NULL;
    struct pf_regex *regex = NULL;
    char *source = pf_copy_string((struct pf_slice){text.bytes, text.size - 1});
    const char *problem = pf_regex_compile(&regex, source);
    free(source);
    if (problem)
        pf_misuse("--during %s: %s", during, problem);
    return regex;
}

struct pf_consumer *pf_clipper_open(const struct pf_clip_options *options, struct pf_spill spill,
                                    struct pf_consumer *out)
{
    struct pf_regex *regex = regex_of(options->during);
    struct clipper *clipper = PF_NEW(struct clipper);
    *clipper = (struct clipper){{.put = put, .close = close_clipper, .put_batch = put_batch},
                                .binner.put = put_with_bin,
                                .out = out,
                                options,
                                pf_store_new(spill),
                                .origins = {INT64_MAX, INT64_MIN},
                                .holds_files = options->during || options->is_inverted,
                                .regex = regex};
    clipper->trimmer = open_trimmer(clipper, &clipper->windows);
    pf_backlog_init(&clipper->held, clipper->store, NULL);
    if (!clipper->holds_files)
        PF_PUSH(clipper->windows) = options->window;
    put_thinned_mark(clipper);
    if (options->bin_length) {
        pf_mark_start(&clipper->mark, PF_MARK_BINS);
        pf_row_builder_set(&clipper->mark, "length", pf_time(options->bin_length));
        pf_mark_put(&clipper->mark, out);
    }
    return options->has_zero ? pf_zero_open(options->zero, clipper->store, &clipper->consumer)
                             : &clipper->consumer;
}
