/* Rewrites an event that yajl refused, where its meaning is plain. yajl judges the result. */
#pragma once

#include "base/buffer.h"

struct pf_mending {
    struct pf_slice text; /* starts with a brace, and may go on past the event */
    struct pf_buffer *out;
    /* Results. */
    size_t size;     /* of the event in `text` */
    bool needs_more; /* the outcome hangs on what follows `text` */
    bool was_broken; /* by more than commas */
};

bool pf_mend(struct pf_mending *mending);

/* Whether `text` starts with a brace and one of the keys of an event. Sets `needs_more`. */
bool pf_looks_like_event(struct pf_mending *mending);
