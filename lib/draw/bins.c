/* The bins depend on the size of the picture, and a report may try several. So the cells are kept
 * in a backlog, and replayed for each. */
#include "draw/bins.h"

#include "formats/text/readable.h"

enum { MEMORY_SHARE = 16 };

static size_t number_of(struct pf_side *side, struct pf_value value)
{
    size_t number = pf_axis_values_find(&side->headings, value);
    side->count = side->headings.values.count;
    if (number == PF_HEADING_LIMIT)
        pf_fail("%s has more values than the limit of %d; choose some with pf-where", side->name,
                PF_HEADING_LIMIT);
    return number;
}

void pf_append_heading(struct pf_buffer *text, const struct pf_side *side, size_t place)
{
    struct pf_value heading =
        side->headings.places ? pf_axis_value_at(&side->headings, place) : pf_integer(place);
    pf_append_string(text, heading.type == PF_NONE ? PF_NO_VALUE : "");
    pf_append_readable(text, heading);
}

static void take(struct pf_consumer *input, const struct pf_record *record)
{
    struct pf_bins *bins = (struct pf_bins *)input;
    struct pf_matrix_facts *facts = &bins->facts;
    if (record->kind == PF_ROW) {
        if (!facts->size) {
            number_of(&bins->rows, pf_cell_of(record).src);
            number_of(&bins->columns, pf_cell_of(record).dst);
        }
        pf_put(&bins->cells.consumer, record);
    } else if (!bins->value_name && pf_read_matrix_mark(record, facts)) {
        facts->row_name = bins->rows.name = pf_copy_string(pf_slice_of(facts->row_name));
        facts->column_name = bins->columns.name = pf_copy_string(pf_slice_of(facts->column_name));
        facts->value_name = bins->value_name = pf_copy_string(pf_slice_of(facts->value_name));
        bins->rows.count = bins->columns.count = (size_t)facts->size;
    }
}

/* Only the cells of ranks come in batches, and those need no headings. */
static void take_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct pf_consumer *cells = &((struct pf_bins *)input)->cells.consumer;
    cells->put_batch(cells, batch);
}

static void sort_headings(struct pf_consumer *input)
{
    struct pf_bins *bins = (struct pf_bins *)input;
    pf_axis_values_sort(&bins->rows.headings, true, bins->spill);
    pf_axis_values_sort(&bins->columns.headings, true, bins->spill);
}

struct pf_bins *pf_bins_new(struct pf_spill spill)
{
    struct pf_bins *bins = PF_NEW(struct pf_bins);
    bins->input =
        (struct pf_consumer){.put = take, .put_batch = take_batch, .close = sort_headings};
    bins->spill = spill;
    pf_backlog_init(&bins->cells, pf_store_new(pf_spill_share(spill, MEMORY_SHARE)), NULL);
    return bins;
}

void pf_bins_free(struct pf_bins *bins)
{
    pf_axis_values_release(&bins->rows.headings);
    pf_axis_values_release(&bins->columns.headings);
    pf_backlog_release(&bins->cells);
    pf_store_free(bins->cells.store);
    free(bins->rows.name);
    free(bins->columns.name);
    free(bins->value_name);
    free(bins);
}

struct binner {
    struct pf_consumer consumer;
    struct pf_bins *bins;
    struct pf_binning rows, columns;
    double *sums;
};

static size_t bin_of(struct pf_side *side, struct pf_binning binning, const struct pf_value *value)
{
    const size_t *places = side->headings.places;
    return (places ? places[number_of(side, *value)] : (size_t)value->integer) / binning.size;
}

static void add_to_bin(struct pf_consumer *consumer, const struct pf_record *cell)
{
    struct binner *binner = (struct binner *)consumer;
    size_t row = bin_of(&binner->bins->rows, binner->rows, &cell->values[PF_CELL_SRC]);
    size_t column = bin_of(&binner->bins->columns, binner->columns, &cell->values[PF_CELL_DST]);
    binner->bins->holds_times = cell->values[PF_CELL_VALUE].type == PF_TIME;
    binner->sums[row * binner->columns.count + column] += pf_to_real(cell->values[PF_CELL_VALUE]);
}

double *pf_bins_sum(struct pf_bins *bins, struct pf_binning rows, struct pf_binning columns)
{
    struct binner binner = {{.put = add_to_bin},
                            bins,
                            rows,
                            columns,
                            pf_allocate(rows.count * columns.count, sizeof(double))};
    pf_backlog_replay(&bins->cells, &binner.consumer);
    return binner.sums;
}
