/* The one table. It holds any number of rows within a store's memory, and gives them back sorted by
 * their keys, and those of equal keys in the order in which they came.
 *
 *     pf_table_add(table, (struct pf_table_key){rank, ts}, payload, record);
 *     ...
 *     pf_table_rewind(table, PF_TABLE_READ_ONCE);
 *     for (const struct pf_table_row *row; (row = pf_table_next(table));)
 *
 * To group, read on while `shared` says that a row has the key of the one before. To join, add both
 * sides under the key that they share, with the side as the next part of the key. */
#pragma once

#include "record/rows.h"
#include "table/sort.h"
#include "table/store.h"

struct pf_table;

struct pf_table *pf_table_new(struct pf_store *store);
void pf_table_free(struct pf_table *table);
/* Drops all rows, and makes the table ready for new ones. */
void pf_table_clear(struct pf_table *table);

enum pf_table_reading { PF_TABLE_READ_AGAIN, PF_TABLE_READ_ONCE /* frees memory as it goes */ };

/* Ends adding, and starts reading from the first row. */
void pf_table_rewind(struct pf_table *table, enum pf_table_reading reading);

/* A row at a time. */

struct pf_table_key {
    int64_t major, middle, minor;
    struct pf_slice text;
};

/* `payload` is any bytes, and `record` may be NULL. */
void pf_table_add(struct pf_table *table, struct pf_table_key key, struct pf_slice payload,
                  const struct pf_record *record);

enum pf_key_part { PF_KEY_MAJOR = 1, PF_KEY_MIDDLE, PF_KEY_MINOR, PF_KEY_TEXT };

struct pf_table_row {
    struct pf_table_key key;
    struct pf_slice payload; /* with a buffer's slack, and not aligned */
    unsigned shared; /* the last pf_key_part up to which the row before has this key; or 0 */
};

/* Both give NULL after the last row. A row lasts until a call gives another. */
const struct pf_table_row *pf_table_next(struct pf_table *table);
const struct pf_table_row *pf_table_peek(struct pf_table *table);

/* The next row if it has the key of the one before, up to and including `part`; else NULL. */
static inline const struct pf_table_row *pf_table_next_in_group(struct pf_table *table,
                                                                enum pf_key_part part)
{
    const struct pf_table_row *row = pf_table_peek(table);
    return row && row->shared >= part ? pf_table_next(table) : NULL;
}

/* That of the row that was given last. It lasts until the next call. */
void pf_table_record(struct pf_table *table, struct pf_record *record);

/* Ends adding, and puts the records of all rows, none of which is a mark. */
void pf_table_put_records(struct pf_table *table, struct pf_consumer *out);

/* A batch at a time, for a client that sorts each on a worker, and may choose the columns. */

struct pf_table *pf_table_new_by(struct pf_store *store, const struct pf_key_columns *key);

/* Takes over the reference to a batch that is sorted by the table's key. */
void pf_table_add_sorted(struct pf_table *table, struct pf_batch *batch);

/* False after the last. The piece's batch is borrowed until the next call. */
bool pf_table_next_piece(struct pf_table *table, struct pf_piece *piece);
