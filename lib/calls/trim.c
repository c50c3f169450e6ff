/* A trimmed span's `self` is known only after its children, yet it must come before them. So from
 * the first such span on, a track passes through the sorter. */
#include "calls/trim.h"

#include "base/varint.h"
#include "calls/stack.h"
#include "record/field.h"
#include "record/hidden_meta.h"
#include "record/mark.h"
#include "record/step.h"
#include "stream/pack.h"
#include "table/old_sorter.h"

/* A span that crosses an edge, and may yet get children. Its times are offsets. */
struct crossing {
    int64_t start, end, whole_self;
    size_t level; /* in the call stack */
    uint64_t number;
    size_t packed; /* where its record is */

    int64_t reached;
    size_t window;           /* the first that has no piece of it yet */
    int64_t self, seen_self; /* in that window, and in all of the span */
};

struct trimmer {
    struct pf_consumer consumer, *out;
    const pf_windows *windows;
    struct pf_sorter *sorter;
    struct pf_pack *pack;
    bool is_holding, has_origin, lacks_children;
    uint64_t track, count;
    int64_t origin;
    struct pf_stack calls;
    PF_LIST(struct crossing) stack; /* those of `calls` that cross an edge */
    struct pf_buffer records;
    struct pf_row_builder row_builder;
};

/* Append the packed record between these two. */
static struct pf_buffer *start_holding(struct trimmer *trimmer, int64_t dur, int64_t self)
{
    struct pf_buffer *payload = pf_sorter_begin(trimmer->sorter);
    pf_append_varint(payload, (uint64_t)dur);
    pf_append_varint(payload, (uint64_t)self);
    return payload;
}

static void hold(struct trimmer *trimmer, int64_t start, uint64_t number)
{
    pf_sorter_add(trimmer->sorter, (struct pf_key){0, pf_key_word(start), number});
}

/* Moves through the topmost crossing, over time that is its own or a child's. */
static void advance(struct trimmer *trimmer, int64_t until, bool is_self)
{
    struct crossing *span = &PF_LAST(trimmer->stack);
    int64_t from = span->reached;
    until = PF_MIN(until, span->end);
    if (until <= from)
        return;
    span->reached = until;
    span->seen_self += is_self ? until - from : 0;
    for (; span->window < trimmer->windows->count; span->window++) {
        struct pf_window window = trimmer->windows->items[span->window];
        int64_t start = PF_MAX(window.start, span->start), end = PF_MIN(window.end, span->end);
        if (start >= until)
            return;
        span->self += is_self ? PF_MIN(end, until) - PF_MAX(start, from) : 0;
        if (end > until)
            return;
        pf_append(start_holding(trimmer, end - start, PF_MIN(span->self, span->whole_self)),
                  pf_slice_from(pf_buffer_slice(&trimmer->records), span->packed));
        hold(trimmer, start, span->number);
        span->self = 0;
    }
}

static void pop(struct trimmer *trimmer)
{
    const struct crossing *span = &PF_LAST(trimmer->stack);
    advance(trimmer, span->end, true);
    trimmer->lacks_children |= span->seen_self > span->whole_self;
    trimmer->records.size = span->packed;
    trimmer->stack.count--;
}

static void end_track(struct trimmer *trimmer)
{
    pf_stack_clear(&trimmer->calls);
    if (!trimmer->is_holding)
        return;
    while (trimmer->stack.count)
        pop(trimmer);
    pf_sorter_rewind(trimmer->sorter, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(trimmer->sorter));
         pf_pack_tidy(trimmer->pack)) {
        struct pf_slice payload = item->payload;
        struct pf_record record;
        int64_t dur = (int64_t)pf_take_varint(&payload), self = (int64_t)pf_take_varint(&payload);
        pf_unpack(trimmer->pack, payload, &record);
        record.ts = pf_key_number(item->key.middle) + trimmer->origin;
        record.dur = dur;
        record.self = self;
        pf_put(trimmer->out, &record);
    }
    pf_sorter_clear(trimmer->sorter);
    trimmer->is_holding = false;
}

static void charge_parent(struct trimmer *trimmer, const struct pf_record *span, int64_t start,
                          int64_t end)
{
    size_t level = pf_stack_push(&trimmer->calls, span);
    while (trimmer->stack.count && PF_LAST(trimmer->stack).level >= level)
        pop(trimmer);
    if (trimmer->stack.count && PF_LAST(trimmer->stack).level == level - 1 &&
        !pf_stack_gap(&trimmer->calls)) {
        advance(trimmer, start, true);
        advance(trimmer, end, false);
    }
}

