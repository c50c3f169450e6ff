/* The external sorter. It is stable, and holds any number of items in a spool's memory.
 *
 *     pf_append(pf_sorter_begin(sorter), payload);
 *     pf_sorter_add(sorter, key);
 *     ...
 *     pf_sorter_rewind(sorter, PF_READ_ONCE);
 *     for (const struct pf_item *item; (item = pf_sorter_next(sorter));)
 */
#pragma once

#include "table/old_batch.h"
#include "table/old_spool.h"

enum { PF_BATCH_ITEMS = 32 * 1024, PF_ITEM_BATCH_BYTES = 1024 * 1024, PF_READY_ITEMS = 128 };

struct pf_sorter {
    struct pf_item_batch batch;
    struct pf_spool *spool;
    PF_LIST(struct pf_sorted_run) runs;
    size_t payload_start;
    struct pf_buffer page;
    struct pf_merge *merge; /* while runs are read */
    size_t next_entry;      /* while the batch is read, because there are no runs */
    const struct pf_item *next,
        *end; /* among the ready ones; a reader may move `next` on by itself */
    struct pf_item ready[PF_READY_ITEMS];
};

/* Sorters may share a spool. `break_tie` may be NULL. */
struct pf_sorter *pf_sorter_new(struct pf_spool *spool, pf_tie_breaker *break_tie);
void pf_sorter_free(struct pf_sorter *sorter);
/* Drops all items, and makes the sorter ready for new ones. */
void pf_sorter_clear(struct pf_sorter *sorter);

void pf_sorter_store_batch(struct pf_sorter *sorter);

/* The buffer to which to append the next item's payload. */
static inline struct pf_buffer *pf_sorter_begin(struct pf_sorter *sorter)
{
    return &sorter->batch.payloads;
}

PF_INLINE void pf_sorter_add(struct pf_sorter *sorter, struct pf_key key)
{
    struct pf_item_batch *batch = &sorter->batch;
    size_t size = batch->payloads.size - sorter->payload_start;
    PF_PUSH(batch->entries) =
        (struct pf_entry){key, (uint32_t)sorter->payload_start, (uint32_t)size};
    if (!size) /* so that the next offset is greater */
        pf_append_byte(&batch->payloads, 0);
    if (PF_UNLIKELY(batch->entries.count == PF_BATCH_ITEMS ||
                    batch->payloads.size > PF_ITEM_BATCH_BYTES))
        pf_sorter_store_batch(sorter);
    sorter->payload_start = batch->payloads.size;
}

enum pf_reading { PF_READ_AGAIN_LATER, PF_READ_ONCE /* frees memory as it goes */ };

/* Ends adding, and starts reading from the first item. */
void pf_sorter_rewind(struct pf_sorter *sorter, enum pf_reading reading);

/* False if no item is left. */
bool pf_sorter_refill(struct pf_sorter *sorter);

/* The next item, without taking it. NULL after the last. */
static inline const struct pf_item *pf_sorter_peek(struct pf_sorter *sorter)
{
    return PF_LIKELY(sorter->next != sorter->end) || pf_sorter_refill(sorter) ? sorter->next : NULL;
}

/* NULL after the last item. An item lasts until the next call. */
static inline const struct pf_item *pf_sorter_next(struct pf_sorter *sorter)
{
    return pf_sorter_peek(sorter) ? sorter->next++ : NULL;
}
