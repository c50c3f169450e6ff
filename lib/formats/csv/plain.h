/* Rows that hold only unsigned numbers and separators, as the millions of a matrix do. They are
 * parsed in place, on any thread. */
#pragma once

#include "formats/csv/column.h"
#include "io/lines.h"
#include "record/batch.h"

struct pf_plain_table {
    const struct pf_csv_column *columns;
    const struct pf_schema *schema; /* the columns' names, and then the line's number */
    char separator;
};

/* False if the line is any other row. */
bool pf_plain_row(const struct pf_plain_table *table, struct pf_slice line,
                  struct pf_value *values);

/* NULL unless every line of the block is such a row. */
struct pf_batch *pf_plain_rows(const struct pf_plain_table *table, struct pf_lines block);
