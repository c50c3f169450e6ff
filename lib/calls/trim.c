/* A piece's `self` is known only after its children, yet it must come before them. So from the
 * first span that crosses an edge, a track waits in a table, by start and order of arrival. Each
 * `self` is added under its piece's key once it is known, and the two are joined at the end. */
#include "calls/trim.h"

#include "calls/stack.h"
#include "record/field.h"
#include "record/hidden_meta.h"
#include "record/step.h"
#include "table/payload.h"

enum side { SELF, RECORD };

/* A span that crosses an edge, and may yet get children. Its times are offsets. */
struct crossing {
    int64_t start, end, whole_self, arrival;
    size_t level; /* in the call stack */

    int64_t reached;         /* time before this is accounted for */
    size_t window;           /* that of the first piece whose `self` is not yet known */
    int64_t self, seen_self; /* so far: in that window, and in all of the span */
};

struct trimmer {
    struct pf_consumer consumer, *out;
    const pf_windows *windows;
    struct pf_table *held;
    int64_t arrivals; /* in `held` */
    uint64_t track;   /* its hash, or 0 between files */
    int64_t origin;
    struct pf_stack stack;
    PF_LIST(struct crossing) crossings; /* outermost first */
    struct pf_row_builder fields;
    bool lacks_children;
};

static struct pf_window piece_in(const struct trimmer *trimmer, size_t window, int64_t start,
                                 int64_t end)
{
    struct pf_window whole = trimmer->windows->items[window];
    return (struct pf_window){PF_MAX(whole.start, start), PF_MIN(whole.end, end)};
}

/* Moves through the innermost crossing, over time that is its own or a child's. */
static void advance(struct trimmer *trimmer, int64_t until, bool is_self)
{
    struct crossing *span = &PF_LAST(trimmer->crossings);
    int64_t from = span->reached;
    until = PF_MIN(until, span->end);
    if (until <= from)
        return;
    span->reached = until;
    span->seen_self += is_self ? until - from : 0;
    for (; span->window < trimmer->windows->count; span->window++) {
        struct pf_window piece = piece_in(trimmer, span->window, span->start, span->end);
        if (piece.start >= until)
            return;
        span->self += is_self ? PF_MIN(piece.end, until) - PF_MAX(piece.start, from) : 0;
        if (piece.end > until)
            return;
        int64_t self = PF_MIN(span->self, span->whole_self);
        pf_table_add(trimmer->held,
                     (struct pf_table_key){piece.start, span->arrival, .minor = SELF},
                     PF_PAYLOAD_OF(self), NULL);
        span->self = 0;
    }
}

static void end_crossings(struct trimmer *trimmer, size_t level)
{
    for (; trimmer->crossings.count && PF_LAST(trimmer->crossings).level >= level;
         trimmer->crossings.count--) {
        const struct crossing *span = &PF_LAST(trimmer->crossings);
        advance(trimmer, span->end, true);
        trimmer->lacks_children |= span->seen_self > span->whole_self;
    }
}

/* Takes a span's time out of the `self` of its parent, if that is a crossing. */
static void charge_parent(struct trimmer *trimmer, const struct pf_record *span, int64_t start)
{
    size_t level = pf_stack_push(&trimmer->stack, span);
    end_crossings(trimmer, level);
    if (trimmer->crossings.count && PF_LAST(trimmer->crossings).level == level - 1 &&
        !pf_stack_gap(&trimmer->stack)) {
        advance(trimmer, start, true);
        advance(trimmer, start + span->dur, false);
    }
}

static void hold(struct trimmer *trimmer, const struct pf_record *event)
{
    struct pf_table_key key = {event->ts - trimmer->origin, trimmer->arrivals, .minor = RECORD};
    pf_table_add(trimmer->held, key, (struct pf_slice){0}, event);
}

static void hold_pieces(struct trimmer *trimmer, const struct pf_record *event, size_t window)
{
    int64_t start = event->ts - trimmer->origin, end = start + event->dur;
    if (event->kind == PF_SPAN)
        PF_PUSH(trimmer->crossings) = (struct crossing){start,
                                                        end,
                                                        event->self,
                                                        trimmer->arrivals,
                                                        trimmer->stack.frames.count - 1,
                                                        .reached = start,
                                                        .window = window};
    struct pf_record record = *event;
    pf_row_builder_start(&trimmer->fields);
    pf_row_builder_merge(&trimmer->fields, event);
    pf_row_builder_set(&trimmer->fields, PF_TRIMMED, pf_integer(1));
    pf_row_builder_finish(&trimmer->fields, &record);
    for (; window < trimmer->windows->count && trimmer->windows->items[window].start < end;
         window++) {
        struct pf_window piece = piece_in(trimmer, window, start, end);
        record.ts = trimmer->origin + piece.start;
        record.dur = piece.end - piece.start;
        hold(trimmer, &record);
    }
    trimmer->arrivals++;
}

