#include "check.h"
#include "table/disk_map.h"
#include "table/old_sorter.h"

enum pattern { RANDOM, RISING, FALLING, FEW_KEYS, PATTERNS };

static struct pf_key key_of(enum pattern pattern, uint64_t number)
{
    uint64_t seed = number * 3;
    if (pattern == RANDOM)
        return (struct pf_key){random_below(&seed, UINT64_MAX) >> number % 64,
                               random_below(&seed, UINT64_MAX), number % 3};
    if (pattern == FEW_KEYS)
        return (struct pf_key){random_below(&seed, 3), random_below(&seed, 2),
                               random_below(&seed, 2)};
    return (struct pf_key){0, pattern == RISING ? number : ~number, 0};
}

static size_t size_of(uint64_t number)
{
    return sizeof number + (number % 50021 == 7 ? 100000 : number % 9);
}

/* Every item comes back once, in order, and equal ones in their order of arrival. */
static void check_sort(enum pattern pattern, uint64_t count, size_t memory)
{
    struct pf_spool *spool = pf_spool_new((struct pf_spill){memory, "."});
    struct pf_sorter *sorter = pf_sorter_new(spool, NULL);
    for (uint64_t number = 0; number < count; number++) {
        pf_append(pf_sorter_begin(sorter), (struct pf_slice){(const char *)&number, sizeof number});
        pf_append_repeated(pf_sorter_begin(sorter), (char)number, size_of(number) - sizeof number);
        pf_sorter_add(sorter, key_of(pattern, number));
    }
    for (enum pf_reading reading = PF_READ_AGAIN_LATER; reading <= PF_READ_ONCE; reading++) {
        struct pf_item last = {0};
        uint64_t seen = 0, last_number = 0, number;
        pf_sorter_rewind(sorter, reading);
        for (const struct pf_item *item; (item = pf_sorter_next(sorter));
             seen++, last = *item, last_number = number) {
            memcpy(&number, item->payload.bytes, sizeof number);
            struct pf_item expected = {key_of(pattern, number), {0}};
            int order = pf_item_compare(&last, item, NULL);
            CHECK(pf_item_compare(&expected, item, NULL) == 0 &&
                  item->payload.size == size_of(number));
            CHECK(!seen || order < 0 || (order == 0 && last_number < number));
        }
        CHECK(seen == count);
    }
    pf_sorter_free(sorter);
    pf_spool_free(spool);
}

/* So many runs that they cannot all be read at once. */
static void check_many_runs(void)
{
    enum { RUNS = 300 };
    struct pf_spool *spool = pf_spool_new((struct pf_spill){1 << 20, "."});
    struct pf_sorter *sorter = pf_sorter_new(spool, NULL);
    for (uint64_t run = RUNS; run-- > 0;) {
        pf_append_repeated(pf_sorter_begin(sorter), (char)run, PF_ITEM_BATCH_BYTES + 1);
        pf_sorter_add(sorter, (struct pf_key){.middle = run});
    }
    pf_sorter_rewind(sorter, PF_READ_ONCE);
    for (uint64_t run = 0; run < RUNS; run++) {
        const struct pf_item *item = pf_sorter_next(sorter);
        CHECK(item && item->key.middle == run &&
              item->payload.bytes[PF_ITEM_BATCH_BYTES] == (char)run);
    }
    CHECK(!pf_sorter_next(sorter));
    pf_sorter_free(sorter);
    pf_spool_free(spool);
}

static void check_ledger(void)
{
    enum { COUNT = 100000 };
    struct pf_disk_map *ledger = pf_disk_map_new((struct pf_spill){2 << 20, "."});
    struct pf_buffer text = {0};
    struct pf_slice found;
    for (uint64_t number = 0; number < 2 * COUNT; number++, text.size = 0) {
        pf_append_format(&text, "%0*llu", (int)(number % 70), (unsigned long long)number);
        pf_disk_map_add(ledger, pf_hash_mix(number % COUNT, 1), pf_buffer_slice(&text));
    }
    for (uint64_t number = COUNT; number < 2 * COUNT; number++, text.size = 0) {
        pf_append_format(&text, "%0*llu", (int)(number % 70), (unsigned long long)number);
        CHECK(pf_disk_map_find(ledger, pf_hash_mix(number % COUNT, 1), &found));
        CHECK(pf_slice_equal(found, pf_buffer_slice(&text)));
    }
    CHECK(!pf_disk_map_find(ledger, pf_hash_mix(COUNT, 1), &found));
    pf_disk_map_free(ledger);
    free(text.bytes);
}

int main(void)
{
    for (enum pattern pattern = 0; pattern < PATTERNS; pattern++) {
        check_sort(pattern, 0, 1 << 20);
        check_sort(pattern, 1000, 1 << 20);
        check_sort(pattern, 4 * PF_BATCH_ITEMS + 5, pattern % 2 ? 1 << 20 : 64 << 20);
    }
    check_many_runs();
    check_ledger();
    return 0;
}
