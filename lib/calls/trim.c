/* A piece's `self` is known only after its children, yet it must come before them. So from the
 * first span that crosses an edge, a track is held: what is inside the windows in a backlog, and
 * the pieces in a table, where each `self` joins its piece later. The track's end merges the two.
 */
#include "calls/trim.h"

#include "calls/stack.h"
#include "record/field.h"
#include "record/hidden_meta.h"
#include "record/link_fields.h"
#include "record/message_fields.h"
#include "record/step.h"
#include "table/backlog.h"
#include "table/payload.h"

enum position { OUTSIDE, INSIDE, CROSSING };

/* A span that crosses an edge, and may yet get children. Its times are offsets. */
struct crossing {
    int64_t end, whole_self;
    struct pf_table_key key; /* of its pieces, but for their starts */
    size_t level;            /* in the call stack */

    int64_t reached;         /* time before this is accounted for */
    struct pf_window piece;  /* the first whose `self` is not yet known */
    int64_t self, seen_self; /* so far: in that piece, and in all of the span */
};

struct trimmer {
    struct pf_consumer consumer, merger, *out;
    const pf_windows *windows;
    int64_t bin_length;
    struct pf_backlog inside;
    /* A key is a start, how many records of `inside` came before the span, and a number: even for
     * a `self`, and one more for its piece. */
    struct pf_table *pieces;
    int64_t inside_count, next_number;
    struct pf_rows rows, merged_rows; /* a flush may come while a row is being read */
    uint64_t track;                   /* its hash, or 0 between files */
    int64_t origin;
    struct pf_stack stack;
    PF_LIST(struct crossing) crossings; /* outermost first */
    struct pf_row_builder fields;
    bool lacks_children;
};

/* The first window that ends after `time`; or else an empty one at the end of time. */
PF_INLINE struct pf_window window_after(const struct trimmer *trimmer, int64_t time)
{
    size_t place = pf_window_after(trimmer->windows, time);
    if (place == trimmer->windows->count)
        return (struct pf_window){INT64_MAX, INT64_MAX};
    struct pf_window window = trimmer->windows->items[place];
    if (!trimmer->bin_length)
        return window;
    struct pf_window bin = pf_bin_at(PF_MAX(time, window.start), trimmer->bin_length);
    return (struct pf_window){PF_MAX(window.start, bin.start), PF_MIN(window.end, bin.end)};
}

