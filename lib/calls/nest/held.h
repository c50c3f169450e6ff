/* One file's events while they are nested. They pass through three steps:
 *
 *     hold   sorts them by track and time
 *     pair   turns begins and ends into spans
 *     walk   finds each event's depth and each span's self time, and puts them out
 */
#pragma once

#include "calls/stack.h"
#include "io/workers.h"
#include "record/mark.h"
#include "table/table.h"

/* What the columns of a held row mean. Events sort by TRACK, TS, LENGTH and TIE; begins and ends by
 * TRACK, TS and NUMBER. */
#define PF_HELD_TRACK PF_COLUMN_MAJOR
#define PF_HELD_LENGTH PF_COLUMN_MIDDLE /* see pf_length_key() */
#define PF_HELD_TIE PF_COLUMN_MINOR     /* see enum pf_tie */
#define PF_HELD_NUMBER PF_COLUMN_MINOR  /* the place in the file */
/* Where the input itself says who called whom, these identify a span and its caller. Else 0. */
#define PF_HELD_ID PF_COLUMN_SELF
#define PF_HELD_CALLER_ID PF_COLUMN_DEPTH

/* Further flags in a held row's kind. PF_HAS_PATH says that it was nested before. */
enum { PF_IS_ENDLESS = 0x40, PF_IS_DEVICE_WORK = 0x80, PF_NAMES_CALLERS = 0x100 };

/* Metadata comes first, as if it were a track. Numbered tracks follow, and then, from 0, those that
 * go by their hash. */
#define PF_METADATA_TRACK INT64_MIN
#define PF_FIRST_TRACK (INT64_MIN + 1)

/* The longest goes first. */
static inline int64_t pf_length_key(int64_t dur)
{
    return ~dur;
}

#define PF_INFINITELY_LONG INT64_MIN

/* Of events with one start and length, the lower tie goes first. A pair adds the number of its
 * begin to PF_TIE_NUMBERED, and a span that was nested before adds its old depth. */
#define PF_TIE_RANGE INT64_MIN
#define PF_TIE_NUMBERED (INT64_MIN + 1)
enum { PF_TIE_PLAIN, PF_TIE_DEVICE };

extern const struct pf_key_columns pf_event_key;

/* Tells whether a track's spans were written as they ended. */
struct pf_end_order {
    int64_t last_start, latest_end;
    bool is_broken;
};

struct pf_held {
    struct pf_store *store;
    struct pf_table *events, *edges; /* the edges of spans are their begins and ends */
    struct pf_queue queue;           /* of the batches that are being sorted */
    uint64_t count;
    bool is_loose; /* nested input is no longer in the order of pf-nest */

    struct pf_dict track_names; /* a track's id here, less 1, is its number */
    PF_LIST(struct pf_end_order) tracks;
    struct pf_buffer name;

    struct pf_file_facts facts;
    int64_t earliest; /* of any event, for a file that has no first time */
    int64_t metadata_ts;
};

void pf_held_init(struct pf_held *held, struct pf_store *store);
void pf_held_release(struct pf_held *held);

/* Takes a batch of one file's events. Drain the queue after the last. */
void pf_hold(struct pf_held *held, struct pf_batch *batch);
void pf_pair(struct pf_held *held);
void pf_walk(struct pf_held *held, struct pf_consumer *out);
