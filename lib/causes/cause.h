/* One kind of cause that pf-link joins effects to. It sees every batch, keeps what its joins need
 * in tables, and at the end turns that into findings. link.c lists the kinds. */
#pragma once

#include "causes/findings.h"

/* Make this the first member of a kind's struct. */
struct pf_cause {
    /* On any thread: appends to `notes` what `take` needs of the rows' fields. */
    void (*prepare)(const struct pf_batch *batch, struct pf_terms *terms, struct pf_buffer *notes);
    /* In order. `first` is the place of the batch's first row. The notes are aligned. */
    void (*take)(struct pf_cause *self, struct pf_batch *batch, int64_t first,
                 struct pf_slice notes);
    void (*take_mark)(struct pf_cause *self, const struct pf_record *mark); /* optional */
    /* Adds its findings, tells what it could not link, and frees itself. False if the input had
     * nothing of its kind. */
    bool (*close)(struct pf_cause *self);
};

/* What a kind is opened with. */
struct pf_linkage {
    struct pf_store *store; /* for its tables */
    struct pf_findings findings;
    bool joins_ranks; /* see PF_LINKED_RANKS */
};

struct pf_cause *pf_device_work_open(struct pf_linkage *linkage);
struct pf_cause *pf_mpi_open(struct pf_linkage *linkage);
