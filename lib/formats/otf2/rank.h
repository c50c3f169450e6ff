/* One rank while it is read, a location at a time. libotf2 calls back for each event, in order:
 *
 *     regions.c  follows the stack, and writes a span at each leave
 *     mpi.c      adds messages and collectives to the innermost call
 *     metrics.c  writes counters, and gives spans their share of them
 */
#pragma once

#include "formats/otf2/archive.h"
#include "formats/otf2/requests.h"
#include "formats/otf2/rows.h"
#include "formats/otf2/sequence.h"

#define PF_OTF2_NO_LAUNCH INT64_MIN

/* A region that has been entered. It owns what the rank's lists have gained since. */
struct pf_otf2_frame {
    const struct pf_otf2_region *region;
    int64_t ts;
    int64_t bytes;    /* of I/O and one-sided calls; -1 for none */
    int64_t launched; /* of a launch or its kernel, the launch's time; else PF_OTF2_NO_LAUNCH */
    size_t first_end, first_completed, first_arg, first_share;
};

/* One end of a message, or this rank's part in a collective. */
struct pf_otf2_end {
    int64_t ts, posted;
    struct pf_otf2_fields fields;
};

/* Of a counter that only grows. */
struct pf_otf2_share {
    const struct pf_otf2_metric_member *member;
    struct pf_value start, of_callees;
};

struct pf_otf2_reading {
    const struct pf_otf2_metric_member *member;
    struct pf_value value;
};

struct pf_otf2_rank {
    const struct pf_otf2_archive *archive;
    struct pf_import *import;
    int64_t rank; /* in the archive */
    struct pf_otf2_rows rows;
    PF_LIST(struct pf_otf2_comm_view) comms; /* those that it has used */
    struct pf_memo comm_places;
    struct pf_otf2_sequence sequence; /* empty where the order of reading will do */

    const struct pf_otf2_location *location;
    int64_t now;
    const char *fault;                    /* why the reading was interrupted */
    PF_LIST(struct pf_otf2_frame) frames; /* the first is the ground, which is no region */
    PF_LIST(struct pf_otf2_arg) args;
    int64_t off_since; /* measurement; INT64_MAX while it is on */

    PF_LIST(struct pf_otf2_end) ends;
    PF_LIST(int64_t) completed; /* the numbers of sends; their complements if cancelled */
    struct pf_buffer completed_text;
    struct pf_requests sends, receives;
    int64_t send_count, receive_count;

    PF_LIST(struct pf_otf2_share) shares;
    PF_LIST(struct pf_otf2_reading) readings; /* for the next enter or leave */
};

/* Puts the events of one of the archive's ranks. */
void pf_otf2_read_rank(const struct pf_otf2_archive *archive, size_t number,
                       struct pf_import *import);

static inline OTF2_CallbackCode pf_otf2_interrupt(struct pf_otf2_rank *rank, const char *fault)
{
    rank->fault = fault;
    return OTF2_CALLBACK_INTERRUPT;
}

#define PF_OTF2_BAD_TIME "an impossible time"

/* Sets `now`. False for a time that is out of range, or that goes back by more than the rounding
 * in libotf2's correction of a clock can explain. */
PF_INLINE bool pf_otf2_advance(struct pf_otf2_rank *rank, OTF2_TimeStamp time)
{
    enum { ROUNDING = 1000 };
    pf_int now = pf_otf2_nanoseconds(rank->archive, time);
    if (PF_UNLIKELY(now < rank->now - ROUNDING || now > PF_TIME_LIMIT / 2))
        return false;
    rank->now = PF_MAX(rank->now, (int64_t)now);
    return true;
}

/* Gives the innermost region an arg, in place of any of that key. */
static inline void pf_otf2_set_arg(struct pf_otf2_rank *rank, struct pf_otf2_arg arg)
{
    if (rank->frames.count == 1 || !arg.key.size || arg.value.type == PF_NONE)
        return;
    size_t place = PF_LAST(rank->frames).first_arg;
    while (place < rank->args.count && !pf_slice_equal(rank->args.items[place].key, arg.key))
        place++;
    if (place == rank->args.count)
        PF_PUSH(rank->args) = arg;
    else
        rank->args.items[place] = arg;
}

void pf_otf2_follow_regions(OTF2_EvtReaderCallbacks *callbacks);
/* Writes the regions that were never left. */
void pf_otf2_finish_regions(struct pf_otf2_rank *rank);

void pf_otf2_follow_mpi(OTF2_EvtReaderCallbacks *callbacks);
/* Returns the fields that the innermost call has from what happened in it: those of its one end, or
 * else `spare`, after writing its ends as flows. */
struct pf_otf2_fields *pf_otf2_leave_call(struct pf_otf2_rank *rank, struct pf_otf2_fields *spare);

void pf_otf2_follow_metrics(OTF2_EvtReaderCallbacks *callbacks);
/* Both are for the innermost region, and use up the readings. */
void pf_otf2_start_shares(struct pf_otf2_rank *rank);
void pf_otf2_end_shares(struct pf_otf2_rank *rank);
