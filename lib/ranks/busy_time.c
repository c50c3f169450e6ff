/* Spans are merged into stretches of busy time as they come. A table sorts those by file, thread
 * and start, with each thread's facts in front of them. One sweep then measures thread by thread.
 */
#include "ranks/busy_time.h"

#include "calls/clip.h"
#include "ranks/only_args.h"
#include "ranks/queued_work.h"
#include "record/field.h"
#include "record/hidden_meta.h"
#include "record/step.h"
#include "table/payload.h"

enum { RECENT_BUDGET = 1 << 20 };

/* A key is a file's number, a track's hash and a start. These stand in for the last two, and sort
 * first: a file's exclusions before its threads, and a thread's facts before its stretches. */
#define EXCLUSIONS INT64_MIN
#define FACTS INT64_MIN

/* One rank of one file. */
struct rank {
    const struct pf_track *track; /* with no pid or tid */
    bool has_spans, has_selected; /* on any of its threads */
};

struct facts {
    int64_t device, spans;
    bool is_whole_device, has_ranges, has_step;
    bool was_selected; /* its name or step came as a record, so no filter dropped that */
    struct pf_step step;
};

struct thread {
    const struct pf_track *track;
    const struct pf_text *name; /* or NULL */
    size_t file;
    struct facts facts;
    struct pf_window stretch; /* not in the table yet; starts at INT64_MAX if there is none */
};

struct pf_busy_meter {
    bool joins_streams, has_devices, is_walking;
    struct pf_field device_field;
    struct pf_store *store;
    struct pf_table *table;
    struct pf_queued_work *queued;
    struct pf_rows rows;

    struct pf_pool *lasting;
    PF_LIST(struct pf_window) files; /* first and last times, by the number of the name */
    PF_LIST(struct rank) ranks;      /* by the number of the track; sorted for the sweep */

    /* These move to the table when they are too many, so a thread may be there several times. */
    struct pf_pool *recent;
    PF_LIST(struct thread) threads; /* by the number of the track */

    pf_windows exclusions;     /* what pf-clip cut out of the file that is being swept */
    PF_LIST(int64_t) excluded; /* the summed length of these, up to the end of each */
    struct pf_thread_time current;
};

struct pf_busy_meter *pf_busy_meter_new(bool joins_streams, struct pf_spill spill)
{
    struct pf_busy_meter *meter = PF_NEW(struct pf_busy_meter);
    struct pf_store *store = pf_store_new(spill);
    *meter = (struct pf_busy_meter){joins_streams,
                                    .store = store,
                                    pf_table_new(store),
                                    pf_queued_work_new(store),
                                    .lasting = pf_pool_new(),
                                    .recent = pf_pool_new()};
    meter->rows.skips_paths = true;
    pf_field_init_exact(&meter->device_field, pf_slice_of(PF_DEVICE));
    return meter;
}

void pf_busy_meter_free(struct pf_busy_meter *meter)
{
    pf_field_release(&meter->device_field);
    pf_queued_work_free(meter->queued);
    pf_rows_release(&meter->rows);
    pf_table_free(meter->table);
    pf_store_free(meter->store);
    pf_pool_free(meter->recent);
    pf_pool_free(meter->lasting);
    free(meter->threads.items);
    free(meter->files.items);
    free(meter->ranks.items);
    free(meter->exclusions.items);
    free(meter->excluded.items);
    free(meter);
}

static size_t file_number(struct pf_busy_meter *meter, struct pf_slice name)
{
    size_t number = pf_pool_number(meter->lasting, &pf_pool_text(meter->lasting, name)->atom);
    if (number == meter->files.count)
        PF_PUSH(meter->files) = (struct pf_window){INT64_MAX, INT64_MIN};
    return number;
}

static void widen_file(struct pf_busy_meter *meter, size_t file, int64_t start, int64_t end)
{
    struct pf_window *times = &meter->files.items[file];
    *times = (struct pf_window){PF_MIN(times->start, start), PF_MAX(times->end, end)};
}

