#include "profile/tree.h"

#include <stdio.h>

#include "profile/reducer.h"

/* Stated in docs/limits.md. Each chain is walked on its own, so deep stacks would take the square
 * of their depth. */
enum { CALLER_LEVELS = 1000 };

struct builder {
    struct pf_batch_relay relay;
    struct pf_tree *tree;
    struct pf_reducer *reducer;
    size_t memory;
    enum pf_statistic total;
    bool has_totals;       /* of spans, callees included; any other figure is a node's own */
    double self_so_far[2]; /* on the host, and on devices */
    struct pf_pool *paths; /* of device work, below its root */
    bool has_dropped;
};

static struct pf_node *node_of(struct pf_tree *tree, const struct pf_path *own)
{
    return own ? &tree->nodes.items[pf_pool_number(tree->pool, &own->atom)] : &tree->root;
}

static size_t size_of(const struct pf_tree *tree)
{
    return pf_pool_size(tree->pool) + tree->nodes.count * sizeof(struct pf_node);
}

static void give_up(struct pf_tree *tree)
{
    if (!tree->may_give_up)
        pf_fail("the tree has more call paths than fit in memory; raise --mem, or leave out small "
                "or deep ones with --min or --depth, in a tree of the time of all spans");
    tree->has_given_up = true;
}

/* Adds to the node of one of the pool's paths. Its ancestors get nodes too, and before it. */
static void add(const struct builder *builder, const struct pf_path *own,
                const struct pf_node *figures)
{
    struct pf_tree *tree = builder->tree;
    struct pf_value zero = pf_amount_zero(figures->total);
    for (size_t i = tree->nodes.count; i < tree->pool->atoms[PF_ATOM_PATH].count; i++) {
        const void *path = tree->pool->atoms[PF_ATOM_PATH].items[i];
        PF_PUSH(tree->nodes) = (struct pf_node){
            .path = path, .total = zero, .self = zero, .is_on_device = figures->is_on_device};
    }
    if (size_of(tree) > builder->memory)
        give_up(tree);
    struct pf_node *node = node_of(tree, own);
    node->count += figures->count;
    node->total = pf_amount_add(node->total, figures->total);
    node->self = pf_amount_add(node->self, figures->self);
}

static bool is_too_deep(const struct pf_tree *tree, const struct pf_path *path)
{
    return tree->levels && path->depth >= tree->levels;
}

static bool has_node(const struct pf_tree *tree, const struct pf_path *path)
{
    for (struct pf_probe probe = pf_probe(&tree->pool->index[PF_ATOM_PATH], path->atom.hash);
         pf_probe_next(&probe);)
        if (tree->nodes.items[probe.item].path->atom.hash == path->atom.hash)
            return true;
    return false;
}

/* A span's total includes its callees already, so nodes too small or deep to be shown need not be
 * kept. */
static bool can_drop(const struct builder *builder, const struct pf_path *path,
                     const struct pf_node *figures)
{
    const struct pf_tree *tree = builder->tree;
    double least = tree->min_share * builder->self_so_far[figures->is_on_device];
    return builder->has_totals && !tree->callers && !has_node(tree, path) &&
           (is_too_deep(tree, path) || pf_to_real(figures->total) < least);
}

/* Lasts until the next call. */
static const struct pf_path *below_device_root(const struct builder *builder,
                                               const struct pf_path *path)
{
    PF_LIST(const struct pf_text *) names = {0};
    for (; path; path = path->parent)
        PF_PUSH(names) = path->name;
    pf_pool_clear(builder->paths);
    path = pf_pool_path(builder->paths, NULL,
                        pf_pool_string(builder->paths, builder->tree->device_root));
    while (names.count)
        path = pf_pool_path(builder->paths, path, names.items[--names.count]);
    free(names.items);
    return path;
}

/* What is left out still counts in the total of the root above it. */
static void drop(struct builder *builder, const struct pf_path *path, struct pf_node figures)
{
    struct pf_tree *tree = builder->tree;
    builder->has_dropped = true;
    if (!path->parent)
        tree->root.total = pf_amount_add(tree->root.total, figures.total);
    else if (figures.is_on_device && path->depth == 1)
        add(builder, pf_adopt_path(tree->pool, path->parent),
            &(struct pf_node){.total = figures.total, .is_on_device = true});
}

