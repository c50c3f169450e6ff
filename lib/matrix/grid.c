/* The columns are known only after the last cell, so the cells wait in a backlog, and are then
 * replayed to fill one row at a time. */
#include "matrix/grid.h"

#include "matrix/axis_values.h"
#include "table/backlog.h"

enum { COLUMN_LIMIT = 16384 /* as in a spreadsheet */ };

struct grid {
    struct pf_consumer consumer, filler, *out;
    struct pf_spill spill;
    struct pf_backlog cells;
    bool is_square;
    int64_t size;                  /* of a square; else 0 */
    struct pf_axis_values columns; /* as texts */
    struct pf_pool *names,
        *source; /* for the columns, and for the first value of the current row */
    struct pf_value zero, *values;
    struct pf_record row;
    int64_t rows; /* that have been started */
    struct pf_buffer scratch;
};

static size_t column_of(struct grid *grid, struct pf_value dst)
{
    const struct pf_text *name = pf_pool_text(grid->names, pf_value_slice(dst, &grid->scratch));
    size_t number = pf_axis_values_find(&grid->columns, pf_text(name));
    if (number >= COLUMN_LIMIT)
        pf_fail("the grid has more columns than the limit of %d; leave --dense out, or coarsen it",
                COLUMN_LIMIT);
    return number;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct grid *grid = (struct grid *)consumer;
    struct pf_matrix_facts facts;
    if (record->kind != PF_MARK) {
        column_of(grid, pf_cell_of(record).dst);
        grid->zero.type = pf_cell_of(record).value.type == PF_TIME ? PF_TIME : PF_INTEGER;
        pf_put(&grid->cells.consumer, record);
    } else if (!pf_read_matrix_mark(record, &facts)) {
        pf_put(grid->out, record);
    } else if (grid->is_square) {
        for (; grid->size < facts.size; grid->size++)
            column_of(grid, pf_integer(grid->size));
    }
}

static void end_row(const struct grid *grid)
{
    if (grid->rows)
        pf_put(grid->out, &grid->row);
}

static void start_row(struct grid *grid, struct pf_value src)
{
    end_row(grid);
    pf_pool_clear(grid->source);
    grid->values[0] = pf_adopt_value(grid->source, src);
    for (size_t i = 1; i < grid->row.schema->count; i++)
        grid->values[i] = grid->zero;
    grid->rows++;
}

static void add_silent_rows(struct grid *grid, pf_int until)
{
    while (grid->rows < until)
        start_row(grid, pf_integer(grid->rows));
}

static void fill(struct pf_consumer *filler, const struct pf_record *record)
{
    struct grid *grid = PF_OWNER(struct grid, filler, filler);
    struct pf_matrix_cell cell = pf_cell_of(record);
    if (grid->size)
        add_silent_rows(grid, cell.src.integer);
    if (!grid->rows || !pf_value_same(grid->values[0], pf_adopt_value(grid->source, cell.src)))
        start_row(grid, cell.src);
    grid->values[1 + grid->columns.places[column_of(grid, cell.dst)]] = cell.value;
}

static void lay_out(struct grid *grid)
{
    size_t count = grid->columns.values.count;
    const struct pf_text **names = pf_allocate(count + 1, sizeof *names);
    pf_axis_values_sort(&grid->columns, false, grid->spill);
    names[0] = pf_pool_string(grid->names, "src");
    for (size_t place = 0; place < count; place++) {
        struct pf_slice name = pf_text_slice(pf_axis_value_at(&grid->columns, place).text);
        /* Brackets keep a name from being empty, marking a hidden field, or repeating the first. */
        grid->scratch.size = 0;
        pf_append_format(&grid->scratch, "(%s)", name.size ? name.bytes : "none");
        bool is_plain = name.size && !pf_is_hidden(name) && !pf_slice_is(name, "src");
        names[place + 1] =
            pf_pool_text(grid->names, is_plain ? name : pf_buffer_slice(&grid->scratch));
    }
    grid->values = pf_allocate(count + 1, sizeof *grid->values);
    grid->row = pf_row(pf_pool_schema(grid->names, names, count + 1), grid->values);
    free(names);
}

static void close_grid(struct pf_consumer *consumer)
{
    struct grid *grid = (struct grid *)consumer;
    lay_out(grid);
    pf_backlog_flush(&grid->cells, &grid->filler);
    add_silent_rows(grid, grid->size);
    end_row(grid);
    pf_backlog_release(&grid->cells);
    pf_store_free(grid->cells.store);
    pf_axis_values_release(&grid->columns);
    pf_pool_free(grid->names);
    pf_pool_free(grid->source);
    free(grid->values);
    free(grid->scratch.bytes);
    free(grid);
}

struct pf_consumer *pf_grid_open(bool is_square, struct pf_spill spill, struct pf_consumer *out)
{
    struct grid *grid = PF_NEW(struct grid);
    *grid = (struct grid){.consumer = {.put = put, .close = close_grid},
                          .filler.put = fill,
                          .out = out,
                          .is_square = is_square,
                          .spill = pf_spill_share(spill, 2),
                          .names = pf_pool_new(),
                          .source = pf_pool_new(),
                          .zero = pf_integer(0)};
    pf_backlog_init(&grid->cells, pf_store_new(grid->spill), NULL);
    return &grid->consumer;
}
