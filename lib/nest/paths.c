#include "nest/paths.h"

enum { POOL_BUDGET = 4 << 20 };

struct pf_paths *pf_paths_new(void)
{
    struct pf_paths *paths = PF_NEW(struct pf_paths);
    paths->pool = pf_pool_new();
    paths->pool_limit = POOL_BUDGET;
    PF_PUSH(paths->parents) = NULL;
    return paths;
}

void pf_paths_free(struct pf_paths *paths)
{
    pf_pool_free(paths->pool);
    free(paths->parents.items);
    free(paths);
}

void pf_paths_renew(struct pf_paths *paths, size_t depth)
{
    struct pf_pool *old = paths->pool;
    paths->pool = pf_pool_new();
    for (size_t i = 1; i <= depth; i++)
        paths->parents.items[i] = pf_adopt_path(paths->pool, paths->parents.items[i]);
    /* The limit grows with the paths in use, so that deep stacks stay linear. */
    paths->pool_limit = POOL_BUDGET + 2 * pf_pool_size(paths->pool);
    memset(paths->recent, 0, sizeof paths->recent);
    pf_pool_free(old);
}
