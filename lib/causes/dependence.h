/* One kind of dependence that the critical path follows. It sees every track, and tells the walk of
 * its waits and signals. critical.c lists the kinds. */
#pragma once

#include "causes/walk.h"

/* The track that is going by. */
struct pf_path_track {
    int64_t path;         /* the number of the path that it may be on */
    int64_t file, thread; /* see pf_track_key() */
    int64_t stream;       /* its tid, if that is a number */
    bool is_of_whole_run; /* one path crosses all ranks, and `file` is then the rank */
    bool communicates;    /* with other ranks; such a track is preferred too */
    bool is_preferred;    /* a kind sets this where the path may rather end than on other tracks */
};

/* Its number for the walk. `thread` is a pf_thread_key(). */
static inline int64_t pf_track_key(int64_t file, int64_t thread)
{
    return (int64_t)(pf_hash_mix((uint64_t)file, (uint64_t)thread) | 1);
}

/* Make this the first member of a kind's struct. */
struct pf_dependence {
    /* Takes rows of one track. `is_new` is true for its first. */
    void (*take)(struct pf_dependence *self, struct pf_path_track *track, struct pf_piece rows,
                 bool is_new);
    /* Adds what is left to the walk, and frees itself. */
    void (*close)(struct pf_dependence *self);
};

struct pf_dependence *pf_device_waits_open(struct pf_walk *walk, struct pf_store *store);
struct pf_dependence *pf_rank_waits_open(struct pf_walk *walk, struct pf_store *store);
