/* Where a table starts: under its header, which may be under titles, or be missing. */
#pragma once

#include "formats/csv/sample.h"

enum { PF_UNNAMED_WIDTH = 3 }; /* of the one table that needs no header: src, dst and value */

struct pf_csv_start {
    const struct pf_sample_row *header; /* NULL if there is none */
    size_t body;                        /* the place in the sample of the first row of the table */
};

struct pf_csv_start pf_find_csv_start(const struct pf_sample *sample);

/* Whether the sample could hardly be a log or prose, for a file whose name says nothing. */
bool pf_is_surely_csv(const struct pf_sample *sample, struct pf_csv_start start);

/* A header's cell, less the # that gnuplot and NumPy put before the first. */
struct pf_slice pf_header_name(const struct pf_sample_row *header, size_t column);
