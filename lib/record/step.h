/* The time step that a thread's spans belong to, for formats that state one (SWIFT).
 *
 * It travels as a PF_META record named "step", with the times `start` and `end` on the clock of the
 * spans. There is one for every thread of every rank, on that thread's track, so it also tells of
 * threads and ranks that ran nothing. pf-parse puts them after the file's spans; pf-nest, before.
 */
#pragma once

#include "record/record.h"

#define PF_STEP "step"
#define PF_STEP_FIELDS "start,end"

struct pf_step {
    int64_t start, end;
};

/* Reads the fields `start` and `end`. False unless they are times, and in that order. */
static inline bool pf_read_bounds(const struct pf_record *record, int64_t *start, int64_t *end)
{
    struct pf_value from = pf_record_get(record, "start"), to = pf_record_get(record, "end");
    if (from.type != PF_TIME || to.type != PF_TIME || !pf_times_fit(from.integer, 0) ||
        !pf_times_fit(to.integer, 0))
        return false;
    *start = (int64_t)from.integer;
    *end = (int64_t)to.integer;
    return *start <= *end;
}

/* False for any other record. */
static inline bool pf_read_step(const struct pf_record *record, struct pf_step *step)
{
    return record->kind == PF_META && pf_text_is(record->name, PF_STEP) &&
           pf_read_bounds(record, &step->start, &step->end);
}
