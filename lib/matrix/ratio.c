/* Sums for each rank what it sent, and what of that stayed on its node. So the cells need no
 * order, and are not held. */
#include "matrix/ratio.h"

#include <math.h>

#include "matrix/cell_source.h"

struct ratio {
    struct pf_consumer consumer;
    const struct pf_ratio_options *options;
    struct pf_consumer *out;
    struct pf_cell_source source;
    size_t rank_count;
    /* For each rank: all that it sent, and then what stayed on its node in each placement. */
    PF_LIST(double) sent;
};

struct node_shares {
    uint32_t ranks, senders;
    double min, max, mean, squares; /* of the senders' shares; squares about the mean */
    double sent, kept;
};

static size_t stride_of(const struct ratio *ratio)
{
    return 1 + ratio->options->placements.count;
}

static void reach_ranks(struct ratio *ratio, size_t count)
{
    if (count > PF_PLACED_RANK_LIMIT)
        pf_fail("the matrix has more ranks than the limit of %d", PF_PLACED_RANK_LIMIT);
    ratio->rank_count = PF_MAX(ratio->rank_count, count);
    while (ratio->sent.count < ratio->rank_count * stride_of(ratio))
        PF_PUSH(ratio->sent) = 0;
}

static _Noreturn void refuse_nodes(void)
{
    pf_fail("the matrix was coarsened to nodes, and shares are of ranks; leave pf-matrix's -c out");
}

static void take_mark(struct ratio *ratio, const struct pf_record *mark)
{
    struct pf_matrix_facts facts;
    if (!pf_read_matrix_mark(mark, &facts))
        pf_cell_source_pass_mark(&ratio->source, mark, ratio->out);
    else if (facts.ranks_per_node)
        refuse_nodes();
    else if (facts.is_difference)
        pf_fail("the matrix is a difference, which has no shares; give each matrix by itself");
    else
        reach_ranks(ratio, (size_t)facts.size);
}

PF_INLINE bool share_node(const struct pf_placement *placement, uint32_t src, uint32_t dst)
{
    uint32_t size = placement->ranks_per_node;
    if (size) /* with one division, which is most of a cell's cost */
        return dst - (src - src % size) < size;
    uint32_t from = pf_node_of(placement, src), to = pf_node_of(placement, dst);
    if (PF_UNLIKELY(from == PF_UNPLACED || to == PF_UNPLACED))
        pf_fail("%s gives rank %u no node; a map needs a line for each rank", placement->path,
                from == PF_UNPLACED ? src : dst);
    return from == to;
}

PF_INLINE void add_traffic(struct pf_consumer *consumer, struct pf_traffic traffic)
{
    struct ratio *ratio = (struct ratio *)consumer;
    if (PF_UNLIKELY(ratio->source.coarsened_by))
        refuse_nodes();
    uint32_t src = traffic.src, dst = traffic.dst;
    double amount = pf_to_real(*traffic.value);
    if (PF_UNLIKELY(amount < 0))
        pf_fail("rank %u sends a negative amount to rank %u; a difference has no shares", src, dst);
    if (PF_UNLIKELY(PF_MAX(src, dst) >= ratio->rank_count))
        reach_ranks(ratio, (size_t)PF_MAX(src, dst) + 1);
    double *sent = ratio->sent.items + src * stride_of(ratio);
    *sent++ += amount;
    for (size_t i = 0; i < ratio->options->placements.count; i++)
        sent[i] += amount * share_node(&ratio->options->placements.items[i], src, dst);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct ratio *ratio = (struct ratio *)consumer;
    struct pf_matrix_cell spare;
    struct pf_traffic traffic;
    if (record->kind == PF_MARK)
        take_mark(ratio, record);
    else if (pf_read_traffic(&ratio->source, record, &traffic, &spare))
        add_traffic(consumer, traffic);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_scan_traffic(&((struct ratio *)consumer)->source, batch, consumer, add_traffic);
}

