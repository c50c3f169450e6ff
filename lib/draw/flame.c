#include "draw/flame.h"

#include <inttypes.h>
#include <math.h>

#include "draw/axis.h"
#include "draw/label.h"

enum { USUAL_INCHES = 12, ROW = 18, NAMED_FRAME = 40, TALLEST_PLOT = 2400 };

void pf_flame_prepare(struct pf_tree *tree, double least_share)
{
    tree->levels = PF_FLAME_LEVELS + 1;
    tree->min_share = fmax(tree->min_share, least_share);
}

static double size_of(const struct pf_node *node)
{
    return fmax(pf_to_real(node->total), 0);
}

/* Where the next child of a frame goes. */
struct shelf {
    double left, width_per_size;
};

/* Children that overlap, and so add up to more than their parent, are narrowed to fit. */
static struct shelf shelf_on(struct pf_frame frame)
{
    double children = 0;
    for (const struct pf_node *child = frame.node->first_child; child; child = child->next_sibling)
        children += size_of(child);
    return (struct shelf){frame.left,
                          children ? frame.width / fmax(children, size_of(frame.node)) : 0};
}

struct pf_frames pf_flame_frames(const struct pf_tree *tree)
{
    struct pf_frames frames = {0};
    struct shelf shelves[PF_FLAME_LEVELS + 1] = {shelf_on((struct pf_frame){&tree->root, 0, 1})};
    for (const struct pf_node *node = &tree->root; (node = pf_node_next(node));) {
        size_t depth = node->path->depth;
        if (depth >= PF_FLAME_LEVELS) {
            frames.is_cut = true;
            continue;
        }
        struct shelf *shelf = &shelves[depth];
        struct pf_frame frame = {node, shelf->left, size_of(node) * shelf->width_per_size};
        shelf->left += frame.width;
        shelves[depth + 1] = shelf_on(frame);
        if (frame.width > 0) {
            PF_PUSH(frames) = frame;
            frames.levels = PF_MAX(frames.levels, depth + 1);
        }
    }
    return frames;
}

void pf_append_frame_figures(struct pf_buffer *out, const struct pf_tree *tree,
                             const struct pf_node *node)
{
    pf_append_readable(out, node->total);
    pf_append_format(out, " (%.3g%%), self ", 100 * pf_node_share(tree, node));
    pf_append_readable(out, node->self);
    pf_append_format(out, ", %" PRId64 " call%s", node->count, pf_plural(node->count));
}

static double width_of(const struct pf_picture *picture)
{
    return round((picture->width ? picture->width : USUAL_INCHES) * PF_DOTS_PER_INCH);
}

double pf_flame_least_share(const struct pf_picture *picture)
{
    return 0.5 / (width_of(picture) * pf_picture_pixels_per_dot(picture));
}

static void draw_frames(struct pf_canvas *canvas, const struct pf_tree *tree,
                        const struct pf_frames *frames, struct pf_box plot)
{
    double row = plot.height / (double)frames->levels;
    struct pf_buffer detail = {0};
    for (size_t i = 0; i < frames->count; i++) {
        const struct pf_frame *frame = &frames->items[i];
        const struct pf_path *path = frame->node->path;
        double bottom = plot.y + plot.height - (double)path->depth * row, top = bottom - row;
        if (row >= 4) {
            top = round(top) + 1;
            bottom = round(bottom);
        }
        double width = frame->width * plot.width;
        struct pf_box box = {plot.x + frame->left * plot.width, top, width - fmin(1, width / 6),
                             bottom - top};
        pf_canvas_bar(canvas, box, pf_colour_of_name(path->name), pf_text_slice(path->name),
                      NAMED_FRAME);
        detail.size = 0;
        pf_append_string(&detail, ": ");
        pf_append_frame_figures(&detail, tree, frame->node);
        pf_canvas_tooltip(canvas, box, pf_text_slice(path->name), pf_buffer_string(&detail));
    }
    free(detail.bytes);
}

static void draw_axis(struct pf_canvas *canvas, const struct pf_tree *tree, struct pf_box plot)
{
    struct pf_buffer caption = {0};
    pf_append_format(&caption, "Percent of %s (", tree->metric ? tree->metric : "all time");
    pf_append_readable(&caption, tree->root.total);
    pf_append_byte(&caption, ')');
    plot.y += plot.height + 2;
    plot.height = 0;
    pf_draw_axis(canvas, plot, (struct pf_range){0, 100}, pf_buffer_string(&caption));
    free(caption.bytes);
}

void pf_flame_draw(const struct pf_tree *tree, const struct pf_picture *picture,
                   struct pf_buffer *out)
{
    struct pf_frames frames = pf_flame_frames(tree);
    if (frames.is_cut)
        pf_note("calls deeper than %d levels are left out", PF_FLAME_LEVELS);
    struct pf_canvas *canvas = pf_canvas_new(picture);
    double width = width_of(picture), top = pf_canvas_top(canvas);
    double trim = top + PF_AXIS_HEIGHT + PF_MARGIN;
    double height = picture->height ? round(picture->height * PF_DOTS_PER_INCH) - trim
                                    : fmin((double)frames.levels * ROW, TALLEST_PLOT);
    struct pf_box plot = {2 * PF_MARGIN, top, width - 4 * PF_MARGIN, height};
    pf_canvas_start(canvas, width, trim + height);
    draw_frames(canvas, tree, &frames, plot);
    draw_axis(canvas, tree, plot);
    pf_canvas_finish(canvas, out);
    free(frames.items);
}
