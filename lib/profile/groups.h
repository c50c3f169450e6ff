/* Figures by key, for any number of keys: a hash table that empties into a table when full. */
#pragma once

#include "profile/stats.h"
#include "table/spill.h"

struct pf_group {
    /* The track on which the group last had a span, and the end of the time that it covers. */
    uint64_t track;
    int64_t covered_until;
    uint64_t last_wait; /* the number of the last wait that it was charged with */
    struct pf_stats figures;
    struct pf_value keys[];
};

enum { PF_GROUP_OVERHEAD = 32 }; /* its places in the list and in the index */

struct pf_groups {
    size_t key_count;
    struct pf_arena arena;           /* for the groups, and for the details of their figures */
    PF_LIST(struct pf_group *) list; /* those that are in memory */
    /* private */
    struct pf_index index;
    struct pf_pool *pool;
    size_t limit, spills;
    bool has_just_spilled;
    struct pf_spill spill;
    struct pf_store *store;
    struct pf_table *spilled;
    struct pf_buffer digits;
    struct pf_value *values;
};

/* Returns how much of an interval was not covered yet. They come in order of their starts. */
PF_INLINE int64_t pf_cover(int64_t *covered_until, int64_t start, int64_t end)
{
    int64_t from = PF_MAX(start, *covered_until);
    *covered_until = PF_MAX(end, *covered_until);
    return *covered_until - from;
}

/* Adds that to the group's total. */
PF_INLINE void pf_group_cover(struct pf_group *group, uint64_t track, int64_t start, int64_t end)
{
    if (group->track != track)
        group->covered_until = INT64_MIN;
    group->track = track;
    group->figures.total += pf_cover(&group->covered_until, start, end);
}

struct pf_groups *pf_groups_new(size_t key_count, struct pf_spill spill);
void pf_groups_free(struct pf_groups *groups);

/* Adds the group if it is new. It lasts until the next spill. */
struct pf_group *pf_groups_find(struct pf_groups *groups, const struct pf_value *keys);

static inline size_t pf_groups_size(const struct pf_groups *groups)
{
    return groups->arena.size + pf_pool_size(groups->pool) + groups->list.count * PF_GROUP_OVERHEAD;
}

static inline bool pf_groups_are_full(const struct pf_groups *groups)
{
    return pf_groups_size(groups) > groups->limit;
}

/* Makes room. The groups that cover time past `now` on `track` remember that they do. */
void pf_groups_spill(struct pf_groups *groups, uint64_t track, int64_t now);

/* The group is borrowed until the visitor returns. */
typedef void pf_group_visitor(void *context, const struct pf_group *group);

/* Visits each group once, in no set order. Nothing can be added afterwards. */
void pf_groups_drain(struct pf_groups *groups, pf_group_visitor *visit, void *context);
