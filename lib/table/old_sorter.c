#include "table/old_sorter.h"

#include "base/varint.h"

/* Sorted items in pages. Each is its payload's size, its key as the change from the key before,
 * and the payload. */
struct pf_sorted_run {
    PF_LIST(struct pf_page) pages;
    size_t dropped; /* pages at the front that are gone */
    struct pf_key last_key;
};

struct cursor {
    struct pf_item item;
    const char *at, *end;
    struct pf_sorted_run *run;
    size_t next_page;
    struct pf_buffer loaded;
};

struct pf_merge {
    struct pf_sorter *sorter;
    enum pf_reading reading;
    struct cursor *cursors;
    size_t cursor_count;
    struct cursor **heap;
    size_t heap_size;
    bool first_is_taken; /* the item of the heap's first cursor */
};

enum { MAJOR_CHANGES = 1, HEADER_ROOM = 4 * PF_VARINT_MAX };

static void store_page(struct pf_sorter *sorter, struct pf_sorted_run *run)
{
    if (sorter->page.size)
        PF_PUSH(run->pages) = pf_spool_store(sorter->spool, pf_buffer_slice(&sorter->page));
    sorter->page.size = 0;
}

PF_INLINE char *write_item(char *at, const struct pf_item *item, struct pf_key *last)
{
    bool major_changes = item->key.major != last->major;
    at = pf_put_small_varint(at, item->payload.size << 1 | major_changes);
    if (major_changes)
        at = pf_put_private_varint(at, item->key.major - last->major);
    at = pf_put_private_varint(at, pf_zigzag(item->key.middle - last->middle));
    at = pf_put_private_varint(at, pf_zigzag(item->key.minor - last->minor));
    pf_copy_with_slack(at, item->payload);
    *last = item->key;
    return at + item->payload.size;
}

static void write_items(struct pf_sorter *sorter, struct pf_sorted_run *run,
                        const struct pf_item *item, const struct pf_item *end)
{
    struct pf_buffer *page = &sorter->page;
    struct pf_key last = run->last_key;
    while (item < end) {
        /* The first item may be of any size. The rest must fit. */
        char *at = pf_buffer_room(page, PF_PAGE_SIZE + HEADER_ROOM + item->payload.size);
        const char *full = page->bytes + PF_PAGE_SIZE;
        do
            at = write_item(at, item++, &last);
        while (item < end && (ptrdiff_t)item->payload.size < full - at);
        page->size = (size_t)(at - page->bytes);
        if (item < end || page->size >= PF_PAGE_SIZE)
            store_page(sorter, run);
    }
    run->last_key = last;
}

static void drop_pages(struct pf_spool *spool, struct pf_sorted_run *run, size_t until)
{
    while (run->dropped < until)
        pf_spool_drop(spool, run->pages.items[run->dropped++]);
}

static void release_run(struct pf_spool *spool, struct pf_sorted_run *run)
{
    drop_pages(spool, run, run->pages.count);
    free(run->pages.items);
}

static bool turn_page(const struct pf_merge *merge, struct cursor *cursor)
{
    struct pf_spool *spool = merge->sorter->spool;
    struct pf_sorted_run *run = cursor->run;
    if (merge->reading == PF_READ_ONCE)
        drop_pages(spool, run, cursor->next_page);
    if (cursor->next_page == run->pages.count) {
        free(cursor->loaded.bytes);
        cursor->loaded = (struct pf_buffer){0};
        return false;
    }
    struct pf_slice page =
        pf_spool_load(spool, run->pages.items[cursor->next_page++], &cursor->loaded);
    cursor->at = page.bytes;
    cursor->end = page.bytes + page.size;
    return true;
}

/* `item` holds the key before. */
PF_INLINE const char *read_item(const char *at, struct pf_item *item)
{
    uint64_t header = pf_get_small_varint(&at);
    if (header & MAJOR_CHANGES)
        item->key.major += pf_get_varint(&at);
    item->key.middle += pf_unzigzag(pf_get_varint(&at));
    item->key.minor += pf_unzigzag(pf_get_varint(&at));
    item->payload = (struct pf_slice){at, header >> 1};
    return at + (header >> 1);
}