static void put_timed(struct trimmer *trimmer, const struct pf_record *event)
{
    const pf_windows *windows = trimmer->windows;
    int64_t start = event->ts - trimmer->origin, end = start + event->dur;
    size_t first = pf_window_after(windows, start);
    const struct pf_window *window = first < windows->count ? &windows->items[first] : NULL;
    bool is_inside = window && start >= window->start && end <= window->end;
    bool crosses = window && !is_inside && end > window->start;
    if (!event->path)
        pf_fail_unnested("clipping");
    if (event->kind == PF_SPAN && (crosses || trimmer->crossings.count))
        charge_parent(trimmer, event, start);
    if (crosses) {
        hold_pieces(trimmer, event, first);
    } else if (is_inside && trimmer->arrivals) {
        hold(trimmer, event);
        trimmer->arrivals++;
    } else if (is_inside) {
        pf_put(trimmer->out, event);
    }
}

void pf_trimmer_flush(struct pf_consumer *consumer)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    if (!trimmer->arrivals)
        return;
    end_crossings(trimmer, 0);
    pf_stack_clear(&trimmer->stack);
    pf_table_rewind(trimmer->held, PF_TABLE_READ_ONCE);
    int64_t self = 0;
    for (const struct pf_table_row *row; (row = pf_table_next(trimmer->held));) {
        if (row->key.minor == SELF) {
            self = PF_PAYLOAD_AS(int64_t, row->payload);
            continue;
        }
        struct pf_record record;
        pf_table_record(trimmer->held, &record);
        record.self = row->shared >= PF_KEY_MIDDLE ? self : record.self;
        pf_put(trimmer->out, &record);
    }
    pf_table_clear(trimmer->held);
    trimmer->arrivals = 0;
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

/* A step's bounds, hidden or not, are narrowed to the windows. All else passes as it is. */
static void put_untimed(struct trimmer *trimmer, const struct pf_record *record)
{
    struct pf_row_builder *fields = &trimmer->fields;
    struct pf_record narrowed = *record, meta = *record;
    struct pf_step step;
    pf_row_builder_start(fields);
    pf_read_hidden_meta(record, fields->pool, &meta);
    if (pf_read_step(&meta, &step) && meta.track->is_nested) {
        int64_t origin = meta.track->origin;
        pf_row_builder_merge(fields, record);
        pf_row_builder_set(fields, "start", pf_time(clamped(trimmer->windows, origin, step.start)));
        pf_row_builder_set(fields, "end", pf_time(clamped(trimmer->windows, origin, step.end)));
        pf_row_builder_finish(fields, &narrowed);
    }
    pf_put(trimmer->out, &narrowed);
}

static void end_file(struct trimmer *trimmer, struct pf_file_facts *facts)
{
    pf_trimmer_flush(&trimmer->consumer);
    if (facts->first <= facts->last && trimmer->track) {
        facts->first = clamped(trimmer->windows, trimmer->origin, facts->first);
        facts->last = clamped(trimmer->windows, trimmer->origin, facts->last);
    }
    trimmer->track = 0;
    pf_put_file_mark(trimmer->out, facts);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    struct pf_file_facts facts;
    if (pf_is_event(record) &&
        (record->track->atom.hash != trimmer->track || record->track->origin != trimmer->origin)) {
        pf_trimmer_flush(consumer);
        trimmer->track = record->track->atom.hash;
        trimmer->origin = record->track->origin;
    }
    if (pf_is_timed(record))
        put_timed(trimmer, record);
    else if (pf_read_file_mark(record, &facts))
        end_file(trimmer, &facts);
    else
        put_untimed(trimmer, record);
}

static void close_trimmer(struct pf_consumer *consumer)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    pf_trimmer_flush(consumer);
    if (trimmer->lacks_children)
        pf_note("a trimmed span lacks children, so its self may be too long; put pf-clip in front "
                "of what dropped them");
    pf_table_free(trimmer->held);
    pf_row_builder_release(&trimmer->fields);
    pf_stack_release(&trimmer->stack);
    free(trimmer->crossings.items);
    free(trimmer);
}

struct pf_consumer *pf_trimmer_open(const pf_windows *windows, struct pf_store *store,
                                    struct pf_consumer *out)
{
    struct trimmer *trimmer = PF_NEW(struct trimmer);
    *trimmer = (struct trimmer){
        {.put = put, .close = close_trimmer}, out, windows, .held = pf_table_new(store)};
    return &trimmer->consumer;
}
