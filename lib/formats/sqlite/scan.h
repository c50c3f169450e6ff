/* One pass over a table of events, which takes from it the parts that this database has. */
#pragma once

#include "formats/sqlite/database.h"
#include "formats/sqlite/producer.h"

struct pf_table_scan {
    const struct pf_event_table *table;
    sqlite3_stmt *rows, *name_of;
    uint64_t parts;            /* a bit for each that is selected */
    int columns[PF_SQL_PARTS]; /* where those are */
};

/* `wanted` has a bit for each part. `processes` is a list of their keys, or NULL for all. Leaves
 * `rows` NULL if there is no such table, and gives up if it lacks what every event needs. */
void pf_table_scan_open(struct pf_table_scan *scan, const struct pf_database *database,
                        const struct pf_event_table *table, uint64_t wanted, const char *processes);
void pf_table_scan_close(struct pf_table_scan *scan);

/* False if the part, or that one of its columns, is no integer in this row. */
PF_INLINE bool pf_scanned_integer(const struct pf_table_scan *scan, enum pf_sql_part part,
                                  int offset, int64_t *integer)
{
    if (!(scan->parts & PF_SQL_BIT(part)))
        return false;
    sqlite3_value *value = sqlite3_column_value(scan->rows, scan->columns[part] + offset);
    if (sqlite3_value_type(value) != SQLITE_INTEGER)
        return false;
    *integer = sqlite3_value_int64(value);
    return true;
}

/* False if it is NULL. The text lasts until the next row. */
PF_INLINE bool pf_scanned_text(const struct pf_table_scan *scan, enum pf_sql_part part,
                               struct pf_slice *text)
{
    if (!(scan->parts & PF_SQL_BIT(part)) ||
        sqlite3_column_type(scan->rows, scan->columns[part]) == SQLITE_NULL)
        return false;
    *text = pf_column_text(scan->rows, scan->columns[part]);
    return true;
}
