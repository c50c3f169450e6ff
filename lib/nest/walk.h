/* The held events and pairs as one sequence: by track, then in start order, parents first. */
#pragma once

#include "nest/held.h"

enum pf_ending {
    PF_FINISHED,
    PF_CUT_OFF, /* by the end of a begin below it */
    PF_ENDLESS,
};

enum { PF_ENDING_BITS = 2 };

struct pf_visit {
    uint64_t track;
    int64_t ts, dur;
    enum pf_ending ending;
    bool is_usage;
    size_t pair_height; /* 1 for a pair that is within no other; 0 for what is no pair */
    struct pf_slice packed;
};

struct pf_walk {
    const struct pf_held *held;
    const struct pf_item *event, *pair;
    bool took_pair, took_event;
};

/* What precedes a pair's packed record. */
PF_INLINE char *pf_put_pair(char *to, size_t depth, enum pf_ending ending, uint64_t dur)
{
    return pf_put_varint(pf_put_short_varint(to, depth << PF_ENDING_BITS | ending), dur);
}

static inline struct pf_walk pf_walk_start(const struct pf_held *held, enum pf_reading reading)
{
    pf_sorter_rewind(held->events, reading);
    pf_sorter_rewind(held->pairs, reading);
    return (struct pf_walk){.held = held, .took_pair = true, .took_event = true};
}

PF_INLINE void pf_visit_event(const struct pf_item *item, struct pf_visit *visit)
{
    uint64_t order = item->key.minor;
    *visit = (struct pf_visit){.track = item->key.major,
                               .ts = pf_key_number(item->key.middle),
                               .dur = order > PF_ORDER_OPEN ? (int64_t)(UINT64_MAX - order) : 0,
                               .ending = order == PF_ORDER_OPEN ? PF_ENDLESS : PF_FINISHED,
                               .is_usage = order == PF_ORDER_USAGE,
                               .packed = item->payload};
}

PF_INLINE void pf_visit_pair(const struct pf_item *item, struct pf_visit *visit)
{
    const char *at = item->payload.bytes;
    uint64_t header = pf_get_short_varint(&at), dur = pf_get_varint(&at);
    *visit = (struct pf_visit){
        .track = item->key.major,
        .ts = pf_key_number(item->key.middle),
        .dur = (int64_t)dur,
        .ending = header % (1 << PF_ENDING_BITS),
        .pair_height = (header >> PF_ENDING_BITS) + 1,
        .packed = pf_slice_from(item->payload, (size_t)(at - item->payload.bytes))};
}

/* A pair of no length goes first, as it may belong to a pair that ends at that time. */
static inline bool pf_pair_precedes(const struct pf_item *pair, const struct pf_item *event)
{
    if (pf_key_front(&pair->key) != pf_key_front(&event->key))
        return pf_key_front(&pair->key) < pf_key_front(&event->key);
    struct pf_visit visit;
    pf_visit_pair(pair, &visit);
    return (visit.dur ? pf_order_of_dur(visit.dur) : PF_ORDER_OPEN) <= event->key.minor;
}

/* False after the last. A visit lasts until the next call. */
PF_INLINE bool pf_walk_next(struct pf_walk *walk, struct pf_visit *visit)
{
    if (walk->took_event)
        walk->event = pf_sorter_next(walk->held->events);
    if (walk->took_pair)
        walk->pair = pf_sorter_next(walk->held->pairs);
    walk->took_pair = walk->pair && (!walk->event || pf_pair_precedes(walk->pair, walk->event));
    walk->took_event = !walk->took_pair;
    if (walk->took_pair)
        pf_visit_pair(walk->pair, visit);
    else if (walk->event)
        pf_visit_event(walk->event, visit);
    else
        return false;
    if (PF_UNLIKELY(walk->held->facts.late & PF_LATE_UNIT)) {
        int64_t end = pf_rescale(&walk->held->facts, visit->ts + visit->dur);
        visit->ts = pf_rescale(&walk->held->facts, visit->ts);
        visit->dur = end - visit->ts;
    }
    return true;
}
