/* Reads ahead on a thread of its own. A decompressor run there keeps its window in one processor's
 * cache, which is worth more than the copy that it costs. */
#pragma once

#include "base/core.h"

/* Up to `size` bytes; 0 at the end. */
typedef size_t pf_read_function(void *context, char *to, size_t size);

struct pf_prefetch;

/* NULL if no thread can be had. Otherwise `context` belongs to that thread, until
 * pf_prefetch_read() has given 0 or the prefetch is stopped. */
struct pf_prefetch *pf_prefetch_start(pf_read_function *read, void *context);
size_t pf_prefetch_read(struct pf_prefetch *prefetch, char *to, size_t size);
void pf_prefetch_stop(struct pf_prefetch *prefetch);
