#include "draw/bins.h"

#include "expr/arithmetic.h"

enum { MEMORY_SHARE = 16 };

static size_t number_of(struct pf_bins *cells, struct pf_side *side, struct pf_value value)
{
    if (cells->facts.size)
        return (size_t)value.integer;
    value = pf_adopt_value(cells->pool, value);
    uint64_t hash = pf_hash_mix(pf_value_hash(value), 0);
    for (struct pf_probe probe = pf_probe(&side->index, hash); pf_probe_next(&probe);)
        if (pf_value_same(side->headings.items[probe.item].value, value))
            return probe.item;
    if (side->count == PF_HEADING_LIMIT)
        pf_fail("%s has more values than the limit of %d; choose some with pf-where", side->name,
                PF_HEADING_LIMIT);
    pf_index_add(&side->index, hash, side->count);
    PF_PUSH(side->headings) = (struct pf_heading){value, side->count};
    return side->count++;
}

static void take(struct pf_consumer *input, const struct pf_record *record)
{
    struct pf_bins *cells = (struct pf_bins *)input;
    if (record->kind == PF_ROW) {
        struct pf_cell cell = pf_cell_of(record);
        cells->holds_times = cell.value.type == PF_TIME;
        struct pf_table_key key = {.major = (int64_t)number_of(cells, &cells->rows, cell.src),
                                   .middle = (int64_t)number_of(cells, &cells->columns, cell.dst),
                                   .minor = (int64_t)pf_real_bits(pf_to_real(cell.value))};
        pf_table_add(cells->held, key, (struct pf_slice){0}, NULL);
    } else if (!cells->value_name && pf_read_matrix_mark(record, &cells->facts)) {
        struct pf_matrix_facts *facts = &cells->facts;
        facts->row_name = cells->rows.name = pf_copy_string(pf_slice_of(facts->row_name));
        facts->column_name = cells->columns.name = pf_copy_string(pf_slice_of(facts->column_name));
        facts->value_name = cells->value_name = pf_copy_string(pf_slice_of(facts->value_name));
        cells->rows.count = cells->columns.count = (size_t)facts->size;
    }
}

/* Numbers come first, and then texts in their natural order. */
static int compare_headings(const void *a, const void *b, void *scratch)
{
    const struct pf_heading *x = a, *y = b;
    struct pf_buffer *texts = scratch;
    int order = pf_is_number(y->value) - pf_is_number(x->value);
    if (pf_is_number(x->value) && pf_is_number(y->value)) {
        order = pf_compare_numbers(x->value, y->value);
    } else if (!order) {
        texts[0].size = texts[1].size = 0;
        pf_append_value(&texts[0], x->value);
        pf_append_value(&texts[1], y->value);
        order = strverscmp(pf_buffer_string(&texts[0]), pf_buffer_string(&texts[1]));
    }
    return order ? order : PF_COMPARE(x->arrival, y->arrival);
}

static void order_side(struct pf_side *side)
{
    if (!side->headings.count)
        return;
    struct pf_buffer texts[2] = {{0}};
    qsort_r(side->headings.items, side->count, sizeof *side->headings.items, compare_headings,
            texts);
    side->places = pf_allocate(side->count, sizeof *side->places);
    for (size_t i = 0; i < side->count; i++)
        side->places[side->headings.items[i].arrival] = i;
    free(texts[0].bytes);
    free(texts[1].bytes);
}

static void order_sides(struct pf_consumer *input)
{
    order_side(&((struct pf_bins *)input)->rows);
    order_side(&((struct pf_bins *)input)->columns);
}

struct pf_bins *pf_bins_new(struct pf_spill spill)
{
    struct pf_bins *cells = PF_NEW(struct pf_bins);
    cells->input = (struct pf_consumer){.put = take, .close = order_sides};
    cells->pool = pf_pool_new();
    cells->store = pf_store_new(pf_spill_share(spill, MEMORY_SHARE));
    cells->held = pf_table_new(cells->store);
    return cells;
}

static void release_side(struct pf_side *side)
{
    free(side->name);
    free(side->headings.items);
    free(side->index.slots);
    free(side->places);
}

void pf_bins_free(struct pf_bins *cells)
{
    release_side(&cells->rows);
    release_side(&cells->columns);
    free(cells->value_name);
    pf_table_free(cells->held);
    pf_store_free(cells->store);
    pf_pool_free(cells->pool);
    free(cells);
}

static size_t bin_of(const struct pf_side *side, struct pf_binning binning, size_t number)
{
    return (side->places ? side->places[number] : number) / binning.size;
}

double *pf_bins_sum(struct pf_bins *cells, struct pf_binning rows, struct pf_binning columns)
{
    double *sums = pf_allocate(rows.count * columns.count, sizeof *sums);
    pf_table_rewind(cells->held, PF_TABLE_READ_AGAIN);
    for (const struct pf_table_row *cell; (cell = pf_table_next(cells->held));)
        sums[bin_of(&cells->rows, rows, (uint64_t)cell->key.major) * columns.count +
             bin_of(&cells->columns, columns, (uint64_t)cell->key.middle)] +=
            pf_real_of_bits((uint64_t)cell->key.minor);
    return sums;
}