/* The first part of a stretch that lies in a window. If none does, it starts at `end` or later. */
static struct pf_window first_piece(const struct trimmer *trimmer, int64_t start, int64_t end)
{
    struct pf_window window = window_after(trimmer, start);
    return (struct pf_window){PF_MAX(window.start, start), PF_MIN(window.end, end)};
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
    for (; span->piece.start < until;
         span->piece = first_piece(trimmer, span->piece.end, span->end)) {
        struct pf_window piece = span->piece;
        span->self += is_self ? PF_MIN(piece.end, until) - PF_MAX(piece.start, from) : 0;
        if (piece.end > until)
            return;
        int64_t self = PF_MIN(span->self, span->whole_self);
        span->key.major = piece.start;
        pf_table_add(trimmer->pieces, span->key, PF_PAYLOAD_OF(self), NULL);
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
static void charge_parent(struct trimmer *trimmer, const struct pf_record *span)
{
    if (span->kind != PF_SPAN)
        return;
    int64_t start = span->ts - trimmer->origin;
    size_t level = pf_stack_push(&trimmer->stack, span);
    end_crossings(trimmer, level);
    if (trimmer->crossings.count && PF_LAST(trimmer->crossings).level == level - 1 &&
        !pf_stack_gap(&trimmer->stack)) {
        advance(trimmer, start, true);
        advance(trimmer, start + span->dur, false);
    }
}

/* The part of a span's bytes that go with the time from `from` to `to` after its start. Whole bytes
 * are rounded so that the parts add up. */
static struct pf_value share_of(struct pf_value bytes, int64_t dur, int64_t from, int64_t to)
{
    if (bytes.type == PF_INTEGER && bytes.integer == (int64_t)bytes.integer)
        return pf_integer(bytes.integer * to / dur - bytes.integer * from / dur);
    return pf_real(pf_to_real(bytes) * (double)(to - from) / (double)dur);
}

/* Two of pf-link's fields are measured from a span's start: its wait, which begins there, and how
 * long before that its message was sent. */
static void trim_links(struct pf_row_builder *fields, const struct pf_record *event, int64_t from,
                       int64_t to)
{
    struct pf_value wait = pf_record_get(event, PF_WAIT), sent = pf_record_get(event, PF_SENT);
    if (wait.type == PF_TIME)
        pf_row_builder_set(fields, PF_WAIT, pf_time(PF_MAX(PF_MIN(wait.integer, to), from) - from));
    if (sent.type == PF_TIME && pf_times_fit(sent.integer, 0))
        pf_row_builder_set(fields, PF_SENT, pf_time(sent.integer + from));
}

static void hold_pieces(struct trimmer *trimmer, const struct pf_record *event)
{
    int64_t start = event->ts - trimmer->origin, end = start + event->dur;
    struct pf_window piece = first_piece(trimmer, start, end);
    struct pf_table_key key = {.middle = trimmer->inside_count, .minor = trimmer->next_number};
    trimmer->next_number += 2;
    if (event->kind == PF_SPAN)
        PF_PUSH(trimmer->crossings) = (struct crossing){
            end,           event->self, key, trimmer->stack.frames.count - 1, .reached = start,
            .piece = piece};
    key.minor++;
    struct pf_record record = *event;
    struct pf_value bytes = pf_record_get(event, PF_BYTES);
    pf_row_builder_start(&trimmer->fields);
    pf_row_builder_merge(&trimmer->fields, event);
    pf_row_builder_set(&trimmer->fields, PF_TRIMMED, pf_integer(1));
    for (size_t count = 0; piece.start < end; piece = first_piece(trimmer, piece.end, end)) {
        if (count++ == PF_WINDOW_LIMIT)
            pf_fail("'%.*s' lies in more bins than the limit of %d; make them longer, or add "
                    "--start and --end",
                    PF_SHOW(pf_text_slice(event->name)), PF_WINDOW_LIMIT);
        if (pf_is_number(bytes))
            pf_row_builder_set(&trimmer->fields, PF_BYTES,
                               share_of(bytes, event->dur, piece.start - start, piece.end - start));
        trim_links(&trimmer->fields, event, piece.start - start, piece.end - start);
        pf_row_builder_finish(&trimmer->fields, &record);
        record.ts = trimmer->origin + piece.start;
        record.dur = piece.end - piece.start;
        key.major = piece.start;
        pf_table_add(trimmer->pieces, key, (struct pf_slice){0}, &record);
    }
}

PF_INLINE enum position position_of(const struct trimmer *trimmer, int64_t ts, int64_t dur)
{
    int64_t start = ts - trimmer->origin, end = start + dur;
    struct pf_window window = window_after(trimmer, start);
    if (start >= window.start && end <= window.end)
        return INSIDE;
    return end > window.start ? CROSSING : OUTSIDE;
}

/* Where `count` records that are inside the windows are to go. */
static struct pf_consumer *destination(struct trimmer *trimmer, size_t count)
{
    if (!trimmer->next_number)
        return trimmer->out;
    trimmer->inside_count += (int64_t)count;
    return &trimmer->inside.consumer;
}

static void put_timed(struct trimmer *trimmer, const struct pf_record *event)
{
    enum position position = position_of(trimmer, event->ts, event->dur);
    if (!event->path)
        pf_fail_unnested("clipping");
    if (position == CROSSING || trimmer->crossings.count)
        charge_parent(trimmer, event);
    if (position == CROSSING)
        hold_pieces(trimmer, event);
    else if (position == INSIDE)
        pf_put(destination(trimmer, 1), event);
}

/* Whether a piece is due before a record with this time, which has `count` others before it. */
static bool is_piece_due(struct trimmer *trimmer, int64_t ts, int64_t count)
{
    const struct pf_table_row *row = pf_table_peek(trimmer->pieces);
    int64_t start = ts - trimmer->origin;
    return row && (row->key.major < start || (row->key.major == start && row->key.middle <= count));
}

static void put_piece(struct trimmer *trimmer)
{
    const struct pf_table_row *row = pf_table_next(trimmer->pieces);
    int64_t self = 0;
    if (row->payload.size) { /* a range has none */
        self = PF_PAYLOAD_AS(int64_t, row->payload);
        pf_table_next(trimmer->pieces);
    }
    struct pf_record piece;
    pf_table_record(trimmer->pieces, &piece);
    piece.self = self;
    pf_put(trimmer->out, &piece);
}

static void merge_record(struct pf_consumer *merger, const struct pf_record *record)
{
    struct trimmer *trimmer = PF_OWNER(struct trimmer, merger, merger);
    while (is_piece_due(trimmer, record->ts, trimmer->inside_count))
        put_piece(trimmer);
    trimmer->inside_count++;
    pf_put(trimmer->out, record);
}

static void merge_batch(struct pf_consumer *merger, struct pf_batch *batch)
{
    struct trimmer *trimmer = PF_OWNER(struct trimmer, merger, merger);
    while (is_piece_due(trimmer, pf_batch_cell(batch, PF_COLUMN_TS, 0), trimmer->inside_count))
        put_piece(trimmer);
    if (is_piece_due(trimmer, pf_batch_cell(batch, PF_COLUMN_TS, batch->count - 1), INT64_MAX)) {
        pf_put_rows(&trimmer->merged_rows, batch, merger);
    } else {
        trimmer->inside_count += (int64_t)batch->count;
        pf_put_batch(&trimmer->merged_rows, batch, trimmer->out);
    }
}

void pf_trimmer_flush(struct pf_consumer *consumer)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    if (!trimmer->next_number)
        return;
    end_crossings(trimmer, 0);
    pf_stack_clear(&trimmer->stack);
    pf_table_rewind(trimmer->pieces, PF_TABLE_READ_ONCE);
    trimmer->inside_count = 0;
    pf_backlog_flush(&trimmer->inside, &trimmer->merger);
    while (pf_table_peek(trimmer->pieces))
        put_piece(trimmer);
    pf_table_clear(trimmer->pieces);
    trimmer->inside_count = trimmer->next_number = 0;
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

static void enter_track(struct trimmer *trimmer, const struct pf_track *track)
{
    if (track->atom.hash == trimmer->track && track->origin == trimmer->origin)
        return;
    pf_trimmer_flush(&trimmer->consumer);
    trimmer->track = track->atom.hash;
    trimmer->origin = track->origin;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    struct pf_file_facts facts;
    if (pf_is_event(record))
        enter_track(trimmer, record->track);
    if (pf_is_timed(record))
        put_timed(trimmer, record);
    else if (pf_read_file_mark(record, &facts))
        end_file(trimmer, &facts);
    else
        put_untimed(trimmer, record);
}

/* INSIDE or OUTSIDE if the batch has nested events of one track that all are; else CROSSING. */
static enum position position_of_batch(struct trimmer *trimmer, struct pf_batch *batch)
{
    struct pf_record first;
    pf_rows_read(&trimmer->rows, batch, 0, &first);
    if (!first.path || batch->columns[PF_COLUMN_PART].mask || batch->columns[PF_COLUMN_THREAD].mask)
        return CROSSING;
    enter_track(trimmer, first.track);
    enum position position = position_of(trimmer, first.ts, first.dur);
    for (size_t row = 1; row < batch->count; row++)
        if (!(pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_HAS_PATH) ||
            position != position_of(trimmer, pf_batch_cell(batch, PF_COLUMN_TS, row),
                                    pf_batch_cell(batch, PF_COLUMN_DUR, row)))
            return CROSSING;
    return position;
}

/* A batch that meets no edge is kept or dropped whole. Only the rows that may be children of a
 * crossing are decoded, and those with a stated caller, from which later rows take theirs. */
static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    enum position position = position_of_batch(trimmer, batch);
    if (position == CROSSING) {
        pf_put_rows(&trimmer->rows, batch, consumer);
        return;
    }
    for (size_t row = 0; row < batch->count && trimmer->crossings.count; row++) {
        size_t depth = trimmer->stack.frames.items[PF_LAST(trimmer->crossings).level].depth;
        if ((size_t)pf_batch_cell(batch, PF_COLUMN_DEPTH, row) <= depth + 1 ||
            pf_batch_cell(batch, PF_COLUMN_CALLER, row)) {
            struct pf_record event;
            pf_rows_read(&trimmer->rows, batch, row, &event);
            charge_parent(trimmer, &event);
        }
    }
    if (position == INSIDE)
        pf_put_batch(&trimmer->rows, batch, destination(trimmer, batch->count));
}

static void close_trimmer(struct pf_consumer *consumer)
{
    struct trimmer *trimmer = (struct trimmer *)consumer;
    pf_trimmer_flush(consumer);
    if (trimmer->lacks_children)
        pf_note("a trimmed span lacks children, so its self may be too long; put pf-clip in front "
                "of what dropped them");
    pf_table_free(trimmer->pieces);
    pf_backlog_release(&trimmer->inside);
    pf_rows_release(&trimmer->rows);
    pf_rows_release(&trimmer->merged_rows);
    pf_row_builder_release(&trimmer->fields);
    pf_stack_release(&trimmer->stack);
    free(trimmer->crossings.items);
    free(trimmer);
}

struct pf_consumer *pf_trimmer_open(const pf_windows *windows, int64_t bin_length,
                                    struct pf_store *store, struct pf_consumer *out)
{
    struct trimmer *trimmer = PF_NEW(struct trimmer);
    *trimmer = (struct trimmer){{.put = put, .close = close_trimmer, .put_batch = put_batch},
                                {.put = merge_record, .put_batch = merge_batch},
                                out,
                                windows,
                                bin_length,
                                .pieces = pf_table_new(store)};
    pf_backlog_init(&trimmer->inside, store, NULL);
    return &trimmer->consumer;
}
