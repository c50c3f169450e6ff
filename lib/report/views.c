#include "report/views.h"

#include "draw/label.h"
#include "report/html.h"

enum { MATRIX_INCHES = 8 };

static void append_frame(struct pf_buffer *out, const struct pf_tree *tree,
                         const struct pf_frame *frame)
{
    const struct pf_path *path = frame->node->path;
    pf_colour colour = pf_colour_of_name(path->name);
    pf_append_format(out, "<div style=\"--x:%.7f;--w:%.7f;--d:%zu;background:#%06x\"%s title=\"",
                     frame->left, frame->width, path->depth, colour,
                     pf_colour_for_text_on(colour) == PF_PAPER ? " class=dark" : "");
    pf_append_frame_figures(out, tree, frame->node);
    pf_append_string(out, "\">");
    pf_append_markup(out, pf_text_slice(path->name));
    pf_append_string(out, "</div>\n");
}

/* Replaces the content of `out`, and stops once that is past `budget`. Returns the levels. */
static size_t append_frames(struct pf_buffer *out, const struct pf_tree *tree,
                            const struct pf_frames *frames, double narrowest, size_t deepest,
                            size_t budget)
{
    size_t levels = 0;
    out->size = 0;
    for (size_t i = 0; i < frames->count && out->size <= budget; i++) {
        const struct pf_frame *frame = &frames->items[i];
        if (frame->width >= narrowest && frame->node->path->depth <= deepest) {
            append_frame(out, tree, frame);
            levels = PF_MAX(levels, frame->node->path->depth + 1);
        }
    }
    return levels;
}

void pf_append_flame_view(struct pf_buffer *out, const struct pf_tree *tree, size_t budget)
{
    struct pf_frames frames = pf_flame_frames(tree);
    struct pf_buffer markup = {0};
    double narrowest = tree->min_share;
    size_t deepest = PF_FLAME_LEVELS - 1;
    size_t levels = append_frames(&markup, tree, &frames, narrowest, deepest, budget);
    /* Narrow frames give way first, and then deep ones. */
    while (markup.size > budget) {
        if (narrowest > 0.005 && deepest)
            deepest /= 2;
        else
            narrowest *= 2;
        levels = append_frames(&markup, tree, &frames, narrowest, deepest, budget);
    }
    pf_append_format(out, "<div class=flame><div style=\"--levels:%zu\">\n", levels);
    pf_append(out, pf_buffer_slice(&markup));
    pf_append_format(out, "</div></div>\n<p class=remark>Calls under %.2g%% of all time",
                     100 * narrowest);
    if (frames.is_cut || deepest + 1 < frames.levels)
        pf_append_format(out, ", or deeper than %zu levels,", deepest + 1);
    pf_append_string(out, " are not drawn; <code>pf-tree</code> lists them.</p>\n");
    free(markup.bytes);
    free(frames.items);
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

void pf_append_matrix_view(struct pf_buffer *out, struct pf_cells *cells, size_t budget)
{
    pf_append_html_image(out, paint_matrix, cells, MATRIX_INCHES, "The matrix as a heat map",
                         budget);
}
