/* What changed between two runs, group by group. */
#pragma once

#include "profile/reducer.h"

struct pf_diff_options {
    size_t top;           /* 0 for all rows */
    int64_t least_change; /* in nanoseconds: leave out the groups whose time changed by less */
    double growth_limit;  /* as a part of the old figure; negative for none */
    bool allows_partial;  /* give a verdict though one run has fewer files */
};

/* Compares two reducers that have had all their records, and closes neither. It puts rows of `old
 * new change percent old_count new_count count_change status` and then the keys, the largest change
 * first. Returns whether some group grew past the limit, which it also notes. One that appeared is
 * held against the largest old figure. */
bool pf_diff(struct pf_reducer *old, struct pf_reducer *new, struct pf_diff_options options,
             struct pf_spill spill, struct pf_consumer *out);
