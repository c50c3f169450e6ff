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
 * bits the prefixes have: 0 if no column differs. */
static unsigned make_items(const struct sorting *sorting, const uint32_t *rows, size_t count,
                           uint64_t *items)
{
    unsigned used = 0;
    for (size_t i = 0; i < count; i++)
        items[i] = rows[i];
    for (size_t column = 0; column < sorting->column_count && used < PREFIX_BITS; column++) {
        const int64_t *cells = sorting->columns[column];
        int64_t least = INT64_MAX, most = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            least = PF_MIN(least, cells[rows[i]]);
            most = PF_MAX(most, cells[rows[i]]);
        }
        if (least == most)
            continue;
        unsigned spare = (unsigned)__builtin_clzll((uint64_t)most - (uint64_t)least);
        for (size_t i = 0; i < count; i++)
            items[i] |= ((uint64_t)cells[rows[i]] - (uint64_t)least) << spare >> used &
                        ~(uint64_t)UINT32_MAX;
        used += 64 - spare;
    }
    return used;
}

PF_INLINE size_t digit_of(uint64_t item, size_t digit)
{
    return item >> (PREFIX_BITS + digit * DIGIT_BITS) & (DIGIT_VALUES - 1);
}

/* `items` has room for twice the count. Returns the half in which they end up. */
static uint64_t *radix_sort(uint64_t *items, size_t count)
{
    uint32_t starts[DIGITS][DIGIT_VALUES] = {0};
    uint64_t *spare = items + count;
    bool falls = false;
    for (size_t i = 1; i < count && !falls; i++)
        falls = items[i] < items[i - 1];
    for (size_t i = 0; falls && i < count; i++) {
        starts[0][digit_of(items[i], 0)]++;
        starts[1][digit_of(items[i], 1)]++;
        starts[2][digit_of(items[i], 2)]++;
    }
    for (size_t digit = 0; falls && digit < DIGITS; digit++) {
        if (starts[digit][digit_of(items[0], digit)] == count)
            continue;
        for (uint32_t value = 0, total = 0; value < DIGIT_VALUES; value++) {
            total += starts[digit][value];
            starts[digit][value] = total - starts[digit][value];
        }
        for (size_t i = 0; i < count; i++)
            spare[starts[digit][digit_of(items[i], digit)]++] = items[i];
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

/* Each level of recursion takes 32 bits off a key of at most 256. */
static void sort(const struct sorting *sorting, uint32_t *rows, size_t count)
{
    uint64_t *room =
        count < WORTH_A_RADIX_SORT ? NULL : pf_reallocate(NULL, 2 * count, sizeof *room);
    if (room && make_items(sorting, rows, count, room)) {
        const uint64_t *items = radix_sort(room, count);
        for (size_t first = 0, end; first < count; first = end) {
            rows[first] = (uint32_t)items[first];
            for (end = first + 1; end < count && !((items[end] ^ items[first]) >> PREFIX_BITS);
                 end++)
                rows[end] = (uint32_t)items[end];
            if (end - first > FEW_ROWS)
                sort(sorting, rows + first, end - first);
            else
                insertion_sort(sorting, rows + first, end - first);
        }
    } else if (!room || sorting->text_ids) {
        qsort_r(rows, count, sizeof *rows, compare_for_qsort, (void *)sorting);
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
    sort(&sorting, rows, count);
    if (!pf_builder_uses(builder, PF_COLUMN_WEIGHT))
        pf_builder_fill(builder, PF_COLUMN_WEIGHT,
                        (int64_t)(pf_builder_size(builder) / builder->count));
    return pf_builder_seal_rows(builder, rows, count);
}

struct pf_batch *pf_sort_batch(struct pf_builder *builder, const struct pf_key_columns *key)
{
    uint32_t *rows = pf_reallocate(NULL, builder->count, sizeof *rows);
    for (size_t row = 0; row < builder->count; row++)
        rows[row] = (uint32_t)row;
    struct pf_batch *batch = pf_sort_rows(builder, key, rows, builder->count);
    pf_builder_clear(builder);
    free(rows);
    return batch;
}
