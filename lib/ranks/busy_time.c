/* The sorter brings together what is known of each thread, followed by its stretches of busy time
 * in order. One sweep then measures the threads, one at a time. */
#include "ranks/busy_time.h"

#include "calls/clip.h"
#include "ranks/queued_work.h"
#include "record/field.h"
#include "record/hidden_meta.h"
#include "record/step.h"
#include "stream/pack.h"
#include "table/old_sorter.h"

enum { ATOM_BUDGET = 1 << 20 };

/* A key is a file's number, a track's hash, and a start. Zeros in place of the last two put a
 * file's exclusions before its threads, and a thread before its stretches. */
enum { EXCLUSION = 0, THREAD = 0 };

/* One rank of one file. */
struct rank {
    const struct pf_track *track; /* with no pid or tid */
    size_t place;
    bool has_spans, has_selected;
};

/* In the sorter, a record with the thread's track and name follows this. */
struct thread_facts {
    size_t rank; /* its number in `ranks` */
    int64_t device, spans;
    bool is_whole_device, has_ranges, has_step;
    bool was_selected; /* its name or step has come, and no filter had put that aside */
    struct pf_step step;
};

struct thread {
    const struct pf_track *track;
    const struct pf_text *name; /* or NULL */
    size_t file;
    struct thread_facts facts;
    bool has_stretch;
    struct pf_step stretch; /* busy time yet to be sorted */
};

/* A time that pf-clip cut out of a file. */
struct exclusion {
    int64_t start, end;
    int64_t earlier; /* the length of those before it */
};

struct pf_usage_meter {
    bool joins_streams, has_devices, is_walking;
    struct pf_field device_field;
    struct pf_pool *lasting;
    PF_LIST(struct pf_step) files; /* first and last times, by the number of the name */
    PF_LIST(struct rank) ranks;    /* by the number of the track */

    /* These go to the sorter when they are too many, so a thread may be there several times. */
    struct pf_pool *recent;
    PF_LIST(struct thread) threads; /* by the number of the track */

    struct pf_spool *spool;
    struct pf_sorter *sorter;
    struct pf_pack *pack;
    struct pf_backlogs *backlogs;

    size_t file; /* being swept */
    PF_LIST(struct exclusion) exclusions;
    struct pf_thread_usage current;
};

static struct pf_slice bytes_of(const int64_t *time)
{
    return (struct pf_slice){(const char *)time, sizeof *time};
}

static int64_t end_in(struct pf_slice payload)
{
    int64_t end;
    memcpy(&end, payload.bytes, sizeof end);
    return end;
}

/* Of two stretches that start together, the longer comes first. */
static int compare_ends(struct pf_slice a, struct pf_slice b)
{
    return a.size == sizeof(int64_t) ? PF_COMPARE(end_in(b), end_in(a)) : 0;
}

struct pf_usage_meter *pf_usage_meter_new(bool joins_streams, struct pf_spill spill)
{
    struct pf_usage_meter *meter = PF_NEW(struct pf_usage_meter);
    meter->joins_streams = joins_streams;
    pf_field_init_exact(&meter->device_field, pf_slice_of(PF_DEVICE));
    meter->lasting = pf_pool_new();
    meter->recent = pf_pool_new();
    meter->spool = pf_spool_new(spill);
    meter->sorter = pf_sorter_new(meter->spool, compare_ends);
    meter->pack = pf_pack_new(ATOM_BUDGET, true);
    meter->backlogs = pf_backlogs_new(meter->spool);
    return meter;
}

void pf_usage_meter_free(struct pf_usage_meter *meter)
{
    pf_field_release(&meter->device_field);
    pf_backlogs_free(meter->backlogs);
    pf_pack_free(meter->pack);
    pf_sorter_free(meter->sorter);
    pf_spool_free(meter->spool);
    pf_pool_free(meter->recent);
    pf_pool_free(meter->lasting);
    free(meter->threads.items);
    free(meter->files.items);
    free(meter->ranks.items);
    free(meter->exclusions.items);
    free(meter);
}

static size_t file_number(struct pf_usage_meter *meter, struct pf_slice name)
{
    size_t number = pf_pool_number(meter->lasting, &pf_pool_text(meter->lasting, name)->atom);
    if (number == meter->files.count)
        PF_PUSH(meter->files) = (struct pf_step){INT64_MAX, INT64_MIN};
    return number;
}

static size_t rank_number(struct pf_usage_meter *meter, const struct pf_track *thread)
{
    const struct pf_track *track = pf_pool_track(
        meter->lasting, &(struct pf_track){.file = thread->file, .rank = thread->rank});
    size_t number = pf_pool_number(meter->lasting, &track->atom);
    if (number == meter->ranks.count)
        PF_PUSH(meter->ranks) = (struct rank){.track = track};
    return number;
}

