#include "report/views.h"

#include "formats/text/readable.h"
#include "record/short_name.h"
#include "report/html.h"

enum { MATRIX_INCHES = 8 };

/* Stops once `out` is longer than `end`. */
static void append_graph(struct pf_buffer *out, const struct pf_flame_graph *graph,
                         double least_share, size_t levels, size_t end)
{
    struct pf_flame_frames frames = pf_flame_lay_out(graph, least_share, levels);
    struct pf_buffer scratch = {0};
    if (pf_amount_real(graph->tree->device_total) > 0) {
        pf_append_format(out, "<h3>On the %s: ", graph->side);
        pf_append_readable(out, graph->whole.total);
        pf_append_string(out, "</h3>\n");
    }
    pf_append_format(out, "<div class=flame data-side=%s><div style=\"--levels:%zu\">\n",
                     graph->side, frames.levels);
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

static void fit_graph(struct pf_buffer *out, const struct pf_flame_graph *graph, size_t budget)
{
    size_t start = out->size, levels = PF_FLAME_LEVELS;
    double least_share = graph->tree->min_share;
    do {
        out->size = start;
        append_graph(out, graph, least_share, levels, start + budget);
        /* Narrow frames give way first, and then deep ones. */
        if (least_share > 0.005 && levels > 1)
            levels /= 2;
        else
            least_share *= 2;
    } while (out->size > start + budget);
}

void pf_append_flame_view(struct pf_buffer *out, const struct pf_tree *tree, size_t budget)
{
    struct pf_flame_graph graphs[PF_MOST_GRAPHS];
    size_t count = pf_flame_graphs(tree, graphs), end = out->size + budget;
    for (size_t i = 0; i < count; i++)
        fit_graph(out, &graphs[i], (end - out->size) / (count - i));
}

struct timeline_view {
    struct pf_lanes *lanes;
    struct pf_timeline timeline;
};

static void paint_timeline(void *subject, const struct pf_picture *picture, struct pf_buffer *out)
{
    struct timeline_view *view = subject;
    view->timeline.picture = *picture;
    pf_timeline_draw(view->lanes, &view->timeline, out);
}

void pf_append_timeline_view(struct pf_buffer *out, struct pf_lanes *lanes,
                             struct pf_timeline timeline, size_t budget)
{
    struct timeline_view view = {lanes, timeline};
    pf_append_html_image(out, paint_timeline, &view, PF_REPORT_INCHES,
                         "What each thread did, and when", budget);
}

static void paint_matrix(void *cells, const struct pf_picture *picture, struct pf_buffer *out)
{
    pf_heatmap_draw(cells, picture, 0, out);
}

void pf_append_matrix_view(struct pf_buffer *out, struct pf_bins *cells, size_t budget)
{
    pf_append_html_image(out, paint_matrix, cells, MATRIX_INCHES, "The matrix as a heat map",
                         budget);
}