static struct rank *rank_of(struct pf_busy_meter *meter, const struct pf_track *thread)
{
    const struct pf_track *track = pf_pool_track(
        meter->lasting, &(struct pf_track){.file = thread->file, .rank = thread->rank});
    size_t number = pf_pool_number(meter->lasting, &track->atom);
    if (number == meter->ranks.count)
        PF_PUSH(meter->ranks) = (struct rank){.track = track};
    return &meter->ranks.items[number];
}

/* The result lasts until the next call. */
PF_INLINE struct thread *thread_of(struct pf_busy_meter *meter, const struct pf_track *track)
{
    track = pf_adopt_track(meter->recent, track);
    size_t number = pf_pool_number(meter->recent, &track->atom);
    if (number == meter->threads.count)
        PF_PUSH(meter->threads) = (struct thread){track,
                                                  NULL,
                                                  file_number(meter, pf_text_slice(track->file)),
                                                  {.device = PF_HOST},
                                                  {.start = INT64_MAX}};
    return &meter->threads.items[number];
}

static struct pf_table_key key_of(const struct thread *thread, int64_t start)
{
    int64_t hash = (int64_t)thread->track->atom.hash;
    return (struct pf_table_key){(int64_t)thread->file, PF_MAX(hash, EXCLUSIONS + 1),
                                 .minor = start};
}

static void end_stretch(struct pf_busy_meter *meter, const struct thread *thread)
{
    struct pf_window stretch = thread->stretch;
    if (stretch.start == INT64_MAX)
        return;
    pf_table_add(meter->table, key_of(thread, stretch.start), PF_PAYLOAD_OF(stretch.end), NULL);
    widen_file(meter, thread->file, stretch.start, stretch.end);
}

static void flush_threads(struct pf_busy_meter *meter)
{
    const struct pf_text *empty = pf_pool_string(meter->recent, "");
    for (size_t i = 0; i < meter->threads.count; i++) {
        const struct thread *thread = &meter->threads.items[i];
        struct pf_record label = {PF_META, .track = thread->track,
                                  thread->name ? thread->name : empty, empty,
                                  .schema = &pf_no_fields};
        pf_table_add(meter->table, key_of(thread, FACTS), PF_PAYLOAD_OF(thread->facts), &label);
        end_stretch(meter, thread);
        struct rank *rank = rank_of(meter, thread->track);
        rank->has_spans |= thread->facts.spans > 0;
        rank->has_selected |= thread->facts.was_selected;
    }
    meter->threads.count = 0;
    pf_pool_clear(meter->recent);
}

/* A span that starts inside the last stretch only lengthens it, so of nested spans only the roots
 * reach the table. */
PF_INLINE void add_span(struct pf_busy_meter *meter, struct thread *thread, int64_t ts, int64_t dur)
{
    thread->facts.spans++;
    if (!ts && !dur)
        return;
    if (ts < thread->stretch.start || ts >= thread->stretch.end) {
        end_stretch(meter, thread);
        thread->stretch = (struct pf_window){ts, ts};
    }
    thread->stretch.end = PF_MAX(thread->stretch.end, ts + dur);
}

/* Returns the event's device, or PF_HOST. */
static int64_t take_device(struct pf_busy_meter *meter, const struct pf_record *event)
{
    struct pf_value value = pf_field_get(&meter->device_field, event);
    if (value.type != PF_INTEGER || value.integer < 0 || value.integer > INT64_MAX)
        return PF_HOST;
    int64_t device = thread_of(meter, event->track)->facts.device = (int64_t)value.integer;
    meter->has_devices = true;
    if (meter->joins_streams) {
        /* The device is measured as one more thread, on an async track: no real thread has one. */
        struct pf_track track = {
            .file = event->track->file, event->track->rank, .pid.number = device, .is_async = true};
        struct thread *whole = thread_of(meter, pf_pool_track(meter->recent, &track));
        whole->facts.device = device;
        whole->facts.is_whole_device = true;
        if (event->kind == PF_SPAN)
            add_span(meter, whole, event->ts, event->dur);
    }
    return device;
}