/* The result lasts until the next call. */
static struct thread *thread_of(struct pf_usage_meter *meter, const struct pf_track *track)
{
    track = pf_adopt_track(meter->recent, track);
    size_t number = pf_pool_number(meter->recent, &track->atom);
    if (number == meter->threads.count) {
        size_t file = file_number(meter, pf_text_slice(track->file));
        PF_PUSH(meter->threads) = (struct thread){
            .track = track, .file = file, .facts = {rank_number(meter, track), PF_HOST}};
    }
    return &meter->threads.items[number];
}

/* A device is measured as a thread of its own. Its track is async, which no real thread's is. */
static struct thread *whole_device(struct pf_usage_meter *meter, const struct pf_track *stream,
                                   int64_t device)
{
    struct pf_track track = {
        .file = stream->file, .rank = stream->rank, .pid.number = device, .is_async = true};
    struct thread *thread = thread_of(meter, pf_pool_track(meter->recent, &track));
    thread->facts.device = device;
    thread->facts.is_whole_device = true;
    return thread;
}

static void sort_stretch(struct pf_usage_meter *meter, size_t file, uint64_t owner,
                         struct pf_step stretch)
{
    pf_append(pf_sorter_begin(meter->sorter), bytes_of(&stretch.end));
    pf_sorter_add(meter->sorter, (struct pf_key){file, owner, pf_key_word(stretch.start)});
}

static uint64_t key_of(const struct thread *thread)
{
    return PF_MAX(thread->track->atom.hash, EXCLUSION + 1);
}

static void sort_threads(struct pf_usage_meter *meter)
{
    const struct pf_text *empty = pf_pool_string(meter->recent, "");
    for (size_t i = 0; i < meter->threads.count; i++) {
        const struct thread *thread = &meter->threads.items[i];
        struct pf_record label = {.kind = PF_META,
                                  .track = thread->track,
                                  .name = thread->name ? thread->name : empty,
                                  .cat = empty,
                                  .schema = &pf_no_fields};
        struct pf_buffer *payload = pf_sorter_begin(meter->sorter);
        pf_append(payload, (struct pf_slice){(const char *)&thread->facts, sizeof thread->facts});
        pf_pack(meter->pack, &label, payload);
        pf_sorter_add(meter->sorter, (struct pf_key){thread->file, key_of(thread), THREAD});
        if (thread->has_stretch)
            sort_stretch(meter, thread->file, key_of(thread), thread->stretch);
    }
    meter->threads.count = 0;
    pf_pool_clear(meter->recent);
}

static void widen(struct pf_usage_meter *meter, size_t file, int64_t start, int64_t end)
{
    struct pf_step *times = &meter->files.items[file];
    *times = (struct pf_step){PF_MIN(times->start, start), PF_MAX(times->end, end)};
}

/* A span that starts inside the last one only lengthens it, so of nested spans only the roots are
 * sorted. */
static void add_busy_time(struct pf_usage_meter *meter, struct thread *thread,
                          const struct pf_record *span)
{
    if (span->kind != PF_SPAN || (!span->ts && !span->dur))
        return;
    struct pf_step *stretch = &thread->stretch;
    int64_t end = span->ts + span->dur;
    if (thread->has_stretch && span->ts >= stretch->start && span->ts < stretch->end) {
        stretch->end = PF_MAX(stretch->end, end);
    } else {
        if (thread->has_stretch)
            sort_stretch(meter, thread->file, key_of(thread), *stretch);
        *stretch = (struct pf_step){span->ts, end};
        thread->has_stretch = true;
    }
    widen(meter, thread->file, span->ts, end);
}

/* Returns the event's device, or PF_HOST. */
static int64_t take_device(struct pf_usage_meter *meter, const struct pf_record *event)
{
    struct pf_value device = pf_field_get(&meter->device_field, event);
    if (device.type != PF_INTEGER || device.integer < 0 || device.integer > INT64_MAX)
        return PF_HOST;
    meter->has_devices = true;
    thread_of(meter, event->track)->facts.device = (int64_t)device.integer;
    if (meter->joins_streams)
        add_busy_time(meter, whole_device(meter, event->track, (int64_t)device.integer), event);
    return (int64_t)device.integer;
}

static void take_span(struct pf_usage_meter *meter, const struct pf_record *span)
{
    struct thread *thread = thread_of(meter, span->track);
    thread->facts.spans++;
    meter->ranks.items[thread->facts.rank].has_spans = true;
    add_busy_time(meter, thread, span);
    pf_backlogs_take(meter->backlogs, span, take_device(meter, span));
}

