#include "ranks/idle.h"

#include "base/number.h"
#include "calls/clip.h"
#include "ranks/busy_time.h"
#include "record/thinned.h"
#include "table/order.h"

#define PLACE ".place"

struct idle {
    struct pf_consumer consumer, *out, *ordered;
    struct pf_idle_options options;
    struct pf_usage_meter *meter;
    struct pf_pool *pool;
    PF_LIST(struct pf_thread_usage) sums; /* of a rank's host or device, by the track's number */
    struct pf_row_builder row_builder;
    struct pf_buffer label;
    bool saw_tally, saw_filter;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct idle *idle = (struct idle *)consumer;
    pf_usage_meter_take(idle->meter, record);
    idle->saw_tally |= record->kind == PF_TALLY;
    if (record->kind != PF_MARK)
        return;
    idle->saw_filter |= pf_is_mark(record, PF_MARK_THINNED) &&
                        strcmp(pf_loose_cause(record), PF_THINNED_BY_CLIP) != 0;
    pf_put(idle->out, record);
}

static void set_times(struct pf_row_builder *row_builder, const struct pf_usage *usage)
{
    pf_int dead = usage->before + usage->between + usage->after, whole = dead + usage->busy;
    pf_row_builder_set(row_builder, "spans", pf_integer(usage->spans));
    pf_row_builder_set(row_builder, "busy", pf_time(usage->busy));
    pf_row_builder_set(row_builder, "before", pf_time(usage->before));
    pf_row_builder_set(row_builder, "between", pf_time(usage->between));
    pf_row_builder_set(row_builder, "after", pf_time(usage->after));
    pf_row_builder_set(row_builder, "idle",
                       whole ? pf_real((double)dead / (double)whole) : pf_none());
}

static void set_gaps(struct pf_row_builder *row_builder, const struct pf_usage *usage)
{
    pf_row_builder_set(row_builder, "gaps", pf_integer(usage->gaps));
    pf_row_builder_set(row_builder, "gap_min", pf_time(usage->gap_min));
    pf_row_builder_set(row_builder, "gap_mean",
                       pf_time(pf_divide_rounded(usage->between, PF_MAX(usage->gaps, 1))));
    pf_row_builder_set(row_builder, "gap_max", pf_time(usage->gap_max));
}

static struct pf_value label_of(struct idle *idle, const struct pf_thread_usage *thread)
{
    if (thread->device == PF_HOST && idle->options.per_rank)
        return pf_text(pf_pool_string(idle->row_builder.pool, "host"));
    if (thread->device == PF_HOST)
        return thread->name ? pf_text(thread->name) : pf_none();
    idle->label.size = 0;
    pf_append_format(&idle->label, "GPU %lld", (long long)thread->device);
    if (!idle->options.per_rank) {
        struct pf_id tid = thread->track->tid;
        pf_append_string(&idle->label, thread->name || tid.word ? " " : " stream ");
        pf_append_value(&idle->label, thread->name ? pf_text(thread->name) : pf_id_value(tid));
    }
    return pf_text(pf_pool_text(idle->row_builder.pool, pf_buffer_slice(&idle->label)));
}

static void put_row(struct idle *idle, const struct pf_thread_usage *thread)
{
    struct pf_row_builder *row_builder = &idle->row_builder;
    struct pf_record row = {.kind = PF_ROW};
    bool per_rank = idle->options.per_rank, has_devices = pf_usage_meter_has_devices(idle->meter);
    pf_row_builder_start(row_builder);
    pf_row_builder_set(row_builder, "rank", pf_integer(thread->track->rank));
    if (per_rank) {
        pf_row_builder_set(row_builder, "threads", pf_integer(thread->usage.threads));
    } else {
        pf_row_builder_set(row_builder, "pid", pf_id_value(thread->track->pid));
        pf_row_builder_set(row_builder, "tid", pf_id_value(thread->track->tid));
    }
    set_times(row_builder, &thread->usage);
    if (idle->options.with_gaps)
        set_gaps(row_builder, &thread->usage);
    if (!per_rank || has_devices)
        pf_row_builder_set(row_builder, per_rank ? "processor" : "thread", label_of(idle, thread));
    pf_row_builder_set(row_builder, "file", pf_text(thread->track->file));
    if (has_devices)
        pf_row_builder_set(row_builder, PF_DEVICE,
                           thread->device == PF_HOST ? pf_none() : pf_integer(thread->device));
    pf_row_builder_set(row_builder, PLACE, pf_integer(thread->place));
    pf_row_builder_finish(row_builder, &row);
    pf_put(idle->ordered, &row);
    if (idle->options.row_count)
        ++*idle->options.row_count;
}

static void add_to_sum(struct idle *idle, const struct pf_thread_usage *thread)
{
    struct pf_track key = {
        .file = thread->track->file, .rank = thread->track->rank, .pid.number = thread->device};
    const struct pf_track *track = pf_pool_track(idle->pool, &key);
    size_t number = pf_pool_number(idle->pool, &track->atom);
    if (number == idle->sums.count)
        PF_PUSH(idle->sums) = (struct pf_thread_usage){
            .track = track, .device = thread->device, .place = thread->place};
    struct pf_usage *sum = &idle->sums.items[number].usage;
    /* One thread drives a GPU. In a sum, its helpers would make a host that is the limit look idle.
     */
    if (thread->device != PF_HOST || !pf_usage_meter_has_devices(idle->meter))
        pf_usage_add(sum, &thread->usage);
    else if (!sum->threads || thread->usage.busy > sum->busy)
        *sum = thread->usage;
}

static void close_idle(struct pf_consumer *consumer)
{
    struct idle *idle = (struct idle *)consumer;
    struct pf_order order = {0};
    pf_order_add(&order, pf_slice_of(PLACE), false);
    if (!idle->options.per_rank) {
        pf_order_add(&order, pf_slice_of("pid"), false);
        pf_order_add(&order, pf_slice_of("tid"), false);
    } else if (pf_usage_meter_has_devices(idle->meter)) {
        pf_order_add(&order, pf_slice_of(PF_DEVICE), false);
    }
    idle->ordered = pf_ordering_open(&order, idle->options.spill, idle->out);

    bool has_threads = false;
    for (const struct pf_thread_usage *thread; (thread = pf_usage_meter_next(idle->meter));) {
        (idle->options.per_rank ? add_to_sum : put_row)(idle, thread);
        has_threads = true;
    }
    for (size_t i = 0; i < idle->sums.count; i++)
        put_row(idle, &idle->sums.items[i]);
    if (idle->saw_tally && has_threads)
        pf_note("calls that the trace only counts have no times, so they are taken as idle");
    if (idle->saw_filter && has_threads)
        pf_note("any spans that were dropped count as idle; to watch only a part of the time, use "
                "pf-clip");

    pf_usage_meter_free(idle->meter);
    pf_close(idle->ordered);
    pf_order_release(&order);
    pf_row_builder_release(&idle->row_builder);
    pf_pool_free(idle->pool);
    free(idle->sums.items);
    free(idle->label.bytes);
    free(idle);
}

struct pf_consumer *pf_idle_open(const struct pf_idle_options *options, struct pf_consumer *out)
{
    struct idle *idle = PF_NEW(struct idle);
    *idle = (struct idle){.consumer = {.put = put, .close = close_idle},
                          .options = *options,
                          .out = out,
                          .pool = pf_pool_new()};
    idle->options.spill = pf_spill_share(options->spill, 2); /* for measuring, and for ordering */
    idle->meter = pf_usage_meter_new(options->per_rank, idle->options.spill);
    return &idle->consumer;
}
