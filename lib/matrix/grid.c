#include "matrix/grid.h"

#include "base/number.h"
#include "table/order.h"

enum { COLUMN_LIMIT = 16384 /* as in a spreadsheet */ };

/* The cells wait in `held` until all columns are known, and then come back to `filler`. */
struct grid {
    struct pf_consumer consumer, filler, *held, *out;
    struct pf_order order;
    bool is_square;
    int64_t size;            /* of a square; else 0 */
    struct pf_pool *columns; /* their names, and no other text */
    size_t *places;          /* in a row, by a name's number */
    struct pf_pool *labels;  /* for the source of the row in hand */
    struct pf_value zero, *values;
    struct pf_record row;
    int64_t rows; /* that have been started */
    struct pf_buffer scratch;
};

static const struct pf_text *column_of(struct grid *grid, struct pf_value dst)
{
    const struct pf_text *name = pf_pool_text(grid->columns, pf_value_slice(dst, &grid->scratch));
    if (pf_pool_number(grid->columns, &name->atom) >= COLUMN_LIMIT)
        pf_fail("the grid has more columns than the limit of %d; leave --dense out, or coarsen it",
                COLUMN_LIMIT);
    return name;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct grid *grid = (struct grid *)consumer;
    struct pf_matrix_facts facts;
    if (record->kind != PF_MARK) {
        column_of(grid, pf_cell_of(record).dst);
        grid->zero.type = pf_cell_of(record).value.type == PF_TIME ? PF_TIME : PF_INTEGER;
        pf_put(grid->held, record);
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
    pf_pool_clear(grid->labels);
    grid->values[0] = pf_adopt_value(grid->labels, src);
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
    struct grid *grid = (struct grid *)((char *)filler - offsetof(struct grid, filler));
    struct pf_cell cell = pf_cell_of(record);
    if (grid->size)
        add_silent_rows(grid, cell.src.integer);
    if (!grid->rows || !pf_value_same(grid->values[0], pf_adopt_value(grid->labels, cell.src)))
        start_row(grid, cell.src);
    size_t column = pf_pool_number(grid->columns, &column_of(grid, cell.dst)->atom);
    grid->values[grid->places[column]] = cell.value;
}

/* Numbers by their value, and then words by their bytes. */
static int compare_names(const void *a, const void *b)
{
    struct pf_slice first = pf_text_slice(*(const struct pf_text *const *)a);
    struct pf_slice second = pf_text_slice(*(const struct pf_text *const *)b);
    double x, y;
    bool x_is_number = pf_parse_real(first, &x), y_is_number = pf_parse_real(second, &y);
    if (x_is_number != y_is_number)
        return x_is_number ? -1 : 1;
    return x_is_number && x != y ? PF_COMPARE(x, y) : pf_slice_compare(first, second);
}

static void lay_out(struct grid *grid, struct pf_pool *pool)
{
    size_t count = grid->columns->atoms[PF_ATOM_TEXT].count;
    const struct pf_text **names = pf_allocate(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i + 1] = (const struct pf_text *)grid->columns->atoms[PF_ATOM_TEXT].items[i];
    qsort(names + 1, count, sizeof *names, compare_names);
    grid->places = pf_allocate(count + 1, sizeof *grid->places);
    names[0] = pf_pool_string(pool, "src");
    for (size_t place = 1; place <= count; place++) {
        struct pf_slice name = pf_text_slice(names[place]);
        grid->places[pf_pool_number(grid->columns, &names[place]->atom)] = place;
        /* No name may hide its column, or be taken for the first. */
        if (name.size && !pf_is_hidden(name) && !pf_slice_is(name, "src"))
            continue;
        grid->scratch.size = 0;
        pf_append_format(&grid->scratch, "(%s)", name.size ? name.bytes : "none");
        names[place] = pf_pool_text(pool, pf_buffer_slice(&grid->scratch));
    }
    grid->values = pf_allocate(count + 1, sizeof *grid->values);
    grid->row = pf_row(pf_pool_schema(pool, names, count + 1), grid->values);
    free(names);
}

static void close_grid(struct pf_consumer *consumer)
{
    struct grid *grid = (struct grid *)consumer;
    struct pf_pool *pool = pf_pool_new();
    lay_out(grid, pool);
    pf_close(grid->held);
    add_silent_rows(grid, grid->size);
    end_row(grid);
    pf_order_release(&grid->order);
    pf_pool_free(pool);
    pf_pool_free(grid->columns);
    pf_pool_free(grid->labels);
    free(grid->places);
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
                          .columns = pf_pool_new(),
                          .labels = pf_pool_new(),
                          .zero = pf_integer(0)};
    pf_order_add(&grid->order, pf_slice_of("src"), false);
    grid->held = pf_ordering_open(&grid->order, spill, &grid->filler);
    return &grid->consumer;
}
