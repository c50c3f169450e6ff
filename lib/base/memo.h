/* The one cache: a map from a pair of numbers, such as the serials of atoms, to a small number. It
 * forgets nothing until it is cleared, which takes no time, so its owner bounds `count`.
 *
 *     uint32_t id;
 *     if (!pf_memo_get(&memo, a, b, &id))
 *         pf_memo_set(&memo, a, b, id = work_out(a, b));
 */
#pragma once

#include "base/hash.h"

/* Zeroed is empty; release with free(memo.slots). */
struct pf_memo {
    struct pf_memo_slot {
        uint64_t a, b;
        uint32_t value;
        uint32_t era; /* the slot is free unless this is the memo's */
    } * slots;
    size_t count, mask;
    uint32_t era;
};

PF_INLINE size_t pf_memo_home(const struct pf_memo *memo, uint64_t a, uint64_t b)
{
    return (a + (b << 17) + b) * PF_GOLDEN >> 32 & memo->mask;
}

PF_INLINE bool pf_memo_get(const struct pf_memo *memo, uint64_t a, uint64_t b, uint32_t *value)
{
    if (PF_UNLIKELY(!memo->count))
        return false;
    for (size_t at = pf_memo_home(memo, a, b);; at = (at + 1) & memo->mask) {
        const struct pf_memo_slot *slot = &memo->slots[at];
        if (PF_UNLIKELY(slot->era != memo->era))
            return false;
        if (PF_LIKELY(slot->a == a && slot->b == b)) {
            *value = slot->value;
            return true;
        }
    }
}

/* Returns `value`. */
uint32_t pf_memo_set(struct pf_memo *memo, uint64_t a, uint64_t b, uint32_t value);

void pf_memo_clear(struct pf_memo *memo);
