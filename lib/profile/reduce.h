/* A profile: one row of figures for each group of spans. */
#pragma once

#include "profile/reducer.h"

/* All may be zero. */
struct pf_profile_options {
    struct pf_grouping grouping;
    /* The fields to measure, in place of `grouping.value`. With several, each has its own columns,
     * such as `sum_dur`, and the rows cannot be merged. */
    const char *const *values;
    size_t value_count;
    const char *stats; /* the columns: "count,sum,p99"; "all" stands for many */
    const char *sort;  /* columns: figures fall, and keys rise unless they have a minus */
    bool reverse;
    size_t top;
    bool is_saved; /* the rows carry what a later merge needs */
};

bool pf_are_statistics(const char *list);

/* Takes records and marks, and puts the rows when it is closed. By default they have `count total
 * self min mean max` and then the keys, longest total first. Where `total` is not known, `sum`
 * takes its place; where `self` is not, it is left out. Unless keys are given, device work has rows
 * of its own, and where there is any, the column `on` precedes the keys. */
struct pf_consumer *pf_profile_open(const struct pf_profile_options *options, struct pf_spill spill,
                                    struct pf_consumer *out);
