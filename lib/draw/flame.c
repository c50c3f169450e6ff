#include "draw/flame.h"

#include <inttypes.h>
#include <math.h>

#include "draw/axis.h"
#include "formats/text/readable.h"

enum { USUAL_INCHES = 12, ROW = 18, NAMED_FRAME = 40, TALLEST_PLOT = 2400, MOST_FRAMES = 10000 };

void pf_flame_prepare(struct pf_tree *tree, double least_share)
{
    tree->levels = PF_FLAME_LEVELS + 1;
    tree->min_share = fmax(tree->min_share, least_share);
}

static double size_of(const struct pf_node *node)
{
    return fmax(pf_to_real(node->total), 0);
}

size_t pf_flame_graphs(const struct pf_tree *tree, struct pf_flame_graph graphs[PF_MOST_GRAPHS])
{
    struct pf_flame_graph device = {tree, tree->root, "GPU"}, host = {tree, tree->root, "all"};
    size_t count = 0;
    if (pf_amount_real(tree->device_total) > 0) {
        device.whole.total = tree->device_total;
        device.whole.is_on_device = true;
        graphs[count++] = device;
        host.whole.total = pf_amount_subtract(tree->root.total, tree->device_total);
        host.side = "host";
    }
    if (size_of(&host.whole) > 0)
        graphs[count++] = host;
    return count;
}

/* Where the next callee of a frame goes. */
struct shelf {
    double left, width_per_size;
};

struct flame_layout {
    const struct pf_flame_graph *graph;
    double least_share;
    struct pf_flame_frames frames;
};

static bool has_frame(const struct flame_layout *layout, const struct pf_node *node)
{
    return node->is_on_device == layout->graph->whole.is_on_device && size_of(node) > 0 &&
           pf_node_share(layout->graph->tree, node) >= layout->least_share;
}

static void add_frame(struct flame_layout *layout, struct pf_flame_frame frame)
{
    PF_PUSH(layout->frames) = frame;
    layout->frames.levels = PF_MAX(layout->frames.levels, frame.depth + 1);
}

/* Callees that overlap, and so add up to more than their caller, are narrowed to fit. */
static struct shelf make_shelf(struct flame_layout *layout, struct pf_flame_frame caller,
                               size_t depth)
{
    double size = size_of(caller.node), shown = 0;
    for (const struct pf_node *node = caller.node->first_child; node; node = node->next_sibling)
        shown += has_frame(layout, node) ? size_of(node) : 0;
    struct shelf shelf = {caller.left, caller.width / fmax(shown, size)};
    double rest = (size - fmax(pf_to_real(caller.node->self), 0) - shown) * shelf.width_per_size;
    if (rest >= layout->least_share && !layout->graph->tree->callers)
        add_frame(layout,
                  (struct pf_flame_frame){NULL, pf_slice_of("(smaller calls)"), PF_RULE, depth,
                                          shelf.left + shown * shelf.width_per_size, rest});
    return shelf;
}

struct pf_flame_frames pf_flame_lay_out(const struct pf_flame_graph *graph, double least_share,
                                        size_t levels)
{
    struct flame_layout layout = {graph, .least_share = least_share};
    struct shelf shelves[PF_FLAME_LEVELS] = {
        make_shelf(&layout, (struct pf_flame_frame){&graph->whole, .width = 1}, 0)};
    size_t open_shelves = 1;
    for (const struct pf_node *node = &graph->whole; (node = pf_node_next(node));) {
        size_t depth = node->path->depth;
        open_shelves = PF_MIN(open_shelves, depth + 1);
        layout.frames.is_cut |= depth == levels && has_frame(&layout, node);
        if (depth >= open_shelves || !has_frame(&layout, node))
            continue;
        const struct pf_text *name = node->path->name;
        struct pf_flame_frame frame = {
            node,  pf_text_slice(name), pf_colour_of_name(name),
            depth, shelves[depth].left, size_of(node) * shelves[depth].width_per_size};
        add_frame(&layout, frame);
        shelves[depth].left += frame.width;
        if (open_shelves < levels)
            shelves[open_shelves++] = make_shelf(&layout, frame, depth + 1);
    }
    return layout.frames;
}

