/* The nonblocking sends and receives that a thread has posted, by the ids of their requests. */
#pragma once

#include "base/memo.h"
#include "base/memory.h"

struct pf_request {
    uint64_t id;
    int64_t number; /* see PF_MESSAGE */
    int64_t posted; /* the start of the call that posted it */
    bool is_done;
};

/* Zeroed is empty. */
struct pf_requests {
    PF_LIST(struct pf_request) list;
    struct pf_memo places;
    size_t pending;
};

/* A tracer may miss completions. So this replaces a request of the same id, and of more than a
 * quarter of a million it forgets the oldest. */
void pf_requests_post(struct pf_requests *requests, struct pf_request request);

/* NULL if no such request is pending. The result lasts until the next is posted. */
const struct pf_request *pf_requests_complete(struct pf_requests *requests, uint64_t id);

void pf_requests_release(struct pf_requests *requests);
