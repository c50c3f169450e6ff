/* Turns the measures of busy_time.h into sorted rows, and sums them by rank if asked. */
#include "ranks/idle.h"

#include "base/number.h"
#include "calls/clip.h"
#include "ranks/busy_time.h"
#include "record/thinned.h"
#include "table/order.h"

#define PLACE ".place" /* a hidden field that sorts rows by rank and file */

struct idle {
    struct pf_consumer consumer, *out, *ordered;
    struct pf_idle_options options;
    struct pf_busy_meter *meter;
    struct pf_pool *pool;
    PF_LIST(struct pf_thread_time) sums; /* of a rank's host or device, by the track's number */
    struct pf_row_builder row;
    struct pf_buffer label;
    bool saw_tally, saw_filter;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct idle *idle = (struct idle *)consumer;
    pf_busy_meter_take(idle->meter, record);
    idle->saw_tally |= record->kind == PF_TALLY;
    if (record->kind != PF_MARK)
        return;
    idle->saw_filter |= pf_is_mark(record, PF_MARK_THINNED) &&
                        strcmp(pf_loose_cause(record), PF_THINNED_BY_CLIP) != 0;
    pf_put(idle->out, record);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct idle *idle = (struct idle *)consumer;
    pf_busy_meter_take_batch(idle->meter, batch);
    idle->saw_tally |= pf_batch_kinds(batch) >> PF_TALLY & 1;
}

static void set_times(struct pf_row_builder *row, const struct pf_busy_time *time)
{
    pf_int dead = time->before + time->between + time->after, whole = dead + time->busy;
    pf_row_builder_set(row, "spans", pf_integer(time->spans));
    pf_row_builder_set(row, "busy", pf_time(time->busy));
    pf_row_builder_set(row, "before", pf_time(time->before));
    pf_row_builder_set(row, "between", pf_time(time->between));
    pf_row_builder_set(row, "after", pf_time(time->after));
    pf_row_builder_set(row, "idle", whole ? pf_real((double)dead / (double)whole) : pf_none());
}

static void set_gaps(struct pf_row_builder *row, const struct pf_busy_time *time)
{
    pf_row_builder_set(row, "gaps", pf_integer(time->gaps));
    pf_row_builder_set(row, "gap_min", pf_time(time->gap_min));
    pf_row_builder_set(row, "gap_mean",
                       pf_time(pf_divide_rounded(time->between, PF_MAX(time->gaps, 1))));
    pf_row_builder_set(row, "gap_max", pf_time(time->gap_max));
}

static struct pf_value label_of(struct idle *idle, const struct pf_thread_time *thread)
{
    if (thread->device == PF_HOST && idle->options.per_rank)
        return pf_text(pf_pool_string(idle->row.pool, "host"));
    if (thread->device == PF_HOST)
        return thread->name ? pf_text(thread->name) : pf_none();
    idle->label.size = 0;
    pf_append_format(&idle->label, "GPU %lld", (long long)thread->device);
    if (!idle->options.per_rank) {
        struct pf_id tid = thread->track->tid;
        pf_append_string(&idle->label, thread->name || tid.word ? " " : " stream ");
        pf_append_value(&idle->label, thread->name ? pf_text(thread->name) : pf_id_value(tid));
    }
    return pf_text(pf_pool_text(idle->row.pool, pf_buffer_slice(&idle->label)));
}

static void put_row(struct idle *idle, const struct pf_thread_time *thread)
{
    struct pf_row_builder *row = &idle->row;
    struct pf_record record = {.kind = PF_ROW};
    bool per_rank = idle->options.per_rank, has_devices = pf_busy_meter_has_devices(idle->meter);
    pf_row_builder_start(row);
    pf_row_builder_set(row, "rank", pf_integer(thread->track->rank));
    if (per_rank) {
        pf_row_builder_set(row, "threads", pf_integer(thread->time.threads));
    } else {
        pf_row_builder_set(row, "pid", pf_id_value(thread->track->pid));
        pf_row_builder_set(row, "tid", pf_id_value(thread->track->tid));
    }
    set_times(row, &thread->time);
    if (idle->options.with_gaps)
        set_gaps(row, &thread->time);
    if (!per_rank || has_devices)
        pf_row_builder_set(row, per_rank ? "processor" : "thread", label_of(idle, thread));
    pf_row_builder_set(row, "file", pf_text(thread->track->file));
    if (has_devices)
        pf_row_builder_set(row, PF_DEVICE,
                           thread->device == PF_HOST ? pf_none() : pf_integer(thread->device));
    pf_row_builder_set(row, PLACE, pf_integer(thread->place));
    pf_row_builder_finish(row, &record);
    pf_put(idle->ordered, &record);
    if (idle->options.row_count)
        ++*idle->options.row_count;
}

static void add_time(struct pf_busy_time *sum, const struct pf_busy_time *more)
{
    sum->threads += more->threads;
    sum->spans += more->spans;
    sum->busy += more->busy;
    sum->before += more->before;
    sum->between += more->between;
    sum->after += more->after;
    pf_add_gaps(sum, more->gaps, more->gap_min, more->gap_max);
}

static void add_to_sum(struct idle *idle, const struct pf_thread_time *thread)
{
    struct pf_track key = {
        .file = thread->track->file, .rank = thread->track->rank, .pid.number = thread->device};
    const struct pf_track *track = pf_pool_track(idle->pool, &key);
    size_t number = pf_pool_number(idle->pool, &track->atom);
    if (number == idle->sums.count)
        PF_PUSH(idle->sums) = (struct pf_thread_time){
            .track = track, .device = thread->device, .place = thread->place};
    struct pf_busy_time *sum = &idle->sums.items[number].time;
    /* Beside a GPU, the host's row is that of its busiest thread, which drives the GPU. A sum with
     * the helper threads would look idle even when the host is the bottleneck. */
    if (thread->device != PF_HOST || !pf_busy_meter_has_devices(idle->meter))
        add_time(sum, &thread->time);
    else if (!sum->threads || thread->time.busy > sum->busy)
        *sum = thread->time;
}

static void close_idle(struct pf_consumer *consumer)
{
    struct idle *idle = (struct idle *)consumer;
    struct pf_order order = {0};
    pf_order_add(&order, pf_slice_of(PLACE), false);
    if (!idle->options.per_rank) {
        pf_order_add(&order, pf_slice_of("pid"), false);
        pf_order_add(&order, pf_slice_of("tid"), false);
    } else if (pf_busy_meter_has_devices(idle->meter)) {
        pf_order_add(&order, pf_slice_of(PF_DEVICE), false);
    }
    idle->ordered = pf_ordering_open(&order, idle->options.spill, idle->out);

    bool has_threads = false;
    for (const struct pf_thread_time *thread; (thread = pf_busy_meter_next(idle->meter));) {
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

    pf_busy_meter_free(idle->meter);
    pf_close(idle->ordered);
    pf_order_release(&order);
    pf_row_builder_release(&idle->row);
    pf_pool_free(idle->pool);
    free(idle->sums.items);
    free(idle->label.bytes);
    free(idle);
}

struct pf_consumer *pf_idle_open(const struct pf_idle_options *options, struct pf_consumer *out)
{
    struct idle *idle = PF_NEW(struct idle);
    *idle = (struct idle){.consumer = {.put = put, .close = close_idle, .put_batch = put_batch},
                          .options = *options,
                          .out = out,
                          .pool = pf_pool_new()};
    idle->options.spill = pf_spill_share(options->spill, 2); /* for measuring, and for ordering */
    idle->meter = pf_busy_meter_new(options->per_rank, idle->options.spill);
    return &idle->consumer;
}
