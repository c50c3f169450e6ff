/* A worker sums up the spans of one batch by itself, into partial groups. The thread that owns the
 * groups then adds a few hundred of those, in place of thousands of spans. */
#pragma once

#include "profile/groups.h"
#include "record/batch.h"

/* What tells groups apart, beside their tracks. */
struct pf_partial_keys {
    bool name, cat, device;
};

/* The spans of one group within a stretch of one track. */
struct pf_partial {
    uint32_t first_row, count;
    unsigned flags;    /* of its figures */
    int64_t track_now; /* on the last partial of the stretch, the start of its last span */
    int64_t min, max, total, covered_until;
    pf_uint sum, self;
};

/* Leaves them in `batch->prepared`, in the order of their first rows. It makes none of a batch with
 * spans out of order, or with any record that only the reducer itself can judge. */
void pf_make_partials(struct pf_batch *batch, struct pf_partial_keys keys);

struct pf_partials {
    const struct pf_partial *items;
    size_t count;
};

struct pf_partials pf_partials_of(const struct pf_batch *batch);

void pf_add_partial(struct pf_group *group, uint64_t track, const struct pf_batch *batch,
                    const struct pf_partial *partial);
