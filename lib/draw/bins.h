/* Gathers a matrix for a heat map, and sums it into as many bins as the picture has room for. */
#pragma once

#include "matrix/axis_values.h"
#include "matrix/cell.h"
#include "table/backlog.h"

enum { PF_HEADING_LIMIT = 200000 }; /* stated in docs/limits.md */

/* The rows, or the columns. */
struct pf_side {
    char *name;
    size_t count;
    struct pf_axis_values headings; /* empty if the side counts ranks or nodes */
};

void pf_append_heading(struct pf_buffer *text, const struct pf_side *side, size_t place);

struct pf_bins {
    struct pf_consumer input; /* takes what pf_matrix_open() puts; closing it releases nothing */
    struct pf_matrix_facts facts;
    struct pf_side rows, columns;
    char *value_name;
    bool holds_times; /* known after pf_bins_sum() */

    struct pf_backlog cells;

    /* private */
    struct pf_spill spill;
};

struct pf_bins *pf_bins_new(struct pf_spill spill);
void pf_bins_free(struct pf_bins *bins);

struct pf_binning {
    size_t count, size; /* of the bins along one side; the last may be less than full */
};

static inline struct pf_binning pf_binning_of(const struct pf_side *side, size_t most_bins)
{
    size_t size = (side->count + most_bins - 1) / most_bins;
    return (struct pf_binning){(side->count + size - 1) / size, size};
}

/* The sum in each bin, row after row. Release with free(). */
double *pf_bins_sum(struct pf_bins *bins, struct pf_binning rows, struct pf_binning columns);
