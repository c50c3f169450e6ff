/* The call paths of the spans that hold the time in hand, and a bounded store of earlier ones. It
 * outlasts a file, as the next rank is likely to have the same. */
#pragma once

#include "model/pool.h"

enum { PF_RECENT_PATH_BITS = 13 };

struct pf_paths {
    struct pf_pool *pool;
    size_t pool_limit;
    PF_LIST(const struct pf_path *) parents; /* of an event at each depth */
    struct pf_recent_path {
        uint64_t name; /* its serial, in whichever pool */
        const struct pf_path *path;
    } recent[1 << PF_RECENT_PATH_BITS];
};

struct pf_paths *pf_paths_new(void);
void pf_paths_free(struct pf_paths *paths);

void pf_paths_renew(struct pf_paths *paths, size_t depth);

/* True if the pool was renewed, which ends the life of all but the parents down to `depth`. */
static inline bool pf_paths_tidy(struct pf_paths *paths, size_t depth)
{
    if (PF_LIKELY(pf_pool_size(paths->pool) <= paths->pool_limit))
        return false;
    pf_paths_renew(paths, depth);
    return true;
}

/* The path of an event at `depth`. */
PF_INLINE const struct pf_path *pf_paths_extend(struct pf_paths *paths, size_t depth,
                                                const struct pf_text *name)
{
    const struct pf_path *parent = paths->parents.items[depth];
    uint64_t hash = (uintptr_t)parent * PF_GOLDEN + name->atom.hash;
    struct pf_recent_path *recent = &paths->recent[hash >> (64 - PF_RECENT_PATH_BITS)];
    if (PF_UNLIKELY(recent->name != name->atom.serial || recent->path->parent != parent))
        *recent =
            (struct pf_recent_path){name->atom.serial, pf_pool_path(paths->pool, parent, name)};
    return recent->path;
}

/* Makes the span at `depth` the parent of what comes next below it. */
PF_INLINE void pf_paths_enter(struct pf_paths *paths, size_t depth, const struct pf_path *path)
{
    PF_RESERVE(paths->parents, depth + 2);
    paths->parents.items[depth + 1] = path;
}
