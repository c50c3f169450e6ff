#include "formats/chrome/dialects/copies.h"

#include "record/builder.h"

enum { ID_BITS = 1 << 25, TRACK_SLOTS = 512 };

/* Two quick proofs that an event is new, so that the map is seldom searched: its process has not
 * used its id, or it ends after all before it on its track. */
struct pf_copy_filter {
    int64_t latest_ends[TRACK_SLOTS];
    uint8_t ids[ID_BITS / 8];
};

void pf_copies_release(struct pf_copies *copies)
{
    pf_disk_map_free(copies->seen);
    pf_unmap_pages(copies->filter, sizeof *copies->filter);
}

PF_INLINE bool is_copy(struct pf_copies *copies, const struct pf_copy_suspect *event)
{
    uint8_t *ids = &copies->filter->ids[event->id % ID_BITS / 8],
            bit = (uint8_t)(1 << event->id % 8);
    int64_t *latest_end = &copies->filter->latest_ends[event->track % TRACK_SLOTS];
    bool may_be_copy = *ids & bit && event->end <= *latest_end;
    *ids |= bit;
    *latest_end = PF_MAX(*latest_end, event->end);

    uint64_t key =
        event->hash << PF_DISK_MAP_BUCKET_BITS | event->id % (1 << PF_DISK_MAP_BUCKET_BITS);
    struct pf_slice nothing = {0};
    if (may_be_copy && pf_disk_map_find(copies->seen, key, &nothing))
        return true;
    pf_disk_map_add(copies->seen, key, nothing);
    return false;
}

/* The rows that are listed rise. */
static struct pf_batch *without_rows(struct pf_batch *batch, const uint32_t *rows, size_t count)
{
    struct pf_builder *builder = pf_scratch_builder();
    uint32_t *kept = pf_allocate(batch->count, sizeof *kept), *to = kept;
    for (uint32_t row = 0, next = 0; row < batch->count; row++)
        if (next < count && rows[next] == row)
            next++;
        else
            *to++ = row;
    pf_builder_load(builder, batch);
    pf_batch_release(batch);
    batch = to > kept ? pf_builder_seal_rows(builder, kept, (size_t)(to - kept)) : NULL;
    free(kept);
    return batch;
}

size_t pf_drop_copies(struct pf_copies *copies, const struct pf_copy_suspects *suspects,
                      struct pf_batch **batch)
{
    PF_LIST(uint32_t) rows = {0};
    if (suspects->count && !copies->seen) {
        copies->seen = pf_disk_map_new(copies->spill);
        copies->filter = pf_map_pages(sizeof *copies->filter);
    }
    for (size_t i = 0; i < suspects->count; i++)
        if (PF_UNLIKELY(is_copy(copies, &suspects->items[i])))
            PF_PUSH(rows) = suspects->items[i].row;
    if (rows.count)
        *batch = without_rows(*batch, rows.items, rows.count);
    free(rows.items);
    return rows.count;
}
