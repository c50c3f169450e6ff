/* The first rows are held back to tell whether the axes are ranks, which decides how sums.h sums
 * the cells. */
#include "matrix/matrix.h"

#include "matrix/cell_source.h"
#include "matrix/sums.h"
#include "table/backlog.h"

enum { HELD_ROWS = 32 };

/* What has been added, or what has been subtracted. */
struct operand {
    int64_t size;           /* in its own ranks or nodes */
    int64_t ranks_per_node; /* before any coarsening here */
    bool has_facts;
};

struct matrix {
    struct pf_consumer consumer;
    struct pf_matrix_options options;
    struct pf_consumer *out;
    struct pf_cell_source source;
    struct pf_sums *sums; /* NULL until it is known whether the axes are ranks */
    struct pf_store *store;
    struct pf_backlog held; /* the first rows */
    size_t held_count;
    struct operand operands[2], *operand;
    bool needs_ranks, has_labels, is_difference;
    enum pf_type first_type; /* of the values */
};

static void take_coarsening(struct operand *operand, int64_t ranks_per_node)
{
    if ((operand->has_facts || operand->size) && operand->ranks_per_node != ranks_per_node)
        pf_fail("the matrices were coarsened to nodes of different sizes, and do not add up");
    operand->ranks_per_node = ranks_per_node;
    operand->has_facts = true;
}

static void take_facts(struct matrix *matrix, const struct pf_matrix_facts *facts)
{
    take_coarsening(matrix->operand, facts->ranks_per_node);
    matrix->operand->size = PF_MAX(matrix->operand->size, facts->size);
    matrix->is_difference |= facts->is_difference;
    matrix->has_labels |= !facts->size && !matrix->sums && !matrix->options.ranks_per_node;
    const char *const names[] = {facts->row_name, facts->column_name, facts->value_name};
    for (size_t part = 0; part < PF_CELL_PARTS && !matrix->source.has_fields; part++)
        if (!matrix->source.names[part])
            matrix->source.names[part] = pf_copy_string(pf_slice_of(names[part]));
}

static void take_mark(struct matrix *matrix, const struct pf_record *mark)
{
    struct pf_matrix_facts facts;
    struct pf_file_facts file;
    /* The last ranks may have sent and received nothing. */
    if (!matrix->source.is_pivot && pf_read_file_mark(mark, &file) &&
        file.world_size - 1 <= PF_RANK_LIMIT)
        matrix->operand->size = PF_MAX(matrix->operand->size, file.world_size);
    if (pf_read_matrix_mark(mark, &facts))
        take_facts(matrix, &facts);
    else
        pf_cell_source_pass_mark(&matrix->source, mark, matrix->out);
}

/* The value to add: itself, or else its negative, in `spare`. */
PF_INLINE const struct pf_value *summand(struct matrix *matrix, const struct pf_value *value,
                                         struct pf_value *spare)
{
    if (PF_UNLIKELY(!matrix->first_type))
        matrix->first_type = value->type;
    if (PF_UNLIKELY((matrix->first_type == PF_TIME) != (value->type == PF_TIME)))
        pf_fail("some values are times and others are not, so they do not add up");
    if (matrix->operand == matrix->operands)
        return value;
    if (value->type == PF_REAL)
        spare->real = 0 - value->real;
    else
        spare->integer = -value->integer;
    spare->type = value->type;
    return spare;
}

PF_INLINE void reach_rank(struct matrix *matrix, int64_t rank)
{
    if (PF_UNLIKELY(matrix->source.coarsened_by))
        take_coarsening(matrix->operand, matrix->source.coarsened_by);
    matrix->operand->size = PF_MAX(matrix->operand->size, rank + 1);
}

PF_INLINE void add_traffic(struct pf_consumer *consumer, struct pf_traffic traffic)
{
    struct matrix *matrix = (struct matrix *)consumer;
    struct pf_value spare;
    reach_rank(matrix, PF_MAX(traffic.src, traffic.dst));
    if (matrix->options.ranks_per_node) {
        traffic.src = (uint32_t)(traffic.src / matrix->options.ranks_per_node);
        traffic.dst = (uint32_t)(traffic.dst / matrix->options.ranks_per_node);
    }
    pf_sums_add_pair(matrix->sums, traffic.src, traffic.dst,
                     summand(matrix, traffic.value, &spare));
}

static void take_any_cell(struct matrix *matrix, const struct pf_record *record)
{
    struct pf_matrix_cell cell;
    if (!pf_cell_source_read(&matrix->source, record, &cell))
        return;
    matrix->has_labels |= !pf_make_rank(&cell.src);
    matrix->has_labels |= !pf_make_rank(&cell.dst);
    if (!matrix->has_labels)
        reach_rank(matrix, (int64_t)PF_MAX(cell.src.integer, cell.dst.integer));
    cell.value = *summand(matrix, &cell.value, &cell.value);
    pf_sums_add(matrix->sums, &cell);
}

struct trial {
    struct pf_consumer consumer;
    struct pf_cell_source source;
    int64_t rank_pairs;
};

static void try_row(struct pf_consumer *consumer, const struct pf_record *row)
{
    struct trial *trial = (struct trial *)consumer;
    struct pf_matrix_cell cell;
    trial->rank_pairs += pf_cell_source_read(&trial->source, row, &cell) &&
                         pf_make_rank(&cell.src) && pf_make_rank(&cell.dst);
}

