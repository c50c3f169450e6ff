/* A stretch is the rows of one batch of nested events. The walk picks them from the held events and
 * works out their numbers; a worker copies the rest. A span's self time is known only when the span
 * ends, which may be many stretches later, so stretches wait for that in the store. */
#pragma once

#include "calls/nest/held.h"
#include "record/selection.h"

struct pf_stretch {
    struct pf_job job;
    struct pf_selection rows;
    struct pf_builder builder; /* the walk sets KIND, TS, DUR, SELF, DEPTH and CALLER */
    /* Spans of one interval, to be put in reverse. Each keeps its place's depth and self time. */
    PF_LIST(struct pf_reversal {
        uint32_t first;
        uint32_t last;
    })
    reversals;

    /* private */
    struct pf_stretches *all;
    struct pf_stretch *next;
    size_t open_spans;
    PF_LIST(struct pf_late_self {
        size_t row;
        int64_t self;
    })
    late_selves;
    struct pf_batch *batch;
    struct pf_stored page;
    bool is_sealed;
};

/* Set the first three; the rest starts zeroed. */
struct pf_stretches {
    struct pf_held *held;
    struct pf_consumer *out;
    int64_t origin;
    /* private */
    struct pf_stretch *first, *last; /* of those that wait */
    struct pf_queue sealing, putting;
    struct pf_rows decoder;
};

struct pf_stretch *pf_stretch_new(struct pf_stretches *stretches);

/* Finds the names that these rows will have. The rows rise. */
void pf_stretch_list_names(const struct pf_stretch *stretch, const uint32_t *rows, size_t count,
                           struct pf_slice *names);

/* Says that a span goes on past the stretch, and later what its self time came to. */
void pf_stretch_leave_open(struct pf_stretch *stretch, int64_t dur);
void pf_stretch_close_span(struct pf_stretch *stretch, size_t row, int64_t self);

void pf_stretch_submit(struct pf_stretch *stretch);

/* Puts the rest, once every span is closed. */
void pf_stretches_finish(struct pf_stretches *stretches);
