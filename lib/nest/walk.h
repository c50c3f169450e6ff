/* The held events and pairs as one sequence: by track, then in start order, parents first. An item
 * of it is its traits, any details, and the packed record. */
#pragma once

#include "nest/held.h"

/* The last word of a key: within one track and time, the longest goes first. */
enum { PF_ORDER_FIRST };

static inline uint64_t pf_order_of_dur(int64_t dur)
{
    return ~(uint64_t)dur;
}

/* Equal keys go in this order, and then in that of the file, or of `number` if PF_TIE_NUMBERED. */
enum pf_tie { PF_TIE_RANGE, PF_TIE_NUMBERED, PF_TIE_PLAIN, PF_TIE_DEVICE };

pf_tie_breaker pf_compare_ties;

enum pf_ending {
    PF_FINISHED,
    PF_CUT_OFF, /* by the end of a begin below it */
    PF_ENDLESS,
};

struct pf_traits {
    uint8_t tie : 2, ending : 2, is_device : 1, is_range : 1, has_details : 1, unused : 1;
};

/* Most events need none: their key tells their dur. */
struct pf_details {
    uint64_t number;
    int64_t dur;            /* of an endless span, the least that it can have */
    uint64_t id, parent_id; /* where the input states the nesting; else 0 */
};

void pf_append_details(struct pf_buffer *payload, const struct pf_details *details);

/* `details` may be NULL. */
PF_INLINE void pf_append_header(struct pf_buffer *payload, struct pf_traits traits,
                                const struct pf_details *details)
{
    traits.has_details = details != NULL;
    memcpy(pf_buffer_room(payload, sizeof traits), &traits, sizeof traits);
    payload->size += sizeof traits;
    if (details)
        pf_append_details(payload, details);
}

struct pf_visit {
    int64_t ts, dur;
    struct pf_slice packed;
    uint64_t id, parent_id;
    struct pf_traits traits;
};

/* It goes a stretch at a time: some visits of one track, which last until the next stretch. */
struct pf_walk {
    const struct pf_held *held;
    uint64_t track;
    bool starts_track;
    const struct pf_visit *end; /* of the visits */
    struct pf_visit visits[PF_READY_ITEMS];
};

void pf_walk_start(struct pf_walk *walk, const struct pf_held *held, enum pf_reading reading);

/* False after the last stretch. */
bool pf_walk_on(struct pf_walk *walk);
