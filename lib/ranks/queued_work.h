/* A trace lacks the work that a device was given before recording began. If the first work that it
 * does have started long after its launch, the device was busy with that backlog, not idle. */
#pragma once

#include "record/record.h"
#include "table/old_spool.h"

struct pf_backlogs *pf_backlogs_new(struct pf_spool *spool);
void pf_backlogs_free(struct pf_backlogs *backlogs);

/* Takes spans in any order. `device` is negative for those of the host. */
void pf_backlogs_take(struct pf_backlogs *backlogs, const struct pf_record *span, int64_t device);

/* After the last span: when the backlog of a device in the track's file ended, or INT64_MIN. */
int64_t pf_backlog_end(struct pf_backlogs *backlogs, const struct pf_track *track, int64_t device);