/* The first window that ends after `time`. */
static size_t window_after(const pf_windows *windows, int64_t time)
{
    size_t low = 0, high = windows->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (windows->items[middle].end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void start_crossing(struct trimmer *trimmer, const struct pf_record *event, int64_t start,
                           size_t window)
{
    PF_PUSH(trimmer->stack) = (struct crossing){.start = start,
                                                .end = start + event->dur,
                                                .whole_self = event->self,
                                                .level = trimmer->calls.frames.count - 1,
                                                .number = trimmer->count++,
                                                .packed = trimmer->records.size,
                                                .reached = start,
                                                .window = window};
    struct pf_record piece = *event;
    pf_row_builder_start(&trimmer->row_builder);
    pf_row_builder_merge(&trimmer->row_builder, event);
    pf_row_builder_set(&trimmer->row_builder, PF_TRIMMED, pf_integer(1));
    pf_row_builder_finish(&trimmer->row_builder, &piece);
    pf_pack(trimmer->pack, &piece, &trimmer->records);
    trimmer->is_holding = true;
    if (event->kind == PF_RANGE) { /* it has no children to wait for, and no self */
        advance(trimmer, start + event->dur, false);
        pop(trimmer);
    }
}

static void put_event(struct trimmer *trimmer, const struct pf_record *event)
{
    int64_t start = event->ts - trimmer->origin, end = start + event->dur;
    if (event->kind == PF_SPAN)
        charge_parent(trimmer, event, start, end);
    size_t first = window_after(trimmer->windows, start);
    if (first == trimmer->windows->count)
        return;
    struct pf_window window = trimmer->windows->items[first];
    bool is_inside = start >= window.start && end <= window.end;
    if (is_inside && !trimmer->is_holding) {
        pf_put(trimmer->out, event);
    } else if (is_inside) {
        pf_pack(trimmer->pack, event, start_holding(trimmer, event->dur, event->self));
        hold(trimmer, start, trimmer->count++);
    } else if (end > window.start) {
        start_crossing(trimmer, event, start, first);
    }
}

/* The nearest time that is neither before the first window nor after the last. */
static int64_t clamped(const pf_windows *windows, int64_t origin, int64_t time)
{
    if (!windows->count)
        return origin;
    pf_int earliest = PF_MIN((pf_int)origin + windows->items->start, PF_TIME_LIMIT),
           latest = PF_MAX((pf_int)origin + PF_LAST(*windows).end, -PF_TIME_LIMIT);
    return (int64_t)PF_MIN(PF_MAX(time, earliest), latest);
}

static void put_untimed(struct trimmer *trimmer, const struct pf_record *record)
{
    struct pf_row_builder *row_builder = &trimmer->row_builder;
    struct pf_record narrowed = *record, aside;
    struct pf_step step;
    pf_row_builder_start(row_builder);
    const struct pf_record *meta =
        pf_read_hidden_meta(record, row_builder->pool, &aside) ? &aside : record;
    if (pf_read_step(meta, &step) && meta->track->is_nested) {
        int64_t origin = meta->track->origin;
        pf_row_builder_merge(row_builder, record);
        pf_row_builder_set(row_builder, "start",
                           pf_time(clamped(trimmer->windows, origin, step.start)));
        pf_row_builder_set(row_builder, "end",
                           pf_time(clamped(trimmer->windows, origin, step.end)));
        pf_row_builder_finish(row_builder, &narrowed);
    }
    pf_put(trimmer->out, &narrowed);
}

static void end_file(struct trimmer *trimmer, struct pf_file_facts *facts)
{
    end_track(trimmer);
    pf_pack_clear(trimmer->pack);
    if (facts->first <= facts->last && trimmer->has_origin) {
        facts->first = clamped(trimmer->windows, trimmer->origin, facts->first);
        facts->last = clamped(trimmer->windows, trimmer->origin, facts->last);
    }
    trimmer->has_origin = false;
    pf_put_file_mark(trimmer->out, facts);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    struct pf_file_facts facts;
    if (pf_is_event(record) && (record->track->atom.hash != trimmer->track ||
                                record->track->origin != trimmer->origin || !trimmer->has_origin)) {
        end_track(trimmer);
        trimmer->track = record->track->atom.hash;
        trimmer->origin = record->track->origin;
        trimmer->has_origin = true;
    }
    if (pf_is_timed(record) && !record->path)
        pf_fail_unnested("clipping");
    if (pf_is_timed(record))
        put_event(trimmer, record);
    else if (pf_read_file_mark(record, &facts))
        end_file(trimmer, &facts);
    else
        put_untimed(trimmer, record);
}

void pf_trimmer_flush(struct pf_consumer *consumer)
{
    end_track((struct trimmer *)consumer);
}

static void close_trimmer(struct pf_consumer *consumer)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    end_track(trimmer);
    if (trimmer->lacks_children)
        pf_note("a trimmed span lacks children, so its self may be too long; put pf-clip in front "
                "of what dropped them");
    pf_sorter_free(trimmer->sorter);
    pf_pack_free(trimmer->pack);
    pf_row_builder_release(&trimmer->row_builder);
    pf_stack_release(&trimmer->calls);
    free(trimmer->stack.items);
    free(trimmer->records.bytes);
    free(trimmer);
}

struct pf_consumer *pf_trimmer_open(const pf_windows *windows, struct pf_spool *spool,
                                    size_t atom_budget, struct pf_consumer *out)
{
    struct trimmer *trimmer = PF_NEW(struct trimmer);
    *trimmer = (struct trimmer){.consumer = {.put = put, .close = close_trimmer},
                                .out = out,
                                .windows = windows,
                                .sorter = pf_sorter_new(spool, NULL),
                                .pack = pf_pack_new(atom_budget, true)};
    return &trimmer->consumer;
}
