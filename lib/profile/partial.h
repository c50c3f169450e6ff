/* A worker sums up the spans of one batch by itself, into partial groups. The thread that owns the
 * groups then adds a few hundred of those, in place of thousands of spans. */
#pragma once

#include "profile/groups.h"
#include "record/batch.h"

/* What tells groups apart, beside their tracks. */
struct pf_partial_keys {
    bool name, cat, path; /* the last goes with neither of the others */
    bool device;
    bool merges_numbered;
    bool needs_callers; /* make none of a batch from which a filter has dropped a caller */
};

/* The spans of one group within a stretch of one track. */
struct pf_partial {
    uint32_t first_row, last_row, count;
    unsigned flags; /* of its figures */
    /* With `needs_callers`: until when a caller that is not in the batch must run; or INT64_MIN. */
    int64_t caller_until;
    int64_t track_now; /* on the last partial of the stretch, the start of its last span */
    int64_t min, max, total, covered_until;
    pf_uint sum, self;
};

struct pf_partials {
    size_t count;
    struct pf_partial items[]; /* in the order of their first rows */
};

/* Leaves them in `batch->prepared`; and by path, the first span of each in `batch->prepared_rows`.
 * It makes none of a batch with spans out of order, with few in each group, or with any record that
 * only the reducer itself can judge. */
void pf_make_partials(struct pf_batch *batch, struct pf_partial_keys keys);

const struct pf_partials *pf_partials_of(const struct pf_batch *batch);

/* The row of the next span of a row's partial. It means nothing after the last. */
static inline size_t pf_next_in_partial(const struct pf_batch *batch, size_t row)
{
    return ((const uint32_t *)(const void *)batch->prepared.bytes)[row];
}

void pf_add_partial(struct pf_group *group, uint64_t track, const struct pf_batch *batch,
                    const struct pf_partial *partial);
