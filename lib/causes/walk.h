/* Walks the critical path: from the end of a run backward along one track, until that track had to
 * wait, and then on from whatever ended the wait.
 *
 * Waits, and the signals that may end them, come in any order. Time only falls along the walk, so
 * it is one pass over them, latest first, and the first signal that suits a wait is the one that
 * came last. */
#pragma once

#include "table/table.h"

/* What a track is named for where the path is on it and no span is. */
enum pf_gap {
    PF_GAP_UNTRACED,
    PF_GAP_QUEUED,
    PF_GAP_BETWEEN_KERNELS,
    PF_GAP_STREAM_WAIT,
    PF_GAP_NO_LAUNCH,
    PF_GAP_HANDOVER,
    PF_GAPS,
};

/* A track is any number but 0 that no other track has. */

struct pf_signal {
    int64_t track, time;
    int64_t channel; /* any number but 0 */
    int64_t process; /* 0 if it is not known */
    int64_t stream, order;
    bool follows_wait; /* a wait of its own track may end at that very time */
};

#define PF_ANY_STREAM INT64_MIN

/* A track may have several at one time, all with the same `otherwise`. */
struct pf_wait {
    int64_t track, end;
    /* The signals of other tracks that suit it. None does if `channel` is 0. */
    struct pf_awaited {
        int64_t channel, process, stream;
        int64_t least, most; /* their order */
        int64_t after;       /* their time */
        enum pf_gap gap;
        bool is_inferred;
    } awaited;
    /* Where the path goes on if none came after `start`. For a cause that is known, that is `end`.
     */
    int64_t start;
    struct pf_jump {
        int64_t track; /* 0 if this was no wait after all */
        int64_t time;
        enum pf_gap gap;
    } otherwise;
};

/* Several paths may be walked at once, each with a number of its own. */
struct pf_walk {
    struct pf_table *nodes;
};

void pf_walk_add_wait(struct pf_walk *walk, int64_t path, const struct pf_wait *wait);
void pf_walk_add_signal(struct pf_walk *walk, int64_t path, const struct pf_signal *signal);

/* The path's time on one track. */
struct pf_leg {
    int64_t track, start, end;
    /* Of the wait with which it starts. */
    enum pf_gap gap;
    bool is_inferred;
};

/* Once for each path: its start and end, and the track on which it ends. */
void pf_walk_add_path(struct pf_walk *walk, int64_t path, const struct pf_leg *whole);

/* Ends adding, and visits the legs of each path, the last first. */
void pf_walk(struct pf_walk *walk, void (*visit)(void *context, const struct pf_leg *leg),
             void *context);
