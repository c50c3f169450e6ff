#include "analysis/groups.h"

#include "store/sorter.h"
#include "stream/pack.h"

/* Parts of the memory. */
enum { TABLE_SHARE = 4, PATHS_SHARE = 4, SPOOL_SHARE = 2 };
/* While spilled groups are merged, the table holds about this much, and so stays in the cache. */
enum { MERGING_SIZE = 128 * 1024 };
enum { SHAPES_SIZE = 4096 };

/* Spilled groups, as packed rows in the order of their keys' hash. */
struct pf_overflow {
    struct pf_spool *spool;
    struct pf_sorter *sorter;
    struct pf_pack *pack;
    struct pf_pool *pool;
    const struct pf_shape *brief, *detailed;
};

struct pf_groups *pf_groups_new(size_t key_count, struct pf_spill spill)
{
    struct pf_groups *groups = PF_NEW(struct pf_groups);
    *groups = (struct pf_groups){
        .key_count = key_count,
        .pool = pf_pool_new(),
        .limit = spill.memory / TABLE_SHARE,
        .spill = spill,
        .values = pf_allocate(key_count + PF_SAVED_ALL, sizeof(struct pf_value)),
    };
    return groups;
}

void pf_groups_free(struct pf_groups *groups)
{
    struct pf_overflow *overflow = groups->overflow;
    if (overflow) {
        pf_sorter_free(overflow->sorter);
        pf_spool_free(overflow->spool);
        pf_pack_free(overflow->pack);
        pf_pool_free(overflow->pool);
        free(overflow);
    }
    pf_arena_release(&groups->arena);
    pf_pool_free(groups->pool);
    free(groups->list.items);
    free(groups->index.slots);
    free(groups->values);
    free(groups);
}

static uint64_t hash_keys(const struct pf_groups *groups, const struct pf_value *keys)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < groups->key_count; i++)
        hash = pf_hash_mix(hash, pf_value_hash(keys[i]));
    return hash;
}

static bool has_keys(const struct pf_group *group, const struct pf_value *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!pf_value_same(group->keys[i], keys[i]))
            return false;
    return true;
}

struct pf_group *pf_groups_find(struct pf_groups *groups, const struct pf_value *keys)
{
    size_t count = groups->key_count;
    struct pf_value *own = groups->values;
    uint64_t hash = hash_keys(groups, keys);
    for (size_t i = 0; i < count; i++)
        own[i] = pf_adopt_value(groups->pool, keys[i]);
    for (struct pf_probe probe = pf_probe(&groups->index, hash); pf_probe_next(&probe);)
        if (has_keys(groups->list.items[probe.item], own, count))
            return groups->list.items[probe.item];

    struct pf_group *group = pf_arena_take(&groups->arena, sizeof *group + count * sizeof *own);
    *group = (struct pf_group){.figures = PF_NO_FIGURES};
    for (size_t i = 0; i < count; i++)
        group->keys[i] = own[i];
    pf_index_add(&groups->index, hash, groups->list.count);
    return PF_PUSH(groups->list) = group;
}

static void clear(struct pf_groups *groups)
{
    groups->list.count = 0;
    pf_index_clear(&groups->index);
    pf_arena_clear(&groups->arena);
    pf_pool_clear(groups->pool);
}

/* The fields of a spilled row are known by their places alone. */
static const struct pf_shape *nameless_shape(struct pf_pool *pool, size_t count)
{
    const struct pf_text **names = pf_allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = pf_pool_string(pool, "");
    const struct pf_shape *shape = pf_pool_shape(pool, names, count);
    free(names);
    return shape;
}

static void open_overflow(struct pf_groups *groups)
{
    struct pf_overflow *overflow = groups->overflow = PF_NEW(struct pf_overflow);
    overflow->spool = pf_spool_new(pf_spill_share(groups->spill, SPOOL_SHARE));
    overflow->sorter = pf_sorter_new(overflow->spool, NULL);
    overflow->pack = pf_pack_new(SHAPES_SIZE, false);
    overflow->pool = pf_pool_new();
    overflow->brief = nameless_shape(overflow->pool, groups->key_count + PF_SAVED_BRIEF);
    overflow->detailed = nameless_shape(overflow->pool, groups->key_count + PF_SAVED_ALL);
}

