#include "cli/tool.h"
#include "matrix/grid.h"
#include "matrix/matrix.h"
#include "record/field.h"

static struct pf_tool tool;
static struct pf_matrix_options options;
static size_t ranks_per_node;
static bool coarsens, is_dense;
static pf_strings subtrahends;
static struct pf_consumer *grid;

static void set_dense(const struct pf_option *option, const char *text)
{
    pf_set_flag(option, text);
    tool.output = PF_SUMMARY; /* a grid is for reading */
}

static unsigned relies_on(const char *name)
{
    struct pf_field field;
    pf_field_init(&field, pf_slice_of(name ? name : "name"));
    unsigned facts = pf_field_relies_on(&field);
    pf_field_release(&field);
    return facts;
}

static void begin(struct pf_run *run)
{
    if (coarsens != (ranks_per_node > 0))
        pf_misuse("-n RANKS and -c go together, to coarsen ranks to nodes");
    options.ranks_per_node = (int64_t)ranks_per_node;
    options.spill = pf_spill_share(run->spill, is_dense ? 2 : 1);
    options.status = &run->status;
    run->relies_on = relies_on(options.row) | relies_on(options.column) | relies_on(options.value);
    if (is_dense)
        grid = pf_grid_open(coarsens || !(options.row || options.column), options.spill, run->out);
    run->into = pf_matrix_open(&options, grid ? grid : run->out);
}

static void read_terms(struct pf_run *run)
{
    size_t count;
    char **paths = pf_run_inputs(run, &count);
    pf_run_read_all(run, paths, count);
    for (size_t i = 0; i < subtrahends.count; i++) {
        pf_matrix_subtract(run->into);
        pf_run_read(run, subtrahends.items[i]);
    }
    free(subtrahends.items);
}

static void end(struct pf_run *run)
{
    (void)run;
    if (grid)
        pf_close(grid);
}

static const struct pf_option option_table[] = {
    {'n', "ranks-per-node", "RANKS", pf_set_count, &ranks_per_node, "the size of a node, for -c"},
    {'c', "coarsen", NULL, pf_set_flag, &coarsens, "sum ranks to nodes: a node is rank / RANKS"},
    {0, "minus", "FILE", pf_add_string, &subtrahends,
     "subtract the records in FILE, such as <(pf-parse other.csv)"},
    {0, "row", "FIELD", pf_set_string, &options.row, "the rows (src, else the first column)"},
    {0, "col", "FIELD", pf_set_string, &options.column, "the columns (dst, else the next column)"},
    {0, "value", "FIELD", pf_set_string, &options.value,
     "the number to sum (value, else the next column; events are counted)"},
    {0, "dense", NULL, set_dense, &is_dense, "print a grid, as text"},
    {0},
};

int main(int argc, char **argv)
{
    tool = (struct pf_tool){
        .name = "pf-matrix",
        .summary = "sum records into a sparse matrix",
        .about =
            "Writes src, dst and value for each pair that occurs, in order. It sums the fields "
            "of those names, else a table's first three columns, such as those of an "
            "Apprentice2 mosaic. Of a trace with messages, it sums the bytes from each sender to "
            "each receiver.\n\n"
            "With --row and --col it pivots any records: --row parent --col name --value dur "
            "gives the time of each caller in each callee.",
        .example = "pf-parse mosaic.csv | pf-matrix -n 128 -c --dense",
        .options = option_table,
        .output = PF_FILTER,
        .spills = true,
        .begin = begin,
        .read = read_terms,
        .end = end,
    };
    return pf_main(&tool, argc, argv);
}
