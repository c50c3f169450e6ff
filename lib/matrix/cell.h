/* How a matrix travels: a mark with its facts, and then a PF_ROW for each cell, with the fields
 * `src`, `dst` and `value`. Cells come in the order of `src` and then `dst`, each pair once. A pair
 * with no traffic has no cell. */
#pragma once

#include "record/mark.h"

#define PF_MARK_MATRIX "matrix"
#define PF_CELL_FIELDS "src,dst,value"
/* The cells of a matrix of nodes end in this field, the ranks per node, as text has no marks. */
#define PF_COARSENED_BY "coarsened_by"

enum pf_cell_part { PF_CELL_SRC, PF_CELL_DST, PF_CELL_VALUE, PF_CELL_PARTS };

struct pf_matrix_facts {
    /* The highest rank or node on either axis, plus one. 0 if the axes hold anything else, such as
     * names: `src` and `dst` may then be of any type. */
    int64_t size;
    int64_t ranks_per_node; /* 0 unless the ranks were coarsened to nodes */
    bool is_difference;     /* another matrix was subtracted */
    /* The fields that the axes and values were taken from, for titles. */
    const char *row_name, *column_name, *value_name;
};

void pf_put_matrix_mark(struct pf_consumer *out, const struct pf_matrix_facts *facts);

/* False for any other record. The strings are borrowed from the mark. */
bool pf_read_matrix_mark(const struct pf_record *record, struct pf_matrix_facts *facts);

/* Borrowed from a record. `value` is a number: an integer, a real or a time. */
struct pf_matrix_cell {
    struct pf_value src, dst, value;
};

/* A row that pf_matrix_open() put. To take tables as well, as pf-parse reads them, put such a
 * matrix in front (matrix.h): it keeps the facts of one that it is given. */
static inline struct pf_matrix_cell pf_cell_of(const struct pf_record *row)
{
    return (struct pf_matrix_cell){row->values[0], row->values[1], row->values[2]};
}
