/* Pairs of ranks go into the table, and are summed as they leave it in order; both a batch at a
 * time, as there are millions. Other keys are summed in groups, which are then sorted. */
#include "matrix/sums.h"

#include "profile/groups.h"
#include "record/entry.h"
#include "table/order.h"
#include "table/table.h"

/* The table's columns: the two ranks, and a value's words and type. */
#define PAIR PF_COLUMN_MAJOR
#define HIGH PF_COLUMN_MIDDLE
#define LOW PF_COLUMN_MINOR
#define TYPE PF_COLUMN_DEPTH

/* A sum of reals depends on their order, so the value is part of the key. */
static const struct pf_key_columns key = {{PAIR, HIGH, LOW, LOW}};

struct pf_sums {
    struct pf_spill spill;
    struct pf_groups *groups; /* for any keys */
    struct pf_store *store;   /* for pairs of ranks */
    struct pf_table *table;
    struct pf_builder builder; /* the table's next batch, and later the output's */
    struct pf_rows rows;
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
        sums->table = pf_table_new_by(sums->store, &key);
    }
    return sums;
}

static void sort_pairs(struct pf_sums *sums)
{
    if (sums->builder.count)
        pf_table_add_sorted(sums->table, pf_sort_batch(&sums->builder, &key));
}

void pf_sums_add_pair(struct pf_sums *sums, uint32_t src, uint32_t dst,
                      const struct pf_value *value)
{
    if (!sums->table) {
        pf_sums_add(sums, &(struct pf_matrix_cell){pf_integer(src), pf_integer(dst), *value});
        return;
    }
    struct pf_builder *builder = &sums->builder;
    size_t row = pf_builder_add_rows(builder, 1);
    pf_builder_set(builder, PAIR, row, (int64_t)src << 32 | dst);
    pf_builder_set(builder, HIGH, row,
                   value->type == PF_REAL ? 0 : (int64_t)(value->integer >> 64));
    pf_builder_set(builder, LOW, row, (int64_t)pf_value_hash(*value));
    pf_builder_set(builder, TYPE, row, value->type - PF_INTEGER);
    if (builder->count == PF_BATCH_ROWS)
        sort_pairs(sums);
}

void pf_sums_add(struct pf_sums *sums, const struct pf_matrix_cell *cell)
{
    struct pf_groups *groups = sums->groups;
    if (pf_groups_are_full(groups))
        pf_groups_spill(groups, 0, 0);
    struct pf_group *group = pf_groups_find(groups, (struct pf_value[]){cell->src, cell->dst});
    pf_stats_add(&group->figures, cell->value, &groups->arena);
}

PF_INLINE void read_value(struct pf_value *value, const struct pf_batch *batch, size_t row)
{
    uint64_t low = (uint64_t)pf_batch_cell(batch, LOW, row);
    value->type = (enum pf_type)(PF_INTEGER + pf_batch_cell(batch, TYPE, row));
    if (value->type == PF_REAL)
        value->real = pf_real_of_bits(low);
    else
        value->integer = (pf_int)((pf_uint)pf_batch_cell(batch, HIGH, row) << 64 | low);
}

static void flush_cells(struct pf_sums *sums)
{
    struct pf_batch *batch = pf_builder_seal_table(&sums->builder, sums->schema);
    pf_put_batch(&sums->rows, batch, sums->out);
    pf_batch_release(batch);
}

PF_INLINE void put_cell(struct pf_sums *sums, uint64_t pair, const struct pf_value *sum)
{
    struct pf_builder *builder = &sums->builder;
    pf_builder_set(builder, PF_COLUMN_VALUES, pf_builder_add_rows(builder, 1),
                   (int64_t)builder->values.size);
    char *to = pf_buffer_room(&builder->values, sums->schema->count * PF_VARINT_MAX);
    to = pf_put_value(to, PF_INTEGER, pf_zigzag(pair >> 32));
    to = pf_put_number(pf_put_value(to, PF_INTEGER, pf_zigzag((uint32_t)pair)), sum);
    if (sums->coarsened_by.integer)
        to = pf_put_number(to, &sums->coarsened_by);
    builder->values.size = (size_t)(to - builder->values.bytes);
}

/* Moves `rest` to the next row, and returns the pair of that; -1 after the table's last. */
PF_INLINE int64_t next_pair(struct pf_table *table, struct pf_piece *rest)
{
    rest->first++;
    if (!--rest->count && !pf_table_next_piece(table, rest))
        return -1;
    return pf_batch_cell(rest->batch, PAIR, rest->first);
}

static void put_sorted(struct pf_sums *sums)
{
    struct pf_arena arena = {0};
    struct pf_piece rest = {.count = 1}; /* as if at a row before the first */
    sort_pairs(sums);
    pf_table_rewind(sums->table, PF_TABLE_READ_ONCE);
    for (int64_t next = next_pair(sums->table, &rest), pair; (pair = next) >= 0;) {
        struct pf_value sum;
        read_value(&sum, rest.batch, rest.first);
        if ((next = next_pair(sums->table, &rest)) == pair) {
            struct pf_stats stats = PF_NO_FIGURES;
            for (pf_stats_add(&stats, sum, &arena); next == pair;
                 next = next_pair(sums->table, &rest)) {
                read_value(&sum, rest.batch, rest.first);
                pf_stats_add(&stats, sum, &arena);
            }
            sum = pf_stats_get(&stats, PF_STAT_SUM);
            pf_arena_clear(&arena);
        }
        put_cell(sums, (uint64_t)pair, &sum);
        if (sums->builder.count == PF_BATCH_ROWS || next < 0)
            flush_cells(sums);
    }
    pf_arena_release(&arena);
    pf_builder_release(&sums->builder);
    pf_rows_release(&sums->rows);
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
