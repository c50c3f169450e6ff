/* An SQLite database, opened so that neither it nor its folder is ever written to. */
#pragma once

#include <sqlite3.h>

#include "formats/import.h"

struct pf_database {
    struct pf_import *import; /* is told of any error */
    sqlite3 *connection;
    const char *suffix; /* takes the place of each @ in SQL */
};

/* Holds one state of the database until it is closed. False after pf_import_give_up(); close it
 * all the same. */
bool pf_database_open(struct pf_database *database, struct pf_import *import);
void pf_database_close(struct pf_database *database);

/* NULL if `sql` is, or if it names a table or column that this database lacks. */
sqlite3_stmt *pf_database_prepare(const struct pf_database *database, const char *sql);

/* False at the end, after an error, and if `statement` is NULL. */
bool pf_database_step(const struct pf_database *database, sqlite3_stmt *statement);

/* The integer that a query gives with `keys` as its parameters, or else `otherwise`. */
int64_t pf_database_look_up(const struct pf_database *database, sqlite3_stmt *query,
                            const int64_t *keys, int64_t otherwise);

/* Lasts until the next step. NULL is empty. */
static inline struct pf_slice pf_column_text(sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return (struct pf_slice){text ? text : "", (size_t)sqlite3_column_bytes(statement, column)};
}