static void store(struct pf_groups *groups, const struct pf_group *group)
{
    struct pf_overflow *overflow = groups->overflow;
    size_t count = groups->key_count;
    struct pf_record row =
        pf_row(group->figures.detail ? overflow->detailed : overflow->brief, groups->values);
    memcpy(groups->values, group->keys, count * sizeof *group->keys);
    pf_figures_save(&group->figures, groups->values + count, row.shape->count - count,
                    groups->pool);
    pf_pack(overflow->pack, &row, pf_sorter_begin(overflow->sorter));
    /* A small major lets the sorter count where it would compare. */
    uint64_t hash = hash_keys(groups, group->keys);
    pf_sorter_add(overflow->sorter, (struct pf_key){hash >> 48, (uint32_t)hash, 0});
}

static void store_all(struct pf_groups *groups, size_t stack_size)
{
    if (!groups->overflow)
        open_overflow(groups);
    /* A name is quicker to spell out than to look up. A path is not, least of all a deep one. */
    size_t *kept = &groups->overflow->pack->encoder.budget;
    if (groups->pool->atoms[PF_ATOM_PATH].count)
        *kept = PF_MAX(*kept, groups->spill.memory / PATHS_SHARE + 2 * stack_size);
    for (size_t i = 0; i < groups->list.count; i++)
        store(groups, groups->list.items[i]);
}

static void copy_cover(struct pf_groups *to, const struct pf_groups *from, uint64_t track,
                       int64_t now)
{
    for (size_t i = 0; i < from->list.count; i++) {
        const struct pf_group *group = from->list.items[i];
        if (group->track && group->track == track && group->covered_until > now) {
            struct pf_group *copy = pf_groups_find(to, group->keys);
            copy->track = track;
            copy->covered_until = group->covered_until;
        }
    }
}

void pf_groups_spill(struct pf_groups *groups, uint64_t track, int64_t now)
{
    struct pf_groups *running = pf_groups_new(groups->key_count, groups->spill);
    copy_cover(running, groups, track, now);
    store_all(groups, pf_pool_size(running->pool));
    clear(groups);
    copy_cover(groups, running, track, now);
    /* A stack of calls too deep for the table must not cause a spill at every span. */
    groups->limit = PF_MAX(running->limit, 2 * pf_groups_size(groups));
    pf_groups_free(running);
}

static void visit_all(struct pf_groups *groups, pf_group_visitor *visit, void *context)
{
    for (size_t i = 0; i < groups->list.count; i++)
        visit(context, groups->list.items[i]);
    clear(groups);
}

static void merge_stored(struct pf_groups *groups, pf_group_visitor *visit, void *context)
{
    struct pf_overflow *overflow = groups->overflow;
    size_t count = groups->key_count;
    uint64_t last_hash = 0;
    pf_sorter_rewind(overflow->sorter, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(overflow->sorter));) {
        /* Deep paths are dear to build again, so the more they take, the longer they stay. */
        if (item->key.middle != last_hash &&
            groups->arena.size > PF_MAX(MERGING_SIZE, groups->pool->arena.size / 4))
            visit_all(groups, visit, context);
        last_hash = item->key.middle;
        struct pf_record row;
        pf_unpack(overflow->pack, item->payload, &row);
        pf_figures_merge(&pf_groups_find(groups, row.values)->figures, row.values + count,
                         row.shape->count - count, true, &groups->arena);
        pf_pack_tidy(overflow->pack);
    }
}

void pf_groups_drain(struct pf_groups *groups, pf_group_visitor *visit, void *context)
{
    if (groups->overflow) {
        store_all(groups, 0);
        clear(groups);
        merge_stored(groups, visit, context);
    }
    visit_all(groups, visit, context);
}
