#include "profile/groups.h"

#include "table/table.h"

enum { TABLE_SHARE = 4 };
/* While spilled groups are merged, the table holds about this much, and so stays in the cache. */
enum { MERGING_SIZE = 128 * 1024, LEVELS_PER_GROUP = 8 };
/* Where keys do not repeat, a large table only misses the cache. It is tried again now and then. */
enum { SMALL_TABLE_SIZE = 512 * 1024, SPILLS_PER_TRIAL = 1024 };

struct pf_groups *pf_groups_new(size_t key_count, struct pf_spill spill)
{
    struct pf_groups *groups = PF_NEW(struct pf_groups);
    *groups = (struct pf_groups){
        .key_count = key_count,
        .pool = pf_pool_new(),
        .limit = spill.memory / TABLE_SHARE,
        .spill = spill,
        .values = pf_allocate(key_count, sizeof(struct pf_value)),
    };
    return groups;
}

void pf_groups_free(struct pf_groups *groups)
{
    if (groups->spilled) {
        pf_table_free(groups->spilled);
        pf_store_free(groups->store);
    }
    free(groups->digits.bytes);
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
    group->track = 0;
    group->covered_until = 0;
    group->last_wait = 0;
    group->figures = PF_NO_FIGURES;
    for (size_t i = 0; i < count; i++)
        group->keys[i] = own[i];
    pf_index_add(&groups->index, hash, groups->list.count);
    /* A stack of calls too deep for the table must not cause a spill at every span. */
    if (groups->has_just_spilled)
        groups->limit = PF_MAX(groups->limit, 2 * pf_groups_size(groups));
    groups->has_just_spilled = false;
    return PF_PUSH(groups->list) = group;
}

static void clear(struct pf_groups *groups)
{
    groups->list.count = 0;
    pf_index_clear(&groups->index);
    pf_arena_clear(&groups->arena);
    pf_pool_clear(groups->pool);
}

/* A spilled group is a row of its keys, whose fields need no names, with its figures as the
 * payload. It is sorted by the hash of its keys. */
static void store_all(struct pf_groups *groups)
{
    if (!groups->spilled) {
        struct pf_spill rest = groups->spill;
        rest.memory -= rest.memory / TABLE_SHARE;
        groups->store = pf_store_new(rest);
        groups->spilled = pf_table_new(groups->store);
    }
    groups->digits.size = 0;
    pf_append_repeated(&groups->digits, ',', groups->key_count - 1);
    const struct pf_schema *schema =
        pf_pool_columns(groups->pool, pf_buffer_string(&groups->digits));
    for (size_t i = 0; i < groups->list.count; i++) {
        const struct pf_group *group = groups->list.items[i];
        struct pf_record row = pf_row(schema, group->keys);
        struct pf_table_key key = {.major = (int32_t)hash_keys(groups, group->keys) & INT32_MAX};
        /* Siblings come back together, so that their ancestors are decoded once. */
        for (const struct pf_value *value = row.values; value < row.values + schema->count; value++)
            if (value->type == PF_PATH && value->path->parent && !key.middle)
                key = (struct pf_table_key){.major =
                                                (int32_t)value->path->parent->atom.hash & INT32_MAX,
                                            .middle = key.major};
        groups->digits.size = 0;
        pf_append_figures(&groups->digits, &group->figures);
        pf_table_add(groups->spilled, key, pf_buffer_slice(&groups->digits), &row);
    }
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

static size_t next_limit(struct pf_groups *groups)
{
    pf_int count = 0;
    for (size_t i = 0; i < groups->list.count; i++)
        count += groups->list.items[i]->figures.count;
    bool stays_small = count < 2 * groups->list.count && ++groups->spills % SPILLS_PER_TRIAL;
    return PF_MIN(groups->spill.memory / TABLE_SHARE, stays_small ? SMALL_TABLE_SIZE : SIZE_MAX);
}

void pf_groups_spill(struct pf_groups *groups, uint64_t track, int64_t now)
{
    struct pf_groups *running = pf_groups_new(groups->key_count, groups->spill);
    size_t limit = next_limit(groups);
    copy_cover(running, groups, track, now);
    store_all(groups);
    clear(groups);
    copy_cover(groups, running, track, now);
    groups->limit = PF_MAX(limit, 2 * pf_groups_size(groups));
    groups->has_just_spilled = true;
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
    size_t deepest = 0, keys_size = groups->key_count * sizeof(struct pf_value);
    struct pf_group *single = pf_allocate(1, sizeof *single + keys_size);
    struct pf_arena details = {0};
    pf_table_rewind(groups->spilled, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(groups->spilled));) {
        struct pf_record keys;
        bool is_first = row->shared < PF_KEY_MIDDLE;
        pf_table_record(groups->spilled, &keys);
        groups->digits.size = 0;
        pf_append(&groups->digits, row->payload);
        struct pf_slice digits = pf_buffer_slice(&groups->digits);
        if (is_first && !((row = pf_table_peek(groups->spilled)) && row->shared >= PF_KEY_MIDDLE)) {
            memcpy(single->keys, keys.values, keys_size);
            single->figures = PF_NO_FIGURES;
            pf_stats_merge_saved(&single->figures, digits, true, &details);
            visit(context, single);
            pf_arena_clear(&details);
            continue;
        }
        /* A deep path is costly to rebuild, so it stays until enough groups have shared it. */
        if (is_first && pf_groups_size(groups) > MERGING_SIZE &&
            groups->list.count >= deepest / LEVELS_PER_GROUP)
            visit_all(groups, visit, context);
        pf_stats_merge_saved(&pf_groups_find(groups, keys.values)->figures, digits, true,
                             &groups->arena);
        for (size_t i = 0; i < groups->key_count; i++)
            if (keys.values[i].type == PF_PATH)
                deepest = PF_MAX(deepest, keys.values[i].path->depth);
    }
    pf_arena_release(&details);
    free(single);
}

void pf_groups_drain(struct pf_groups *groups, pf_group_visitor *visit, void *context)
{
    if (groups->spilled) {
        store_all(groups);
        clear(groups);
        merge_stored(groups, visit, context);
    }
    visit_all(groups, visit, context);
}
