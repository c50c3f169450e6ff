/* The order of a table's rows, and the sorting of one batch of them. */
#pragma once

#include "record/builder.h"

enum { PF_KEY_COLUMNS = 4 };

/* Rows go by these columns, as signed numbers, then by the bytes of their PF_COLUMN_TEXT, and then
 * stay in the order in which they came. A column may be named again to fill the array. */
struct pf_key_columns {
    enum pf_column items[PF_KEY_COLUMNS];
};

/* Seals `count` rows in the order of the key: all, or else those that are listed in rising order.
 * It may run on any thread. */
struct pf_batch *pf_sort_rows(struct pf_builder *builder, const struct pf_key_columns *key,
                              uint32_t *rows, size_t count);

/* The same for all rows, and it empties the builder. */
struct pf_batch *pf_sort_batch(struct pf_builder *builder, const struct pf_key_columns *key);
