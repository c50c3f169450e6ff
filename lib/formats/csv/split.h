/* Lines to rows of cells, through libcsv. */
#pragma once

#include <csv.h>

#include "base/buffer.h"

enum { PF_CELL_LIMIT = 65535 }; /* in a row */

struct pf_csv_syntax {
    char separator; /* a space stands for any run of them */
    bool has_quotes;
};

struct pf_splitter {
    PF_LIST(struct pf_slice) cells; /* of the last whole row */
    bool is_in_row;                 /* a quoted cell goes on in the next line */
    struct pf_buffer text;          /* the cells, end to end */
    /* private */
    struct csv_parser parser;
};

void pf_splitter_init(struct pf_splitter *splitter, struct pf_csv_syntax syntax);
void pf_splitter_release(struct pf_splitter *splitter);

/* True if the line completes a row, which lasts until the next call. */
bool pf_split_line(struct pf_splitter *splitter, struct pf_slice line);

/* The place after the last cell that is not blank. */
size_t pf_row_extent(const struct pf_slice *cells, size_t count);
