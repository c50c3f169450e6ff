#include "table/store.h"

#include <pthread.h>
#include <stdatomic.h>
#include <zstd.h>

#include "io/file.h"

enum { ZSTD_LEVEL = -30 }; /* a batch is compact already, so speed matters more */

enum { WORTH_HUGE_PAGES = 4 << 20 };

struct pf_store {
    size_t budget;
    _Atomic size_t *held; /* the charges of its batches, and 1 for itself */
    pthread_mutex_t lock; /* for the rest */
    struct pf_scratch file;
    size_t pages_in_file;
};

struct pf_store *pf_store_new(struct pf_spill spill)
{
    struct pf_store *store = PF_NEW(struct pf_store);
    store->budget = spill.memory;
    store->held = pf_allocate(1, sizeof *store->held);
    *store->held = 1;
    store->file.folder = spill.folder;
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

void pf_store_free(struct pf_store *store)
{
    pthread_mutex_destroy(&store->lock);
    pf_refund(store->held, 1);
    free(store);
}

size_t pf_store_budget(const struct pf_store *store)
{
    return store->budget;
}

bool pf_store_is_full(const struct pf_store *store)
{
    return *store->held > store->budget / 8 * 5;
}

struct pf_stored pf_store_keep(struct pf_store *store, struct pf_batch *batch)
{
    if (!batch->account) {
        batch->account = store->held;
        batch->charge = pf_batch_footprint(batch);
        if (atomic_fetch_add(store->held, batch->charge) > WORTH_HUGE_PAGES)
            pf_prefer_huge_pages();
    }
    return (struct pf_stored){.batch = batch};
}

struct pf_stored pf_store_spill(struct pf_store *store, struct pf_batch *batch)
{
    size_t room = ZSTD_compressBound(batch->size);
    char *packed = pf_reallocate(NULL, 1, room);
    size_t size = ZSTD_compress(packed, room, batch->bytes, batch->size, ZSTD_LEVEL);
    if (ZSTD_isError(size))
        pf_fail("cannot compress a spill: %s", ZSTD_getErrorName(size));
    pthread_mutex_lock(&store->lock);
    store->pages_in_file++;
    uint64_t offset = pf_scratch_append(&store->file, (struct pf_slice){packed, size});
    pthread_mutex_unlock(&store->lock);
    struct pf_stored page = {NULL, offset, (uint32_t)batch->count, (uint32_t)batch->size,
                             (uint32_t)size};
    free(packed);
    pf_batch_release(batch);
    return page;
}

struct pf_batch *pf_store_load(struct pf_store *store, const struct pf_stored *page)
{
    if (page->batch)
        return pf_batch_retain(page->batch);
    struct pf_batch *batch = pf_batch_new(page->size);
    char *packed = pf_reallocate(NULL, 1, page->stored_size);
    pf_scratch_read(&store->file, page->offset, packed, page->stored_size);
    size_t size = ZSTD_decompress(batch->bytes, batch->size, packed, page->stored_size);
    if (ZSTD_isError(size))
        pf_fail("cannot unpack a spill in %s: %s", store->file.folder, ZSTD_getErrorName(size));
    if (size != batch->size || !pf_batch_open(batch, page->count))
        pf_fail("a spill file in %s is corrupt", store->file.folder);
    free(packed);
    return batch;
}

void pf_store_drop(struct pf_store *store, struct pf_stored *page)
{
    pf_batch_release(page->batch);
    if (page->stored_size) {
        pthread_mutex_lock(&store->lock);
        if (--store->pages_in_file == 0)
            pf_scratch_close(&store->file);
        pthread_mutex_unlock(&store->lock);
    }
    *page = (struct pf_stored){0};
}
