#include "table/old_batch.h"

enum { INSERTION_LIMIT = 8 };

static bool tie_precedes(const struct pf_item_batch *batch, const struct pf_entry *a,
                         const struct pf_entry *b)
{
    struct pf_item first = pf_item_batch_item(batch, a), second = pf_item_batch_item(batch, b);
    int order = pf_item_compare(&first, &second, batch->break_tie);
    return order ? order < 0 : a->offset < b->offset;
}

PF_INLINE bool precedes(const struct pf_item_batch *batch, const struct pf_entry *a,
                        const struct pf_entry *b)
{
    if (PF_UNLIKELY(a->key.middle == b->key.middle && a->key.major == b->key.major))
        return tie_precedes(batch, a, b);
    return pf_key_front(&a->key) < pf_key_front(&b->key);
}

static bool is_sorted(const struct pf_item_batch *batch)
{
    const struct pf_entry *entries = batch->entries.items;
    for (size_t i = 1; i < batch->entries.count; i++)
        if (precedes(batch, &entries[i], &entries[i - 1]))
            return false;
    return true;
}

/* A counting sort. Majors far above the least share the last bucket. */
static void group_by_major(struct pf_item_batch *batch)
{
    struct pf_entry *from = batch->entries.items, *to = batch->spare.items;
    size_t count = batch->entries.count;
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = PF_MIN(least, from[i].key.major);
        most = PF_MAX(most, from[i].key.major);
    }
    size_t last = PF_MIN(most - least, 2 * count);
    if (!last)
        return;
    PF_RESERVE(batch->starts, last + 2);
    uint32_t *starts = memset(batch->starts.items, 0, (last + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[PF_MIN(from[i].key.major - least, last) + 1]++;
    for (size_t i = 1; i <= last; i++)
        starts[i] += starts[i - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[PF_MIN(from[i].key.major - least, last)]++] = from[i];
    memcpy(from, to, count * sizeof *from);
}

/* Knuth's stack sort, from the back. It turns the order in which calls return into the order in
 * which they start, and leaves sorted entries as they are. */
static void unwind(struct pf_item_batch *batch)
{
    struct pf_entry *entries = batch->entries.items, *bottom = batch->spare.items, *top = bottom;
    struct pf_entry *placed = entries + batch->entries.count;
    for (const struct pf_entry *next = placed; next-- > entries; *top++ = *next)
        while (top > bottom && precedes(batch, next, top - 1))
            *--placed = *--top;
    while (top > bottom)
        *--placed = *--top;
}

static void insertion_sort(const struct pf_item_batch *batch, struct pf_entry *entries,
                           size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct pf_entry entry = entries[i];
        size_t place = i;
        for (; place && precedes(batch, &entry, &entries[place - 1]); place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

static void merge(const struct pf_item_batch *batch, struct pf_entry *to,
                  const struct pf_entry *right, const struct pf_entry *right_end)
{
    if (!precedes(batch, right, right - 1))
        return;
    while (precedes(batch, to, right))
        to++;
    size_t count = (size_t)(right - to);
    const struct pf_entry *left = memcpy(batch->spare.items, to, count * sizeof *to);
    const struct pf_entry *left_end = left + count;
    while (left < left_end && right < right_end) {
        bool takes_right = precedes(batch, right, left);
        const struct pf_entry *sides[] = {left, right}; /* an index, where a branch would miss */
        *to++ = *sides[takes_right];
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, left, (size_t)(left_end - left) * sizeof *to);
}

static void merge_sort(const struct pf_item_batch *batch)
{
    struct pf_entry *entries = batch->entries.items;
    size_t count = batch->entries.count;
    for (size_t at = 0; at < count; at += INSERTION_LIMIT)
        insertion_sort(batch, entries + at, PF_MIN(count - at, INSERTION_LIMIT));
    for (size_t width = INSERTION_LIMIT; width < count; width *= 2)
        for (size_t at = 0; at + width < count; at += 2 * width)
            merge(batch, entries + at, entries + at + width,
                  entries + PF_MIN(at + 2 * width, count));
}

void pf_item_batch_sort(struct pf_item_batch *batch)
{
    if (is_sorted(batch))
        return;
    PF_RESERVE(batch->spare, batch->entries.count);
    group_by_major(batch);
    if (is_sorted(batch))
        return;
    unwind(batch);
    if (!is_sorted(batch))
        merge_sort(batch);
}

void pf_item_batch_release(struct pf_item_batch *batch)
{
    free(batch->entries.items);
    free(batch->spare.items);
    free(batch->starts.items);
    free(batch->payloads.bytes);
}
