#include "calls/nest/pairs.h"

#include "table/payload.h"

enum {
    COPIED_COLUMNS = PF_COLUMN_BIT(PF_COLUMN_PART) | PF_COLUMN_BIT(PF_COLUMN_THREAD) |
                     PF_COLUMN_BIT(PF_COLUMN_LABEL) | PF_COLUMN_BIT(PF_COLUMN_SCHEMA) |
                     PF_COLUMN_BIT(PF_COLUMN_WEIGHT),
};

/* The job that makes one sorted batch of the pairs whose rows are copies of their begins'. */
struct pf_plain_pairs {
    struct pf_job job;
    struct pf_table *events;
    struct pf_selection begins;
    struct pf_builder builder;
    struct pf_batch *sorted;
};

/* The cells of a pair's row that are not its begin's. */
struct span {
    int64_t track, ts, dur, length, number, caller_id, kind;
};

void pf_pairs_init(struct pf_pairs *pairs, struct pf_held *held)
{
    *pairs = (struct pf_pairs){.held = held, .moments = pf_table_new(held->store)};
}

PF_INLINE void set_cells(struct pf_builder *builder, size_t row, const struct span *span)
{
    pf_builder_column(builder, PF_COLUMN_KIND)[row] = span->kind;
    pf_builder_column(builder, PF_COLUMN_TS)[row] = span->ts;
    pf_builder_column(builder, PF_COLUMN_DUR)[row] = span->dur;
    pf_builder_column(builder, PF_HELD_TRACK)[row] = span->track;
    pf_builder_column(builder, PF_HELD_LENGTH)[row] = span->length;
    pf_builder_column(builder, PF_HELD_TIE)[row] = PF_TIE_NUMBERED + span->number;
    pf_builder_column(builder, PF_HELD_ID)[row] = span->number;
    pf_builder_set(builder, PF_HELD_CALLER_ID, row, span->caller_id);
}

static void sort_plain(struct pf_job *job)
{
    struct pf_plain_pairs *plain = (struct pf_plain_pairs *)job;
    pf_gather(&plain->builder, &plain->begins, COPIED_COLUMNS);
    plain->sorted = pf_sort_batch(&plain->builder, &pf_event_key);
    pf_builder_release(&plain->builder);
}

static void keep_plain(struct pf_job *job)
{
    struct pf_plain_pairs *plain = (struct pf_plain_pairs *)job;
    pf_selection_release(&plain->begins);
    pf_table_add_sorted(plain->events, plain->sorted);
    free(plain);
}

static void flush_plain(struct pf_pairs *pairs)
{
    if (pairs->plain)
        pf_queue_submit(&pairs->held->queue, &pairs->plain->job);
    pairs->plain = NULL;
}

PF_INLINE void add_plain(struct pf_pairs *pairs, const struct pf_edge *begin,
                         const struct span *span)
{
    struct pf_plain_pairs *plain = pairs->plain;
    if (PF_UNLIKELY(!plain)) {
        plain = pairs->plain = PF_NEW(struct pf_plain_pairs);
        plain->job = (struct pf_job){.run = sort_plain, .finish = keep_plain};
        plain->events = pairs->held->events;
        pf_builder_reserve(&plain->builder, PF_MIN(pairs->held->count, PF_BATCH_ROWS));
    }
    pf_select(&plain->begins, (struct pf_piece){begin->batch, begin->row, 1});
    set_cells(&plain->builder, pf_builder_add_rows(&plain->builder, 1), span);
    if (PF_UNLIKELY(plain->begins.count == PF_BATCH_ROWS || plain->begins.weight >= PF_BATCH_BYTES))
        flush_plain(pairs);
}

static void flush_others(struct pf_pairs *pairs)
{
    if (pairs->others.count)
        pf_table_add_sorted(pairs->held->events, pf_sort_batch(&pairs->others, &pf_event_key));
}

static void add_record(struct pf_pairs *pairs, const struct pf_record *record,
                       const struct span *span)
{
    set_cells(&pairs->others, pf_builder_add_record(&pairs->others, record, false), span);
    if (pf_builder_is_full(&pairs->others))
        flush_others(pairs);
}