static void take_span(struct pf_busy_meter *meter, const struct pf_record *span)
{
    add_span(meter, thread_of(meter, span->track), span->ts, span->dur);
    if (span->schema->count)
        pf_queued_work_take(meter->queued, span, take_device(meter, span));
}

static void take_meta(struct pf_busy_meter *meter, const struct pf_record *meta, bool is_hidden)
{
    struct pf_step step;
    bool is_step = pf_read_step(meta, &step);
    if (!is_step && !pf_text_is(meta->name, "thread_name"))
        return;
    struct thread *thread = thread_of(meter, meta->track);
    thread->facts.was_selected |= !is_hidden;
    if (is_step) {
        thread->facts.has_step = true;
        thread->facts.step = step;
    } else {
        struct pf_value name = pf_adopt_value(meter->recent, pf_record_get(meta, PF_ARGS "name"));
        thread->name = name.type == PF_TEXT ? name.text : NULL;
        if (!is_hidden)
            take_device(meter, meta);
    }
}

static void take_mark(struct pf_busy_meter *meter, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    struct pf_exclusion cut;
    struct pf_record meta;
    struct pf_pool *pool = pf_pool_new(); /* a track in `recent` must have an entry in `threads` */
    if (pf_read_hidden_meta(mark, pool, &meta))
        take_meta(meter, &meta, true);
    else if (pf_read_exclusion(mark, &cut))
        pf_table_add(meter->table,
                     (struct pf_table_key){(int64_t)file_number(meter, cut.file), EXCLUSIONS,
                                           .minor = cut.window.start},
                     PF_PAYLOAD_OF(cut.window.end), NULL);
    else if (pf_read_file_mark(mark, &facts) && facts.first <= facts.last &&
             pf_times_fit(facts.first, (pf_int)facts.last - facts.first))
        widen_file(meter, file_number(meter, pf_slice_of(facts.file)), facts.first, facts.last);
    pf_pool_free(pool);
}

void pf_busy_meter_take(struct pf_busy_meter *meter, const struct pf_record *record)
{
    if (pf_pool_size(meter->recent) > RECENT_BUDGET)
        flush_threads(meter);
    if (record->kind == PF_MARK)
        take_mark(meter, record);
    else if (pf_is_unpaired(record))
        pf_fail_unnested("the time in begin and end events, or in an unfinished span,");
    else if (!pf_is_event(record) || record->track->is_async)
        return;
    else if (record->kind == PF_SPAN)
        take_span(meter, record);
    else if (record->kind == PF_RANGE)
        thread_of(meter, record->track)->facts.has_ranges = true;
    else if (record->kind == PF_META)
        take_meta(meter, record, false);
}

/* A finished span need not be decoded if it has only args, and the track of the span before. */
void pf_busy_meter_take_batch(struct pf_busy_meter *meter, struct pf_batch *batch)
{
    struct thread *thread = NULL;
    uint64_t track = 0;
    bool *has_only_args = pf_allocate(batch->dicts[PF_COLUMN_SCHEMA].count, sizeof(bool));
    for (size_t row = 0; row < batch->count; row++) {
        int64_t kind = pf_batch_cell(batch, PF_COLUMN_KIND, row),
                schema = pf_batch_cell(batch, PF_COLUMN_SCHEMA, row);
        if (thread && (kind & ~PF_HAS_PATH) == PF_SPAN && pf_track_ids(batch, row) == track &&
            has_only_args[schema]) {
            add_span(meter, thread, pf_batch_cell(batch, PF_COLUMN_TS, row),
                     pf_batch_cell(batch, PF_COLUMN_DUR, row));
            continue;
        }
        struct pf_record record;
        pf_rows_read(&meter->rows, batch, row, &record);
        record.is_open &= !(kind & PF_HAS_PATH); /* pf-nest has given it an end */
        pf_busy_meter_take(meter, &record);
        thread = record.kind == PF_SPAN && !record.track->is_async ? thread_of(meter, record.track)
                                                                   : NULL;
        track = pf_track_ids(batch, row);
        has_only_args[schema] = pf_has_only_args(record.schema);
    }
    free(has_only_args);
}