static void take_meta(struct pf_usage_meter *meter, const struct pf_record *meta, bool is_aside)
{
    struct pf_step step;
    bool is_step = pf_read_step(meta, &step);
    if (!is_step && !pf_text_is(meta->name, "thread_name"))
        return;
    struct thread *thread = thread_of(meter, meta->track);
    thread->facts.was_selected |= !is_aside;
    meter->ranks.items[thread->facts.rank].has_selected |= !is_aside;
    if (is_step) {
        thread->facts.has_step = true;
        thread->facts.step = step;
    } else {
        struct pf_value name = pf_adopt_value(meter->recent, pf_record_get(meta, PF_ARGS "name"));
        thread->name = name.type == PF_TEXT ? name.text : NULL;
        if (!is_aside)
            take_device(meter, meta);
    }
}

static void take_mark(struct pf_usage_meter *meter, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    struct pf_exclusion cut;
    struct pf_record meta;
    struct pf_pool *pool = pf_pool_new(); /* in the meter's own, each track is a thread */
    if (pf_read_hidden_meta(mark, pool, &meta))
        take_meta(meter, &meta, true);
    else if (pf_read_exclusion(mark, &cut))
        sort_stretch(meter, file_number(meter, cut.file), EXCLUSION,
                     (struct pf_step){cut.start, cut.end});
    else if (pf_read_file_mark(mark, &facts) && facts.first <= facts.last &&
             pf_times_fit(facts.first, (pf_int)facts.last - facts.first))
        widen(meter, file_number(meter, pf_slice_of(facts.file)), facts.first, facts.last);
    pf_pool_free(pool);
}

