/* Work that comes in pieces, spread over threads but delivered in order. Each thread takes a piece
 * through all three steps, so the piece stays in that processor's cache. */
#pragma once

#include "base/core.h"

struct pf_relay {
    bool (*fetch)(void *worker);   /* one thread at a time; false if this piece is the last */
    void (*prepare)(void *worker); /* many at a time */
    void (*deliver)(void *worker); /* one at a time, in the order of fetching */
    void *workers;                 /* an array */
    size_t worker_size, worker_count;
};

enum { PF_RELAY_WORKERS = 4 }; /* more would wait, and a login node is shared */

/* How many workers this process can keep busy. */
size_t pf_relay_width(void);

/* Starts no thread if there is only one piece. */
void pf_relay_run(const struct pf_relay *relay);
