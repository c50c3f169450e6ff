/* Cuts nested tracks down to windows of time. */
#pragma once

#include "record/record.h"
#include "table/old_spool.h"

/* Half-open, in offsets from the start of a file. */
struct pf_window {
    int64_t start, end;
};

/* In order, and apart from each other. */
typedef PF_LIST(struct pf_window) pf_windows;

/* A hidden field on each piece: its `dur` is not that of the call. */
#define PF_TRIMMED ".trimmed"

/* A span or range that crosses an edge leaves a piece in each window, and a span's piece has the
 * `self` that it has there. */
struct pf_consumer *pf_trimmer_open(const pf_windows *windows, struct pf_spool *spool,
                                    size_t atom_budget, struct pf_consumer *out);

/* Puts what it holds of the current track. After this the caller may change `windows`. */
void pf_trimmer_flush(struct pf_consumer *consumer);
