/* Reduces any number of points, in any order, to what a line through them looks like. The x axis is
 * divided into slots, each of which keeps its first, last, lowest and highest point, so no peak is
 * lost. When a point falls beyond the slots, they are joined in pairs. */
#pragma once

#include "draw/canvas.h"

struct pf_slot {
    uint64_t count;
    struct pf_point first, lowest, highest, last;
};

/* Zeroed but for `size`, it is empty; release with free(envelope.slots). */
struct pf_envelope {
    size_t size; /* the number of slots, of which the points span at least 7 in 16 */
    struct pf_slot *slots;
    double start;        /* of the first slot; a multiple of the width */
    double width, scale; /* of a slot, which is a power of two, and its inverse */
};

static inline void pf_slot_join(struct pf_slot *slot, const struct pf_slot *other)
{
    if (PF_UNLIKELY(!slot->count)) {
        *slot = *other;
        return;
    }
    slot->count += other->count;
    if (other->first.x < slot->first.x)
        slot->first = other->first;
    if (other->last.x >= slot->last.x)
        slot->last = other->last;
    if (other->lowest.y < slot->lowest.y)
        slot->lowest = other->lowest;
    if (other->highest.y > slot->highest.y)
        slot->highest = other->highest;
}

/* Moves and widens the slots until they reach `x`, and returns its slot. */
struct pf_slot *pf_envelope_reach(struct pf_envelope *envelope, double x);

/* Numbers are at most PF_CHART_NUMBER_LIMIT from 0. */
PF_INLINE struct pf_slot *pf_envelope_slot(struct pf_envelope *envelope, double x)
{
    double place = (x - envelope->start) * envelope->scale;
    return PF_LIKELY(envelope->slots && place >= 0 && place < (double)(int)envelope->size)
               ? &envelope->slots[(int)place]
               : pf_envelope_reach(envelope, x);
}

PF_INLINE void pf_envelope_add(struct pf_envelope *envelope, struct pf_point point)
{
    pf_slot_join(pf_envelope_slot(envelope, point.x),
                 &(struct pf_slot){1, point, point, point, point});
}

/* For a histogram, in which any one x of a slot may stand for all. */
PF_INLINE void pf_envelope_count(struct pf_envelope *envelope, double x)
{
    struct pf_slot *slot = pf_envelope_slot(envelope, x);
    if (PF_UNLIKELY(!slot->count++))
        slot->first.x = slot->last.x = x;
}

#define PF_CHART_NUMBER_LIMIT 1e100 /* stated in docs/limits.md */

typedef PF_LIST(struct pf_point) pf_points;

/* Appends the points that show where a pixel is `pixel` wide, in the order of x. */
void pf_envelope_points(const struct pf_envelope *envelope, double pixel, pf_points *points);
