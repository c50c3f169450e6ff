#include "nest/paths.h"

enum { POOL_BUDGET = 4 << 20 };

struct pf_paths *pf_paths_new(void)
{
    struct pf_paths *paths = PF_NEW(struct pf_paths);
    paths->pool = pf_pool_new();
    paths->pool_limit = POOL_BUDGET;
    return paths;
}

void pf_paths_free(struct pf_paths *paths)
{
    pf_pool_free(paths->pool);
    free(paths->stack.items);
    free(paths);
}

void pf_paths_renew(struct pf_paths *paths, size_t depth)
{
    struct pf_pool *old = paths->pool;
    paths->pool = pf_pool_new();
    for (size_t i = 0; i < depth; i++)
        paths->stack.items[i] = pf_adopt_path(paths->pool, paths->stack.items[i]);
    /* The limit grows with the paths in use, so that deep stacks stay linear. */
    paths->pool_limit = POOL_BUDGET + 2 * pf_pool_size(paths->pool);
    memset(paths->recent, 0, sizeof paths->recent);
    pf_pool_free(old);
}

const struct pf_path *pf_paths_parse(struct pf_paths *paths, const struct pf_text *names)
{
    const struct pf_path *path = NULL;
    struct pf_buffer name = {0};
    for (const char *at = names->bytes, *end = at + names->size; at <= end; at++) {
        for (name.size = 0; at < end && *at != ';'; at++) {
            at += *at == '\\' && at + 1 < end;
            pf_append_byte(&name, *at);
        }
        path = pf_pool_path(paths->pool, path, pf_pool_text(paths->pool, pf_buffer_padded(&name)));
    }
    free(name.bytes);
    return path;
}
