/* Picks out the rows that make a matrix, in a stream that may hold other tables too. */
#pragma once

#include "draw/bins.h"

/* Zeroed but for `spill` and `status`, it is empty. */
struct pf_mosaic {
    struct pf_spill spill;
    int *status; /* as in pf_matrix_options */
    int64_t other_rows;

    /* private */
    struct pf_consumer *matrix;
    struct pf_bins *cells;
    uint64_t cell_schema;
    bool awaits_cells;
};

/* Takes rows and marks. */
void pf_mosaic_put(struct pf_mosaic *mosaic, const struct pf_record *record);

/* The matrix, to release with pf_bins_free(); NULL if there was none. */
struct pf_bins *pf_mosaic_finish(struct pf_mosaic *mosaic);
