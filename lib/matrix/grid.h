/* A matrix as a grid: a row for each source, a column for each destination, 0 for no cell. */
#pragma once

#include "matrix/cell.h"
#include "table/spill.h"

/* Takes what pf_matrix_open() puts. With `is_square`, a matrix of ranks has a row and a column for
 * every rank; otherwise there are only those that have a cell. */
struct pf_consumer *pf_grid_open(bool is_square, struct pf_spill spill, struct pf_consumer *out);
