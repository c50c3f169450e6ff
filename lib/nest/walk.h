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
    int64_t ts, dur;
    struct pf_slice packed;
    uint32_t pair_height; /* 1 for a pair that is within no other; 0 for what is no pair */
    uint8_t ending;
    bool is_usage;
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

/* What precedes a pair's packed record. */
PF_INLINE char *pf_put_pair(char *to, size_t depth, enum pf_ending ending, uint64_t dur)
{
    return pf_put_private_varint(pf_put_short_varint(to, depth << PF_ENDING_BITS | ending), dur);
}
