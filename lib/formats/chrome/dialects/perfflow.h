/* With usage logging on, PerfFlowAspect writes two counters as a call returns: a sample dated at
 * the call's start, and zeros at its end, which only bring a viewer's graph down again. They come
 * just before the call's X or E, or in C's verbose mode just after the E; other threads' events may
 * come between. Here the sample becomes args of that X or E, and the zeros are dropped. */
#pragma once

#include "formats/chrome/event.h"
#include "formats/import.h"
#include "record/row_builder.h"

/* Set `import`; the rest starts zeroed. */
struct pf_usage_joiner {
    struct pf_import *import;
    bool is_off; /* a call has ended with no sample, and none has come since */
    PF_LIST(struct pf_pending_call) calls; /* at most one for each track */
    struct pf_row_builder row_builder;
};

/* Puts the record, now or later. Its atoms must last until nothing is pending. */
void pf_usage_join(struct pf_usage_joiner *joiner, const struct pf_event *event,
                   const struct pf_record *record);

/* Puts what is pending, as it was written. */
void pf_usage_flush(struct pf_usage_joiner *joiner);
void pf_usage_release(struct pf_usage_joiner *joiner);
