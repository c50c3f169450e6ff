/* Cuts nested tracks down to windows of time. */
#pragma once

#include "calls/window.h"
#include "table/store.h"

/* A hidden field on each piece: its `dur` is not that of the call. */
#define PF_TRIMMED ".trimmed"

enum { PF_WINDOW_LIMIT = 1000000 }; /* of one file, and bins of one span; see docs/limits.md */

/* The windows are in offsets. Unless `bin_length` is 0, the edges of bins divide them further. A
 * span or range that crosses an edge leaves a piece in each window. A span's piece has the `self`
 * that it has there, and `bytes` in proportion to its length. */
struct pf_consumer *pf_trimmer_open(const pf_windows *windows, int64_t bin_length,
                                    struct pf_store *store, struct pf_consumer *out);

/* Puts what it holds of the current track. After this the caller may change `windows`. */
void pf_trimmer_flush(struct pf_consumer *consumer);
