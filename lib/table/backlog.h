/* Keeps records for later, in their order, within a store's memory. */
#pragma once

#include "record/rows.h"
#include "table/store.h"

/* Put records and batches to `consumer`; it has no `close`. */
struct pf_backlog {
    struct pf_consumer consumer;
    /* private */
    struct pf_store *store;
    struct pf_consumer *out;
    struct pf_batcher batcher;
    PF_LIST(struct pf_stored) pages;
};

/* If the records will go to `out`, its `prepare` is run on them as they come. It may be NULL. */
void pf_backlog_init(struct pf_backlog *backlog, struct pf_store *store, struct pf_consumer *out);
void pf_backlog_release(struct pf_backlog *backlog);

/* Puts all that was kept so far, which stays kept. */
void pf_backlog_replay(struct pf_backlog *backlog, struct pf_consumer *out);

/* The same, but leaves the backlog empty. */
void pf_backlog_flush(struct pf_backlog *backlog, struct pf_consumer *out);
