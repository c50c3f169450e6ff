/* Holds batches: in memory up to a budget, and past it compressed in a scratch file. Any number of
 * tables and backlogs may share one, from any threads. */
#pragma once

#include "record/batch.h"
#include "table/spill.h"

struct pf_store;

struct pf_store *pf_store_new(struct pf_spill spill);
/* After all its pages were dropped. */
void pf_store_free(struct pf_store *store);

/* What --mem allows it in all. */
size_t pf_store_budget(const struct pf_store *store);

/* Whether what is in memory leaves only the room that reading and spilling take. */
bool pf_store_is_full(const struct pf_store *store);

/* A batch in the store. */
struct pf_stored {
    struct pf_batch *batch; /* NULL if it is in the file */
    uint64_t offset;
    uint32_t count, size, stored_size;
};

/* Both take over the caller's reference. */
struct pf_stored pf_store_keep(struct pf_store *store, struct pf_batch *batch);
struct pf_stored pf_store_spill(struct pf_store *store, struct pf_batch *batch);

static inline struct pf_stored pf_store_put(struct pf_store *store, struct pf_batch *batch)
{
    return pf_store_is_full(store) ? pf_store_spill(store, batch) : pf_store_keep(store, batch);
}

/* Returns a new reference. */
struct pf_batch *pf_store_load(struct pf_store *store, const struct pf_stored *page);

/* Zeroes the page. It may be zeroed already. */
void pf_store_drop(struct pf_store *store, struct pf_stored *page);

static inline struct pf_batch *pf_store_take(struct pf_store *store, struct pf_stored *page)
{
    struct pf_batch *batch = pf_store_load(store, page);
    pf_store_drop(store, page);
    return batch;
}
