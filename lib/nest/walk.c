#include "nest/walk.h"

void pf_append_details(struct pf_buffer *payload, const struct pf_details *details)
{
    char *at = pf_buffer_room(payload, (size_t)4 * PF_VARINT_MAX);
    at = pf_put_private_varint(at, details->number);
    at = pf_put_private_varint(at, (uint64_t)details->dur);
    at = pf_put_private_varint(at, details->id);
    at = pf_put_private_varint(at, details->parent_id);
    payload->size = (size_t)(at - payload->bytes);
}

PF_INLINE struct pf_traits take_traits(struct pf_slice *payload)
{
    struct pf_traits traits;
    memcpy(&traits, payload->bytes, sizeof traits);
    *payload = pf_slice_from(*payload, sizeof traits);
    return traits;
}

int pf_compare_ties(struct pf_slice a, struct pf_slice b)
{
    enum pf_tie a_tie = take_traits(&a).tie, b_tie = take_traits(&b).tie;
    if (a_tie != PF_TIE_NUMBERED || b_tie != PF_TIE_NUMBERED)
        return PF_COMPARE(a_tie, b_tie);
    uint64_t a_number = pf_take_varint(&a), b_number = pf_take_varint(&b);
    return PF_COMPARE(a_number, b_number);
}

PF_INLINE void read_visit(const struct pf_item *item, struct pf_visit *visit)
{
    struct pf_slice payload = item->payload;
    *visit = (struct pf_visit){.ts = pf_key_number(item->key.middle),
                               .dur = (int64_t)~item->key.minor,
                               .traits = take_traits(&payload)};
    if (visit->traits.has_details) {
        pf_take_varint(&payload); /* the number */
        visit->dur = (int64_t)pf_take_varint(&payload);
        visit->id = pf_take_varint(&payload);
        visit->parent_id = pf_take_varint(&payload);
    }
    visit->packed = payload;
}

void pf_walk_start(struct pf_walk *walk, const struct pf_held *held, enum pf_reading reading)
{
    pf_sorter_rewind(held->events, reading);
    walk->held = held;
    walk->end = NULL;
}

bool pf_walk_on(struct pf_walk *walk)
{
    const struct pf_file_facts *facts = &walk->held->facts;
    struct pf_sorter *events = walk->held->events;
    const struct pf_item *item = pf_sorter_peek(events);
    if (!item)
        return false;
    walk->starts_track = !walk->end || item->key.major != walk->track;
    walk->track = item->key.major;
    /* Stops where the sorter would have to read on, which ends the life of its items. */
    struct pf_visit *visit = walk->visits;
    while (item < events->end && item->key.major == walk->track)
        read_visit(item++, visit++);
    events->next = item;
    walk->end = visit;
    for (visit = walk->visits; facts->late & PF_LATE_UNIT && visit < walk->end; visit++) {
        int64_t end = pf_rescale(facts, visit->ts + visit->dur);
        visit->ts = pf_rescale(facts, visit->ts);
        visit->dur = end - visit->ts;
    }
    return true;
}
