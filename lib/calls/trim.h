/* Cuts nested tracks down to windows of time. */
#pragma once

#include "calls/window.h"
#include "table/store.h"

/* A hidden field on each piece: its `dur` is not that of the call. */
#define PF_TRIMMED ".trimmed"

/* The windows are in offsets from the start of a file. A span or range that crosses an edge leaves
 * a piece in each window, and a span's piece has the `self` that it has there. */
struct pf_consumer *pf_trimmer_open(const pf_windows *windows, struct pf_store *store,
                                    struct pf_consumer *out);

/* Puts what it holds of the current track. After this the caller may change `windows`. */
void pf_trimmer_flush(struct pf_consumer *consumer);
