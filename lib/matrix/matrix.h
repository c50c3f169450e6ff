/* Sums records into a sparse matrix. */
#pragma once

#include "matrix/cell.h"
#include "table/spill.h"

/* Zeroed but for `spill`, it sums `src`, `dst` and `value`, else a table's first three columns. */
struct pf_matrix_options {
    const char *row, *column, *value; /* the fields to pivot */
    int64_t ranks_per_node;           /* coarsens ranks to nodes, unless it is 0 */
    struct pf_spill spill;
    int *status; /* if not NULL, set to PF_DAMAGED when rows are skipped */
};

/* When it is closed, it puts the matrix to `out` as cell.h says. Other marks go on at once. */
struct pf_consumer *pf_matrix_open(const struct pf_matrix_options *options,
                                   struct pf_consumer *out);

/* The records that follow are subtracted. */
void pf_matrix_subtract(struct pf_consumer *consumer);