bool pf_busy_meter_has_devices(const struct pf_busy_meter *meter)
{
    return meter->has_devices;
}

void pf_add_gaps(struct pf_busy_time *time, int64_t count, int64_t shortest, int64_t longest)
{
    if (!count)
        return;
    time->gap_min = time->gaps ? PF_MIN(time->gap_min, shortest) : shortest;
    time->gap_max = PF_MAX(time->gap_max, longest);
    time->gaps += count;
}

/* Takes all rows that start with this one, counts them, and gives the longest. */
static struct pf_window read_stretch(struct pf_table *table, const struct pf_table_row *row,
                                     int64_t *count)
{
    struct pf_window stretch = {row->key.minor, row->key.minor};
    for (*count = 0; row; row = pf_table_next_in_group(table, PF_KEY_MINOR), ++*count) {
        int64_t end = PF_PAYLOAD_AS(int64_t, row->payload);
        stretch.end = PF_MAX(stretch.end, end);
    }
    return stretch;
}

/* The exclusions of two runs of pf-clip may overlap. */
static void load_exclusions(struct pf_busy_meter *meter, const struct pf_table_row *row)
{
    for (int64_t count; row; row = pf_table_next_in_group(meter->table, PF_KEY_MIDDLE))
        pf_windows_add(&meter->exclusions, read_stretch(meter->table, row, &count));
    meter->excluded.count = 0;
    int64_t length = 0;
    for (size_t i = 0; i < meter->exclusions.count; i++)
        PF_PUSH(meter->excluded) = length +=
            meter->exclusions.items[i].end - meter->exclusions.items[i].start;
}

/* The time on a clock that stands still during the exclusions. */
PF_INLINE int64_t watched(const struct pf_busy_meter *meter, int64_t time)
{
    size_t next = pf_window_after(&meter->exclusions, time);
    if (next < meter->exclusions.count)
        time = PF_MIN(time, meter->exclusions.items[next].start);
    return next ? time - meter->excluded.items[next - 1] : time;
}

/* Merges all rows of facts of one thread, and makes it the current one. */
static struct facts load_thread(struct pf_busy_meter *meter, const struct pf_table_row *row)
{
    struct facts all = {.device = PF_HOST};
    meter->current = (struct pf_thread_time){0};
    if (pf_pool_size(meter->recent) > RECENT_BUDGET)
        pf_pool_clear(meter->recent);
    for (struct pf_record label; row; row = pf_table_next_in_group(meter->table, PF_KEY_MINOR)) {
        struct facts more = PF_PAYLOAD_AS(struct facts, row->payload);
        pf_table_record(meter->table, &label);
        meter->current.track = label.track;
        if (label.name->size)
            meter->current.name = pf_adopt_text(meter->recent, label.name);
        all.device = meter->current.device = more.device != PF_HOST ? more.device : all.device;
        all.spans += more.spans;
        all.is_whole_device = more.is_whole_device;
        all.has_ranges |= more.has_ranges;
        all.has_step |= more.has_step;
        all.was_selected |= more.was_selected;
        all.step = more.has_step ? more.step : all.step;
    }
    return all;
}

