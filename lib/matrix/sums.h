/* The cells of a matrix while they are summed, at any size. */
#pragma once

#include "matrix/cell.h"
#include "table/spill.h"

enum pf_sums_kind {
    PF_SUMS_OF_RANK_PAIRS, /* which come about once each, so they are only sorted */
    PF_SUMS_OF_ANY_KEYS,   /* which may come over and over, so they are summed as they come */
};

struct pf_sums *pf_sums_new(enum pf_sums_kind kind, struct pf_spill spill);

/* For either kind. */
void pf_sums_add_pair(struct pf_sums *sums, uint32_t src, uint32_t dst,
                      const struct pf_value *value);
/* For sums of any keys. */
void pf_sums_add(struct pf_sums *sums, const struct pf_matrix_cell *cell);

/* Puts a row for each pair, in order, and releases `sums`. `coarsened_by` is 0 for ranks. */
void pf_sums_finish(struct pf_sums *sums, int64_t coarsened_by, struct pf_consumer *out);