static void add_group(void *context, const struct pf_group *group)
{
    struct builder *builder = context;
    struct pf_tree *tree = builder->tree;
    if (tree->path && group->keys[0].type != PF_PATH && group->keys[0].type != PF_NONE)
        pf_misuse("%s is no path; pf-reduce --by %s adds up by its values", tree->path, tree->path);
    if (group->keys[0].type != PF_PATH || tree->has_given_up)
        return;
    const struct pf_path *path = group->keys[0].path;
    if (builder->has_totals && tree->callers && !pf_text_is(path->name, tree->callers))
        return;
    if (builder->has_totals && builder->reducer->lacks_self && group->figures.sum &&
        !group->figures.total)
        pf_fail("the input's rows have no self time; a tree is made of whole spans, so leave out "
                "pf-cat --fields");
    struct pf_node figures = {.count = group->figures.count,
                              .total = pf_stats_get(&group->figures, builder->total),
                              .is_on_device = pf_stats_on_device(&group->figures)};
    if (figures.total.type == PF_NONE)
        return;
    figures.self = builder->has_totals ? pf_time(group->figures.self) : figures.total;
    builder->self_so_far[figures.is_on_device] += pf_to_real(figures.self);
    if (figures.is_on_device)
        path = below_device_root(builder, path);
    if (size_of(tree) > builder->memory / 4 && can_drop(builder, path, &figures))
        drop(builder, path, figures);
    else
        add(builder, pf_adopt_path(tree->pool, path), &figures);
}

static bool is_device_root(const struct pf_node *node)
{
    return node->is_on_device && !node->path->parent;
}

/* A measured total stands unless a child exceeds it. That happens where a filter dropped calls
 * that the reducer could not fill in, as in a saved profile. */
static void sum_upward(const struct builder *builder)
{
    struct pf_tree *tree = builder->tree;
    struct callees {
        struct pf_value sum;
        bool is_needed;
    } *below = pf_allocate(tree->nodes.count, sizeof *below);
    for (size_t i = tree->nodes.count; i-- > 0;) {
        struct pf_node *node = &tree->nodes.items[i], *parent = node_of(tree, node->path->parent);
        if (is_device_root(node)) {
            tree->device_total = node->total = pf_amount_add(node->total, below[i].sum);
        } else if (!builder->has_totals || below[i].is_needed) {
            if (builder->has_dropped && !node->count)
                give_up(tree);
            node->total = pf_amount_add(node->self, below[i].sum);
        }
        if (parent == &tree->root) {
            parent->total = pf_amount_add(parent->total, node->total);
        } else {
            struct callees *siblings = &below[parent - tree->nodes.items];
            siblings->sum = pf_amount_add(siblings->sum, node->total);
            siblings->is_needed |= pf_amount_compare(node->total, parent->total) > 0;
        }
    }
    free(below);
}

/* Takes the time of each call of the name from the call of it that is around it, if there is one.
 * Here `parent` is the nearest such call, the node included. */
static void unwind_recursion(struct pf_tree *tree, bool has_totals)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        struct pf_node *node = &tree->nodes.items[i];
        struct pf_node *outer = node_of(tree, node->path->parent)->parent;
        node->parent = pf_text_is(node->path->name, tree->callers) ? node : outer;
        if (node->parent == node && outer)
            outer->total = pf_amount_subtract(outer->total, node->total);
        /* Inner calls that overlap can add up to more than the time that they took. */
        if (node->parent == node && outer && has_totals &&
            pf_amount_compare(outer->total, outer->self) < 0)
            outer->total = outer->self;
    }
}

static void invert(const struct builder *builder)
{
    struct pf_tree *tree = builder->tree, forward = *tree;
    size_t levels = tree->levels ? PF_MIN(tree->levels, CALLER_LEVELS) : CALLER_LEVELS;
    bool is_cut = false;
    unwind_recursion(&forward, builder->has_totals);
    tree->pool = pf_pool_new();
    memset(&tree->nodes, 0, sizeof tree->nodes);
    for (size_t i = 0; i < forward.nodes.count; i++) {
        struct pf_node *node = &forward.nodes.items[i];
        node->is_on_device = false; /* the inverted tree is one whole */
        const struct pf_path *caller = node->parent == node ? node->path : NULL, *chain = NULL;
        for (size_t level = 0; caller && level < levels; level++, caller = caller->parent) {
            chain = pf_pool_path(tree->pool, chain, caller->name);
            add(builder, chain, node);
        }
        is_cut |= caller && levels != tree->levels;
    }
    pf_tree_release(&forward);
    if (!tree->nodes.count)
        pf_fail("no span is named '%s'; pf-reduce lists the names", tree->callers);
    if (is_cut && !tree->is_quiet)
        pf_note("callers are shown to the limit of %d levels", CALLER_LEVELS);
    tree->root.total = tree->nodes.items[0].total;
    tree->device_total = pf_none();
}

