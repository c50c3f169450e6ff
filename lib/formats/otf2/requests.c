/* Linear probing, in which a later request moves into the slot that a completed one leaves. */
#include "formats/otf2/requests.h"

#include "base/memory.h"

enum { SLOTS_PER_REQUEST = 4, FEWEST_SLOTS = 64, MOST_SLOTS = 1024 * 1024 };

PF_INLINE size_t home_of(const struct pf_requests *requests, uint64_t id)
{
    return (size_t)((pf_uint)(id * PF_GOLDEN) * requests->capacity >> 64);
}

/* The slot of this id, or else the free one where it belongs. */
PF_INLINE size_t find(const struct pf_requests *requests, uint64_t id)
{
    size_t at = home_of(requests, id);
    while (requests->slots[at].is_pending && requests->slots[at].id != id)
        at = (at + 1) & (requests->capacity - 1);
    return at;
}

PF_NOINLINE void make_room(struct pf_requests *requests)
{
    struct pf_requests old = *requests;
    requests->capacity = PF_MIN(PF_MAX(2 * old.capacity, FEWEST_SLOTS), MOST_SLOTS);
    requests->slots = pf_allocate(requests->capacity, sizeof *requests->slots);
    requests->count = old.capacity < MOST_SLOTS ? old.count : 0;
    for (size_t i = 0; requests->count && i < old.capacity; i++)
        if (old.slots[i].is_pending)
            requests->slots[find(requests, old.slots[i].id)] = old.slots[i];
    free(old.slots);
}

void pf_requests_post(struct pf_requests *requests, uint64_t id, int64_t number, int64_t posted)
{
    if (PF_UNLIKELY(SLOTS_PER_REQUEST * requests->count == requests->capacity))
        make_room(requests);
    struct pf_request *slot = &requests->slots[find(requests, id)];
    requests->count += !slot->is_pending;
    *slot = (struct pf_request){id, number, posted, true};
}

bool pf_requests_complete(struct pf_requests *requests, uint64_t id, struct pf_request *request)
{
    struct pf_request *slots = requests->slots;
    size_t hole = requests->count ? find(requests, id) : 0, mask = requests->capacity - 1;
    if (!requests->count || !slots[hole].is_pending)
        return false;
    *request = slots[hole];
    for (size_t at = (hole + 1) & mask; slots[at].is_pending; at = (at + 1) & mask) {
        if (((at - home_of(requests, slots[at].id)) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].is_pending = false;
    requests->count--;
    return true;
}
