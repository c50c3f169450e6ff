/* How evenly each group's time is spread over the ranks. */
#pragma once

#include "profile/reducer.h"

/* All may be zero. */
struct pf_imbalance_options {
    struct pf_grouping grouping; /* by default by name, whatever a saved profile has */
    const char *over;            /* the fields that make a unit; by default "rank" */
    size_t top;
};

/* Takes records and marks. When it is closed it puts rows of `min median mean max imbalance saving
 * slowest_rank`, with `slowest_file` if some rank is only a file's place, `on` if device work is
 * separated, and then the keys; the largest saving comes first. `imbalance` is max over mean, and
 * `saving` is max less mean. A unit that never ran a group counts as zero.
 *
 * Unless a value is asked for, waiting (see waits.h) is taken out of the times.
 * A group that only waits keeps its times, but has no saving and no slowest unit. */
struct pf_consumer *pf_imbalance_open(const struct pf_imbalance_options *options,
                                      struct pf_spill spill, struct pf_consumer *out);
