/* Rows of any values in Nsight Systems' tables, through the reader and the nester. Damage to the
 * file itself would only test SQLite. A byte picks a table, and one for each column its value. */
#include "calls/nest/nest.h"
#include "fuzz.h"

#ifdef PF_HAVE_SQLITE
#include <sqlite3.h>

#define ON_STREAM "start, end, deviceId, streamId, correlationId, globalPid, "

static const struct {
    const char *name, *columns;
} tables[] = {
    {"StringIds", "id, value"},
    {"TARGET_INFO_SESSION_START_TIME", "utcEpochNs"},
    {"TARGET_INFO_CUDA_DEVICE", "gpuId, cudaId, pid"},
    {"ThreadNames", "nameId, globalTid"},
    {"NVTX_EVENTS", "start, end, eventType, text, globalTid, endGlobalTid, textId"},
    {"MPI_RANKS", "globalTid, rank"},
    {"MPI_P2P_EVENTS", "start, end, globalTid, textId, size"},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", "start, end, eventClass, globalTid, correlationId, nameId"},
    {"CUPTI_ACTIVITY_KIND_KERNEL", ON_STREAM "demangledName, gridX, gridY, gridZ"},
    {"CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", ON_STREAM "syncType"},
};

static void append_value(struct pf_buffer *sql, uint8_t byte)
{
    static const char *const odd[] = {"NULL",
                                      "-1",
                                      "1.5",
                                      "''",
                                      "x'ff00'",
                                      "1 << 24",
                                      "1 << 62",
                                      "1 << 63",
                                      "~(1 << 63)",
                                      "34",
                                      "39",
                                      "59",
                                      "'ncclAllReduce'",
                                      "'_v1'",
                                      "', seq = '",
                                      "'a::b, sizes = [ ]'"};
    if (byte % 32 < PF_COUNT(odd))
        pf_append_string(sql, odd[byte % 32]);
    else
        pf_append_format(sql, "%d", byte % 16);
}

static void nest(void *input)
{
    struct pf_consumer *drain = fuzz_drain();
    struct pf_consumer *nester = pf_nester_open((struct pf_spill){16 << 20, "/var/tmp"}, drain);
    fuzz_import(&pf_sqlite_format, (struct pf_import_options){0}, *(struct pf_slice *)input,
                nester);
    pf_close(nester);
    pf_close(drain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pf_buffer sql = {0};
    for (size_t i = 0; i < PF_COUNT(tables); i++)
        pf_append_format(&sql, "CREATE TABLE %s (%s);", tables[i].name, tables[i].columns);
    for (size_t at = 0; at < size;) {
        size_t table = data[at++] % PF_COUNT(tables);
        pf_append_format(&sql, "INSERT INTO %s VALUES (", tables[table].name);
        for (struct pf_slice rest = pf_slice_of(tables[table].columns), column;
             pf_slice_split(&rest, ',', &column); pf_append_byte(&sql, ','))
            append_value(&sql, at < size ? data[at++] : 0);
        sql.size--;
        pf_append_string(&sql, ");");
    }
    sqlite3 *database;
    sqlite3_int64 length;
    if (sqlite3_open(":memory:", &database) ||
        sqlite3_exec(database, pf_buffer_string(&sql), NULL, NULL, NULL))
        abort();
    unsigned char *bytes = sqlite3_serialize(database, "main", &length, 0);
    struct pf_slice input = fuzz_slice(bytes, (size_t)length);
    fuzz_reader(&pf_sqlite_format, input);
    fuzz_survives(nest, &input);
    sqlite3_free(bytes);
    sqlite3_close(database);
    free(sql.bytes);
    return 0;
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_reader(&pf_sqlite_format, fuzz_slice(data, size));
    return 0;
}
#endif
