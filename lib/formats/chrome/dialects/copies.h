/* After a fork DFTracer writes the events in its buffer again. A copy has the same id too. */
#pragma once

#include "record/batch.h"
#include "table/disk_map.h"

/* The rows of a batch whose events have such an id. */
struct pf_copy_suspects {
    struct pf_copy_suspect {
        uint64_t hash;
        int64_t end;
        uint32_t row;
        uint32_t id;    /* plus a hash of the pid */
        uint32_t track; /* a hash */
    } * items;
    size_t count, capacity;
};

/* Set `spill`; the rest starts zeroed. */
struct pf_copies {
    struct pf_spill spill;
    struct pf_disk_map *seen;
    struct pf_copy_filter *filter;
};

void pf_copies_release(struct pf_copies *copies);

/* Remembers the suspects, and returns how many were copies. If any were, it replaces the batch by
 * one without them, or by NULL. */
size_t pf_drop_copies(struct pf_copies *copies, const struct pf_copy_suspects *suspects,
                      struct pf_batch **batch);