/* Takes the current thread's stretches. What lies outside its window does not count. */
static struct pf_busy_time sweep(struct pf_busy_meter *meter, struct pf_window window)
{
    struct pf_busy_time time = {0};
    struct pf_window used = {window.end, window.end};
    bool has_started = false;
    for (const struct pf_table_row *row;
         (row = pf_table_next_in_group(meter->table, PF_KEY_MIDDLE));) {
        int64_t count;
        struct pf_window stretch = read_stretch(meter->table, row, &count);
        if (stretch.start > window.end || stretch.end < window.start)
            continue;
        int64_t start = PF_MAX(stretch.start, window.start);
        if (!has_started) {
            used = (struct pf_window){start, start};
            has_started = true;
        } else if (start >= used.end) {
            int64_t gap = watched(meter, start) - watched(meter, used.end);
            bool is_only_excluded = !gap && start > used.end;
            time.between += gap;
            pf_add_gaps(&time, !is_only_excluded, gap, gap);
        }
        used.end = PF_MAX(used.end, PF_MIN(stretch.end, window.end));
        if (used.end == stretch.start) /* spans of no length, which touch each other */
            pf_add_gaps(&time, count - 1, 0, 0);
    }
    time.before = watched(meter, used.start) - watched(meter, window.start);
    time.busy = watched(meter, used.end) - watched(meter, used.start) - time.between;
    time.after = watched(meter, window.end) - watched(meter, used.end);
    return time;
}

static bool is_listed(const struct facts *thread, const struct rank *rank)
{
    if (thread->spans || thread->is_whole_device)
        return true;
    if (thread->has_ranges) /* a track of annotations, not a thread */
        return false;
    /* A filter by thread keeps the steps of the threads that it wants. One by name keeps no step
     * at all, and then a thread whose spans it dropped is still wanted, as idle. */
    return thread->was_selected || (thread->has_step && rank->has_spans && !rank->has_selected);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct pf_track *a = ((const struct rank *)first)->track,
                          *b = ((const struct rank *)second)->track;
    return a->rank != b->rank ? PF_COMPARE(a->rank, b->rank)
                              : strverscmp(a->file->bytes, b->file->bytes);
}

/* Measures the thread whose first row this is, and tells whether it is to be listed. */
static bool measure_thread(struct pf_busy_meter *meter, const struct pf_table_row *row)
{
    struct pf_thread_time *current = &meter->current;
    struct pf_window window = meter->files.items[row->key.major];
    struct facts thread = load_thread(meter, row);
    if (thread.has_step)
        window = (struct pf_window){thread.step.start, thread.step.end};
    if (thread.device != PF_HOST) {
        int64_t queue_end = pf_queued_work_end(meter->queued, current->track, thread.device);
        window.start = PF_MAX(window.start, queue_end);
    }
    current->time = sweep(meter, window.start <= window.end ? window : (struct pf_window){0});
    if (meter->joins_streams && thread.device != PF_HOST && !thread.is_whole_device)
        current->time = (struct pf_busy_time){0};
    current->time.threads = !thread.is_whole_device;
    current->time.spans = thread.is_whole_device ? 0 : thread.spans;
    const struct rank *rank = bsearch(&(struct rank){.track = current->track}, meter->ranks.items,
                                      meter->ranks.count, sizeof *rank, compare_ranks);
    current->place = (size_t)(rank - meter->ranks.items);
    return is_listed(&thread, rank);
}

const struct pf_thread_time *pf_busy_meter_next(struct pf_busy_meter *meter)
{
    if (!meter->is_walking) {
        flush_threads(meter);
        if (meter->ranks.count)
            qsort(meter->ranks.items, meter->ranks.count, sizeof(struct rank), compare_ranks);
        pf_table_rewind(meter->table, PF_TABLE_READ_ONCE);
        meter->is_walking = true;
    }
    for (const struct pf_table_row *row; (row = pf_table_next(meter->table));) {
        if (!row->shared)
            meter->exclusions.count = 0;
        if (row->key.middle == EXCLUSIONS)
            load_exclusions(meter, row);
        else if (measure_thread(meter, row))
            return &meter->current;
    }
    return NULL;
}
