/* A radix sort on a prefix: the first 32 bits of the key in which the rows differ at all. Rows with
 * equal prefixes are then sorted among themselves in the same way. */
#include "table/sort.h"

enum { PREFIX_BITS = 32, DIGITS = 3, DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };
enum { FEW_ROWS = 12, WORTH_A_RADIX_SORT = 192 };

struct sorting {
    const int64_t *columns[PF_KEY_COLUMNS];
    size_t column_count;
    const int64_t *text_ids; /* NULL if the keys have no texts */
    struct pf_entries texts;
};

PF_INLINE int compare(const struct sorting *sorting, uint32_t a, uint32_t b)
{
    for (size_t i = 0; i < sorting->column_count; i++)
        if (sorting->columns[i][a] != sorting->columns[i][b])
            return sorting->columns[i][a] < sorting->columns[i][b] ? -1 : 1;
    const int64_t *ids = sorting->text_ids;
    int order = ids ? pf_slice_compare(pf_entry(&sorting->texts, (size_t)ids[a]),
                                       pf_entry(&sorting->texts, (size_t)ids[b]))
                    : 0;
    return order ? order : PF_COMPARE(a, b);
}

static int compare_for_qsort(const void *a, const void *b, void *sorting)
{
    return compare(sorting, *(const uint32_t *)a, *(const uint32_t *)b);
}

