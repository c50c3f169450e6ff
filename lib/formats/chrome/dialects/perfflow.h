/* With usage logging on, PerfFlowAspect writes two counters as a call returns: a sample dated at
 * the call's start, and zeros at its end, which only bring a viewer's graph down again. They come
 * just before the call's X or E, or in C's verbose mode just after the E; other threads' events may
 * come between. Here the sample becomes args of that X or E, and the zeros are dropped. */
#pragma once

#include "formats/chrome/event.h"
#include "formats/import.h"
#include "record/rows.h"

/* The rows of a batch that are such counters. */
struct pf_usage_counters {
    struct pf_usage_counter {
        uint32_t row;
        bool is_zeros;
    } * items;
    size_t count, capacity;
};

/* Adds the row if the counter is one of those. */
void pf_note_usage_counter(struct pf_usage_counters *counters, const struct pf_event *event,
                           size_t row);

/* Set `import`; the rest starts zeroed. */
struct pf_usage_joiner {
    struct pf_import *import;
    bool is_off; /* a call has ended with no sample, and none has come since */
    PF_LIST(struct pf_pending_call) calls; /* at most one for each track */
    struct pf_pool *pool;                  /* for those */
    struct pf_rows rows;
    struct pf_row_builder row_builder;
};

/* False if the batch can be put as it is. */
bool pf_usage_may_join(const struct pf_usage_joiner *joiner, struct pf_batch *batch,
                       const struct pf_usage_counters *counters);

/* Puts the records, now or later. */
void pf_usage_join(struct pf_usage_joiner *joiner, struct pf_batch *batch,
                   const struct pf_usage_counters *counters);

/* Puts what is pending, as it was written. */
void pf_usage_flush(struct pf_usage_joiner *joiner);
void pf_usage_release(struct pf_usage_joiner *joiner);