static bool holds_mostly_ranks(struct matrix *matrix)
{
    struct trial trial = {.consumer.put = try_row};
    pf_cell_source_init(&trial.source, NULL, NULL, matrix->options.value);
    pf_backlog_replay(&matrix->held, &trial.consumer);
    pf_cell_source_release(&trial.source);
    return 2 * trial.rank_pairs >= trial.source.accepted;
}

/* If most of the first rows have ranks, a row without is damage, such as a line of totals.
 * Otherwise the axes hold names. */
static void start_sums(struct matrix *matrix)
{
    bool is_coarse = matrix->options.ranks_per_node > 0;
    matrix->needs_ranks = is_coarse || (!matrix->source.is_pivot && !matrix->has_labels &&
                                        holds_mostly_ranks(matrix));
    matrix->sums =
        pf_sums_new(matrix->needs_ranks && !is_coarse ? PF_SUMS_OF_RANK_PAIRS : PF_SUMS_OF_ANY_KEYS,
                    matrix->options.spill);
    pf_backlog_flush(&matrix->held, &matrix->consumer);
    matrix->held_count = 0;
}

static void take_held(struct matrix *matrix)
{
    if (matrix->held_count)
        start_sums(matrix);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct matrix *matrix = (struct matrix *)consumer;
    struct pf_matrix_cell spare;
    struct pf_traffic traffic;
    if (PF_UNLIKELY(record->kind == PF_MARK)) {
        take_held(matrix);
        take_mark(matrix, record);
    } else if (matrix->needs_ranks) {
        if (pf_read_traffic(&matrix->source, record, &traffic, &spare))
            add_traffic(consumer, traffic);
    } else if (matrix->sums || (pf_is_event(record) && !matrix->source.is_pivot &&
                                !pf_is_send(&matrix->source, record))) {
        take_any_cell(matrix, record);
    } else {
        pf_put(&matrix->held.consumer, record);
        if (++matrix->held_count == HELD_ROWS)
            start_sums(matrix);
    }
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_scan_traffic(&((struct matrix *)consumer)->source, batch, consumer, add_traffic);
}

void pf_matrix_subtract(struct pf_consumer *consumer)
{
    struct matrix *matrix = (struct matrix *)consumer;
    take_held(matrix);
    matrix->operand = &matrix->operands[1];
    matrix->is_difference = true;
}

static void compare_operands(const struct matrix *matrix)
{
    const struct operand *first = &matrix->operands[0], *second = &matrix->operands[1];
    if (first->ranks_per_node != second->ranks_per_node)
        pf_fail("the matrices were not coarsened alike; subtract them first, and then coarsen");
    if (first->size != second->size && !matrix->has_labels)
        pf_note("the matrices differ in size, %lld and %lld; what one lacks counts as 0",
                (long long)first->size, (long long)second->size);
}

static int64_t coarsened_by(const struct matrix *matrix)
{
    int64_t before = matrix->operands[0].ranks_per_node, now = matrix->options.ranks_per_node;
    return before && now ? (int64_t)PF_MIN((pf_int)before * now, INT64_MAX) : before + now;
}

static void put_facts(const struct matrix *matrix)
{
    char *const *names = matrix->source.names;
    int64_t size = PF_MAX(matrix->operands[0].size, matrix->operands[1].size);
    int64_t now = matrix->options.ranks_per_node;
    struct pf_matrix_facts facts = {
        .size = now && size ? (size - 1) / now + 1 : size,
        .ranks_per_node = coarsened_by(matrix),
        .is_difference = matrix->is_difference,
        .row_name = names[PF_CELL_SRC] ? names[PF_CELL_SRC] : "src",
        .column_name = names[PF_CELL_DST] ? names[PF_CELL_DST] : "dst",
        .value_name = names[PF_CELL_VALUE] ? names[PF_CELL_VALUE] : "value",
    };
    if (matrix->has_labels)
        facts.size = 0;
    pf_put_matrix_mark(matrix->out, &facts);
}

static void close_matrix(struct pf_consumer *consumer)
{
    struct matrix *matrix = (struct matrix *)consumer;
    take_held(matrix);
    pf_cell_source_finish(&matrix->source, matrix->options.status, matrix->out);
    if (matrix->operand != matrix->operands)
        compare_operands(matrix);
    if (matrix->operands[0].ranks_per_node && matrix->source.saw_table)
        pf_fail("a matrix of nodes and a table of ranks do not add up; coarsen them together");
    put_facts(matrix);
    if (matrix->sums)
        pf_sums_finish(matrix->sums, coarsened_by(matrix), matrix->out);
    if (!matrix->source.accepted)
        pf_note("the matrix has no cells");
    pf_backlog_release(&matrix->held);
    pf_store_free(matrix->store);
    pf_cell_source_release(&matrix->source);
    free(matrix);
}

struct pf_consumer *pf_matrix_open(const struct pf_matrix_options *options, struct pf_consumer *out)
{
    struct matrix *matrix = PF_NEW(struct matrix);
    *matrix =
        (struct matrix){.consumer = {.put = put, .put_batch = put_batch, .close = close_matrix},
                        .options = *options,
                        .out = out,
                        .operand = matrix->operands,
                        .store = pf_store_new(options->spill)};
    pf_backlog_init(&matrix->held, matrix->store, NULL);
    pf_cell_source_init(&matrix->source, options->row, options->column, options->value);
    return &matrix->consumer;
}
