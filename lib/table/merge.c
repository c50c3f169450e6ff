#include "table/merge.h"

struct cursor {
    pf_sorted_run *run;
    size_t next_page;
    struct pf_batch *batch;
    size_t row;
};

/* A row of a run. The first two words of its key decide nearly every comparison. */
struct head {
    pf_int front;
    struct cursor *cursor;
};

struct pf_merge {
    struct pf_store *store;
    const struct pf_key_columns *key;
    bool drops_pages;
    struct pf_batch *finished; /* that of the last piece, if its cursor has left it */
    struct cursor *cursors;
    size_t count;
    struct head heap[];
};

PF_INLINE pf_int front_of(const struct pf_merge *merge, const struct pf_batch *batch, size_t row)
{
    return (
        pf_int)((pf_uint)pf_batch_cell(batch, merge->key->items[0], row) << 64 |
                ((uint64_t)pf_batch_cell(batch, merge->key->items[1], row) ^ UINT64_C(1) << 63));
}

PF_NOINLINE bool rest_precedes(const struct pf_merge *merge, const struct cursor *a, size_t a_row,
                               const struct cursor *b)
{
    for (size_t i = 2; i < PF_KEY_COLUMNS; i++) {
        int64_t a_cell = pf_batch_cell(a->batch, merge->key->items[i], a_row),
                b_cell = pf_batch_cell(b->batch, merge->key->items[i], b->row);
        if (a_cell != b_cell)
            return a_cell < b_cell;
    }
    int order = pf_slice_compare(pf_batch_entry(a->batch, PF_COLUMN_TEXT, a_row),
                                 pf_batch_entry(b->batch, PF_COLUMN_TEXT, b->row));
    return order ? order < 0 : a < b;
}

PF_INLINE bool precedes(const struct pf_merge *merge, const struct head *a, const struct head *b)
{
    return PF_UNLIKELY(a->front == b->front)
               ? rest_precedes(merge, a->cursor, a->cursor->row, b->cursor)
               : a->front < b->front;
}

/* Moves the hole down to a leaf, and the head up from there: on shuffled input that is where it
 * belongs, and the way down has no branch to mispredict. */
PF_INLINE void sift(struct pf_merge *merge, size_t root, struct head head)
{
    struct head *heap = merge->heap;
    size_t hole = root;
    for (size_t child; (child = 2 * hole + 1) < merge->count; hole = child) {
        if (PF_LIKELY(child + 1 < merge->count))
            child += precedes(merge, &heap[child + 1], &heap[child]);
        heap[hole] = heap[child];
    }
    for (; hole > root && precedes(merge, &head, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = head;
}

static bool turn_page(struct pf_merge *merge, struct cursor *cursor)
{
    cursor->batch = NULL;
    cursor->row = 0;
    if (cursor->next_page == cursor->run->count)
        return false;
    struct pf_stored *page = &cursor->run->items[cursor->next_page++];
    cursor->batch =
        merge->drops_pages ? pf_store_take(merge->store, page) : pf_store_load(merge->store, page);
    return true;
}

struct pf_merge *pf_merge_new(struct pf_store *store, const struct pf_key_columns *key,
                              pf_sorted_run *runs, size_t count, bool drops_pages)
{
    struct pf_merge *merge = pf_allocate(1, sizeof *merge + count * sizeof *merge->heap);
    *merge = (struct pf_merge){store, key, drops_pages,
                               .cursors = pf_allocate(count, sizeof *merge->cursors)};
    for (size_t i = 0; i < count; i++) {
        struct cursor *cursor = &merge->cursors[i];
        cursor->run = &runs[i];
        if (turn_page(merge, cursor))
            merge->heap[merge->count++] = (struct head){front_of(merge, cursor->batch, 0), cursor};
    }
    for (size_t root = merge->count / 2; root--;)
        sift(merge, root, merge->heap[root]);
    return merge;
}

void pf_merge_free(struct pf_merge *merge)
{
    if (!merge)
        return;
    for (size_t i = 0; i < merge->count; i++)
        pf_batch_release(merge->heap[i].cursor->batch);
    pf_batch_release(merge->finished);
    free(merge->cursors);
    free(merge);
}

PF_INLINE bool row_precedes(const struct pf_merge *merge, const struct cursor *cursor, size_t row,
                            const struct head *rival)
{
    pf_int front = front_of(merge, cursor->batch, row);
    return PF_UNLIKELY(front == rival->front) ? rest_precedes(merge, cursor, row, rival->cursor)
                                              : front < rival->front;
}

/* The first row of the leading run's batch that another run precedes. It gallops, as a piece is
 * mostly either one row or thousands. */
PF_INLINE size_t end_of_piece(const struct pf_merge *merge)
{
    const struct head *heap = merge->heap;
    const struct cursor *cursor = heap->cursor;
    size_t low = cursor->row, high = cursor->batch->count, step = 1;
    if (merge->count == 1)
        return high;
    const struct head *rival = &heap[1 + (merge->count > 2 && precedes(merge, &heap[2], &heap[1]))];
    for (; low + step < high && row_precedes(merge, cursor, low + step, rival); step *= 2)
        low += step;
    for (high = PF_MIN(high, low + step); high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(row_precedes(merge, cursor, middle, rival) ? &low : &high) = middle;
    }
    return high;
}

bool pf_merge_next(struct pf_merge *merge, struct pf_piece *piece)
{
    if (PF_UNLIKELY(merge->finished)) {
        pf_batch_release(merge->finished);
        merge->finished = NULL;
    }
    if (!merge->count)
        return false;
    struct cursor *cursor = merge->heap->cursor;
    size_t end = end_of_piece(merge);
    *piece = (struct pf_piece){cursor->batch, (uint32_t)cursor->row, (uint32_t)(end - cursor->row)};
    cursor->row = end;
    if (PF_UNLIKELY(end == cursor->batch->count)) {
        merge->finished = cursor->batch;
        if (!turn_page(merge, cursor)) {
            merge->count--;
            sift(merge, 0, merge->heap[merge->count]);
            return true;
        }
    }
    /* With hundreds of runs, the processor cannot tell where each will be read next. */
    __builtin_prefetch(cursor->batch->columns->first +
                       (cursor->row + 4) * cursor->batch->columns->stride);
    sift(merge, 0, (struct head){front_of(merge, cursor->batch, cursor->row), cursor});
    return true;
}
