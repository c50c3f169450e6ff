#include "base/memo.h"

#include "base/memory.h"

/* A sparse table, as a second probe is a mispredicted branch. */
enum { SLOTS_PER_ENTRY = 4, FEWEST_SLOTS = 64 };

static void place(struct pf_memo *memo, struct pf_memo_slot slot)
{
    size_t at = pf_memo_home(memo, slot.a, slot.b);
    while (memo->slots[at].era == memo->era &&
           (memo->slots[at].a != slot.a || memo->slots[at].b != slot.b))
        at = (at + 1) & memo->mask;
    memo->slots[at] = slot;
}

static void grow(struct pf_memo *memo)
{
    struct pf_memo old = *memo;
    memo->mask = PF_MAX(2 * old.mask + 1, FEWEST_SLOTS - 1);
    memo->slots = pf_allocate(memo->mask + 1, sizeof *memo->slots);
    memo->era = PF_MAX(old.era, 1);
    for (size_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].era == old.era)
            place(memo, old.slots[i]);
    free(old.slots);
}

uint32_t pf_memo_set(struct pf_memo *memo, uint64_t a, uint64_t b, uint32_t value)
{
    if (SLOTS_PER_ENTRY * ++memo->count > memo->mask)
        grow(memo);
    place(memo, (struct pf_memo_slot){a, b, value, memo->era});
    return value;
}

void pf_memo_clear(struct pf_memo *memo)
{
    memo->count = 0;
    if (++memo->era == UINT32_MAX) {
        free(memo->slots);
        *memo = (struct pf_memo){0};
    }
}
