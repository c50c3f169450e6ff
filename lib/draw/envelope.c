#include "draw/envelope.h"

#include <math.h>

struct pf_slot *pf_envelope_reach(struct pf_envelope *envelope, double x)
{
    struct pf_slot *old = envelope->slots;
    size_t size = envelope->size, spare = size / 16;
    double least = x, greatest = x;
    for (size_t i = 0; old && i < size; i++) {
        least = old[i].count ? fmin(least, old[i].first.x) : least;
        greatest = old[i].count ? fmax(greatest, old[i].last.x) : greatest;
    }
    /* The first width is about as fine as a double can tell. Spare slots on both sides make sure
     * that the points' range has to grow by a part before this happens again. */
    enum { FINEST = 48 };
    double width = old ? envelope->width : ldexp(1, ilogb(fmax(fabs(x), 1e-100)) - FINEST);
    while (greatest - least > width * (double)(size - 2 * spare) ||
           width < ldexp(fabs(x), -FINEST - 1))
        width *= 2;
    double start = (floor((least + greatest) / 2 / width) - (double)size / 2) * width;
    *envelope = (struct pf_envelope){size, pf_allocate(size, sizeof *old), start, width, 1 / width};
    for (size_t i = 0; old && i < size; i++)
        if (old[i].count)
            pf_slot_join(&envelope->slots[(int)((old[i].first.x - start) / width)], &old[i]);
    free(old);
    return &envelope->slots[(int)((x - start) / width)];
}

static void add_points(const struct pf_slot *slot, pf_points *points)
{
    bool falls = slot->highest.x < slot->lowest.x;
    struct pf_point kept[] = {slot->first, falls ? slot->highest : slot->lowest,
                              falls ? slot->lowest : slot->highest, slot->last};
    for (size_t i = 0; slot->count && i < PF_COUNT(kept); i++)
        if (!i || kept[i].x != kept[i - 1].x || kept[i].y != kept[i - 1].y)
            PF_PUSH(*points) = kept[i];
}

void pf_envelope_points(const struct pf_envelope *envelope, double pixel, pf_points *points)
{
    struct pf_slot joined = {0};
    for (size_t i = 0; envelope->slots && i < envelope->size; i++) {
        const struct pf_slot *slot = &envelope->slots[i];
        if (!slot->count)
            continue;
        if (joined.count && slot->last.x - joined.first.x > pixel) {
            add_points(&joined, points);
            joined.count = 0;
        }
        pf_slot_join(&joined, slot);
    }
    add_points(&joined, points);
}
