#include "analysis/idle.h"

#include "analysis/usage.h"
#include "base/number.h"
#include "model/draft.h"

struct idle {
    struct pf_consumer consumer;
    struct pf_idle_options options;
    struct pf_consumer *out;
    struct pf_usage_meter *meter;
    struct pf_draft draft;
    bool saw_tally;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct idle *idle = (struct idle *)consumer;
    pf_usage_meter_take(idle->meter, record);
    idle->saw_tally |= record->kind == PF_TALLY;
    if (record->kind == PF_MARK)
        pf_put(idle->out, record);
}

static int compare_ranks(const struct pf_track *a, const struct pf_track *b)
{
    return a->rank != b->rank ? PF_COMPARE(a->rank, b->rank)
                              : strverscmp(a->file->bytes, b->file->bytes);
}

static int compare_threads(const void *first, const void *second)
{
    const struct pf_track *a = ((const struct pf_thread_usage *)first)->track;
    const struct pf_track *b = ((const struct pf_thread_usage *)second)->track;
    int order = compare_ranks(a, b);
    if (!order)
        order = pf_id_compare(a->pid, b->pid);
    return order ? order : pf_id_compare(a->tid, b->tid);
}

static void set_times(struct pf_draft *draft, const struct pf_usage *usage)
{
    pf_int dead = usage->before + usage->between + usage->after, whole = dead + usage->busy;
    pf_draft_set(draft, "spans", pf_integer(usage->spans));
    pf_draft_set(draft, "busy", pf_time(usage->busy));
    pf_draft_set(draft, "before", pf_time(usage->before));
    pf_draft_set(draft, "between", pf_time(usage->between));
    pf_draft_set(draft, "after", pf_time(usage->after));
    pf_draft_set(draft, "idle", whole ? pf_real((double)dead / (double)whole) : pf_none());
}

static void set_gaps(struct pf_draft *draft, const struct pf_usage *usage)
{
    pf_draft_set(draft, "gaps", pf_integer(usage->gaps));
    pf_draft_set(draft, "gap_min", pf_time(usage->gap_min));
    pf_draft_set(draft, "gap_mean",
                 pf_time(pf_divide_rounded(usage->between, PF_MAX(usage->gaps, 1))));
    pf_draft_set(draft, "gap_max", pf_time(usage->gap_max));
}

static void put_row(struct idle *idle, const struct pf_thread_usage *thread)
{
    struct pf_draft *draft = &idle->draft;
    struct pf_record row = {.kind = PF_ROW};
    pf_draft_start(draft);
    pf_draft_set(draft, "rank", pf_integer(thread->track->rank));
    if (idle->options.per_rank) {
        pf_draft_set(draft, "threads", pf_integer(thread->usage.threads));
    } else {
        pf_draft_set(draft, "pid", pf_id_value(thread->track->pid));
        pf_draft_set(draft, "tid", pf_id_value(thread->track->tid));
    }
    set_times(draft, &thread->usage);
    if (idle->options.with_gaps)
        set_gaps(draft, &thread->usage);
    if (!idle->options.per_rank)
        pf_draft_set(draft, "thread", thread->name ? pf_text(thread->name) : pf_none());
    pf_draft_set(draft, "file", pf_text(thread->track->file));
    pf_draft_finish(draft, &row);
    pf_put(idle->out, &row);
    if (idle->options.row_count)
        ++*idle->options.row_count;
}

/* Takes the threads of one rank. Of those that a filter has left no spans, it may have meant to
 * drop the threads, or only their work: the latter if it has kept spans here, but no step. */
static void put_rank(struct idle *idle, const struct pf_thread_usage *threads, size_t count)
{
    bool has_spans = false, has_selected = false;
    for (size_t i = 0; i < count; i++) {
        has_spans |= threads[i].usage.spans > 0;
        has_selected |= threads[i].was_selected;
    }
    struct pf_thread_usage sum = {.track = threads->track};
    for (const struct pf_thread_usage *thread = threads; thread < threads + count; thread++) {
        if (!thread->usage.spans && !thread->was_selected &&
            !(thread->has_step && has_spans && !has_selected))
            continue;
        pf_usage_add(&sum.usage, &thread->usage);
        if (!idle->options.per_rank)
            put_row(idle, thread);
    }
    if (idle->options.per_rank && sum.usage.threads)
        put_row(idle, &sum);
}

static void close_idle(struct pf_consumer *consumer)
{
    struct idle *idle = (struct idle *)consumer;
    size_t count;
    struct pf_thread_usage *threads = pf_usage_meter_read(idle->meter, &count);
    if (count)
        qsort(threads, count, sizeof *threads, compare_threads);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_ranks(threads[first].track, threads[end].track))
            end++;
        put_rank(idle, threads + first, end - first);
    }
    if (idle->saw_tally && count)
        pf_note("calls that the trace only counts have no times, so they are taken as idle");
    pf_usage_meter_free(idle->meter);
    pf_draft_release(&idle->draft);
    free(idle);
}

struct pf_consumer *pf_idle_open(const struct pf_idle_options *options, struct pf_consumer *out)
{
    struct idle *idle = PF_NEW(struct idle);
    *idle = (struct idle){.consumer = {put, close_idle},
                          .options = *options,
                          .out = out,
                          .meter = pf_usage_meter_new(options->spill)};
    return &idle->consumer;
}
