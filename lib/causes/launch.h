/* Finds out which collective a kernel runs from the host's call around its launch. An all-to-all
 * runs as a kernel that sends and receives, so nothing else tells it from point-to-point traffic.
 */
#pragma once

#include "causes/collective.h"
#include "table/old_spool.h"

struct pf_launches *pf_launches_new(struct pf_spool *spool);
void pf_launches_free(struct pf_launches *launches);

/* Takes the host's spans, in any order. True for one that queues a collective. */
bool pf_launches_take(struct pf_launches *launches, const struct pf_record *span);

/* Holds `payload` for a kernel. False if the kernel has nothing by which to find its launch. */
bool pf_launches_ask(struct pf_launches *launches, const struct pf_record *kernel,
                     struct pf_slice payload);

struct pf_launch {
    struct pf_slice payload;
    enum pf_operation operation;
    bool precedes_trace; /* it was launched before recording began */
};

/* After the last span, this answers for each kernel. False after the last. */
bool pf_launches_next(struct pf_launches *launches, struct pf_launch *launch);
