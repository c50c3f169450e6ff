#include "table/backlog.h"

static void keep(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct pf_backlog *backlog = (struct pf_backlog *)consumer;
    if (backlog->out && !batch->prepared.size && !pf_store_is_full(backlog->store))
        pf_prepare_batch(backlog->out, batch);
    PF_PUSH(backlog->pages) = pf_store_put(backlog->store, pf_batch_retain(batch));
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    pf_batcher_put(&((struct pf_backlog *)consumer)->batcher, record);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_batcher_flush(&((struct pf_backlog *)consumer)->batcher);
    keep(consumer, batch);
}

void pf_backlog_init(struct pf_backlog *backlog, struct pf_store *store, struct pf_consumer *out)
{
    *backlog = (struct pf_backlog){.consumer = {.put = put, .put_batch = put_batch},
                                   .store = store,
                                   .out = out,
                                   .batcher = {.take = keep, .owner = &backlog->consumer}};
}

void pf_backlog_release(struct pf_backlog *backlog)
{
    for (size_t i = 0; i < backlog->pages.count; i++)
        pf_store_drop(backlog->store, &backlog->pages.items[i]);
    free(backlog->pages.items);
    pf_builder_release(&backlog->batcher.builder);
}

static void put_pages(struct pf_backlog *backlog, struct pf_consumer *out, bool drops_pages)
{
    struct pf_rows rows = {0};
    pf_batcher_flush(&backlog->batcher);
    for (size_t i = 0; i < backlog->pages.count; i++) {
        struct pf_stored *page = &backlog->pages.items[i];
        struct pf_batch *batch =
            drops_pages ? pf_store_take(backlog->store, page) : pf_store_load(backlog->store, page);
        pf_put_batch(&rows, batch, out);
        pf_batch_release(batch);
    }
    pf_rows_release(&rows);
}

void pf_backlog_replay(struct pf_backlog *backlog, struct pf_consumer *out)
{
    put_pages(backlog, out, false);
}

void pf_backlog_flush(struct pf_backlog *backlog, struct pf_consumer *out)
{
    put_pages(backlog, out, true);
    backlog->pages.count = 0;
}
