#include "draw/envelope.h"

#include <math.h>

struct pf_slot *pf_envelope_reach(struct pf_envelope *envelope, double x)
{
    struct pf_slot *old = envelope->slots;
    double least = x, greatest = x;
    for (size_t i = 0; old && i < PF_SLOTS; i++) {
        least = old[i].count ? fmin(least, old[i].first.x) : least;
        greatest = old[i].count ? fmax(greatest, old[i].last.x) : greatest;
    }
    /* The first width is about as fine as a double can tell. Spare slots on both sides make sure
     * that the points' range has to grow by a part before this happens again. */
    enum { SPARE = PF_SLOTS / 16, FINEST = 48 };
    double width = old ? envelope->width : ldexp(1, ilogb(fmax(fabs(x), 1e-100)) - FINEST);
    while (greatest - least > width * (PF_SLOTS - 2 * SPARE) || width < ldexp(fabs(x), -FINEST - 1))
        width *= 2;
    double start = (floor((least + greatest) / 2 / width) - PF_SLOTS / 2.0) * width;
    *envelope = (struct pf_envelope){pf_allocate(PF_SLOTS, sizeof *old), start, width, 1 / width};
    for (size_t i = 0; old && i < PF_SLOTS; i++)
        if (old[i].count)
            pf_slot_join(&envelope->slots[(int)((old[i].first.x - start) / width)], &old[i]);
    free(old);
    return &envelope->slots[(int)((x - start) / width)];
}

void pf_envelope_points(const struct pf_envelope *envelope, pf_points *points)
{
    for (size_t i = 0; envelope->slots && i < PF_SLOTS; i++) {
        const struct pf_slot *slot = &envelope->slots[i];
        bool falls = slot->highest.x < slot->lowest.x;
        struct pf_point kept[] = {slot->first, falls ? slot->highest : slot->lowest,
                                  falls ? slot->lowest : slot->highest, slot->last};
        for (size_t k = 0; slot->count && k < PF_COUNT(kept); k++)
            if (!k || kept[k].x != kept[k - 1].x || kept[k].y != kept[k - 1].y)
                PF_PUSH(*points) = kept[k];
    }
}
