/* A trace lacks the work that a device was given before recording began. If the first kernel that
 * it does have started long after its launch, the device was busy with that work, not idle. */
#pragma once

#include "table/store.h"

struct pf_queued_work *pf_queued_work_new(struct pf_store *store);
void pf_queued_work_free(struct pf_queued_work *queued);

/* Takes spans in any order. `device` is negative for those of the host. */
void pf_queued_work_take(struct pf_queued_work *queued, const struct pf_record *span,
                         int64_t device);

/* After the last span: when a device of the track's file finished such work, or INT64_MIN. */
int64_t pf_queued_work_end(struct pf_queued_work *queued, const struct pf_track *track,
                           int64_t device);
