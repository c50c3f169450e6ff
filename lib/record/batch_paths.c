#include "record/batch_paths.h"

#include "record/entry.h"
#include "record/selection.h"

PF_INLINE uint32_t child_of(struct pf_batch_paths *paths, uint32_t parent, uint32_t name)
{
    uint32_t node;
    if (PF_LIKELY(pf_memo_get(&paths->children, parent, name, &node)))
        return node;
    uint32_t length = paths->nodes.items[parent].length + 1;
    PF_PUSH(paths->nodes) = (struct pf_path_node){parent, name, length};
    return pf_memo_set(&paths->children, parent, name, (uint32_t)paths->nodes.count - 1);
}

/* The caller that a row at this depth has if it names none, after a span of the path `last`. */
PF_INLINE uint32_t implied_caller(const struct pf_batch_paths *paths, uint32_t last, size_t depth)
{
    while (depth && paths->nodes.items[last].length > depth)
        last = paths->nodes.items[last].parent;
    return depth ? last : 0;
}

struct pf_batch_paths pf_batch_paths(const struct pf_batch *batch)
{
    const struct pf_entries *labels = &batch->dicts[PF_COLUMN_LABEL],
                            *callers = &batch->dicts[PF_COLUMN_CALLER];
    struct pf_batch_paths paths = {.of_row = pf_allocate(batch->count, sizeof *paths.of_row)};
    uint32_t *names = pf_allocate(labels->count + callers->count, sizeof *names),
             *caller_nodes = names + labels->count;
    PF_PUSH(paths.nodes) = (struct pf_path_node){0};
    for (size_t id = 1; id < labels->count; id++)
        names[id] = pf_dict_intern(&paths.names, pf_decode_label(pf_entry(labels, id)).name);
    for (size_t id = 1; id < callers->count; id++) {
        struct pf_path_step step = pf_decode_path(callers, id);
        caller_nodes[id] =
            child_of(&paths, caller_nodes[step.parent], pf_dict_intern(&paths.names, step.name));
    }
    const struct pf_cells *columns = batch->columns;
    /* The latest span's path and its callers, by their lengths from `known` on. To look one up
     * there is quicker than to climb to it. */
    PF_LIST(uint32_t) chain = {0};
    size_t known = 0;
    PF_PUSH(chain) = 0;
    for (size_t row = 0, at = 0; row < batch->count; row++, at += columns->stride) {
        int64_t kind = pf_cell_at(&columns[PF_COLUMN_KIND], at);
        if (!(kind & PF_HAS_PATH))
            continue;
        size_t depth = (size_t)pf_cell_at(&columns[PF_COLUMN_DEPTH], at);
        uint32_t named = caller_nodes[pf_cell_at(&columns[PF_COLUMN_CALLER], at)];
        bool is_known = !named && depth >= known && depth < chain.count;
        uint32_t caller = PF_LIKELY(is_known)
                              ? chain.items[depth]
                              : implied_caller(&paths, named ? named : PF_LAST(chain), depth);
        if (PF_UNLIKELY(!is_known && paths.nodes.items[caller].length != depth))
            pf_fail_corrupt_record();
        paths.of_row[row] =
            child_of(&paths, caller, names[pf_cell_at(&columns[PF_COLUMN_LABEL], at)]);
        if ((kind & PF_KIND_BITS) != PF_SPAN)
            continue;
        PF_RESERVE(chain, depth + 2);
        chain.count = depth + 2;
        chain.items[depth] = caller;
        chain.items[depth + 1] = paths.of_row[row];
        known = is_known ? known : depth;
    }
    free(chain.items);
    free(names);
    return paths;
}

void pf_batch_paths_release(struct pf_batch_paths *paths)
{
    free(paths->nodes.items);
    free(paths->of_row);
    free(paths->children.slots);
    pf_dict_release(&paths->names);
}

/* `ids` has each node's id among the builder's paths, or 0. Without recursion, as a path can be a
 * million calls deep. */
static uint32_t id_of_path(struct pf_builder *builder, const struct pf_batch_paths *paths,
                           uint32_t *ids, uint32_t node)
{
    struct pf_entries names = pf_dict_entries(&paths->names);
    for (uint32_t step = node; step && !ids[step]; step = paths->nodes.items[step].parent)
        PF_PUSH(builder->steps) = &paths->nodes.items[step];
    while (builder->steps.count) {
        const struct pf_path_node *step = builder->steps.items[--builder->steps.count];
        ids[step - paths->nodes.items] = pf_dict_append(
            &builder->dicts[PF_COLUMN_CALLER],
            pf_encode_path(&builder->entry, ids[step->parent], pf_entry(&names, step->name)));
    }
    return ids[node];
}

struct pf_batch *pf_batch_subset(struct pf_batch *batch, const struct pf_batch_paths *paths,
                                 const uint32_t *rows, size_t count)
{
    struct pf_selection selection = {0};
    struct pf_builder *builder = pf_scratch_builder();
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && rows[end] == rows[end - 1] + 1)
            end++;
        pf_select(&selection, (struct pf_piece){batch, rows[first], (uint32_t)(end - first)});
    }
    pf_gather(builder, &selection, PF_ALL_COLUMNS & ~PF_COLUMN_BIT(PF_COLUMN_CALLER));
    pf_selection_release(&selection);

    uint32_t *ids = pf_allocate(paths->nodes.count, sizeof *ids), last = 0;
    for (size_t i = 0; i < count; i++) {
        const struct pf_path_node *node = &paths->nodes.items[paths->of_row[rows[i]]];
        if (node->parent && implied_caller(paths, last, node->length - 1) != node->parent)
            pf_builder_set(builder, PF_COLUMN_CALLER, i,
                           id_of_path(builder, paths, ids, node->parent));
        if (node->length &&
            (pf_batch_cell(batch, PF_COLUMN_KIND, rows[i]) & PF_KIND_BITS) == PF_SPAN)
            last = paths->of_row[rows[i]];
    }
    free(ids);
    return pf_builder_seal(builder);
}
