#include "nest/walk.h"

void pf_walk_start(struct pf_walk *walk, const struct pf_held *held, enum pf_reading reading)
{
    pf_sorter_rewind(held->events, reading);
    pf_sorter_rewind(held->pairs, reading);
    walk->held = held;
    walk->end = NULL;
}

PF_INLINE void visit_event(const struct pf_item *item, struct pf_visit *visit)
{
    uint64_t order = item->key.minor;
    visit->ts = pf_key_number(item->key.middle);
    visit->dur = (int64_t)~order;
    visit->packed = item->payload;
    visit->pair_height = 0;
    visit->ending = PF_FINISHED;
    visit->is_usage = false;
    if (PF_UNLIKELY(order <= PF_ORDER_OPEN)) {
        visit->dur = 0;
        visit->is_usage = order == PF_ORDER_USAGE;
        visit->ending = order == PF_ORDER_OPEN ? PF_ENDLESS : PF_FINISHED;
    }
}

PF_INLINE void visit_pair(const struct pf_item *item, struct pf_visit *visit)
{
    const char *at = item->payload.bytes;
    uint64_t header = pf_get_short_varint(&at);
    visit->ts = pf_key_number(item->key.middle);
    visit->dur = (int64_t)pf_get_varint(&at);
    visit->packed = pf_slice_from(item->payload, (size_t)(at - item->payload.bytes));
    visit->pair_height = (uint32_t)(header >> PF_ENDING_BITS) + 1;
    visit->ending = header % (1 << PF_ENDING_BITS);
    visit->is_usage = false;
}

/* A pair of no length goes first, as it may belong to a pair that ends at that time. */
PF_INLINE bool pair_precedes(const struct pf_item *pair, const struct pf_item *event)
{
    if (!pair || !event)
        return pair;
    if (pf_key_front(&pair->key) != pf_key_front(&event->key))
        return pf_key_front(&pair->key) < pf_key_front(&event->key);
    struct pf_visit visit;
    visit_pair(pair, &visit);
    return (visit.dur ? pf_order_of_dur(visit.dur) : PF_ORDER_OPEN) <= event->key.minor;
}

/* Stops where either sorter would have to read on, which ends the life of its items. */
PF_INLINE struct pf_visit *take_stretch(struct pf_walk *walk, const struct pf_item *pair,
                                        const struct pf_item *event)
{
    struct pf_sorter *pairs = walk->held->pairs, *events = walk->held->events;
    const struct pf_item *pairs_end = pairs->end, *events_end = events->end;
    struct pf_visit *to = walk->visits;
    for (uint64_t track = walk->track; to < walk->visits + PF_READY_ITEMS;) {
        bool is_pair = pair_precedes(pair, event);
        if ((is_pair ? pair : event)->key.major != track)
            break;
        if (is_pair)
            visit_pair(pair++, to++);
        else
            visit_event(event++, to++);
        if (is_pair ? pair == pairs_end : event == events_end)
            break;
    }
    pairs->next = pair ? pair : pairs_end;
    events->next = event ? event : events_end;
    return to;
}

bool pf_walk_on(struct pf_walk *walk)
{
    const struct pf_file_facts *facts = &walk->held->facts;
    const struct pf_item *pair = pf_sorter_peek(walk->held->pairs),
                         *event = pf_sorter_peek(walk->held->events);
    if (!pair && !event)
        return false;
    uint64_t track = (pair_precedes(pair, event) ? pair : event)->key.major;
    walk->starts_track = !walk->end || track != walk->track;
    walk->track = track;
    /* Most files have only the one or the other, and the compiler makes a quicker loop of each. */
    walk->end = !pair    ? take_stretch(walk, NULL, event)
                : !event ? take_stretch(walk, pair, NULL)
                         : take_stretch(walk, pair, event);
    for (struct pf_visit *visit = walk->visits; facts->late & PF_LATE_UNIT && visit < walk->end;
         visit++) {
        int64_t end = pf_rescale(facts, visit->ts + visit->dur);
        visit->ts = pf_rescale(facts, visit->ts);
        visit->dur = end - visit->ts;
    }
    return true;
}
