#include "draw/chart.h"

#include <math.h>

#include "draw/columns.h"
#include "formats/text/readable.h"

enum {
    USUAL_INCHES = 10,
    USUAL_PLOT = 340,
    LEGEND_ROWS = 5,
    DOT = 5,
    MOST_DOTS = 200,
    WIDEST_CATEGORY = 150
};

struct drawing {
    struct pf_series_set *set;
    struct pf_canvas *canvas;
    struct pf_columns columns; /* empty for lines */
    struct pf_quantity x, y;
    struct pf_axis_limits across, up;
    double x_zero; /* is shown as 0 */
    struct pf_point peak;
    struct pf_box plot;
    struct pf_buffer text, y_name, y_unit;
};

static struct pf_point place_of(const struct drawing *drawing, struct pf_point point)
{
    struct pf_box plot = drawing->plot;
    struct pf_axis_limits across = drawing->across, up = drawing->up;
    return (struct pf_point){plot.x +
                                 (point.x - across.from) / (across.to - across.from) * plot.width,
                             plot.y + (up.to - point.y) / (up.to - up.from) * plot.height};
}

static void include(struct drawing *drawing, struct pf_point point)
{
    drawing->up.from = fmin(drawing->up.from, point.y);
    drawing->up.to = fmax(drawing->up.to, point.y);
    if (point.y > drawing->peak.y || (point.y == drawing->peak.y && point.x < drawing->peak.x))
        drawing->peak = point;
}

/* The y axis always reaches 0, so that heights can be compared. */
static void measure(struct drawing *drawing)
{
    const struct pf_series_set *set = drawing->set;
    const struct pf_columns *columns = &drawing->columns;
    drawing->across = set->x_range;
    drawing->peak.y = -INFINITY;
    for (size_t i = 0; i < columns->stacks.count; i++) {
        const struct pf_column_stack *stack = &columns->stacks.items[i];
        drawing->across = (struct pf_axis_limits){columns->stacks.items->from, stack->to};
        include(drawing, (struct pf_point){stack->from, pf_stack_reach(stack).from});
        include(drawing, (struct pf_point){stack->from, pf_stack_reach(stack).to});
    }
    for (size_t i = 0; set->options.style == PF_LINES && i < set->series.count; i++) {
        const struct pf_slot *slots = set->series.items[i].points.slots;
        for (const struct pf_slot *slot = slots; slot < slots + PF_LINE_SLOTS; slot++) {
            if (slot->count) {
                include(drawing, slot->lowest);
                include(drawing, slot->highest);
            }
        }
    }
    drawing->x_zero = set->x_is_clock && !columns->is_logarithmic ? set->x_range.from : 0;
    struct pf_axis_limits *across = &drawing->across, *up = &drawing->up;
    double lack = fmax(fabs(across->to) * 1e-9, across->to > across->from ? 0 : 2) -
                  (across->to - across->from);
    *across =
        (struct pf_axis_limits){across->from - fmax(lack, 0) / 2, across->to + fmax(lack, 0) / 2};
    up->to += up->to > up->from ? (up->to - up->from) / 25 : 1;
}

static void append_x(struct drawing *drawing, struct pf_buffer *out, double x)
{
    pf_append_quantity(out, &drawing->x,
                       drawing->columns.is_logarithmic ? exp2(x) : x - drawing->x_zero);
}

/* The series' name, or else that of y. */
static struct pf_slice name_of(const struct drawing *drawing, const struct pf_name *series)
{
    return drawing->set->options.by ? pf_text_slice(series->text) : pf_slice_of(drawing->y.name);
}

static void draw_line(struct drawing *drawing, const struct pf_envelope *envelope,
                      const struct pf_name *series)
{
    pf_points points = {0}, corners = {0};
    pf_envelope_points(envelope, (drawing->across.to - drawing->across.from) / drawing->plot.width,
                       &points);
    for (size_t i = 0; i < points.count; i++) {
        struct pf_point at = place_of(drawing, points.items[i]);
        if (i && drawing->set->has_levels) {
            double level = PF_LAST(corners).y;
            PF_PUSH(corners) = (struct pf_point){at.x, level};
        }
        PF_PUSH(corners) = at;
        if (points.count > MOST_DOTS)
            continue;
        struct pf_box dot = {at.x - DOT / 2.0, at.y - DOT / 2.0, DOT, DOT};
        struct pf_buffer *detail = pf_canvas_detail(drawing->canvas);
        pf_canvas_fill(drawing->canvas, dot, series->colour);
        pf_append_quantity(detail, &drawing->y, points.items[i].y);
        pf_append_string(detail, " at ");
        append_x(drawing, detail, points.items[i].x);
        pf_canvas_tooltip(drawing->canvas, dot, name_of(drawing, series));
    }
    pf_canvas_line(drawing->canvas, corners.items, corners.count, series->colour);
    free(points.items);
    free(corners.items);
}

