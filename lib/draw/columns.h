/* The stacked columns of a bar chart or a histogram. */
#pragma once

#include "draw/series.h"

struct pf_column_stack {
    double from, to;
    double heights[PF_DISTINCT_COLOURS + 1]; /* by layer */
};

/* Release with pf_columns_release(). */
struct pf_columns {
    PF_LIST(struct pf_column_stack) stacks; /* from left to right */
    struct pf_names layers;                 /* the heaviest series, and then one for all others */
    bool is_thinned;        /* of several bars in one place, only the tallest is here */
    bool is_logarithmic;    /* `from` and `to` are log2 of the values */
    bool starts_with_zeros; /* the first stack counts zeros, which that scale has no place for */
};

/* There will be about `most` stacks at most. */
struct pf_columns pf_columns_of(struct pf_series_set *set, size_t most);
void pf_columns_release(struct pf_columns *columns);

/* How far a stack reaches below and above 0. */
struct pf_axis_limits pf_stack_reach(const struct pf_column_stack *stack);
