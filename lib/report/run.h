/* One HTML page about a run, which needs no network and no other file. */
#pragma once

#include "record/record.h"
#include "table/spill.h"

struct pf_run_report_options {
    const char *title; /* NULL for the name of the input */
    bool is_text;      /* only the findings, for a terminal */
    struct pf_spill spill;
    int *status; /* may be NULL; set to PF_DAMAGED if rows of a matrix had to be skipped */
};

/* Takes nested records, un-nested tasks and tallies, the rows of a matrix, and marks. Closing it
 * appends the page to `out`. */
struct pf_consumer *pf_run_report_open(const struct pf_run_report_options *options,
                                       struct pf_buffer *out);
