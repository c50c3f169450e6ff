/* Numbers as spreadsheets spell them: 1,234.5 or 1.234,5 or 1 234,5. */
#pragma once

#include "base/number.h"

/* What is known of the decimal mark of one column. */
struct pf_spelling {
    char shown; /* by a cell that can be read only one way; else 0 */
    char usual; /* in files with this separator */
};

enum pf_reading_of_cell { PF_CELL_IS_TEXT, PF_CELL_IS_NUMBER, PF_CELL_IS_AMBIGUOUS };

/* Reads a cell without blanks around it, and learns from it. A number is also left in `plain`, as
 * C would spell it. */
enum pf_reading_of_cell pf_read_spelled(struct pf_spelling *spelling, struct pf_slice cell,
                                        struct pf_buffer *plain, struct pf_decimal *number);
