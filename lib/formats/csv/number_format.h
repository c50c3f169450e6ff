/* Numbers as spreadsheets write them: 1,234.5 or 1.234,5 or 1 234,5. A cell is tried with either
 * decimal mark, and one that reads only one way settles the mark for its column. */
#pragma once

#include "base/number.h"

/* What is known of the decimal mark of one column. */
struct pf_number_format {
    char proven_mark; /* by a cell that can be read only one way; else 0 */
    char usual_mark;  /* in files with this separator */
};

enum pf_cell_content { PF_CELL_IS_TEXT, PF_CELL_IS_NUMBER, PF_CELL_IS_AMBIGUOUS };

/* Reads a cell without blanks around it, and learns from it. A number is also left in `plain`, as
 * C would write it. */
enum pf_cell_content pf_read_formatted(struct pf_number_format *format, struct pf_slice cell,
                                       struct pf_buffer *plain, struct pf_decimal *number);
