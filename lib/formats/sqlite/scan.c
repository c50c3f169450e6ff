#include "formats/sqlite/scan.h"

static sqlite3_stmt *select_from(const struct pf_database *database, const char *columns,
                                 const char *table, const char *rest)
{
    struct pf_buffer sql = {0};
    pf_append_format(&sql, "SELECT %s FROM \"%s\" t %s", columns, table, rest ? rest : "");
    sqlite3_stmt *statement = pf_database_prepare(database, pf_buffer_string(&sql));
    free(sql.bytes);
    return statement;
}

/* How many columns the expression gives; 0 if this database lacks something that it names. */
static int width_of(const struct pf_database *database, const char *expression, const char *table,
                    const char *join)
{
    sqlite3_stmt *trial = expression ? select_from(database, expression, table, join) : NULL;
    int width = sqlite3_column_count(trial);
    sqlite3_finalize(trial);
    return width;
}

static bool is_required(const struct pf_event_table *table, enum pf_sql_part part)
{
    bool is_only_name = part == PF_SQL_NAME_ID && !table->parts[PF_SQL_NAME];
    return !table->metadata && table->parts[part] && (part <= PF_SQL_DEVICE || is_only_name);
}

static void append_clauses(struct pf_buffer *sql, const struct pf_event_table *table,
                           const char *processes)
{
    pf_append_format(sql, " WHERE %s", table->where ? table->where : "1");
    if (processes)
        pf_append_format(sql, " AND %s IN (%s)", table->parts[PF_SQL_PROCESS], processes);
    if (table->group_by)
        pf_append_format(sql, " GROUP BY %s", table->group_by);
}

void pf_table_scan_open(struct pf_table_scan *scan, const struct pf_database *database,
                        const struct pf_event_table *table, uint64_t wanted, const char *processes)
{
    *scan = (struct pf_table_scan){.table = table};
    const char *join =
        table->join && width_of(database, "1", table->name, table->join) ? table->join : "";
    if (!width_of(database, table->where ? table->where : "1", table->name, join))
        return;
    struct pf_buffer columns = {0}, clauses = {0};
    bool is_whole = true;
    int count = 0;
    for (enum pf_sql_part part = 0; part < PF_SQL_PARTS && is_whole; part++) {
        const char *expression = wanted & PF_SQL_BIT(part) ? table->parts[part] : NULL;
        int width = width_of(database, expression, table->name, join);
        if (width) {
            pf_append_format(&columns, "%s%s", count ? ", " : "", expression);
            scan->parts |= PF_SQL_BIT(part);
            scan->columns[part] = count;
            count += width;
        } else if (is_required(table, part)) {
            pf_import_give_up(
                database->import,
                "the table %.*s is of a version that pf does not know: no column for %s",
                (int)strcspn(table->name, "@"), table->name, expression);
            is_whole = false;
        }
    }
    pf_append_string(&clauses, join);
    append_clauses(&clauses, table, processes);
    if (is_whole)
        scan->rows = select_from(database, pf_buffer_string(&columns), table->name,
                                 pf_buffer_string(&clauses));
    scan->name_of = pf_database_prepare(database, table->name_of);
    free(columns.bytes);
    free(clauses.bytes);
}

void pf_table_scan_close(struct pf_table_scan *scan)
{
    sqlite3_finalize(scan->rows);
    sqlite3_finalize(scan->name_of);
}
