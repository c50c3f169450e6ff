/* Even a read-only connection makes a -wal and a -shm file for a database in WAL mode, and fails
 * where it cannot. So the way to open one depends on which of those are there already. */
#include "formats/sqlite/database.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "io/file.h"

/* Offsets in the file's header, whose numbers are big-endian. */
enum { PAGE_SIZE_AT = 16, READ_VERSION_AT = 19, PAGE_COUNT_AT = 28, HEADER_SIZE = 100 };
enum { JOURNAL_VERSION = 1, WAL_VERSION = 2, COPY_SIZE = 1 << 20, ROW_LIMIT = 64 << 20 };

struct header {
    bool is_wal;
    uint64_t file_size;
};

static struct header read_header(struct pf_slice start)
{
    if (start.size < HEADER_SIZE)
        return (struct header){.file_size = HEADER_SIZE};
    uint64_t page_size = __builtin_bswap32(pf_load32(start.bytes + PAGE_SIZE_AT)) >> 16;
    uint64_t pages = __builtin_bswap32(pf_load32(start.bytes + PAGE_COUNT_AT));
    return (struct header){start.bytes[READ_VERSION_AT] == WAL_VERSION,
                           pages * (page_size == 1 ? 65536 : page_size)};
}

static void give_up(const struct pf_database *database)
{
    int code = sqlite3_extended_errcode(database->connection), primary = code & 0xff;
    int error = sqlite3_system_errno(database->connection);
    const char *message = sqlite3_errmsg(database->connection);
    if (primary == SQLITE_NOMEM) /* no fault of the file's, so no result may go on without it */
        pf_fail("out of memory");
    if (primary == SQLITE_BUSY)
        pf_import_give_up(database->import, "the database is locked by a program that writes it");
    else if (code == SQLITE_READONLY_ROLLBACK)
        pf_import_give_up(database->import,
                          "a write to the database was interrupted, and its -journal file must be "
                          "played back first: sqlite3 FILE .tables does that");
    else if ((primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN) && error)
        pf_import_give_up(database->import, "%s: %s", message, strerror(error));
    else
        pf_import_give_up(database->import, "%s", message);
}

static bool connect_to(struct pf_database *database, const char *path, const char *parameters)
{
    struct pf_buffer uri = {0};
    pf_append_string(&uri, "file:");
    for (; *path; path++)
        pf_append_format(&uri, "%%%02x", (unsigned char)*path);
    pf_append_format(&uri, "?%s", parameters);
    int code = sqlite3_open_v2(pf_buffer_string(&uri), &database->connection,
                               SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    free(uri.bytes);
    if (code != SQLITE_OK)
        return false;
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
#ifdef SQLITE_DBCONFIG_ENABLE_VIEW /* a view is a program of the file's, and may never end */
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
#endif
    sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, ROW_LIMIT);
    return true;
}

static bool run(const struct pf_database *database, const char *sql)
{
    return sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK;
}

static bool connect_in_place(struct pf_database *database, const char *named, bool is_wal)
{
    char *resolved = realpath(named, NULL); /* the companions lie beside the target of a link */
    const char *path = resolved ? resolved : named;
    bool is_open;
    if (!pf_has_sibling(path, 0, "-wal"))
        is_open = connect_to(database, path, is_wal ? "immutable=1" : "");
    else if (pf_has_sibling(path, 0, "-shm"))
        is_open = connect_to(database, path, "readonly_shm=1");
    else /* this keeps the index of the log in memory */
        is_open = connect_to(database, path, "vfs=unix-none") &&
                  run(database, "PRAGMA locking_mode = EXCLUSIVE");
    free(resolved);
    return is_open;
}

static _Noreturn void fail_to_copy(const struct pf_import *import)
{
    pf_fail("%s: cannot copy the database to %s: %s; --tmp names another folder",
            import->facts.file, import->options->spill.folder, strerror(errno));
}

/* SQLite must seek. The copy has a name only until it is open, and is filled after that. */
static bool connect_to_copy(struct pf_database *database, uint64_t *size)
{
    struct pf_import *import = database->import;
    struct pf_buffer path = {0}, block = {0};
    pf_append_format(&path, "%s/.pf-XXXXXX", import->options->spill.folder);
    pf_buffer_string(&path);
    int fd = mkostemp(path.bytes, O_CLOEXEC);
    if (fd < 0)
        fail_to_copy(import);
    bool is_open = connect_to(database, path.bytes, "nolock=1");
    unlink(path.bytes);
    for (; pf_source_append(import->source, &block, COPY_SIZE); block.size = 0) {
        if (!*size && block.size >= HEADER_SIZE) /* or SQLite would make a log for it */
            block.bytes[READ_VERSION_AT] = JOURNAL_VERSION;
        if (!pf_write_all(fd, pf_buffer_slice(&block)))
            fail_to_copy(import);
        *size += block.size;
    }
    close(fd);
    free(path.bytes);
    free(block.bytes);
    return is_open;
}

bool pf_database_open(struct pf_database *database, struct pf_import *import)
{
    *database = (struct pf_database){.import = import, .suffix = ""};
    struct header header = read_header(pf_source_peek(import->source, HEADER_SIZE));
    const char *path = pf_import_path(import);
    uint64_t size = path ? pf_source_plain_size(import->source) : 0;
    bool is_open = (path ? connect_in_place(database, path, header.is_wal)
                         : connect_to_copy(database, &size)) &&
                   run(database, "BEGIN; SELECT count(*) FROM sqlite_master");
    int code = sqlite3_errcode(database->connection);
    /* SQLite misses a cut inside the last page, and calls any other one corruption. */
    if (size < header.file_size && (is_open || code == SQLITE_CORRUPT || code == SQLITE_NOTADB))
        pf_import_give_up(import, "the database is cut short, at %llu of %llu bytes",
                          (unsigned long long)size, (unsigned long long)header.file_size);
    else if (!is_open)
        give_up(database);
    return !import->problem;
}

void pf_database_close(struct pf_database *database)
{
    sqlite3_close(database->connection);
}

sqlite3_stmt *pf_database_prepare(const struct pf_database *database, const char *sql)
{
    if (!sql)
        return NULL;
    struct pf_buffer text = {0};
    for (; *sql; sql++)
        pf_append(&text, *sql == '@' ? pf_slice_of(database->suffix) : (struct pf_slice){sql, 1});
    sqlite3_stmt *statement;
    int code =
        sqlite3_prepare_v2(database->connection, pf_buffer_string(&text), -1, &statement, NULL);
    if (code != SQLITE_OK && code != SQLITE_ERROR)
        give_up(database);
    free(text.bytes);
    return statement;
}

bool pf_database_step(const struct pf_database *database, sqlite3_stmt *statement)
{
    int code = statement ? sqlite3_step(statement) : SQLITE_DONE;
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        give_up(database);
    return code == SQLITE_ROW;
}

int64_t pf_database_look_up(const struct pf_database *database, sqlite3_stmt *query,
                            const int64_t *keys, int64_t otherwise)
{
    for (int i = 0; i < sqlite3_bind_parameter_count(query); i++)
        sqlite3_bind_int64(query, i + 1, keys[i]);
    if (pf_database_step(database, query) && sqlite3_column_type(query, 0) == SQLITE_INTEGER)
        otherwise = sqlite3_column_int64(query, 0);
    sqlite3_reset(query);
    return otherwise;
}
