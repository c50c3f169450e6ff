/* The call paths of the spans on the stack, and a bounded store of earlier ones. It
 * outlasts a file, as the next rank is likely to have the same. */
#pragma once

#include "model/pool.h"

enum { PF_RECENT_PATH_BITS = 13 };

struct pf_paths {
    struct pf_pool *pool;
    size_t pool_limit;
    PF_LIST(const struct pf_path *) stack;
    struct pf_recent_path {
        uint64_t name; /* its serial, in whichever pool */
        const struct pf_path *path;
    } recent[1 << PF_RECENT_PATH_BITS];
};

struct pf_paths *pf_paths_new(void);
void pf_paths_free(struct pf_paths *paths);

void pf_paths_renew(struct pf_paths *paths, size_t depth);

/* True if the pool was renewed, which ends the life of all but the first `depth` on the stack. */
static inline bool pf_paths_tidy(struct pf_paths *paths, size_t depth)
{
    if (PF_LIKELY(pf_pool_size(paths->pool) <= paths->pool_limit))
        return false;
    pf_paths_renew(paths, depth);
    return true;
}

/* `names` is in the form of PF_CALLERS. */
const struct pf_path *pf_paths_parse(struct pf_paths *paths, const struct pf_text *names);

PF_INLINE const struct pf_path *
pf_paths_extend(struct pf_paths *paths, const struct pf_path *parent, const struct pf_text *name)
{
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
    PF_RESERVE(paths->stack, depth + 1);
    paths->stack.items[depth] = path;
}
