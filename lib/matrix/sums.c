#include "matrix/sums.h"

#include "profile/groups.h"
#include "table/order.h"
#include "table/table.h"

struct pf_sums {
    struct pf_spill spill;
    struct pf_groups *groups; /* for any keys */
    struct pf_store *store;   /* for pairs of ranks */
    struct pf_table *table;
    const struct pf_schema *schema;
    struct pf_value coarsened_by;
    struct pf_consumer *out;
};

struct pf_sums *pf_sums_new(enum pf_sums_kind kind, struct pf_spill spill)
{
    struct pf_sums *sums = PF_NEW(struct pf_sums);
    if (kind == PF_SUMS_OF_ANY_KEYS) {
        sums->spill = pf_spill_share(spill, 2);
        sums->groups = pf_groups_new(2, sums->spill);
    } else {
        sums->store = pf_store_new(spill);
        sums->table = pf_table_new(sums->store);
    }
    return sums;
}

/* The key is the pair of ranks and then the value's two words, so only a type needs a payload. */
void pf_sums_add_pair(struct pf_sums *sums, uint32_t src, uint32_t dst,
                      const struct pf_value *value)
{
    if (!sums->table) {
        pf_sums_add(sums, &(struct pf_cell){pf_integer(src), pf_integer(dst), *value});
        return;
    }
    char type = (char)value->type;
    struct pf_table_key key = {.major = (int64_t)src << 32 | dst,
                               .middle = type == PF_REAL ? 0 : (int64_t)(value->integer >> 64),
                               .minor = (int64_t)pf_value_hash(*value)};
    pf_table_add(sums->table, key, (struct pf_slice){&type, type != PF_INTEGER}, NULL);
}

PF_INLINE void read_value(struct pf_value *value, const struct pf_table_row *row)
{
    value->type = row->payload.size ? (enum pf_type)row->payload.bytes[0] : PF_INTEGER;
    if (value->type == PF_REAL)
        value->real = pf_real_of_bits((uint64_t)row->key.minor);
    else
        value->integer = (pf_int)((pf_uint)row->key.middle << 64 | (uint64_t)row->key.minor);
}

void pf_sums_add(struct pf_sums *sums, const struct pf_cell *cell)
{
    struct pf_groups *groups = sums->groups;
    if (pf_groups_are_full(groups))
        pf_groups_spill(groups, 0, 0);
    struct pf_group *group = pf_groups_find(groups, (struct pf_value[]){cell->src, cell->dst});
    pf_stats_add(&group->figures, cell->value, &groups->arena);
}

static void put_sorted(struct pf_sums *sums)
{
    struct pf_arena arena = {0};
    struct pf_value values[] = {pf_integer(0), pf_integer(0), pf_none(), sums->coarsened_by};
    struct pf_record row = pf_row(sums->schema, values);
    pf_table_rewind(sums->table, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *next = pf_table_next(sums->table); next;) {
        values[0].integer = next->key.major >> 32;
        values[1].integer = (uint32_t)next->key.major;
        read_value(&values[2], next);
        if ((next = pf_table_next(sums->table)) && next->shared) {
            struct pf_stats figures = PF_NO_FIGURES;
            pf_stats_add(&figures, values[2], &arena);
            for (; next && next->shared; next = pf_table_next(sums->table)) {
                read_value(&values[2], next);
                pf_stats_add(&figures, values[2], &arena);
            }
            values[2] = pf_stats_get(&figures, PF_STAT_SUM);
            pf_arena_clear(&arena);
        }
        pf_put(sums->out, &row);
    }
    pf_arena_release(&arena);
    pf_table_free(sums->table);
    pf_store_free(sums->store);
}

static void put_group(void *context, const struct pf_group *group)
{
    const struct pf_sums *sums = context;
    struct pf_value values[] = {group->keys[0], group->keys[1],
                                pf_stats_get(&group->figures, PF_STAT_SUM), sums->coarsened_by};
    struct pf_record row = pf_row(sums->schema, values);
    pf_put(sums->out, &row);
}

static void put_grouped(struct pf_sums *sums)
{
    struct pf_order order = {0};
    pf_order_add(&order, pf_slice_of("src"), false);
    pf_order_add(&order, pf_slice_of("dst"), false);
    sums->out = pf_ordering_open(&order, sums->spill, sums->out);
    pf_groups_drain(sums->groups, put_group, sums);
    pf_groups_free(sums->groups);
    pf_close(sums->out);
    pf_order_release(&order);
}

void pf_sums_finish(struct pf_sums *sums, int64_t coarsened_by, struct pf_consumer *out)
{
    struct pf_pool *pool = pf_pool_new();
    sums->schema =
        pf_pool_columns(pool, coarsened_by ? PF_CELL_FIELDS "," PF_COARSENED_BY : PF_CELL_FIELDS);
    sums->coarsened_by = pf_integer(coarsened_by);
    sums->out = out;
    (sums->groups ? put_grouped : put_sorted)(sums);
    pf_pool_free(pool);
    free(sums);
}
