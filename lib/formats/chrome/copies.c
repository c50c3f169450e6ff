#include "formats/chrome/copies.h"

enum { ID_BITS = 1 << 25, TRACK_SLOTS = 512 };

/* Two quick proofs that an event is new, so that the ledger is seldom searched: its process has not
 * used its id, or it ends after all before it on its track. */
struct pf_copy_filter {
    int64_t latest_ends[TRACK_SLOTS];
    uint8_t ids[ID_BITS / 8];
};

void pf_copies_release(struct pf_copies *copies)
{
    pf_disk_map_free(copies->ledger);
    pf_unmap_pages(copies->filter, sizeof *copies->filter);
}

bool pf_is_copy(struct pf_copies *copies, uint64_t id, const struct pf_record *record,
                struct pf_slice text)
{
    if (PF_UNLIKELY(!copies->ledger)) {
        copies->ledger = pf_disk_map_new(copies->spill);
        copies->filter = pf_map_pages(sizeof *copies->filter);
    }
    uint64_t place = id + pf_hash_mix((uint64_t)record->track->pid.number, 0);
    uint8_t *ids = &copies->filter->ids[place % ID_BITS / 8], bit = (uint8_t)(1 << place % 8);
    int64_t *latest_end = &copies->filter->latest_ends[record->track->atom.hash % TRACK_SLOTS];
    int64_t end = record->ts + record->dur;
    bool may_be_copy = *ids & bit && end <= *latest_end;
    *ids |= bit;
    *latest_end = PF_MAX(*latest_end, end);

    uint64_t key =
        pf_hash(text) << PF_DISK_MAP_BUCKET_BITS | place % (1 << PF_DISK_MAP_BUCKET_BITS);
    struct pf_slice nothing = {0};
    if (may_be_copy && pf_disk_map_find(copies->ledger, key, &nothing))
        return true;
    pf_disk_map_add(copies->ledger, key, nothing);
    return false;
}