static void append_place(struct drawing *drawing, struct pf_buffer *out,
                         const struct pf_column_stack *stack)
{
    const struct pf_series_set *set = drawing->set;
    bool is_one_value = set->options.style == PF_BARS
                            ? set->bin_length == 0 && !drawing->columns.is_thinned
                            : !drawing->columns.is_logarithmic && !set->x.has_fractions &&
                                  stack->to - stack->from == 1;
    if (set->categories.list.count) {
        pf_append_string(out, " for ");
        pf_append_label(
            out, pf_names_text(&set->categories,
                               (pf_paint)PF_MIN((size_t)lround((stack->from + stack->to) / 2),
                                                set->categories.list.count - 1)));
    } else if (drawing->columns.starts_with_zeros && stack == drawing->columns.stacks.items) {
        pf_append_string(out, " at 0");
    } else if (is_one_value) {
        pf_append_string(out, " at ");
        append_x(drawing, out, (stack->from + stack->to) / 2);
    } else {
        pf_append_string(out, " from ");
        append_x(drawing, out, stack->from);
        pf_append_string(out, " to ");
        append_x(drawing, out, stack->to);
    }
}

/* No bar is so low that it cannot be seen. */
static void draw_stack(struct drawing *drawing, const struct pf_column_stack *stack)
{
    double left = round(place_of(drawing, (struct pf_point){stack->from, 0}).x);
    double width = round(place_of(drawing, (struct pf_point){stack->to, 0}).x) - left;
    double gap = width >= 30 && drawing->set->bin_length == 0 ? floor(width / 10) : width >= 5;
    struct pf_axis_limits reach = {0, 0};
    for (size_t i = 0; i < drawing->columns.layers.list.count; i++) {
        double height = stack->heights[i], *edge = height < 0 ? &reach.from : &reach.to;
        if (height == 0)
            continue;
        double top = round(place_of(drawing, (struct pf_point){0, fmax(*edge, *edge + height)}).y);
        double bottom =
            round(place_of(drawing, (struct pf_point){0, fmin(*edge, *edge + height)}).y);
        top = *edge == 0 ? fmin(top, bottom - 2) : top;
        *edge += height;
        const struct pf_name *layer = &drawing->columns.layers.list.items[i];
        struct pf_box box = {left + floor(gap / 2), top, fmax(width - gap, 1), bottom - top};
        pf_canvas_fill(drawing->canvas, box, layer->colour);
        struct pf_buffer *detail = pf_canvas_detail(drawing->canvas);
        pf_append_quantity(detail, &drawing->y, height);
        append_place(drawing, detail, stack);
        pf_canvas_tooltip(drawing->canvas, box, name_of(drawing, layer));
    }
}

/* Returns the height that they need. They run upward, unless each fits below its bar. */
static double label_categories(struct drawing *drawing, bool draws)
{
    const struct pf_names *names = &drawing->set->categories;
    double pitch = drawing->plot.width / (double)names->list.count, widest = 0;
    for (pf_paint i = 0; i < names->list.count; i++)
        widest = fmax(widest, pf_canvas_measure(drawing->canvas, pf_names_text(names, i)));
    bool stand = widest + PF_TICK > pitch;
    double height = stand ? fmin(widest + 1, WIDEST_CATEGORY) : PF_LINE_HEIGHT;
    double top = drawing->plot.y + drawing->plot.height + PF_TICK + 2;
    for (pf_paint i = 0; draws && i < names->list.count;
         i += (pf_paint)ceil(PF_LINE_HEIGHT / pitch))
        pf_canvas_text(
            drawing->canvas,
            pf_canvas_name(drawing->canvas, pf_names_text(names, i), stand ? height : pitch),
            (struct pf_lettering){place_of(drawing, (struct pf_point){i, 0}).x,
                                  top + (stand ? 0 : height / 2), stand ? PF_AT_END : PF_AT_MIDDLE,
                                  stand ? height : pitch, .runs_upward = stand});
    return height + PF_TICK + 2;
}

static void draw_axes(struct drawing *drawing)
{
    struct pf_axis_limits across = drawing->across;
    pf_draw_y_axis(drawing->canvas, drawing->plot, drawing->up, &drawing->y);
    if (drawing->set->categories.list.count)
        label_categories(drawing, true);
    else if (drawing->columns.is_logarithmic)
        pf_draw_log_axis(drawing->canvas, drawing->plot, across, &drawing->x,
                         drawing->columns.starts_with_zeros
                             ? drawing->columns.stacks.items->to - across.from
                             : 0);
    else
        pf_draw_x_axis(
            drawing->canvas, drawing->plot,
            (struct pf_axis_limits){across.from - drawing->x_zero, across.to - drawing->x_zero},
            &drawing->x);
}

