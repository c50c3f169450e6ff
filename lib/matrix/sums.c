#include "matrix/sums.h"

#include "profile/groups.h"
#include "table/old_sorter.h"
#include "table/order.h"

struct pf_sums {
    struct pf_spill spill;
    struct pf_groups *groups; /* for any keys */
    struct pf_spool *spool;   /* for pairs of ranks */
    struct pf_sorter *sorter;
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
        sums->spool = pf_spool_new(spill);
        sums->sorter = pf_sorter_new(sums->spool, NULL);
    }
    return sums;
}

/* An item's key is the two ranks and the value's 64 bits. Only an integer that fits them, which is
 * nearly every value, needs no payload. */
void pf_sums_add_pair(struct pf_sums *sums, uint32_t src, uint32_t dst,
                      const struct pf_value *value)
{
    struct pf_sorter *sorter = sums->sorter;
    if (!sorter) {
        pf_sums_add(sums, &(struct pf_cell){pf_integer(src), pf_integer(dst), *value});
        return;
    }
    struct pf_key key = {src, dst, pf_value_hash(*value)};
    if (value->type != PF_INTEGER || value->integer != (int64_t)key.minor) {
        struct pf_buffer *payload = pf_sorter_begin(sorter);
        pf_append_byte(payload, (char)value->type);
        if (value->type != PF_REAL) {
            pf_store64(pf_buffer_room(payload, 8), (uint64_t)(value->integer >> 64));
            payload->size += 8;
        }
    }
    pf_sorter_add(sorter, key);
}

PF_INLINE void read_value(struct pf_value *value, const struct pf_item *item)
{
    value->type = item->payload.size ? (enum pf_type)item->payload.bytes[0] : PF_INTEGER;
    if (value->type == PF_REAL)
        value->real = pf_real_of_bits(item->key.minor);
    else if (!item->payload.size)
        value->integer = (int64_t)item->key.minor;
    else
        value->integer =
            (pf_int)((pf_uint)pf_load64(item->payload.bytes + 1) << 64 | item->key.minor);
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
    pf_sorter_rewind(sums->sorter, PF_READ_ONCE);
    for (const struct pf_item *item = pf_sorter_next(sums->sorter); item;) {
        pf_uint pair = pf_key_front(&item->key);
        values[0].integer = item->key.major;
        values[1].integer = item->key.middle;
        read_value(&values[2], item);
        item = pf_sorter_next(sums->sorter);
        if (item && pf_key_front(&item->key) == pair) {
            struct pf_stats figures = PF_NO_FIGURES;
            pf_stats_add(&figures, values[2], &arena);
            for (; item && pf_key_front(&item->key) == pair; item = pf_sorter_next(sums->sorter)) {
                read_value(&values[2], item);
                pf_stats_add(&figures, values[2], &arena);
            }
            values[2] = pf_stats_get(&figures, PF_STAT_SUM);
            pf_arena_clear(&arena);
        }
        pf_put(sums->out, &row);
    }
    pf_arena_release(&arena);
    pf_sorter_free(sums->sorter);
    pf_spool_free(sums->spool);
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
