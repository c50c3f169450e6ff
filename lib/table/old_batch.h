/* As many items as can be sorted within the processor's cache. Zeroed is empty. */
#pragma once

#include "base/buffer.h"
#include "table/old_item.h"

struct pf_entry {
    struct pf_key key;
    uint32_t offset, size; /* of the payload; offsets rise in the order of arrival */
};

struct pf_item_batch {
    PF_LIST(struct pf_entry) entries, spare;
    PF_LIST(uint32_t) starts;
    struct pf_buffer payloads;
    pf_tie_breaker *break_tie;
};

static inline struct pf_item pf_item_batch_item(const struct pf_item_batch *batch,
                                                const struct pf_entry *entry)
{
    return (struct pf_item){entry->key, {batch->payloads.bytes + entry->offset, entry->size}};
}

/* Takes linear time when the items of each small `major` arrived in order, or in the order in
 * which nested calls return. */
void pf_item_batch_sort(struct pf_item_batch *batch);

void pf_item_batch_release(struct pf_item_batch *batch);
