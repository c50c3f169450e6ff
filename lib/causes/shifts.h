/* What is added to the times of each rank to align its clock. */
#pragma once

#include "base/memo.h"
#include "record/batch.h"

/* Zeroed moves nothing. */
struct pf_shifts {
    struct pf_memo places; /* by rank */
    PF_LIST(int64_t) list;
};

void pf_shifts_release(struct pf_shifts *shifts);
void pf_shifts_set(struct pf_shifts *shifts, int64_t rank, int64_t shift);
int64_t pf_shift_of(const struct pf_shifts *shifts, int64_t rank);

/* A copy with its times moved. It may be used on any thread. */
struct pf_batch *pf_shift_batch(const struct pf_shifts *shifts, const struct pf_batch *batch);

/* Puts the mark, with its times moved if it is a file's. */
void pf_put_shifted_mark(const struct pf_shifts *shifts, const struct pf_record *mark,
                         struct pf_consumer *out);
