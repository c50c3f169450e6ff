/* Finds a file's separator and quoting, by splitting its first rows in each way and scoring them.
 */
#pragma once

#include "formats/csv/split.h"

struct pf_sample_row {
    uint64_t line;
    const struct pf_slice *cells; /* without blanks around them */
    size_t count;
    size_t extent;  /* the place after the last cell that is filled */
    size_t filled;  /* cells that are not empty */
    size_t numbers; /* cells that are numbers, in any number format */
    bool follows_blank;
};

struct pf_sample {
    struct pf_csv_syntax syntax;
    PF_LIST(struct pf_sample_row) rows; /* none of them blank */
    struct pf_sample_row usual;         /* the first row of the commonest shape */
    struct pf_arena arena;
};

/* Tries each separator on whole lines, and keeps the one that gives the most table-like rows. */
struct pf_sample pf_sample_csv(struct pf_slice start);
void pf_sample_release(struct pf_sample *sample);

bool pf_looks_like_number(struct pf_slice cell);

/* What a spreadsheet writes for a value that it lacks, in any language: #N/A, #DIV/0!, #WERT!, ###.
 */
bool pf_is_error_cell(struct pf_slice cell);
