/* The nonblocking sends or receives that a thread has posted, by the ids of their requests. Unlike
 * a memo, it forgets each as it completes, and so stays small enough for the processor's cache. */
#pragma once

#include "base/hash.h"

struct pf_request {
    uint64_t id;
    int64_t number; /* see PF_MESSAGE */
    int64_t posted; /* the start of the call that posted it */
    bool is_pending;
};

/* Zeroed is empty; release with free(requests.slots). */
struct pf_requests {
    struct pf_request *slots;
    size_t count, capacity;
};

/* A tracer may miss completions. So this replaces a request of the same id, and when a quarter of a
 * million are pending it forgets them. */
void pf_requests_post(struct pf_requests *requests, uint64_t id, int64_t number, int64_t posted);

/* False if no such request is pending. */
bool pf_requests_complete(struct pf_requests *requests, uint64_t id, struct pf_request *request);
