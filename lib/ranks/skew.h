/* Who keeps the other ranks waiting. Only durations are compared, so clocks need not agree. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

enum pf_skew_rows { PF_SKEW_BY_RANK, PF_SKEW_BY_NAME, PF_SKEW_BY_CALL };

/* Which rank is the last in a call. */
enum pf_skew_last {
    PF_LAST_BY_NAME,  /* the longest in what is named like a step, and else the shortest */
    PF_LAST_SHORTEST, /* all leave a collective together, so the last to come spends least in it */
    PF_LAST_LONGEST,  /* all start a step together, and then wait for the slowest */
};

struct pf_skew_options {
    const char *match; /* a regular expression for names; NULL for the synchronising collectives */
    enum pf_skew_rows rows;
    enum pf_skew_last last;
    size_t top;            /* 0 for all rows */
    bool may_find_nothing; /* then it puts no rows, and does not fail */
};

/* Takes spans in any order. On closing it puts its rows, the costliest first, or fails if no call
 * could be compared. */
struct pf_consumer *pf_skew_open(const struct pf_skew_options *options, struct pf_spill spill,
                                 struct pf_consumer *out);
