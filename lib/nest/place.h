/* An event's place in the tree: what measuring hands to emitting, in the order of the walk. Places
 * are stored a page at a time. That of a span whose children go on past its page is stored later,
 * by itself, under its number. */
#pragma once

#include "base/varint.h"

enum {
    PF_PLACE_IS_LATE = 1,
    PF_PLACE_YIELDS = 2,  /* the next span has the same interval, and is to be the parent */
    PF_PLACE_HAS_DUR = 4, /* an endless span was given one */
    PF_PLACE_FLAG_BITS = 3,
    PF_PLACE_ROOM = 3 * PF_VARINT_MAX,
};

struct pf_place {
    uint32_t depth, flags;
    int64_t covered; /* by its children */
    int64_t dur;
};

PF_INLINE void pf_append_place(struct pf_buffer *buffer, const struct pf_place *place)
{
    char *start = pf_buffer_room(buffer, PF_PLACE_ROOM);
    char *at = pf_put_short_varint(start, place->depth << PF_PLACE_FLAG_BITS | place->flags);
    at = pf_put_varint(at, (uint64_t)place->covered);
    if (PF_UNLIKELY(place->flags & PF_PLACE_HAS_DUR))
        at = pf_put_varint(at, (uint64_t)place->dur);
    buffer->size += (size_t)(at - start);
}

PF_INLINE const char *pf_get_place(const char *at, struct pf_place *place)
{
    uint32_t header = (uint32_t)pf_get_short_varint(&at);
    place->depth = header >> PF_PLACE_FLAG_BITS;
    place->flags = header % (1 << PF_PLACE_FLAG_BITS);
    place->covered = (int64_t)pf_get_varint(&at);
    place->dur = PF_UNLIKELY(header & PF_PLACE_HAS_DUR) ? (int64_t)pf_get_varint(&at) : 0;
    return at;
}
