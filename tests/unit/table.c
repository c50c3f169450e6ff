#include "check.h"
#include "io/workers.h"
#include "table/backlog.h"
#include "table/disk_map.h"
#include "table/payload.h"

enum pattern { RANDOM, RISING, FALLING, FEW_KEYS, TEXTS, PATTERNS };

static struct pf_table_key key_of(enum pattern pattern, uint64_t number)
{
    static const char letters[] = "abaabbab";
    uint64_t seed = number * 3;
    int64_t first = (int64_t)random_below(&seed, UINT64_MAX),
            second = (int64_t)random_below(&seed, UINT64_MAX);
    if (pattern == RANDOM)
        return (struct pf_table_key){first / (INT64_C(1) << number % 63), second, second % 3, {0}};
    if (pattern == FEW_KEYS)
        return (struct pf_table_key){first % 2, second % 2, first % 3, {0}};
    if (pattern == TEXTS)
        return (struct pf_table_key){.minor = first % 2,
                                     .text = {letters + number % 4, (size_t)second % 5}};
    return (struct pf_table_key){.middle = pattern == RISING ? (int64_t)number : -(int64_t)number};
}

/* Sets `shared` as a row's. */
static int compare(struct pf_table_key a, struct pf_table_key b, unsigned *shared)
{
    int orders[] = {PF_COMPARE(a.major, b.major), PF_COMPARE(a.middle, b.middle),
                    PF_COMPARE(a.minor, b.minor), pf_slice_compare(a.text, b.text), 0};
    for (*shared = 0; *shared < PF_KEY_TEXT && !orders[*shared];)
        ++*shared;
    return orders[*shared];
}

static size_t size_of(uint64_t number)
{
    return sizeof number + (number % 50021 == 7 ? 100000 : number % 9);
}

/* A row with a number, a text and a path, which all follow from the number. */
static struct pf_record record_of(struct pf_pool *pool, uint64_t number, struct pf_value values[3])
{
    static const char *const words[] = {"a", "bb", "ccc", "", "e\n"};
    const struct pf_path *path = NULL;
    for (uint64_t rest = number % 50 + 1; rest; rest /= 5)
        path = pf_pool_path(pool, path, pf_pool_string(pool, words[rest % 5]));
    values[0] = pf_integer((pf_int)number << number % 70);
    values[1] = pf_text(pf_pool_string(pool, words[number % 5]));
    values[2] = pf_path(path);
    return pf_row(pf_pool_columns(pool, "number,text,path"), values);
}

static void check_record(struct pf_pool *pool, uint64_t number, const struct pf_record *record)
{
    struct pf_value values[3];
    record_of(pool, number, values);
    CHECK(record->kind == PF_ROW && record->schema->count == PF_COUNT(values));
    for (size_t i = 0; i < PF_COUNT(values); i++)
        CHECK(pf_value_same(values[i], pf_adopt_value(pool, record->values[i])));
}

/* Every row comes back once, in order, and equal ones in their order of arrival. */
static void check_sort(enum pattern pattern, uint64_t count, size_t memory)
{
    struct pf_store *store = pf_store_new((struct pf_spill){memory, "."});
    struct pf_table *table = pf_table_new(store);
    struct pf_pool *pool = pf_pool_new();
    struct pf_buffer payload = {0};
    struct pf_value values[3];
    for (uint64_t number = 0; number < count; number++, payload.size = 0) {
        struct pf_record record = record_of(pool, number, values);
        pf_append(&payload, PF_PAYLOAD_OF(number));
        pf_append_repeated(&payload, (char)number, size_of(number) - sizeof number);
        pf_table_add(table, key_of(pattern, number), pf_buffer_slice(&payload), &record);
    }
    for (enum pf_table_reading reading = PF_TABLE_READ_AGAIN; reading <= PF_TABLE_READ_ONCE;
         reading++) {
        uint64_t seen = 0, last = 0, number;
        pf_table_rewind(table, reading);
        for (const struct pf_table_row *row; (row = pf_table_next(table)); seen++, last = number) {
            struct pf_record record;
            unsigned shared;
            number = PF_PAYLOAD_AS(uint64_t, row->payload);
            CHECK(compare(key_of(pattern, number), row->key, &shared) == 0 &&
                  row->payload.size == size_of(number));
            int order = compare(key_of(pattern, last), row->key, &shared);
            CHECK(!seen || order < 0 || (order == 0 && last < number));
            CHECK(row->shared == (seen ? shared : 0));
            pf_table_record(table, &record);
            check_record(pool, number, &record);
        }
        CHECK(seen == count);
    }
    free(payload.bytes);
    pf_pool_free(pool);
    pf_table_free(table);
    pf_store_free(store);
}

