#include "formats/sqlite/reader.h"

#include "formats/sqlite/events.h"
#include "record/dialect_fields.h"

/* Leaves `suffixes` on its first row. NULL if the database is of no known producer. */
static const struct pf_producer *identify(struct pf_database *database, sqlite3_stmt **suffixes)
{
    static const struct pf_producer *const producers[] = {&pf_nsight, &pf_rocpd};
    for (size_t i = 0; i < PF_COUNT(producers); i++) {
        *suffixes = pf_database_prepare(database, producers[i]->suffixes);
        if (pf_database_step(database, *suffixes)) {
            database->suffix = pf_column_text(*suffixes, 0).bytes;
            return producers[i];
        }
        sqlite3_finalize(*suffixes);
    }
    *suffixes = NULL;
    return NULL;
}

static void put_part(const struct pf_database *database, const struct pf_producer *producer,
                     sqlite3_stmt *rank, bool is_one_of_several)
{
    struct pf_import *import = database->import;
    if (import->facts.records)
        pf_import_next_part(import);
    if (rank)
        pf_import_state_rank(import, sqlite3_column_int64(rank, 0));
    pf_put_sql_events(database, producer, is_one_of_several ? pf_column_text(rank, 1).bytes : NULL);
}

/* The tables that share a suffix. Where they hold several ranks, each is read by itself. */
static void put_tables(const struct pf_database *database, const struct pf_producer *producer)
{
    struct pf_import *import = database->import;
    sqlite3_stmt *ranks = pf_database_prepare(database, producer->ranks);
    size_t count = 0;
    while (import->input->rank_origin != PF_RANK_BY_USER && pf_database_step(database, ranks))
        count++;
    sqlite3_reset(ranks);
    if (count > 1)
        pf_note("%s: it holds %zu ranks; any other process, such as their launcher, is left out",
                import->facts.file, count);
    if (!count)
        put_part(database, producer, NULL, false);
    while (count && pf_database_step(database, ranks))
        put_part(database, producer, ranks, count > 1);
    sqlite3_finalize(ranks);
}

void pf_read_database(struct pf_import *import)
{
    struct pf_database database;
    sqlite3_stmt *suffixes = NULL;
    const struct pf_producer *producer =
        pf_database_open(&database, import) ? identify(&database, &suffixes) : NULL;
    if (!producer)
        pf_import_give_up(import, "it is an SQLite database, but neither an export of Nsight "
                                  "Systems nor a rocpd database of rocprofv3");
    if (producer && !import->options->raw)
        pf_put_simple_mark(import->out, PF_MARK_DIALECT, NULL);
    for (bool has_more = producer; has_more; has_more = pf_database_step(&database, suffixes)) {
        database.suffix = pf_column_text(suffixes, 0).bytes;
        put_tables(&database, producer);
    }
    sqlite3_finalize(suffixes);
    pf_database_close(&database);
}

void pf_survey_database(struct pf_import *import, struct pf_survey *survey)
{
    struct pf_database database;
    sqlite3_stmt *suffixes = NULL;
    const struct pf_producer *producer =
        pf_database_open(&database, import) ? identify(&database, &suffixes) : NULL;
    sqlite3_stmt *ranks = producer ? pf_database_prepare(&database, producer->ranks) : NULL;
    if (pf_database_step(&database, ranks)) {
        survey->rank = sqlite3_column_int64(ranks, 0);
        survey->states_rank = survey->rank >= 0;
    }
    survey->is_unreadable = import->problem;
    if (!producer && !import->problem)
        survey->holds = PF_HOLDS_ROWS;
    sqlite3_finalize(ranks);
    sqlite3_finalize(suffixes);
    pf_database_close(&database);
}
