/* The sides are measured first, which decides the bins. A few cells are drawn as shapes, with
 * tooltips; many as one image. */
#include "draw/heatmap.h"

#include <math.h>

#include "draw/axis.h"
#include "draw/shading.h"
#include "formats/text/readable.h"

/* In dots. */
enum {
    USUAL_SIDE = 560,
    LARGEST_SIDE = 768,
    WIDEST_HEADING = 260,
    WORD_PITCH = 15,
    CAPTION = PF_LINE_HEIGHT + 6,
    LABEL_GAP = PF_TICK + 4,
    LEAST_NODE = 8,
    NUMBERED_CELL = 44,
    NODE_LINE = 0x8c8c8c,
};

enum {
    MOST_SHAPES = 8000, /* more cells than this are drawn as an image */
    MOST_NAMED = 120,
};

struct axis {
    const struct pf_side *side;
    bool is_down;
    bool has_words;
    double label_width; /* of the widest */
    double start, length;
    struct pf_binning bins;
};

struct drawing {
    struct pf_canvas *canvas;
    struct pf_bins *cells;
    size_t ranks_per_node;
    struct axis down, across;
    struct pf_box plot;
    struct pf_buffer text;
};

static void measure_headings(struct drawing *drawing, struct axis *axis, double widest)
{
    enum { SAMPLES = 200 };
    const struct pf_side *side = axis->side;
    axis->has_words =
        side->headings.places && !pf_is_number(pf_axis_value_at(&side->headings, side->count - 1));
    for (size_t back = 0; back < side->count; back += side->count / SAMPLES + 1) {
        drawing->text.size = 0;
        pf_append_heading(&drawing->text, side, side->count - 1 - back);
        double width = pf_canvas_measure(drawing->canvas, pf_buffer_slice(&drawing->text));
        axis->label_width = fmin(fmax(axis->label_width, ceil(width)), widest);
    }
}

/* With no `room` given, each bin gets whole dots, and each of a few names a line of its own. */
static void fit_axis(struct axis *axis, double room, double pixels_per_dot)
{
    size_t pixels = (size_t)fmax((room > 0 ? room : LARGEST_SIDE) * pixels_per_dot, 2);
    /* Where cells must share a bin, it gets two pixels, so that it can be seen. */
    axis->bins = pf_binning_of(axis->side, axis->side->count <= pixels ? pixels : pixels / 2);
    double count = (double)axis->bins.count;
    if (room > 0)
        axis->length = room;
    else if (axis->bins.size > 1)
        axis->length = ceil(2 * count / pixels_per_dot);
    else if (count > LARGEST_SIDE)
        axis->length = ceil(count / pixels_per_dot);
    else if (axis->has_words && count <= MOST_NAMED)
        axis->length = count * fmax(round(USUAL_SIDE / count), WORD_PITCH);
    else
        axis->length = count * round(USUAL_SIDE / count);
}

static double position_of(const struct axis *axis, double place)
{
    return axis->start + place / (double)(axis->bins.count * axis->bins.size) * axis->length;
}

/* It is left out unless it fits. */
static void print_value(struct drawing *drawing, struct pf_box box, double sum, pf_colour ground)
{
    struct pf_buffer *text = &drawing->text;
    text->size = 0;
    if (drawing->cells->holds_times)
        pf_append_readable(text, pf_time((pf_int)sum));
    else if (fabs(sum) < 1e4)
        pf_append_format(text, "%.4g", sum);
    else
        pf_append_with_unit(text, sum, "");
    if (box.height >= WORD_PITCH &&
        pf_canvas_measure(drawing->canvas, pf_buffer_slice(text)) * 0.85 + 2 <= box.width)
        pf_canvas_text(drawing->canvas, pf_buffer_slice(text),
                       (struct pf_lettering){box.x + box.width / 2, box.y + box.height / 2,
                                             PF_AT_MIDDLE, .is_small = true,
                                             .colour = pf_colour_for_text_on(ground)});
}

static void add_tooltip(struct drawing *drawing, struct pf_box box, size_t row, size_t column,
                        double sum)
{
    struct pf_buffer *text = &drawing->text;
    text->size = 0;
    pf_append_heading(text, drawing->down.side, row);
    pf_append_string(text, " → ");
    pf_append_heading(text, drawing->across.side, column);
    pf_append_readable(pf_canvas_detail(drawing->canvas),
                       drawing->cells->holds_times ? pf_time((pf_int)sum) : pf_real(sum));
    pf_canvas_tooltip(drawing->canvas, box, pf_buffer_slice(text));
}