/* So many runs on disk that it takes two passes to merge them. */
static void check_many_runs(void)
{
    enum { RUNS = 600 };
    struct pf_store *store = pf_store_new((struct pf_spill){256 << 10, "."});
    struct pf_table *table = pf_table_new(store);
    struct pf_buffer payload = {0};
    for (int64_t run = 0; run < RUNS; run++, payload.size = 0) {
        pf_append_repeated(&payload, (char)run, PF_BATCH_BYTES);
        pf_table_add(table, (struct pf_table_key){.middle = -(run / 2)}, pf_buffer_slice(&payload),
                     NULL);
    }
    pf_table_rewind(table, PF_TABLE_READ_ONCE);
    for (int64_t run = RUNS - 1; run >= 0; run--) {
        const struct pf_table_row *row = pf_table_next(table);
        CHECK(row && row->key.middle == -(run / 2) &&
              row->payload.bytes[PF_BATCH_BYTES - 1] == (char)(run ^ 1));
    }
    CHECK(!pf_table_next(table));
    free(payload.bytes);
    pf_table_free(table);
    pf_store_free(store);
}

struct checker {
    struct pf_consumer consumer;
    struct pf_pool *pool;
    uint64_t count;
};

static void check_next(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct checker *checker = (struct checker *)consumer;
    check_record(checker->pool, checker->count++, record);
}

static void check_backlog(void)
{
    enum { COUNT = 5 * PF_BATCH_ROWS + 1 };
    struct pf_store *store = pf_store_new((struct pf_spill){512 << 10, "."});
    struct checker checker = {{.put = check_next}, pf_pool_new(), 0};
    struct pf_backlog backlog;
    struct pf_value values[3];
    pf_backlog_init(&backlog, store, NULL);
    for (uint64_t number = 0; number < COUNT; number++) {
        struct pf_record record = record_of(checker.pool, number, values);
        pf_put(&backlog.consumer, &record);
    }
    pf_backlog_flush(&backlog, &checker.consumer);
    pf_backlog_flush(&backlog, &checker.consumer);
    CHECK(checker.count == COUNT);
    pf_backlog_release(&backlog);
    pf_pool_free(checker.pool);
    pf_store_free(store);
}

static void check_disk_map(void)
{
    enum { COUNT = 100000 };
    struct pf_disk_map *map = pf_disk_map_new((struct pf_spill){2 << 20, "."});
    struct pf_buffer text = {0};
    struct pf_slice found;
    for (uint64_t number = 0; number < 2 * COUNT; number++, text.size = 0) {
        pf_append_format(&text, "%0*llu", (int)(number % 70), (unsigned long long)number);
        pf_disk_map_add(map, pf_hash_mix(number % COUNT, 1), pf_buffer_slice(&text));
    }
    for (uint64_t number = COUNT; number < 2 * COUNT; number++, text.size = 0) {
        pf_append_format(&text, "%0*llu", (int)(number % 70), (unsigned long long)number);
        CHECK(pf_disk_map_find(map, pf_hash_mix(number % COUNT, 1), &found));
        CHECK(pf_slice_equal(found, pf_buffer_slice(&text)));
    }
    CHECK(!pf_disk_map_find(map, pf_hash_mix(COUNT, 1), &found));
    pf_disk_map_free(map);
    free(text.bytes);
}

int main(void)
{
    for (enum pattern pattern = 0; pattern < PATTERNS; pattern++) {
        pf_set_threads(1 + pattern % 3);
        check_sort(pattern, 0, 1 << 20);
        check_sort(pattern, 1000, 1 << 20);
        check_sort(pattern, 4 * PF_BATCH_ROWS + 5, pattern % 2 ? 1 << 20 : 64 << 20);
    }
    check_many_runs();
    check_backlog();
    check_disk_map();
    return 0;
}
