/* Cuts the stretches that lie on the critical path out of a stream's spans. */
#pragma once

#include "causes/walk.h"
#include "table/backlog.h"

/* Numbers a stream's files and tracks, the same way each time that it goes by. Zeroed is ready. */
struct pf_track_counter {
    int64_t file, tracks; /* the numbers of the current ones, from 1 */
    int64_t thread;       /* its pf_thread_key() */
    /* private */
    int64_t part;
};

/* Takes the first rows off a piece, which are of one track. False if they are no events, or of an
 * async track, which no path is on. */
bool pf_take_track(struct pf_track_counter *counter, struct pf_piece *rest, struct pf_piece *rows);

static inline void pf_count_file_end(struct pf_track_counter *counter)
{
    counter->part = 0;
}

/* `legs` has each pf_leg under the number of its track and its start. It empties the backlog, and
 * puts the marks, the metadata and the stretches in order of time: each file's, or with
 * `joins_files` all together. */
void pf_cut_legs(struct pf_backlog *backlog, struct pf_table *legs, bool joins_files,
                 struct pf_store *store, struct pf_consumer *out);