PF_INLINE void insertion_sort(const struct sorting *sorting, uint32_t *rows, size_t count)
{
    for (size_t i = 1, at; i < count; i++) {
        uint32_t row = rows[i];
        for (at = i; at && compare(sorting, row, rows[at - 1]) < 0; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
}

/* Gives each item a row in its low half, and that row's prefix in its high half. Returns how many
 * bits the prefixes have: 0 if no column differs. `lead` gets those of the first that does. `rows`
 * is NULL for all. */
PF_INLINE unsigned make_items(const struct sorting *sorting, const uint32_t *rows, size_t count,
                              uint64_t *restrict items, unsigned *lead)
{
    unsigned used = 0;
    for (size_t i = 0; i < count; i++)
        items[i] = rows ? rows[i] : i;
    for (size_t column = 0; column < sorting->column_count && used < PREFIX_BITS; column++) {
        const int64_t *cells = sorting->columns[column];
        int64_t least = INT64_MAX, most = INT64_MIN;
        PF_UNROLL
        for (size_t i = 0; i < count; i++) {
            least = PF_MIN(least, cells[rows ? rows[i] : i]);
            most = PF_MAX(most, cells[rows ? rows[i] : i]);
        }
        if (least == most)
            continue;
        unsigned spare = (unsigned)__builtin_clzll((uint64_t)most - (uint64_t)least);
        PF_UNROLL
        for (size_t i = 0; i < count; i++)
            items[i] |= ((uint64_t)cells[rows ? rows[i] : i] - (uint64_t)least) << spare >> used &
                        ~(uint64_t)UINT32_MAX;
        *lead = used ? *lead : 64 - spare;
        used += 64 - spare;
    }
    return used;
}

PF_INLINE size_t digit_of(uint64_t item, unsigned shift)
{
    return item >> shift & (DIGIT_VALUES - 1);
}

/* One pass of a counting sort. Returns where the items are then: in `items`, or in `spare`. */
PF_INLINE uint64_t *sort_by_digit(uint64_t *items, uint64_t *spare, size_t count, unsigned digit,
                                  uint32_t *starts)
{
    if (starts[digit_of(items[0], digit)] == count)
        return items;
    for (uint32_t value = 0, total = 0; value < DIGIT_VALUES; value++) {
        total += starts[value];
        starts[value] = total - starts[value];
    }
    PF_UNROLL
    for (size_t i = 0; i < count; i++)
        spare[starts[digit_of(items[i], digit)]++] = items[i];
    return spare;
}

/* Whether the items of each digit are in order among themselves, as the events of each thread often
 * are. Counts them meanwhile. */
static bool rise_by_digit(const uint64_t *items, size_t count, unsigned shift, uint32_t *counts)
{
    uint64_t last[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t digit = digit_of(items[i], shift);
        if (items[i] < last[digit])
            return false;
        last[digit] = items[i];
        counts[digit]++;
    }
    return true;
}

/* `room` is twice the count, and starts with the items. Returns the half in which they end up. */
static uint64_t *radix_sort(uint64_t *room, size_t count, unsigned lead)
{
    enum { LOW = PREFIX_BITS, MIDDLE = LOW + DIGIT_BITS, HIGH = MIDDLE + DIGIT_BITS };
    uint32_t starts[DIGITS + 1][DIGIT_VALUES] = {0};
    unsigned top = 64 - PF_MIN(lead, DIGIT_BITS);
    if (rise_by_digit(room, count, top, starts[DIGITS]))
        return sort_by_digit(room, room + count, count, top, starts[DIGITS]);
    PF_UNROLL
    for (size_t i = 0; i < count; i++) {
        uint64_t item = room[i];
        starts[0][digit_of(item, LOW)]++;
        starts[1][digit_of(item, MIDDLE)]++;
        starts[2][digit_of(item, HIGH)]++;
    }
    uint64_t *items = sort_by_digit(room, room + count, count, LOW, starts[0]);
    items = sort_by_digit(items, items == room ? room + count : room, count, MIDDLE, starts[1]);
    return sort_by_digit(items, items == room ? room + count : room, count, HIGH, starts[2]);
}

/* Sorts `rows`, which with `are_all` need not be set. Each level of recursion takes 32 bits off a
 * key of at most 256. */
static void sort(const struct sorting *sorting, uint32_t *rows, size_t count, bool are_all)
{
    uint64_t *room = pf_reallocate(NULL, 2 * count, sizeof *room);
    unsigned lead = 1, bits = are_all ? make_items(sorting, NULL, count, room, &lead)
                                      : make_items(sorting, rows, count, room, &lead);
    const uint64_t *items = count < WORTH_A_RADIX_SORT ? room : radix_sort(room, count, lead);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)items[i];
    if (count < WORTH_A_RADIX_SORT || (!bits && sorting->text_ids))
        qsort_r(rows, count, sizeof *rows, compare_for_qsort, (void *)sorting);
    for (size_t end = 1; bits && count >= WORTH_A_RADIX_SORT && end < count; end++) {
        if (PF_LIKELY((items[end] ^ items[end - 1]) >> PREFIX_BITS))
            continue;
        size_t first = end - 1;
        while (end < count && !((items[end] ^ items[first]) >> PREFIX_BITS))
            end++;
        if (end - first > FEW_ROWS)
            sort(sorting, rows + first, end - first, false);
        else
            insertion_sort(sorting, rows + first, end - first);
    }
    free(room);
}

struct pf_batch *pf_sort_rows(struct pf_builder *builder, const struct pf_key_columns *key,
                              uint32_t *rows, size_t count)
{
    struct sorting sorting = {.texts = pf_dict_entries(&builder->dicts[PF_COLUMN_TEXT])};
    for (size_t i = 0; i < PF_KEY_COLUMNS; i++)
        if (pf_builder_uses(builder, key->items[i]) && (!i || key->items[i] != key->items[i - 1]))
            sorting.columns[sorting.column_count++] = pf_builder_column(builder, key->items[i]);
    if (pf_builder_uses(builder, PF_COLUMN_TEXT))
        sorting.text_ids = pf_builder_column(builder, PF_COLUMN_TEXT);
    sort(&sorting, rows, count, count == builder->count);
    if (!pf_builder_uses(builder, PF_COLUMN_WEIGHT))
        pf_builder_fill(builder, PF_COLUMN_WEIGHT,
                        (int64_t)(pf_builder_size(builder) / builder->count));
    return pf_builder_seal_rows(builder, rows, count);
}

struct pf_batch *pf_sort_batch(struct pf_builder *builder, const struct pf_key_columns *key)
{
    uint32_t *rows = pf_reallocate(NULL, builder->count, sizeof *rows);
    struct pf_batch *batch = pf_sort_rows(builder, key, rows, builder->count);
    pf_builder_clear(builder);
    free(rows);
    return batch;
}