/* Welford's update. */
static void add_rank(struct node_shares *node, double sent, double kept)
{
    node->ranks++;
    if (sent == 0)
        return;
    double share = kept / sent, step = share - node->mean;
    node->min = node->senders ? fmin(node->min, share) : share;
    node->max = fmax(node->max, share);
    node->mean += step / ++node->senders;
    node->squares += step * (share - node->mean);
    node->sent += sent;
    node->kept += kept;
}

static void put_node(const struct ratio *ratio, const struct pf_schema *schema,
                     const struct pf_placement *placement, struct pf_value label,
                     const struct node_shares *node)
{
    struct pf_value values[9] = {
        placement->ranks_per_node ? pf_integer(placement->ranks_per_node) : pf_none(), label,
        pf_integer(node->ranks), pf_integer(node->ranks - node->senders)};
    if (node->senders) {
        values[4] = pf_real(node->min);
        values[5] = pf_real(node->max);
        values[6] = pf_real(node->mean);
        values[7] = pf_real(sqrt(node->squares / node->senders));
        values[8] = pf_real(node->kept / node->sent);
    }
    struct pf_record row = pf_row(schema, values);
    pf_put(ratio->out, &row);
}

static void put_placement(const struct ratio *ratio, size_t place, struct pf_pool *pool)
{
    const struct pf_placement *placement = &ratio->options->placements.items[place];
    const struct pf_schema *schema = pf_pool_columns(pool, PF_RATIO_FIELDS);
    PF_LIST(struct node_shares) nodes = {0};
    struct node_shares all = {0};
    for (uint32_t rank = 0; rank < ratio->rank_count; rank++) {
        const double *sent = ratio->sent.items + rank * stride_of(ratio);
        uint32_t node = pf_node_of(placement, rank);
        if (node == PF_UNPLACED)
            continue;
        while (nodes.count <= node)
            PF_PUSH(nodes) = (struct node_shares){0};
        add_rank(&nodes.items[node], sent[0], sent[1 + place]);
        add_rank(&all, sent[0], sent[1 + place]);
    }
    for (uint32_t node = 0; node < nodes.count; node++)
        put_node(ratio, schema, placement, pf_node_label(placement, node), &nodes.items[node]);
    put_node(ratio, schema, placement, pf_text(pf_pool_string(pool, PF_ALL_NODES)), &all);
    free(nodes.items);
}

/* An unknown header in a map is read as a node, which shows as one rank too many. */
static void check_map_sizes(const struct ratio *ratio)
{
    for (size_t i = 0; i < ratio->options->placements.count; i++) {
        const struct pf_placement *placement = &ratio->options->placements.items[i];
        if (placement->nodes.count > ratio->rank_count)
            pf_note("%s places %zu ranks, and the matrix has %zu, so the rest are silent; if its "
                    "first line is a header, make that 'node'",
                    placement->path, placement->nodes.count, ratio->rank_count);
    }
}

static void close_ratio(struct pf_consumer *consumer)
{
    struct ratio *ratio = (struct ratio *)consumer;
    struct pf_pool *pool = pf_pool_new();
    pf_cell_source_finish(&ratio->source, ratio->options->status, ratio->out);
    if (!ratio->source.accepted)
        pf_fail("the matrix has no cells");
    check_map_sizes(ratio);
    for (size_t i = 0; i < ratio->options->placements.count; i++)
        reach_ranks(ratio, ratio->options->placements.items[i].nodes.count);
    for (size_t i = 0; i < ratio->options->placements.count; i++)
        put_placement(ratio, i, pool);
    pf_pool_free(pool);
    pf_cell_source_release(&ratio->source);
    free(ratio->sent.items);
    free(ratio);
}

struct pf_consumer *pf_ratio_open(const struct pf_ratio_options *options, struct pf_consumer *out)
{
    struct ratio *ratio = PF_NEW(struct ratio);
    *ratio = (struct ratio){.consumer = {.put = put, .put_batch = put_batch, .close = close_ratio},
                            .options = options,
                            .out = out};
    pf_cell_source_init(&ratio->source, NULL, NULL, NULL);
    return &ratio->consumer;
}