void pf_append_frame_figures(struct pf_buffer *out, const struct pf_tree *tree,
                             const struct pf_flame_frame *frame)
{
    const struct pf_node *node = frame->node;
    if (!node) {
        pf_append_format(out, "%.3g%%", 100 * frame->width);
        return;
    }
    pf_append_readable(out, node->total);
    pf_append_format(out, " (%.3g%%)", 100 * pf_node_share(tree, node));
    if (!node->count) /* it only holds its callees */
        return;
    pf_append_string(out, ", self ");
    pf_append_readable(out, node->self);
    pf_append_format(out, ", %" PRId64 " call%s", node->count, pf_plural(node->count));
}

static double width_of(const struct pf_picture *picture)
{
    return pf_picture_dots(picture, picture->width > 0 ? picture->width : USUAL_INCHES);
}

double pf_flame_least_share(const struct pf_picture *picture)
{
    return 1 / (width_of(picture) * pf_picture_pixels_per_dot(picture));
}

static void draw_frames(struct pf_canvas *canvas, const struct pf_tree *tree,
                        const struct pf_flame_frames *frames, struct pf_box plot)
{
    double row = plot.height / (double)frames->levels;
    for (size_t i = 0; i < frames->count; i++) {
        const struct pf_flame_frame *frame = &frames->items[i];
        double bottom = plot.y + plot.height - (double)frame->depth * row, top = bottom - row;
        if (row >= 4) {
            top = round(top) + 1;
            bottom = round(bottom);
        }
        double width = frame->width * plot.width;
        struct pf_box box = {plot.x + frame->left * plot.width, top, width - fmin(1, width / 6),
                             bottom - top};
        pf_canvas_bar(canvas, box, frame->colour, frame->name, NAMED_FRAME);
        pf_append_frame_figures(pf_canvas_detail(canvas), tree, frame);
        pf_canvas_tooltip(canvas, box, frame->name);
    }
}

static void draw_axis(struct pf_canvas *canvas, const struct pf_flame_graph *graph,
                      struct pf_box plot)
{
    const char *metric = graph->tree->metric;
    struct pf_buffer caption = {0};
    pf_append_format(&caption, "Percent of %s %s (", graph->side, metric ? metric : "time");
    pf_append_readable(&caption, graph->whole.total);
    pf_append_byte(&caption, ')');
    plot.y += plot.height + 2;
    plot.height = 0;
    pf_draw_axis(canvas, plot, (struct pf_axis_limits){0, 100}, pf_buffer_string(&caption));
    free(caption.bytes);
}

static struct pf_flame_frames choose_frames(const struct pf_flame_graph *graph)
{
    double least_share = graph->tree->min_share;
    struct pf_flame_frames frames = pf_flame_lay_out(graph, least_share, PF_FLAME_LEVELS);
    while (frames.count > MOST_FRAMES) {
        free(frames.items);
        frames = pf_flame_lay_out(graph, least_share *= 2, PF_FLAME_LEVELS);
    }
    if (frames.is_cut)
        pf_note("calls deeper than %d levels are left out", PF_FLAME_LEVELS);
    return frames;
}

void pf_flame_draw(const struct pf_tree *tree, const struct pf_picture *picture,
                   struct pf_buffer *out)
{
    struct pf_flame_graph graphs[PF_MOST_GRAPHS];
    struct pf_flame_frames frames[PF_MOST_GRAPHS];
    size_t count = pf_flame_graphs(tree, graphs);
    double levels = 0;
    for (size_t i = 0; i < count; i++) {
        frames[i] = choose_frames(&graphs[i]);
        levels += (double)frames[i].levels;
    }
    struct pf_canvas *canvas = pf_canvas_new(picture);
    double width = width_of(picture), top = pf_canvas_top(canvas);
    double trim = top + (double)count * (PF_AXIS_HEIGHT + PF_MARGIN);
    double height = picture->height > 0 ? pf_picture_dots(picture, picture->height) - trim
                                        : fmin(levels * ROW, TALLEST_PLOT);
    pf_canvas_start(canvas, width, trim + height);
    for (size_t i = 0; i < count; i++) {
        struct pf_box plot = {2 * PF_MARGIN, top, width - 4 * PF_MARGIN,
                              height * (double)frames[i].levels / levels};
        draw_frames(canvas, tree, &frames[i], plot);
        draw_axis(canvas, &graphs[i], plot);
        top += plot.height + PF_AXIS_HEIGHT + PF_MARGIN;
        free(frames[i].items);
    }
    pf_canvas_finish(canvas, out);
}
