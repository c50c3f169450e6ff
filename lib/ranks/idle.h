/* The time that each thread spends in no span. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

struct pf_idle_options {
    bool per_rank;  /* a row for the host and one for each device, of each rank and file */
    bool with_gaps; /* adds statistics of the gaps between spans */
    struct pf_spill spill;
    size_t *row_count; /* if not NULL, counts the rows that are put */
};

/* Takes spans in any order, nested or not. When it is closed, it puts a row for each thread, by
 * rank, file, pid and tid. A thread is watched for its step (record/step.h), else from the first to
 * the last time in its file, less what pf-clip cut out: `busy`, `before`, `between` and `after`
 * add up to that. */
struct pf_consumer *pf_idle_open(const struct pf_idle_options *options, struct pf_consumer *out);