/* Edges lie on whole dots, so that no seams show between neighbours. */
static void draw_shapes(struct drawing *drawing, const double *sums,
                        const struct pf_shading *shading)
{
    const struct axis *down = &drawing->down, *across = &drawing->across;
    for (size_t row = 0; row < down->bins.count; row++) {
        double top = round(position_of(down, (double)row));
        double height = round(position_of(down, (double)row + 1)) - top;
        for (size_t column = 0; column < across->bins.count; column++, sums++) {
            if (*sums == 0)
                continue;
            double left = round(position_of(across, (double)column));
            struct pf_box box = {left, top, round(position_of(across, (double)column + 1)) - left,
                                 height};
            pf_canvas_fill(drawing->canvas, box, pf_shade_of(shading, *sums));
            if (box.width >= NUMBERED_CELL)
                print_value(drawing, box, *sums, pf_shade_of(shading, *sums));
            add_tooltip(drawing, box, row, column, *sums);
        }
    }
}

static bool suits_shapes(const struct axis *axis)
{
    return axis->bins.size == 1 && axis->length >= 2 * (double)axis->bins.count;
}

static void draw_cells(struct drawing *drawing, const double *sums,
                       const struct pf_shading *shading)
{
    struct pf_image image = {NULL, drawing->across.bins.count, drawing->down.bins.count};
    size_t count = image.width * image.height, filled = 0;
    for (size_t i = 0; i < count; i++)
        filled += sums[i] != 0;
    if (filled <= MOST_SHAPES && suits_shapes(&drawing->down) && suits_shapes(&drawing->across)) {
        draw_shapes(drawing, sums, shading);
        return;
    }
    image.pixels = pf_allocate(count, sizeof *image.pixels);
    for (size_t i = 0; i < count; i++)
        image.pixels[i] = PF_OPAQUE | pf_shade_of(shading, sums[i]);
    pf_canvas_image(drawing->canvas, drawing->plot, image);
    free(image.pixels);
}

/* The least multiple of `unit` by a power of two whose places lie `pitch` apart. */
static size_t doubled_stride(const struct axis *axis, size_t unit, double pitch)
{
    while (position_of(axis, (double)unit) - axis->start < pitch && unit < axis->side->count)
        unit *= 2;
    return unit;
}

static size_t node_line_stride(const struct drawing *drawing)
{
    return doubled_stride(&drawing->down, drawing->ranks_per_node, LEAST_NODE);
}

static void draw_node_lines(struct drawing *drawing)
{
    struct pf_box plot = drawing->plot;
    size_t stride = node_line_stride(drawing);
    /* A line must not hide a cell. */
    double width = fmin(plot.width / (double)drawing->across.bins.count / 3, 1);
    for (size_t rank = stride; rank < drawing->down.side->count; rank += stride) {
        double x = round(position_of(&drawing->across, (double)rank));
        double y = round(position_of(&drawing->down, (double)rank));
        pf_canvas_fill(drawing->canvas, (struct pf_box){x, plot.y, width, plot.height}, NODE_LINE);
        pf_canvas_fill(drawing->canvas, (struct pf_box){plot.x, y, plot.width, width}, NODE_LINE);
    }
}

static size_t tick_stride(const struct drawing *drawing, const struct axis *axis)
{
    size_t count = axis->side->count;
    double per_place = position_of(axis, 1) - axis->start;
    if (axis->has_words)
        return (size_t)ceil((WORD_PITCH - 1) / per_place);
    double pitch = fmax(axis->label_width + 14, 40);
    if (drawing->ranks_per_node || !(count & (count - 1)))
        return doubled_stride(axis, PF_MAX(drawing->ranks_per_node, 1), pitch);
    return (size_t)pf_round_step(pitch / per_place);
}

static void draw_ticks(struct drawing *drawing, const struct axis *axis)
{
    struct pf_box plot = drawing->plot;
    size_t stride = tick_stride(drawing, axis);
    for (size_t place = 0; place < axis->side->count; place += stride) {
        double at = floor(position_of(axis, (double)place + 0.5));
        struct pf_box tick = {at, plot.y - PF_TICK - 1, 1, PF_TICK};
        struct pf_lettering how = {at, plot.y - LABEL_GAP, .room = axis->label_width + 2 * PF_TICK};
        if (axis->is_down) {
            tick = (struct pf_box){plot.x - PF_TICK - 1, at, PF_TICK, 1};
            how = (struct pf_lettering){plot.x - LABEL_GAP, at, PF_AT_END, .room = how.room};
        } else if (axis->has_words) {
            how.runs_upward = true;
        } else {
            how.y -= PF_LINE_HEIGHT / 2.0 - 2;
            how.anchor = PF_AT_MIDDLE;
        }
        drawing->text.size = 0;
        pf_append_heading(&drawing->text, axis->side, place);
        pf_canvas_fill(drawing->canvas, tick, PF_INK);
        pf_canvas_text(drawing->canvas, pf_buffer_slice(&drawing->text), how);
    }
}