static int smallest_first(const void *left, const void *right)
{
    const struct pf_node *a = *(struct pf_node *const *)left, *b = *(struct pf_node *const *)right;
    int order = a->is_on_device != b->is_on_device ? PF_COMPARE(b->is_on_device, a->is_on_device)
                                                   : pf_amount_compare(a->total, b->total);
    return order ? order
                 : pf_slice_compare(pf_text_slice(b->path->name), pf_text_slice(a->path->name));
}

static void link_nodes(struct pf_tree *tree)
{
    struct pf_node **shown = pf_allocate(tree->nodes.count, sizeof *shown);
    size_t count = 0;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        struct pf_node *node = &tree->nodes.items[i];
        if (!is_too_deep(tree, node->path) &&
            (tree->min_share == 0 || pf_node_share(tree, node) >= tree->min_share))
            shown[count++] = node;
    }
    qsort(shown, count, sizeof *shown, smallest_first);
    for (size_t i = 0; i < count; i++) {
        struct pf_node *node = shown[i];
        node->parent = node_of(tree, node->path->parent);
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
    free(shown);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    pf_put(&((struct builder *)consumer)->reducer->consumer, record);
}

static void name_device_root(struct pf_tree *tree, unsigned places)
{
    const struct pf_text *devices = pf_where_run(tree->pool, places & ~(unsigned)PF_ON_HOST);
    snprintf(tree->device_root, sizeof tree->device_root, "[%s]", devices->bytes);
}

static void close_builder(struct pf_consumer *consumer)
{
    struct builder *builder = (struct builder *)consumer;
    struct pf_reducer *reducer = builder->reducer;
    if (pf_reducer_finish(reducer)) {
        builder->total = pf_reducer_total(reducer);
        builder->has_totals = reducer->measures_spans && !reducer->adds_self;
        /* A total and a sum differ only where spans of one path overlap: not worth a note. */
        if (reducer->adds_self)
            pf_reducer_note_flaw(reducer);
        if (reducer->has_devices)
            name_device_root(builder->tree, reducer->places);
        pf_groups_drain(reducer->groups, add_group, builder);
        sum_upward(builder);
        if (builder->tree->callers)
            invert(builder);
        if (!builder->tree->has_given_up)
            link_nodes(builder->tree);
    }
    if (builder->tree->root.total.type == PF_NONE)
        builder->tree->root.total = pf_time(0);
    builder->tree->root.self = pf_amount_zero(builder->tree->root.total);
    pf_close(&reducer->consumer);
    pf_pool_free(builder->paths);
    free(builder);
}

struct pf_consumer *pf_tree_open(struct pf_tree *tree, struct pf_spill spill)
{
    struct pf_grouping grouping = {.by = tree->path ? tree->path : "path",
                                   .value = tree->metric ? tree->metric
                                            : tree->path ? "self"
                                                         : "dur",
                                   .is_quiet = tree->is_quiet,
                                   .only_adds = true,
                                   .separates_devices = true,
                                   .fills_callers = !tree->path};
    struct builder *builder = PF_NEW(struct builder);
    *builder = (struct builder){.relay.consumer = {.put = put, .close = close_builder},
                                .tree = tree,
                                .paths = pf_pool_new(),
                                .reducer = pf_reducer_new(grouping, pf_spill_share(spill, 2)),
                                .memory = spill.memory - spill.memory / 4};
    tree->pool = pf_pool_new();
    pf_relay_batches(&builder->relay, &builder->reducer->consumer);
    return &builder->relay.consumer;
}

void pf_tree_release(struct pf_tree *tree)
{
    pf_pool_free(tree->pool);
    free(tree->nodes.items);
}