void pf_usage_meter_take(struct pf_usage_meter *meter, const struct pf_record *record)
{
    if (pf_pool_size(meter->recent) > ATOM_BUDGET)
        sort_threads(meter);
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

bool pf_usage_meter_has_devices(const struct pf_usage_meter *meter)
{
    return meter->has_devices;
}

static void add_gaps(struct pf_usage *usage, int64_t count, int64_t least, int64_t most)
{
    if (!count)
        return;
    usage->gap_min = usage->gaps ? PF_MIN(usage->gap_min, least) : least;
    usage->gap_max = PF_MAX(usage->gap_max, most);
    usage->gaps += count;
}

void pf_usage_add(struct pf_usage *sum, const struct pf_usage *more)
{
    sum->threads += more->threads;
    sum->spans += more->spans;
    sum->busy += more->busy;
    sum->before += more->before;
    sum->between += more->between;
    sum->after += more->after;
    add_gaps(sum, more->gaps, more->gap_min, more->gap_max);
}

static int compare_ranks(const void *first, const void *second, void *ranks)
{
    const struct pf_track *a = ((struct rank *)ranks)[*(const size_t *)first].track;
    const struct pf_track *b = ((struct rank *)ranks)[*(const size_t *)second].track;
    return a->rank != b->rank ? PF_COMPARE(a->rank, b->rank)
                              : strverscmp(a->file->bytes, b->file->bytes);
}

static void place_ranks(struct pf_usage_meter *meter)
{
    size_t count = meter->ranks.count, *order = pf_allocate(count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_ranks, meter->ranks.items);
    for (size_t i = 0; i < count; i++)
        meter->ranks.items[order[i]].place = i;
    free(order);
}

/* Takes the next stretch if its key starts as `key` does. */
static bool next_stretch(struct pf_usage_meter *meter, struct pf_key key, struct pf_step *stretch)
{
    const struct pf_item *item = pf_sorter_peek(meter->sorter);
    if (!item || pf_key_front(&item->key) != pf_key_front(&key))
        return false;
    *stretch = (struct pf_step){pf_key_number(item->key.minor), end_in(item->payload)};
    pf_sorter_next(meter->sorter);
    return true;
}

/* Those of two clips may overlap. */
static void load_exclusions(struct pf_usage_meter *meter, struct pf_key key)
{
    struct pf_step cut;
    for (int64_t length = 0; next_stretch(meter, key, &cut);) {
        if (!meter->exclusions.count || cut.start > PF_LAST(meter->exclusions).end)
            PF_PUSH(meter->exclusions) = (struct exclusion){cut.start, cut.start, length};
        struct exclusion *last = &PF_LAST(meter->exclusions);
        length += PF_MAX(cut.end - last->end, 0);
        last->end = PF_MAX(last->end, cut.end);
    }
}

/* The time on a clock that stands still during the exclusions. */
static int64_t watched(const struct pf_usage_meter *meter, int64_t time)
{
    size_t low = 0, high = meter->exclusions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (meter->exclusions.items[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return time;
    const struct exclusion *last = &meter->exclusions.items[low - 1];
    return time - last->earlier - (PF_MIN(time, last->end) - last->start);
}

/* Merges the thread's entries, and makes it the current one. */
static struct thread_facts load_thread(struct pf_usage_meter *meter, struct pf_key key)
{
    struct thread_facts all = {.device = PF_HOST}, more;
    meter->current = (struct pf_thread_usage){0};
    pf_pack_tidy(meter->pack);
    for (const struct pf_item *item;
         (item = pf_sorter_peek(meter->sorter)) && pf_key_front(&item->key) == pf_key_front(&key) &&
         item->key.minor == THREAD;
         pf_sorter_next(meter->sorter)) {
        struct pf_record label;
        memcpy(&more, item->payload.bytes, sizeof more);
        pf_unpack(meter->pack, pf_slice_from(item->payload, sizeof more), &label);
        meter->current.track = label.track;
        if (label.name && label.name->size)
            meter->current.name = label.name;
        all.rank = more.rank;
        all.device = more.device != PF_HOST ? more.device : all.device;
        all.spans += more.spans;
        all.is_whole_device = more.is_whole_device;
        all.has_ranges |= more.has_ranges;
        all.has_step |= more.has_step;
        all.was_selected |= more.was_selected;
        all.step = more.has_step ? more.step : all.step;
    }
    meter->current.device = all.device;
    meter->current.place = meter->ranks.items[all.rank].place;
    return all;
}

/* Takes a thread's stretches. What lies outside its window does not count. */
static struct pf_usage sweep(struct pf_usage_meter *meter, struct pf_key key, struct pf_step window)
{
    struct pf_usage usage = {0};
    struct pf_step used = {window.end, window.end}, stretch;
    bool has_started = false;
    while (next_stretch(meter, key, &stretch)) {
        if (stretch.start > window.end || stretch.end < window.start)
            continue;
        int64_t start = PF_MAX(stretch.start, window.start);
        if (!has_started) {
            used = (struct pf_step){start, start};
            has_started = true;
        } else if (start >= used.end) {
            int64_t gap = watched(meter, start) - watched(meter, used.end);
            bool is_only_excluded = !gap && start > used.end;
            usage.between += gap;
            add_gaps(&usage, !is_only_excluded, gap, gap);
        }
        used.end = PF_MAX(used.end, PF_MIN(stretch.end, window.end));
    }
    usage.before = watched(meter, used.start) - watched(meter, window.start);
    usage.busy = watched(meter, used.end) - watched(meter, used.start) - usage.between;
    usage.after = watched(meter, window.end) - watched(meter, used.end);
    return usage;
}

static bool is_listed(const struct thread_facts *thread, const struct rank *rank)
{
    if (thread->spans || thread->is_whole_device)
        return true;
    if (thread->has_ranges) /* a track of remarks, not a thread */
        return false;
    /* A filter that left a thread no spans may have meant to drop the thread, or only its work: the
     * latter if it has kept spans of this rank, but no step. */
    return thread->was_selected || (thread->has_step && rank->has_spans && !rank->has_selected);
}

/* Measures the thread that is next in the sorter, and tells whether it is to be listed. */
static bool measure_thread(struct pf_usage_meter *meter, struct pf_key key)
{
    struct thread_facts thread = load_thread(meter, key);
    struct pf_step window = thread.has_step ? thread.step : meter->files.items[key.major];
    if (thread.device != PF_HOST) {
        int64_t backlog_end = pf_backlog_end(meter->backlogs, meter->current.track, thread.device);
        window.start = PF_MAX(window.start, backlog_end);
    }
    struct pf_usage *usage = &meter->current.usage;
    *usage = sweep(meter, key, window.start <= window.end ? window : (struct pf_step){0});
    if (meter->joins_streams && thread.device != PF_HOST && !thread.is_whole_device)
        *usage = (struct pf_usage){0};
    usage->threads = !thread.is_whole_device;
    usage->spans = thread.spans;
    return is_listed(&thread, &meter->ranks.items[thread.rank]);
}

const struct pf_thread_usage *pf_usage_meter_next(struct pf_usage_meter *meter)
{
    if (!meter->is_walking) {
        sort_threads(meter);
        place_ranks(meter);
        pf_sorter_rewind(meter->sorter, PF_READ_ONCE);
        meter->is_walking = true;
    }
    for (const struct pf_item *item; (item = pf_sorter_peek(meter->sorter));) {
        if (item->key.major != meter->file)
            meter->exclusions.count = 0;
        meter->file = item->key.major;
        if (item->key.middle == EXCLUSION)
            load_exclusions(meter, item->key);
        else if (measure_thread(meter, item->key))
            return &meter->current;
    }
    return NULL;
}
