#include "formats/otf2/requests.h"

enum { MOST_PENDING = 256 * 1024, DONE_BEFORE_TIDYING = 256 };

static void add(struct pf_requests *requests, struct pf_request request)
{
    pf_memo_set(&requests->places, request.id, 0, (uint32_t)requests->list.count);
    PF_PUSH(requests->list) = request;
    requests->pending++;
}

/* A memo cannot forget one entry, so it is built again from those that are pending. */
static void tidy(struct pf_requests *requests)
{
    size_t count = requests->pending ? requests->list.count : 0;
    size_t first = requests->pending < MOST_PENDING ? 0 : count / 2;
    requests->list.count = requests->pending = 0;
    pf_memo_clear(&requests->places);
    for (size_t i = first; i < count; i++)
        if (!requests->list.items[i].is_done)
            add(requests, requests->list.items[i]);
}

void pf_requests_post(struct pf_requests *requests, struct pf_request request)
{
    pf_requests_complete(requests, request.id);
    if (requests->list.count > 2 * requests->pending + DONE_BEFORE_TIDYING ||
        requests->pending == MOST_PENDING)
        tidy(requests);
    add(requests, request);
}

const struct pf_request *pf_requests_complete(struct pf_requests *requests, uint64_t id)
{
    uint32_t place;
    if (!pf_memo_get(&requests->places, id, 0, &place) || requests->list.items[place].is_done)
        return NULL;
    requests->list.items[place].is_done = true;
    requests->pending--;
    return &requests->list.items[place];
}

void pf_requests_release(struct pf_requests *requests)
{
    free(requests->list.items);
    free(requests->places.slots);
}
