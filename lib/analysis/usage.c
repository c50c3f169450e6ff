#include "analysis/usage.h"

#include "model/aside.h"
#include "model/field.h"
#include "model/mark.h"
#include "store/sorter.h"

struct pf_usage_meter {
    struct pf_pool *pool;
    PF_LIST(struct pf_thread_usage) threads; /* by the number of the track */
    PF_LIST(struct pf_step) files;           /* first and last times, by the number of the name */
    struct pf_spool *spool;
    struct pf_sorter *stretches;
};

struct pf_usage_meter *pf_usage_meter_new(struct pf_spill spill)
{
    struct pf_usage_meter *meter = PF_NEW(struct pf_usage_meter);
    meter->pool = pf_pool_new();
    meter->spool = pf_spool_new(spill);
    meter->stretches = pf_sorter_new(meter->spool, NULL);
    return meter;
}

void pf_usage_meter_free(struct pf_usage_meter *meter)
{
    pf_sorter_free(meter->stretches);
    pf_spool_free(meter->spool);
    pf_pool_free(meter->pool);
    free(meter->threads.items);
    free(meter->files.items);
    free(meter);
}

static struct pf_thread_usage *thread_of(struct pf_usage_meter *meter,
                                         const struct pf_track *stranger)
{
    const struct pf_track *track = pf_adopt_track(meter->pool, stranger);
    size_t number = pf_pool_number(meter->pool, &track->atom);
    if (PF_UNLIKELY(number == meter->threads.count))
        PF_PUSH(meter->threads) = (struct pf_thread_usage){.track = track};
    return &meter->threads.items[number];
}

static struct pf_step *times_of(struct pf_usage_meter *meter, const struct pf_text *file)
{
    size_t number = pf_pool_number(meter->pool, &file->atom);
    while (PF_UNLIKELY(meter->files.count <= number))
        PF_PUSH(meter->files) = (struct pf_step){INT64_MAX, INT64_MIN};
    return &meter->files.items[number];
}

static void widen(struct pf_step *times, int64_t start, int64_t end)
{
    *times = (struct pf_step){PF_MIN(times->start, start), PF_MAX(times->end, end)};
}

/* Of two that start together, the longer comes first. */
static void sort_stretch(struct pf_usage_meter *meter, struct pf_thread_usage *thread)
{
    if (thread->has_stretch)
        pf_sorter_add(meter->stretches, (struct pf_key){(uint64_t)(thread - meter->threads.items),
                                                        pf_key_word(thread->stretch.start),
                                                        pf_key_word(-thread->stretch.end)});
    thread->has_stretch = false;
}

/* A span that starts inside the last one only lengthens it, so of nested spans only the roots are
 * sorted. */
static void take_span(struct pf_usage_meter *meter, const struct pf_record *span)
{
    struct pf_thread_usage *thread = thread_of(meter, span->track);
    struct pf_step *stretch = &thread->stretch;
    int64_t end = span->ts + span->dur;
    thread->usage.spans++;
    if (!span->ts && !span->dur) /* it has no time */
        return;
    if (thread->has_stretch && span->ts >= stretch->start && span->ts < stretch->end) {
        stretch->end = PF_MAX(stretch->end, end);
    } else {
        sort_stretch(meter, thread);
        *stretch = (struct pf_step){span->ts, end};
        thread->has_stretch = true;
    }
    widen(times_of(meter, thread->track->file), span->ts, end);
}

static void take_meta(struct pf_usage_meter *meter, const struct pf_record *meta, bool is_aside)
{
    struct pf_step step;
    bool is_step = pf_read_step(meta, &step);
    if (!is_step && !pf_text_is(meta->name, "thread_name"))
        return;
    struct pf_thread_usage *thread = thread_of(meter, meta->track);
    thread->was_selected |= !is_aside;
    if (is_step) {
        thread->has_step = true;
        thread->window = step;
    } else {
        struct pf_value name = pf_adopt_value(meter->pool, pf_record_get(meta, PF_ARGS "name"));
        thread->name = name.type == PF_TEXT ? name.text : NULL;
    }
}

static void take_mark(struct pf_usage_meter *meter, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    struct pf_record meta;
    struct pf_pool *pool = pf_pool_new(); /* in the meter's own, each track is a thread */
    if (pf_read_aside(mark, pool, &meta))
        take_meta(meter, &meta, true);
    else if (pf_read_file_mark(mark, &facts) && facts.first <= facts.last &&
             pf_times_fit(facts.first, (pf_int)facts.last - facts.first))
        widen(times_of(meter, pf_pool_string(meter->pool, facts.file)), facts.first, facts.last);
    pf_pool_free(pool);
}

void pf_usage_meter_take(struct pf_usage_meter *meter, const struct pf_record *record)
{
    if (record->kind == PF_MARK)
        take_mark(meter, record);
    else if (PF_UNLIKELY(pf_is_unpaired(record)))
        pf_fail_unnested("the time in begin and end events, or in an unfinished span,");
    else if (record->kind == PF_SPAN && !record->track->is_async)
        take_span(meter, record);
    else if (record->kind == PF_META && !record->track->is_async)
        take_meta(meter, record, false);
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

/* Takes a thread's stretches in order. What lies outside its window does not count. */
static void sweep(struct pf_thread_usage *thread, int64_t start, int64_t end)
{
    struct pf_usage *usage = &thread->usage;
    if (start > thread->window.end || end < thread->window.start)
        return;
    start = PF_MAX(start, thread->window.start);
    end = PF_MIN(end, thread->window.end);
    if (!thread->has_stretch) {
        thread->stretch = (struct pf_step){start, start};
        thread->has_stretch = true;
    } else if (start >= thread->stretch.end) {
        int64_t gap = start - thread->stretch.end;
        usage->between += gap;
        add_gaps(usage, 1, gap, gap);
    }
    thread->stretch.end = PF_MAX(thread->stretch.end, end);
}

struct pf_thread_usage *pf_usage_meter_read(struct pf_usage_meter *meter, size_t *count)
{
    struct pf_thread_usage *threads = meter->threads.items;
    for (size_t i = 0; i < meter->threads.count; i++) {
        struct pf_step times = *times_of(meter, threads[i].track->file);
        sort_stretch(meter, &threads[i]);
        if (!threads[i].has_step && times.start <= times.end)
            threads[i].window = times;
    }
    pf_sorter_rewind(meter->stretches, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(meter->stretches));)
        sweep(&threads[item->key.major], pf_key_number(item->key.middle),
              -pf_key_number(item->key.minor));
    for (size_t i = 0; i < meter->threads.count; i++) {
        struct pf_thread_usage *thread = &threads[i];
        struct pf_step window = thread->window;
        struct pf_step used =
            thread->has_stretch ? thread->stretch : (struct pf_step){window.end, window.end};
        thread->usage.threads = 1;
        thread->usage.before = used.start - window.start;
        thread->usage.busy = used.end - used.start - thread->usage.between;
        thread->usage.after = window.end - used.end;
    }
    *count = meter->threads.count;
    return threads;
}
