/* The headings and rows of cr_info reports, found in a line of a log. */
#pragma once

#include "base/core.h"

struct pf_cr_tally {
    int64_t count, min, max, sum;
};

struct pf_cr_item {
    bool is_heading; /* or else a row */
    int64_t ranks;   /* of a heading; 0 on the report of one process */
    struct pf_slice name;
    struct pf_cr_tally tally;
};

/* Takes the next item off `line`. There may be text before it, such as a time stamp, and more after
 * it, because ranks that share an output can write between another's text and its newline. */
bool pf_cr_next_item(struct pf_slice *line, struct pf_cr_item *item);

/* Whether text in which no item was found looks like a broken row. */
bool pf_cr_resembles_row(struct pf_slice text);
