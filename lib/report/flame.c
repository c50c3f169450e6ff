/* A flame graph of elements, which grows downward. For the script's search it also lists the call
 * paths, parents first, as numbers: the depth, the number of the name, the total and the count. */
#include "draw/flame.h"

#include "formats/text/readable.h"
#include "record/short_name.h"
#include "report/html.h"
#include "report/sections.h"

#define NARROWEST_FRAME 1e-4

/* Stops once `out` is longer than `end`. */
static void append_graph(struct pf_buffer *out, const struct pf_flame_graph *graph,
                         const char *paths, double least_share, size_t levels, size_t end)
{
    struct pf_flame_frames frames = pf_flame_lay_out(graph, least_share, levels);
    struct pf_buffer scratch = {0};
    if (pf_amount_real(graph->tree->device_total) > 0) {
        pf_append_format(out, "<h3>On the %s: ", graph->side);
        pf_append_readable(out, graph->whole.total);
        pf_append_string(out, "</h3>\n");
    }
    pf_append_format(out, "<div class=flame>%s<div style=\"--levels:%zu\">\n", paths,
                     frames.levels);
    for (size_t i = 0; i < frames.count && out->size <= end; i++) {
        const struct pf_flame_frame *frame = &frames.items[i];
        pf_append_format(out,
                         "<div style=\"--x:%.7f;--w:%.7f;--d:%zu;background:#%06x\"%s title=\"",
                         frame->left, frame->width, frame->depth, frame->colour,
                         pf_colour_for_text_on(frame->colour) == PF_PAPER ? " class=dark" : "");
        pf_append_frame_figures(out, graph->tree, frame);
        struct pf_slice short_name = pf_short_name(frame->name, &scratch);
        if (short_name.size < frame->name.size) {
            pf_append_string(out, "\" data-short=\"");
            pf_append_markup(out, short_name);
        }
        pf_append_string(out, "\">");
        pf_append_markup(out, frame->name);
        pf_append_string(out, "</div>\n");
    }
    pf_append_format(out, "</div></div>\n<p class=remark>Calls under %.2g%% of %s time",
                     100 * least_share, graph->side);
    if (frames.is_cut)
        pf_append_format(out, ", or deeper than %zu levels,", levels);
    pf_append_string(out, " have no frames of their own; <code>pf-tree</code> lists them.</p>\n");
    free(frames.items);
    free(scratch.bytes);
}

static void fit_graph(struct pf_buffer *out, const struct pf_flame_graph *graph, const char *paths,
                      size_t budget)
{
    size_t start = out->size, levels = PF_FLAME_LEVELS;
    double least_share = NARROWEST_FRAME;
    do {
        out->size = start;
        append_graph(out, graph, paths, least_share, levels, start + budget);
        /* Narrow frames give way first, and then deep ones. */
        if (least_share > 0.005 && levels > 1)
            levels /= 2;
        else
            least_share *= 2;
    } while (out->size > start + budget);
}

/* Lists the paths with at least this share, unless that takes more than `budget`. */
static bool append_paths(struct pf_buffer *out, const struct pf_flame_graph *graph,
                         double least_share, size_t budget)
{
    struct pf_pool *names = pf_pool_new();
    struct pf_buffer paths = {0};
    size_t start = out->size, name_count = 0, skipped_depth = SIZE_MAX;
    bool is_whole = graph->tree->min_share == 0, fits = true;
    pf_append_string(out, PF_DATA_START "{\"names\":[");
    for (const struct pf_node *node = &graph->whole; fits && (node = pf_node_next(node));) {
        size_t depth = node->path->depth;
        if (node->is_on_device != graph->whole.is_on_device || depth > skipped_depth)
            continue;
        skipped_depth = pf_node_share(graph->tree, node) < least_share ? depth : SIZE_MAX;
        is_whole &= depth != skipped_depth;
        if (depth == skipped_depth)
            continue;
        size_t name = pf_pool_number(names, &pf_adopt_text(names, node->path->name)->atom);
        if (name == name_count) {
            pf_append_data_text(out, pf_text_slice(node->path->name));
            pf_append_byte(out, ',');
            name_count++;
        }
        pf_append_data_number(&paths, depth);
        pf_append_data_number(&paths, name);
        pf_append_data_number(&paths, (uint64_t)PF_MIN(PF_MAX(node->total.integer, 0), INT64_MAX));
        pf_append_data_number(&paths, (uint64_t)node->count);
        fits = out->size - start + pf_base64_size(paths.size) <= budget;
    }
    pf_end_data_list(out, ']');
    pf_append_format(out, ",\"side\":\"%s\",\"total\":%.17g,\"isWhole\":%s,\"paths\":", graph->side,
                     pf_to_real(graph->whole.total), is_whole ? "true" : "false");
    pf_append_data_bytes(out, pf_buffer_slice(&paths));
    pf_append_string(out, "}" PF_DATA_END);
    out->size = fits ? out->size : start;
    free(paths.bytes);
    pf_pool_free(names);
    return fits;
}

/* All paths if they fit in memory, and else those that are wide enough to draw. */
static void grow_tree(struct pf_report *report, struct pf_tree *tree)
{
    *tree = (struct pf_tree){.is_quiet = true, .may_give_up = true};
    pf_report_feed_unnumbered(report, pf_tree_open(tree, report->spill));
    if (!tree->has_given_up)
        return;
    pf_tree_release(tree);
    *tree = (struct pf_tree){.is_quiet = true, .may_give_up = true};
    pf_flame_prepare(tree, NARROWEST_FRAME);
    pf_report_feed_unnumbered(report, pf_tree_open(tree, report->spill));
}

void pf_report_flame(struct pf_report *report)
{
    struct pf_buffer *out = &report->page.sections[PF_SECTION_FLAME];
    struct pf_tree tree;
    struct pf_flame_graph graphs[PF_MOST_GRAPHS];
    grow_tree(report, &tree);
    size_t count = tree.has_given_up ? 0 : pf_flame_graphs(&tree, graphs);
    if (tree.has_given_up)
        pf_append_string(out, "<p class=remark>There are more call paths than fit in memory; a "
                              "larger <code>--mem</code> draws them.</p>\n");
    for (size_t i = 0; i < count; i++) {
        size_t budget = (PF_FLAME_BYTES - out->size) / (count - i);
        struct pf_buffer paths = {0};
        for (double least_share = 0; !append_paths(&paths, &graphs[i], least_share, budget / 2);)
            least_share = PF_MAX(4 * least_share, 1e-7);
        fit_graph(out, &graphs[i], pf_buffer_string(&paths), budget);
        free(paths.bytes);
    }
    pf_tree_release(&tree);
}
