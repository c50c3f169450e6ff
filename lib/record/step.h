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

/* False for any other record. */
static inline bool pf_read_step(const struct pf_record *record, struct pf_step *step)
{
    if (record->kind != PF_META || !pf_text_is(record->name, PF_STEP))
        return false;
    struct pf_value start = pf_record_get(record, "start"), end = pf_record_get(record, "end");
    if (start.type != PF_TIME || end.type != PF_TIME || !pf_times_fit(start.integer, 0) ||
        !pf_times_fit(end.integer, 0) || end.integer < start.integer)
        return false;
    *step = (struct pf_step){(int64_t)start.integer, (int64_t)end.integer};
    return true;
}
