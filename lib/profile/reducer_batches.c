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
    if (partials->first_spans)
        pf_rows_read(&reducer->rows, partials->first_spans, place, span);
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

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct pf_reducer *reducer = (struct pf_reducer *)consumer;
    if (!batch->prepared.size)
        prepare(consumer, batch);
    const struct pf_partials *partials = pf_partials_of(batch);
    batch->prepared.size = 0; /* in case it goes on to another consumer */
    /* A saved profile in the input may have chosen other keys, another value, or the spread. */
    bool are_usable = partials->count && reducer->measures_spans && !reducer->wants_spread &&
                      (reducer->asked.by || !reducer->by || strcmp(reducer->by, "name") == 0) &&
                      has_all_callers(reducer, batch, partials);
    for (size_t i = 0; are_usable && i < partials->count; i++) {
        const struct pf_partial *partial = &partials->items[i];
        struct pf_record span;
        read_first_span(reducer, batch, partials, i, &span);
        pf_reducer_advance_to(reducer, &span);
        pf_add_partial(pf_reducer_group_of_event(reducer, &span), reducer->track_number, batch,
                       partial);
        reducer->places |= partial->flags;
        reducer->now = PF_MAX(reducer->now, partial->track_now);
    }
    if (are_usable)
        reducer->has_ranges |= pf_batch_kinds(batch) & 1U << PF_RANGE;
    else
        pf_put_rows(&reducer->rows, batch, consumer);
    pf_batch_release(partials->first_spans);
}

void pf_reducer_offer_partials(struct pf_reducer *reducer)
{
    const struct pf_grouping *asked = &reducer->asked;
    struct pf_fields keys = pf_fields_parse(asked->by ? asked->by : "name");
    bool by_path = pf_has_key(&keys, "path");
    bool may = reducer->measures_spans && !asked->wants_spread && !asked->counts_waits;
    for (const struct pf_field *key = keys.items; key < keys.items + keys.count; key++)
        may &= pf_is_of_track(key) ||
               (by_path ? pf_is_of_path(key)
                        : key->builtin == PF_FIELD_NAME || key->builtin == PF_FIELD_CAT);
    reducer->partial_keys = (struct pf_partial_keys){
        pf_has_key(&keys, "name"), pf_has_key(&keys, "cat"), by_path,
        asked->separates_devices,  asked->merges_numbered,   asked->fills_callers};
    reducer->consumer.put_batch = may ? put_batch : NULL;
    reducer->consumer.prepare = may ? prepare : NULL;
    pf_fields_release(&keys);
}
