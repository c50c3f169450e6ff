/* On the critical path, the end of a call's wait leads to the rank that it waited for. */
#include "causes/dependence.h"

#include "record/link_fields.h"
#include "record/message_fields.h"
#include "record/picker.h"

enum field { UNTIL, RANK, THREAD };
static const char *const field_names[] = {PF_WAITED_UNTIL, PF_AWAITED_RANK, PF_AWAITED_THREAD};

struct rank_waits {
    struct pf_dependence dependence;
    struct pf_walk *walk;
    uint64_t picked_batch; /* the serial of the pickers' batch */
    struct pf_picker waits, communication;
};

static void pick_from(struct rank_waits *self, const struct pf_batch *batch)
{
    pf_picker_release(&self->waits);
    pf_picker_release(&self->communication);
    self->waits = pf_picker(batch, field_names, PF_COUNT(field_names));
    self->communication = pf_picker(batch, &(const char *){PF_COMM}, 1);
    self->picked_batch = batch->serial;
}

static void take(struct pf_dependence *dependence, struct pf_path_track *track,
                 struct pf_piece rows, bool is_new)
{
    (void)is_new;
    struct rank_waits *self = (struct rank_waits *)dependence;
    if (!track->is_of_whole_run)
        return;
    if (rows.batch->serial != self->picked_batch)
        pick_from(self, rows.batch);
    struct pf_picked fields;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        /* A thread that never communicates never waits, and would take the whole path. */
        track->communicates = track->communicates || pf_pick(&self->communication, row, &fields);
        if (!pf_pick(&self->waits, row, &fields))
            continue;
        /* pf-clip may have trimmed the call. */
        int64_t ts = pf_batch_cell(rows.batch, PF_COLUMN_TS, row),
                until = PF_MIN(pf_picked_number(&fields, UNTIL, ts),
                               ts + pf_batch_cell(rows.batch, PF_COLUMN_DUR, row));
        int64_t awaited =
            pf_track_key(pf_picked_number(&fields, RANK, 0), pf_picked_number(&fields, THREAD, 0));
        if (until > ts)
            pf_walk_add_wait(self->walk, track->path,
                             &(struct pf_wait){pf_track_key(track->file, track->thread), until,
                                               .start = until,
                                               .otherwise = {awaited, until, PF_GAP_UNTRACED}});
    }
}

static void close_rank_waits(struct pf_dependence *dependence)
{
    struct rank_waits *self = (struct rank_waits *)dependence;
    pf_picker_release(&self->waits);
    pf_picker_release(&self->communication);
    free(self);
}

struct pf_dependence *pf_rank_waits_open(struct pf_walk *walk, struct pf_store *store)
{
    (void)store;
    struct rank_waits *self = PF_NEW(struct rank_waits);
    *self = (struct rank_waits){{take, close_rank_waits}, .walk = walk};
    return &self->dependence;
}