/* `edge` is where the picture's content begins, across the axis. */
static void draw_axis(struct drawing *drawing, const struct axis *axis, double edge)
{
    const struct pf_matrix_facts *facts = &drawing->cells->facts;
    struct pf_buffer *text = &drawing->text;
    draw_ticks(drawing, axis);
    text->size = 0;
    if (facts->size && strcmp(axis->side->name, axis->is_down ? "src" : "dst") == 0)
        pf_append_format(text, "%s %s", axis->is_down ? "Source" : "Destination",
                         facts->ranks_per_node ? "node" : "rank");
    else
        pf_append_format(text, "%s%s", axis->side->name, facts->ranks_per_node ? ", by node" : "");
    if (!axis->is_down && drawing->ranks_per_node &&
        node_line_stride(drawing) > drawing->ranks_per_node)
        pf_append_format(text, " (a line every %zu nodes)",
                         node_line_stride(drawing) / drawing->ranks_per_node);
    double along = axis->start + axis->length / 2, beside = edge + PF_LINE_HEIGHT / 2.0;
    pf_canvas_text(drawing->canvas, pf_buffer_slice(text),
                   (struct pf_lettering){
                       axis->is_down ? beside : along, axis->is_down ? along : beside, PF_AT_MIDDLE,
                       .room = axis->length + 4 * PF_MARGIN, .runs_upward = axis->is_down});
}

static void draw_plot(struct drawing *drawing)
{
    struct pf_bins *cells = drawing->cells;
    struct pf_binning rows = drawing->down.bins, columns = drawing->across.bins;
    double *sums = pf_bins_sum(cells, rows, columns);
    struct pf_shading shading;
    pf_shading_fit(&shading, sums, rows.count * columns.count, cells->facts.is_difference);
    draw_cells(drawing, sums, &shading);
    free(sums);
    if (drawing->ranks_per_node)
        draw_node_lines(drawing);
    pf_canvas_frame(drawing->canvas, drawing->plot, PF_INK);
    draw_axis(drawing, &drawing->down, PF_MARGIN);
    draw_axis(drawing, &drawing->across, pf_canvas_top(drawing->canvas));

    struct pf_buffer *caption = &drawing->text;
    caption->size = 0;
    pf_append_format(caption, "%s%s", cells->facts.is_difference ? "Difference in " : "",
                     cells->value_name);
    if (rows.size > 1 || columns.size > 1)
        pf_append_format(caption, " per bin of %zu × %zu", rows.size, columns.size);
    if (shading.is_empty)
        pf_append_string(caption, ": none");
    pf_draw_colour_bar(drawing->canvas, &shading, drawing->plot, cells->holds_times,
                       pf_buffer_slice(caption));
}

void pf_heatmap_draw(struct pf_bins *cells, const struct pf_picture *picture, size_t ranks_per_node,
                     struct pf_buffer *out)
{
    struct drawing drawing = {pf_canvas_new(picture), cells, ranks_per_node,
                              .down = {&cells->rows, .is_down = true},
                              .across = {.side = &cells->columns}};
    struct axis *down = &drawing.down, *across = &drawing.across;
    double width = pf_picture_dots(picture, picture->width);
    double height = pf_picture_dots(picture, picture->height);
    measure_headings(&drawing, down, width > 0 ? floor(width / 5) : WIDEST_HEADING);
    measure_headings(&drawing, across, height > 0 ? floor(height / 5) : WIDEST_HEADING);
    down->start = pf_canvas_top(drawing.canvas) + CAPTION + LABEL_GAP +
                  (across->has_words ? across->label_width + PF_TICK : PF_LINE_HEIGHT - 4);
    across->start = PF_MARGIN + CAPTION + down->label_width + LABEL_GAP + PF_TICK;

    double right = PF_COLOUR_BAR_WIDTH + PF_MARGIN, bottom = PF_MARGIN + PF_TICK;
    double room_across = width > 0 ? fmax(width - across->start - right, 1) : 0;
    double room_down = height > 0 ? fmax(height - down->start - bottom, 1) : 0;
    if (cells->facts.size) /* ranks make a square */
        room_across = room_down =
            width > 0 && height > 0 ? fmin(room_across, room_down) : room_across + room_down;
    fit_axis(across, room_across, pf_picture_pixels_per_dot(picture));
    fit_axis(down, room_down, pf_picture_pixels_per_dot(picture));
    drawing.plot = (struct pf_box){across->start, down->start, across->length, down->length};

    pf_canvas_start(drawing.canvas, width > 0 ? width : across->start + across->length + right,
                    height > 0 ? height : down->start + down->length + bottom);
    draw_plot(&drawing);
    pf_canvas_finish(drawing.canvas, out);
    free(drawing.text.bytes);
}