/* The line above the plot. */
static void state_peak(struct drawing *drawing)
{
    struct pf_buffer *text = &drawing->text;
    const struct pf_columns *columns = &drawing->columns;
    if (drawing->set->options.style == PF_HISTOGRAM) {
        pf_append_format(text, "%llu value%s, from ", (unsigned long long)drawing->set->count,
                         pf_plural((int64_t)drawing->set->count));
        pf_append_quantity(text, &drawing->x, drawing->set->x_range.from - drawing->x_zero);
        pf_append_string(text, " to ");
        pf_append_quantity(text, &drawing->x, drawing->set->x_range.to - drawing->x_zero);
    } else {
        pf_append_string(text, "Peak: ");
        pf_append_quantity(text, &drawing->y, drawing->peak.y);
    }
    for (size_t i = 0; drawing->set->options.style == PF_BARS && i < columns->stacks.count; i++)
        if (columns->stacks.items[i].from == drawing->peak.x)
            append_place(drawing, text, &columns->stacks.items[i]);
    if (drawing->set->options.style == PF_LINES) {
        pf_append_string(text, " at ");
        append_x(drawing, text, drawing->peak.x);
    }
    pf_append_string(text,
                     columns->is_thinned ? ". Of bars in one place, the tallest is shown." : "");
    pf_canvas_text(drawing->canvas, pf_buffer_slice(text),
                   (struct pf_lettering){drawing->plot.x + drawing->plot.width,
                                         drawing->plot.y - PF_LINE_HEIGHT / 2.0 - 2, PF_AT_END,
                                         drawing->plot.width, .colour = PF_FAINT_INK});
}

static void name_axes(struct drawing *drawing)
{
    const struct pf_series_set *set = drawing->set;
    drawing->x = set->x;
    drawing->y = set->options.y ? set->y : (struct pf_quantity){.name = "count"};
    if (set->x_is_clock || set->bin_length > 0)
        drawing->x.name = set->x_is_clock ? "Time since the first point" : "Time";
    if (set->options.style != PF_BARS || set->bin_length == 0)
        return;
    pf_append_format(&drawing->y_name, "%s per ", set->y.name);
    pf_append_quantity(&drawing->y_name, &set->x, set->options.is_rate ? 1e9 : set->bin_length);
    drawing->y.name = pf_buffer_string(&drawing->y_name);
    drawing->y.has_fractions |= set->options.is_rate;
    if (set->options.is_rate && set->y.unit) {
        pf_append_format(&drawing->y_unit, "%s/s", set->y.unit);
        drawing->y = (struct pf_quantity){set->y.name, pf_buffer_string(&drawing->y_unit),
                                          .has_fractions = true};
    }
}

/* In bars, names keep the colours that they have in other pictures. Lines cannot be hatched. */
static void choose_colours(struct pf_series_set *set)
{
    if (!set->options.by)
        set->names.list.items->colour = pf_distinct_colour(0);
    else if (set->options.style != PF_LINES && strcmp(set->options.by, "name") == 0)
        pf_names_hatch_similar(&set->names, 0);
    else
        pf_names_spread_colours(&set->names);
}

void pf_chart_draw(struct pf_series_set *set, const struct pf_picture *picture,
                   struct pf_buffer *out)
{
    struct pf_canvas *canvas = pf_canvas_new(picture);
    struct drawing drawing = {set, .canvas = canvas};
    struct pf_box *plot = &drawing.plot;
    double width = pf_picture_dots(picture, picture->width > 0 ? picture->width : USUAL_INCHES);
    double height = pf_picture_dots(picture, picture->height), top = pf_canvas_top(canvas);
    bool has_lines = set->options.style == PF_LINES;
    plot->x = PF_MARGIN + PF_Y_AXIS_WIDTH;
    plot->width = width - plot->x - 2 * PF_MARGIN;
    choose_colours(set);
    if (!has_lines)
        drawing.columns =
            pf_columns_of(set, PF_MAX((size_t)plot->width, set->categories.list.count));
    name_axes(&drawing);
    measure(&drawing);

    struct pf_legend legend = {0};
    if (set->options.by)
        legend =
            pf_legend_plan(canvas, has_lines ? &set->names : &drawing.columns.layers, false,
                           plot->width, height > 0 ? height / 4 : LEGEND_ROWS * PF_LINE_HEIGHT);
    double below = PF_MARGIN + (set->categories.list.count ? label_categories(&drawing, false)
                                                           : PF_AXIS_HEIGHT);
    plot->y = top + legend.height + PF_LINE_HEIGHT + PF_TICK;
    plot->height = height > 0 ? fmax(height - plot->y - below, 1) : USUAL_PLOT;
    pf_canvas_start(canvas, width, height > 0 ? height : plot->y + plot->height + below);
    pf_legend_draw(canvas, &legend, plot->x, top);
    draw_axes(&drawing);
    for (size_t i = 0; has_lines && i < set->series.count; i++)
        draw_line(&drawing, &set->series.items[i].points, &set->names.list.items[i]);
    for (size_t i = 0; i < drawing.columns.stacks.count; i++)
        draw_stack(&drawing, &drawing.columns.stacks.items[i]);
    state_peak(&drawing);
    pf_canvas_finish(canvas, out);
    if (!has_lines)
        pf_columns_release(&drawing.columns);
    free(legend.entries);
    free(drawing.text.bytes);
    free(drawing.y_name.bytes);
    free(drawing.y_unit.bytes);
}
