/* A profile: one row of figures for each group of spans. */
#pragma once

#include "analysis/reducer.h"

/* All may be zero. */
struct pf_profile_options {
    struct pf_grouping grouping;
    const char *stats; /* the columns: "count,sum,p99"; "all" stands for many */
    const char *sort;  /* columns: figures fall, and keys rise unless they have a minus */
    bool reverse;
    size_t top;
    bool is_saved; /* the rows carry what a later merge needs */
};

bool pf_are_statistics(const char *list);

/* Takes records and marks, and puts the rows when it is closed. By default they have `count total
 * self min mean max` and then the keys, longest total first. Where `total` is not known, `sum`
 * takes its place; where `self` is not, it is left out. */
struct pf_consumer *pf_profile_open(const struct pf_profile_options *options, struct pf_spill spill,
                                    struct pf_consumer *out);
