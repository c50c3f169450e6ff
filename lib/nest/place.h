/* An event's place in the tree: what measuring hands to emitting, in the order of the walk. Places
 * are stored as words, a page at a time. One that does not fit a word, or whose span's children go
 * on past its page, is stored late: whole, by itself, under its number. */
#pragma once

#include "model/atom.h"

struct pf_place {
    uint32_t depth;
    bool yields;       /* the next span has the same interval, and is to be the parent */
    int64_t covered;   /* by its children */
    int64_t added_dur; /* to the least that an endless span can have */
};

enum { PF_DEPTH_BITS = 20, PF_COVERED_BITS = 42 };
_Static_assert(PF_DEPTH_LIMIT + 1 < 1 << PF_DEPTH_BITS, "a depth fits its bits");

enum { PF_LATE_PLACE = 0 }; /* no place has this word, as depths are stored from 1 */

PF_INLINE bool pf_place_fits_word(const struct pf_place *place)
{
    return !(place->covered >> PF_COVERED_BITS | place->added_dur);
}

PF_INLINE uint64_t pf_place_word(const struct pf_place *place)
{
    return ((uint64_t)place->covered << 1 | place->yields) << PF_DEPTH_BITS | (place->depth + 1);
}

PF_INLINE struct pf_place pf_place_of_word(uint64_t word)
{
    return (struct pf_place){.depth = (uint32_t)word % (1 << PF_DEPTH_BITS) - 1,
                             .yields = word >> PF_DEPTH_BITS & 1,
                             .covered = (int64_t)(word >> (PF_DEPTH_BITS + 1))};
}