/* A moment is a pair of no length. Its place among the spans that start with it depends on its
 * bound: the next edge in the file, at the same time, of a pair that has a length. So moments and
 * bounds go in one table, latest first, where each moment follows its bound. */
static struct pf_table_key moment_key(int64_t track, struct pf_edge_time point, bool is_bound)
{
    return (struct pf_table_key){
        .major = track, .middle = ~point.ts, .minor = ~(2 * point.number) + is_bound - 1};
}

PF_NOINLINE void add_bound(struct pf_pairs *pairs, int64_t track, struct pf_edge_time point,
                           int64_t length)
{
    pf_table_add(pairs->moments, moment_key(track, point, true), PF_PAYLOAD_OF(length), NULL);
}

static void add_moments(struct pf_pairs *pairs)
{
    int64_t length = 0;
    pf_table_rewind(pairs->moments, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(pairs->moments));) {
        struct pf_record record;
        if (row->shared < PF_KEY_MIDDLE)
            length = pf_length_key(0);
        if (row->payload.size == sizeof length) {
            length = PF_PAYLOAD_AS(int64_t, row->payload);
            continue;
        }
        struct span span = PF_PAYLOAD_AS(struct span, row->payload);
        span.length = length;
        pf_table_record(pairs->moments, &record);
        add_record(pairs, &record, &span);
    }
}

/* `end` is NULL unless it has args. */
PF_NOINLINE void add_rare(struct pf_pairs *pairs, const struct pf_pair *pair,
                          const struct pf_edge *end, const struct span *span, bool is_moment)
{
    struct pf_record record, last;
    pf_rows_read(&pairs->begins, pair->begin.batch, pair->begin.row, &record);
    if (end) {
        pf_rows_read(&pairs->ends, end->batch, end->row, &last);
        pf_row_builder_start(&pairs->row_builder);
        pf_row_builder_merge(&pairs->row_builder, &record);
        pf_row_builder_merge(&pairs->row_builder, &last);
        pf_row_builder_finish(&pairs->row_builder, &record);
    }
    if (is_moment)
        pf_table_add(pairs->moments, moment_key(span->track, pair->begin.at, false),
                     PF_PAYLOAD_OF(*span), &record);
    else
        add_record(pairs, &record, span);
}

void pf_pairs_add(struct pf_pairs *pairs, const struct pf_pair *pair, const struct pf_edge *end)
{
    const struct pf_edge *begin = &pair->begin;
    int64_t dur = pair->end.ts - begin->at.ts;
    bool is_endless = pair->flags & PF_IS_ENDLESS, is_moment = !dur && !is_endless;
    struct span span = {pair->track,
                        begin->at.ts,
                        dur,
                        is_endless ? PF_INFINITELY_LONG : pf_length_key(dur),
                        begin->at.number,
                        dur ? 0 : pair->caller_id,
                        begin->kind | pair->flags};
    bool end_has_args = end && pf_batch_cell(end->batch, PF_COLUMN_SCHEMA, end->row);
    if (PF_UNLIKELY(is_moment || end_has_args))
        add_rare(pairs, pair, end_has_args ? end : NULL, &span, is_moment);
    else
        add_plain(pairs, begin, &span);
    if (PF_UNLIKELY(begin->at.is_tied) && !is_moment)
        add_bound(pairs, pair->track, begin->at, span.length);
    if (PF_UNLIKELY(pair->end.is_tied) && !is_moment)
        add_bound(pairs, pair->track, pair->end, PF_INFINITELY_LONG);
}

void pf_pairs_finish(struct pf_pairs *pairs)
{
    flush_plain(pairs);
    add_moments(pairs);
    flush_others(pairs);
    pf_queue_drain(&pairs->held->queue);
    pf_table_free(pairs->moments);
    pf_builder_release(&pairs->others);
    pf_rows_release(&pairs->begins);
    pf_rows_release(&pairs->ends);
    pf_row_builder_release(&pairs->row_builder);
}
