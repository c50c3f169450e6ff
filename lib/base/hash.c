#include "base/hash.h"

#include "base/error.h"
#include "base/memory.h"

static void place(struct pf_index *index, struct pf_index_slot slot)
{
    size_t mask = index->capacity - 1, at = slot.tag & mask;
    while (index->slots[at].item)
        at = (at + 1) & mask;
    index->slots[at] = slot;
}

static void grow(struct pf_index *index)
{
    struct pf_index old = *index;
    index->capacity = PF_MAX(2 * old.capacity, 64);
    index->slots = pf_allocate(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].item)
            place(index, old.slots[i]);
    free(old.slots);
}

void pf_index_add(struct pf_index *index, uint64_t hash, size_t item)
{
    if (item >= INT32_MAX)
        pf_fail("more than %d distinct items in memory; use a smaller --mem", INT32_MAX);
    if (2 * ++index->count > index->capacity)
        grow(index);
    place(index, (struct pf_index_slot){(uint32_t)hash, (uint32_t)item + 1});
}

void pf_index_clear(struct pf_index *index)
{
    if (index->count > index->capacity / 16) {
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
        index->count = 0;
    } else if (index->count) {
        /* Wiping a large table for a few items, over and over, would be quadratic. */
        free(index->slots);
        *index = (struct pf_index){0};
    }
}