static bool advance(const struct pf_merge *merge, struct cursor *cursor)
{
    if (cursor->at == cursor->end && !turn_page(merge, cursor))
        return false;
    cursor->at = read_item(cursor->at, &cursor->item);
    return true;
}

PF_INLINE bool precedes(const struct pf_merge *merge, const struct cursor *a,
                        const struct cursor *b)
{
    const struct pf_key *first = &a->item.key, *second = &b->item.key;
    if (PF_LIKELY(first->middle != second->middle || first->major != second->major))
        return pf_key_front(first) < pf_key_front(second);
    int order = pf_item_compare(&a->item, &b->item, merge->sorter->batch.break_tie);
    return order ? order < 0 : a < b;
}

/* The heap's root has one child, so that a run that goes on winning costs one comparison an item.
 */
PF_INLINE void sift_down(struct pf_merge *merge, size_t place)
{
    struct cursor **heap = merge->heap, *cursor = heap[place];
    for (size_t child = PF_MAX(2 * place, 1); child < merge->heap_size; child = 2 * place) {
        if (place && child + 1 < merge->heap_size)
            child += precedes(merge, heap[child + 1], heap[child]);
        if (precedes(merge, cursor, heap[child]))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = cursor;
}

static struct pf_merge *merge_open(struct pf_sorter *sorter, struct pf_sorted_run *runs,
                                   size_t count, enum pf_reading reading)
{
    struct pf_merge *merge = PF_NEW(struct pf_merge);
    *merge = (struct pf_merge){.sorter = sorter,
                               .reading = reading,
                               .cursors = pf_allocate(count, sizeof(struct cursor)),
                               .cursor_count = count,
                               .heap = pf_allocate(count, sizeof(struct cursor *))};
    for (size_t i = 0; i < count; i++) {
        merge->cursors[i].run = &runs[i];
        if (advance(merge, &merge->cursors[i]))
            merge->heap[merge->heap_size++] = &merge->cursors[i];
    }
    for (size_t place = merge->heap_size; place-- > 0;)
        sift_down(merge, place);
    return merge;
}

/* Takes the first run's items for as long as they plainly precede those of the second. */
PF_INLINE struct pf_item *take_streak(struct pf_merge *merge, struct pf_item *to,
                                      const struct pf_item *limit)
{
    struct cursor *first = merge->heap[0];
    pf_uint rival = merge->heap_size > 1 ? pf_key_front(&merge->heap[1]->item.key) : ~(pf_uint)0;
    struct pf_item item = first->item;
    const char *at = first->at, *end = first->end;
    do {
        *to++ = item;
        if (PF_UNLIKELY(at == end || to == limit)) {
            merge->first_is_taken = true;
            break;
        }
        at = read_item(at, &item);
    } while (pf_key_front(&item.key) < rival);
    first->item = item;
    first->at = at;
    return to;
}

/* Stops where a page must be turned, so that the items stay valid. Returns their end. */
static struct pf_item *merge_into(struct pf_merge *merge, struct pf_item *to,
                                  const struct pf_item *limit)
{
    if (merge->first_is_taken && !advance(merge, merge->heap[0]))
        merge->heap[0] = merge->heap[--merge->heap_size];
    merge->first_is_taken = false;
    while (merge->heap_size && !merge->first_is_taken) {
        sift_down(merge, 0);
        to = take_streak(merge, to, limit);
    }
    return to;
}

static void merge_close(struct pf_merge *merge)
{
    if (!merge)
        return;
    for (size_t i = 0; i < merge->cursor_count; i++)
        free(merge->cursors[i].loaded.bytes);
    free(merge->cursors);
    free(merge->heap);
    free(merge);
}

static struct pf_sorted_run merge_runs(struct pf_sorter *sorter, struct pf_sorted_run *runs,
                                       size_t count)
{
    struct pf_sorted_run merged = {0};
    struct pf_merge *merge = merge_open(sorter, runs, count, PF_READ_ONCE);
    struct pf_item *ready = sorter->ready;
    for (struct pf_item *end; (end = merge_into(merge, ready, ready + PF_READY_ITEMS)) > ready;)
        write_items(sorter, &merged, ready, end);
    store_page(sorter, &merged);
    merge_close(merge);
    for (size_t i = 0; i < count; i++)
        release_run(sorter->spool, &runs[i]);
    return merged;
}

/* Merges neighbours, for stability, and no more of them than it takes. */
static void limit_runs(struct pf_sorter *sorter, size_t fan_in)
{
    while (sorter->runs.count > fan_in) {
        struct pf_sorted_run *runs = sorter->runs.items;
        size_t kept = 0, total = sorter->runs.count, excess = total - fan_in;
        for (size_t at = 0, count; at < total; at += count, excess -= count - 1) {
            count = PF_MIN(PF_MIN(excess + 1, fan_in), total - at);
            runs[kept++] = count > 1 ? merge_runs(sorter, runs + at, count) : runs[at];
        }
        sorter->runs.count = kept;
    }
}

static bool continues_last_run(const struct pf_sorter *sorter)
{
    return sorter->runs.count && pf_key_front(&PF_LAST(sorter->runs).last_key) <
                                     pf_key_front(&sorter->batch.entries.items[0].key);
}

void pf_sorter_store_batch(struct pf_sorter *sorter)
{
    struct pf_item_batch *batch = &sorter->batch;
    pf_item_batch_sort(batch);
    if (!continues_last_run(sorter))
        PF_PUSH(sorter->runs) = (struct pf_sorted_run){0};
    struct pf_sorted_run *run = &PF_LAST(sorter->runs);
    for (sorter->next_entry = 0; pf_sorter_refill(sorter);)
        write_items(sorter, run, sorter->next, sorter->end);
    store_page(sorter, run);
    batch->entries.count = batch->payloads.size = sorter->next_entry = 0;
}

struct pf_sorter *pf_sorter_new(struct pf_spool *spool, pf_tie_breaker *break_tie)
{
    struct pf_sorter *sorter = PF_NEW(struct pf_sorter);
    sorter->spool = spool;
    sorter->batch.break_tie = break_tie;
    return sorter;
}

void pf_sorter_clear(struct pf_sorter *sorter)
{
    merge_close(sorter->merge);
    sorter->merge = NULL;
    while (sorter->runs.count)
        release_run(sorter->spool, &sorter->runs.items[--sorter->runs.count]);
    sorter->batch.entries.count = sorter->batch.payloads.size = 0;
    sorter->payload_start = sorter->next_entry = 0;
}

void pf_sorter_free(struct pf_sorter *sorter)
{
    pf_sorter_clear(sorter);
    pf_item_batch_release(&sorter->batch);
    free(sorter->runs.items);
    free(sorter->page.bytes);
    free(sorter);
}

void pf_sorter_rewind(struct pf_sorter *sorter, enum pf_reading reading)
{
    if (sorter->runs.count) {
        if (sorter->batch.entries.count)
            pf_sorter_store_batch(sorter);
        merge_close(sorter->merge);
        limit_runs(sorter, pf_spool_fan_in(sorter->spool));
        sorter->merge = merge_open(sorter, sorter->runs.items, sorter->runs.count, reading);
    } else if (sorter->next_entry == 0) { /* else it has been read, and so sorted */
        pf_item_batch_sort(&sorter->batch);
    }
    sorter->next_entry = 0;
    sorter->next = sorter->end;
}

static struct pf_item *take_entries(struct pf_sorter *sorter, struct pf_item *to, size_t room)
{
    struct pf_item_batch batch = sorter->batch;
    size_t from = sorter->next_entry, until = PF_MIN(from + room, batch.entries.count);
    for (size_t i = from; i < until; i++)
        *to++ = pf_item_batch_item(&batch, &batch.entries.items[i]);
    sorter->next_entry = until;
    return to;
}

bool pf_sorter_refill(struct pf_sorter *sorter)
{
    struct pf_item *ready = sorter->ready;
    sorter->next = ready;
    sorter->end = sorter->merge ? merge_into(sorter->merge, ready, ready + PF_READY_ITEMS)
                                : take_entries(sorter, ready, PF_READY_ITEMS);
    return sorter->end > ready;
}
