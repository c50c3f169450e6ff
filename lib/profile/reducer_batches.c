/* The reducer takes batches as partial groups, where it can: see partial.h. */
#include "profile/reducing.h"

static void prepare(const struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_make_partials(batch, ((const struct pf_reducer *)consumer)->partial_keys);
}

static void read_first_span(struct pf_reducer *reducer, struct pf_batch *batch,
                            const struct pf_partials *partials, size_t place,
                            struct pf_record *span)
{
    if (batch->prepared_rows)
        pf_rows_read(&reducer->rows, batch->prepared_rows, place, span);
    else
        pf_rows_read(&reducer->pathless_rows, batch, partials->items[place].first_row, span);
}

/* Whether the callers that lie before a batch are there, and so need no filling in. */
static bool has_all_callers(struct pf_reducer *reducer, struct pf_batch *batch,
                            const struct pf_partials *partials)
{
    size_t count = partials->count;
    while (count && partials->items[count - 1].caller_until == INT64_MIN)
        count--;
    for (size_t i = 0; i < count; i++) {
        struct pf_record span;
        read_first_span(reducer, batch, partials, i, &span);
        if (partials->items[i].caller_until == INT64_MIN)
            continue;
        if (reducer->total_flaw || !reducer->track ||
            pf_adopt_track(reducer->tracks, span.track) != reducer->track)
            return false;
        span.path = span.path->parent;
        const struct pf_group *caller = pf_reducer_group_of_event(reducer, &span);
        if (caller->track != reducer->track_number ||
            caller->covered_until < partials->items[i].caller_until)
            return false;
    }
    return true;
}

/* Goes through a partial's spans for what it has not summed: the spread, or self times as values.
 */
static void add_each(struct pf_reducer *reducer, struct pf_group *group,
                     const struct pf_batch *batch, const struct pf_partial *partial)
{
    enum pf_column column = reducer->measures_spans ? PF_COLUMN_DUR : PF_COLUMN_SELF;
    for (size_t row = partial->first_row, left = partial->count; left--;
         row = pf_next_in_partial(batch, row)) {
        struct pf_value time = pf_time(pf_batch_cell(batch, column, row));
        if (!reducer->measures_spans)
            pf_stats_add_whole(&group->figures, time.integer);
        if (reducer->wants_spread)
            pf_reducer_add_to_spread(reducer, group, &time);
    }
}

static bool measures_a_column(const struct pf_reducer *reducer)
{
    return reducer->measures_spans || reducer->measured.builtin == PF_FIELD_SELF;
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct pf_reducer *reducer = (struct pf_reducer *)consumer;
    if (!batch->prepared.size)
        prepare(consumer, batch);
    const struct pf_partials *partials = pf_partials_of(batch);
    /* A saved profile in the input may have chosen other keys or another value. */
    bool are_usable = partials->count && measures_a_column(reducer) &&
                      (reducer->asked.by || !reducer->by || strcmp(reducer->by, "name") == 0) &&
                      has_all_callers(reducer, batch, partials);
    for (size_t i = 0; are_usable && i < partials->count; i++) {
        const struct pf_partial *partial = &partials->items[i];
        struct pf_record span;
        read_first_span(reducer, batch, partials, i, &span);
        if (reducer->measures_spans)
            pf_reducer_advance_to(reducer, &span);
        else
            pf_reducer_expect_value(reducer, PF_TIME);
        struct pf_group *group = pf_reducer_group_of_event(reducer, &span);
        if (reducer->measures_spans)
            pf_add_partial(group, reducer->track_number, batch, partial);
        if (!reducer->measures_spans || reducer->wants_spread)
            add_each(reducer, group, batch, partial);
        group->figures.flags |= partial->flags;
        reducer->places |= partial->flags;
        reducer->now = PF_MAX(reducer->now, partial->track_now);
    }
    if (are_usable)
        reducer->has_ranges |= pf_batch_kinds(batch) & 1U << PF_RANGE;
    else
        pf_put_rows(&reducer->rows, batch, consumer);
    pf_batch_unprepare(batch);
}

void pf_reducer_offer_partials(struct pf_reducer *reducer)
{
    const struct pf_grouping *asked = &reducer->asked;
    struct pf_fields keys = pf_fields_parse(asked->by ? asked->by : "name");
    bool by_path = pf_has_key(&keys, "path");
    bool may = measures_a_column(reducer) && !asked->counts_waits;
    for (const struct pf_field *key = keys.items; key < keys.items + keys.count; key++)
        may &= pf_is_of_track(key) ||
               (by_path ? pf_is_of_path(key)
                        : key->builtin == PF_FIELD_NAME || key->builtin == PF_FIELD_CAT);
    reducer->partial_keys =
        (struct pf_partial_keys){pf_has_key(&keys, "name"),
                                 pf_has_key(&keys, "cat"),
                                 by_path,
                                 asked->separates_devices,
                                 asked->merges_numbered,
                                 asked->fills_callers && reducer->measures_spans};
    reducer->consumer.put_batch = may ? put_batch : NULL;
    reducer->consumer.prepare = may ? prepare : NULL;
    pf_fields_release(&keys);
}
