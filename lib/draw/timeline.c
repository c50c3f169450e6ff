/* Bars that are wide enough become shapes, with names and tooltips. The rest are summed into a
 * raster below those, so that the file stays small however many spans there are. */
#include "draw/timeline.h"

#include <math.h>

#include "base/units.h"
#include "draw/gutter.h"
#include "draw/raster.h"

enum {
    USUAL_INCHES = 16,
    TALLEST_PLOT = 1000,
    LEGEND_ROWS = 6,
    LEGEND_GAP = 10,
    NAMED_SHAPE = 110,
    SEPARATED_ROW = 10,
    /* Bars at least this large are drawn as shapes, up to a number that keeps the file small. */
    LEAST_SHAPE = 4,
    MOST_SHAPES = 8000,
    RANGE_OUTLINE = 0xa0a0a0,
};

int64_t pf_timeline_zero(const struct pf_time_scale *scale, const struct pf_lane_group *group)
{
    return group->has_step ? 0 : scale->zero == PF_ZERO_OF_FILE ? group->origin : scale->run_start;
}

static struct pf_axis_limits range_of(struct pf_lane_subset subset,
                                      const struct pf_time_scale *scale)
{
    struct pf_axis_limits range = {INFINITY, -INFINITY};
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        if (group->lane_count && group->first <= group->last) {
            range.from = fmin(range.from, (double)(group->first - pf_timeline_zero(scale, group)));
            range.to = fmax(range.to, (double)(group->last - pf_timeline_zero(scale, group)));
        }
    }
    return range.from <= range.to ? range : (struct pf_axis_limits){0, 0};
}

struct pf_time_scale pf_timeline_scale(const struct pf_lanes *lanes, struct pf_lane_subset subset,
                                       enum pf_zero zero)
{
    struct pf_time_scale scale = {.zero = PF_ZERO_OF_RUN, .run_start = PF_TIME_LIMIT};
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++)
        if (group->lane_count && !group->has_step)
            scale.run_start = PF_MIN(scale.run_start, group->origin);
    scale.range = range_of(subset, &scale);
    scale.caption = scale.run_start == PF_TIME_LIMIT ? "Time since the start of the step" : "Time";

    struct pf_time_scale apart = {.zero = PF_ZERO_OF_FILE,
                                  .caption = "Time since the start of each file"};
    apart.range = range_of(subset, &apart);
    bool lie_apart = scale.range.to > 3 * apart.range.to && scale.range.to > scale.range.from;
    if (scale.run_start != PF_TIME_LIMIT &&
        (zero == PF_ZERO_OF_FILE || (zero == PF_ZERO_THAT_FITS && lie_apart)))
        scale = apart;

    struct pf_axis_limits *range = &scale.range;
    if (lanes->options.limit)
        range->to = range->from + (double)lanes->options.limit;
    /* Even for an instant, the axis needs a length that a double can tell from its start. */
    range->to = fmax(range->to, range->from + fmax(1, 1e-12 * fabs(range->from)));
    return scale;
}

static double width_of(const struct pf_picture *picture)
{
    return pf_picture_dots(picture, picture->width > 0 ? picture->width : USUAL_INCHES);
}

/* 0 if the lanes are to decide. */
static double height_of(const struct pf_picture *picture)
{
    return pf_picture_dots(picture, picture->height);
}

size_t pf_timeline_columns(const struct pf_picture *picture)
{
    return (size_t)ceil(width_of(picture) * pf_picture_pixels_per_dot(picture));
}

struct shape {
    struct pf_box box;
    pf_paint paint, name;
    uint64_t duration;
    bool is_range;
};

struct drawing {
    struct pf_lanes *all;
    const struct pf_timeline *timeline;
    struct pf_canvas *canvas;
    struct pf_layout layout;
    struct pf_box plot;
    struct pf_raster raster;
    double pixels_per_dot, pixels_per_ns, narrowest_shape;
    PF_LIST(struct shape) shapes;
};

/* Those that show one row of a lane. Rows thinner than a pixel share one. */
struct pixel_rows {
    size_t top, height;
};

static struct pixel_rows rows_of(const struct drawing *drawing, const struct pf_lane_place *place,
                                 size_t row)
{
    size_t count = place->levels * drawing->all->options.expand;
    double height = place->height / (double)count;
    size_t top = (size_t)((place->top + (double)row * height) * drawing->pixels_per_dot + 1e-6);
    size_t end =
        (size_t)((place->top + (double)(row + 1) * height) * drawing->pixels_per_dot + 1e-6);
    top = PF_MIN(top, drawing->raster.height - 1);
    if (height >= SEPARATED_ROW && row + 1 < count)
        end -= (size_t)drawing->pixels_per_dot;
    return (struct pixel_rows){top, end > top ? end - top : 1};
}

static struct pf_box box_of(const struct drawing *drawing, struct pixel_rows rows, double from,
                            double to)
{
    double dot = drawing->pixels_per_dot;
    return (struct pf_box){drawing->plot.x + from / dot, drawing->plot.y + (double)rows.top / dot,
                           (to - from) / dot, (double)rows.height / dot};
}

static double pixel_of(const struct drawing *drawing, const struct pf_lane_group *group, int64_t ts)
{
    const struct pf_time_scale *scale = &drawing->timeline->scale;
    return ((double)(ts - pf_timeline_zero(scale, group)) - scale->range.from) *
           drawing->pixels_per_ns;
}

/* A lane of work gets a tint, so that an idle one shows. */
static void prepare_lane(struct drawing *drawing, uint32_t lane)
{
    const struct pf_lane_place *place = &drawing->layout.places[lane];
    size_t count = place->levels * drawing->all->options.expand;
    struct pixel_rows whole = rows_of(drawing, place, 0), last = whole;
    for (size_t row = 0; row < count; row++) {
        last = rows_of(drawing, place, row);
        pf_raster_claim(&drawing->raster, last.top, last.height);
    }
    whole.height = last.top + last.height - whole.top;
    if (!drawing->all->lanes.items[lane].has_ranges &&
        drawing->layout.height >= LEAST_SHAPE * (double)drawing->layout.lane_count)
        pf_canvas_fill(drawing->canvas, box_of(drawing, whole, 0, (double)drawing->raster.width),
                       PF_TINT);
}

/* Ranges do not count toward the time axis, so one may reach outside it. A range is no work, so a
 * narrow one is only grey, and one that would share its pixels with other lanes is left out. */
static void paint_range(struct drawing *drawing, const struct pf_bar *bar, struct pixel_rows rows,
                        double from, double to)
{
    from = fmax(from, 0);
    to = fmin(to, (double)drawing->raster.width);
    struct pf_box box = box_of(drawing, rows, from, to);
    if (to < from || box.height < LEAST_SHAPE)
        return;
    if (to - from >= drawing->narrowest_shape && drawing->shapes.count < MOST_SHAPES)
        PF_PUSH(drawing->shapes) = (struct shape){box, bar->paint, bar->name, bar->busy, true};
    else
        pf_raster_paint(&drawing->raster, rows.top, from, to, to - from, RANGE_OUTLINE);
}

static void paint_bar(void *context, const struct pf_bar *bar)
{
    struct drawing *drawing = context;
    const struct pf_lane_place *place = &drawing->layout.places[bar->lane];
    if (!place->group)
        return;
    const struct pf_lane *lane = &drawing->all->lanes.items[bar->lane];
    uint32_t depth = bar->depth - lane->least_depth, level = PF_MIN(depth, place->levels - 1);
    struct pixel_rows rows = rows_of(drawing, place, bar->strip * place->levels + level);
    double from = pixel_of(drawing, place->group, bar->start);
    double to = pixel_of(drawing, place->group, bar->end);
    if (lane->has_ranges) {
        paint_range(drawing, bar, rows, from, to);
        return;
    }

    /* A shape would hide whatever shares its row. */
    bool has_own_row = !lane->track->is_async && !(place->is_folded && level == place->levels - 1);
    if (to - from >= drawing->narrowest_shape && has_own_row &&
        drawing->shapes.count < MOST_SHAPES) {
        struct pf_box box = box_of(drawing, rows, from, fmin(to, (double)drawing->raster.width));
        if (box.height >= LEAST_SHAPE && box.width > 0) {
            PF_PUSH(drawing->shapes) = (struct shape){box, bar->paint, bar->name, bar->busy, false};
            return;
        }
    }
    const struct pf_names *names = &drawing->all->names;
    double amount = (double)bar->busy * drawing->pixels_per_ns;
    pf_raster_paint(&drawing->raster, rows.top, from, to, amount,
                    pf_names_colour(names, bar->paint));
    if (depth > level && bar->parent != PF_NO_PARENT)
        pf_raster_paint(&drawing->raster, rows.top, from, to, -amount,
                        pf_names_colour(names, bar->parent));
}

static struct pf_box inset(struct pf_box box)
{
    return (struct pf_box){box.x + 1, box.y + 1, box.width - 2, box.height - 2};
}

static void draw_shapes(struct drawing *drawing)
{
    const double gap = 0.6; /* between neighbours of one colour */
    const struct pf_names *names = &drawing->all->names;
    for (size_t i = 0; i < drawing->shapes.count; i++) {
        struct shape *shape = &drawing->shapes.items[i];
        struct pf_slice name = pf_bar_name(drawing->all, shape->name);
        shape->box.width -= fmin(gap, shape->box.width / 10);
        pf_colour colour = shape->is_range ? PF_PAPER : pf_names_colour(names, shape->paint);
        pf_canvas_bar(drawing->canvas, shape->box, colour, name, NAMED_SHAPE);
        if (shape->is_range)
            pf_canvas_frame(drawing->canvas, inset(shape->box), RANGE_OUTLINE);
        struct pf_buffer *detail = pf_canvas_detail(drawing->canvas);
        pf_append_duration(detail, shape->duration);
        pf_append_string(detail, shape->is_range ? ", a range and no work" : "");
        pf_canvas_tooltip(drawing->canvas, shape->box, name);
    }
    free(drawing->shapes.items);
}

static void draw_step_bounds(struct drawing *drawing)
{
    struct pf_lane_subset subset = drawing->timeline->subset;
    struct pf_box plot = drawing->plot;
    double top = plot.y;
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        if (!group->has_step)
            continue;
        const struct pf_lane_place *last =
            &drawing->layout.places[group->lanes[group->lane_count - 1]];
        double bottom = plot.y + round(last->top + last->height + drawing->layout.group_gap / 2);
        bottom = fmin(bottom, plot.y + plot.height);
        int64_t bounds[] = {group->step.start, group->step.end};
        for (size_t i = 0; i < PF_COUNT(bounds) && bottom > top; i++) {
            double x = pixel_of(drawing, group, bounds[i]) / drawing->pixels_per_dot;
            if (x <= plot.width + 0.5)
                pf_canvas_dashes(drawing->canvas, plot.x + x, top, bottom);
        }
        top = bottom;
    }
}

static struct pf_point point_of(const struct drawing *drawing, struct pf_line_end end)
{
    const struct pf_lane_place *place = &drawing->layout.places[end.lane];
    return (struct pf_point){drawing->plot.x +
                                 pixel_of(drawing, place->group, end.ts) / drawing->pixels_per_dot,
                             drawing->plot.y + place->top + place->height / 2};
}

static void draw_messages(struct drawing *drawing, const struct pf_messages *messages)
{
    const struct pf_lane_place *places = drawing->layout.places;
    for (size_t i = 0; messages && i < messages->lines.count; i++) {
        const struct pf_message_line *line = &messages->lines.items[i];
        if (places[line->from.lane].group && places[line->to.lane].group)
            pf_canvas_arrow(drawing->canvas, point_of(drawing, line->from),
                            point_of(drawing, line->to), drawing->plot);
    }
}

static void draw_plot(struct drawing *drawing)
{
    const struct pf_timeline *timeline = drawing->timeline;
    struct pf_lane_subset subset = timeline->subset;
    struct pf_axis_limits range = timeline->scale.range;
    double dot = drawing->pixels_per_dot = pf_picture_pixels_per_dot(&timeline->picture);
    drawing->raster = pf_raster_new((size_t)ceil(drawing->plot.width * dot),
                                    (size_t)ceil(drawing->plot.height * dot));
    drawing->pixels_per_ns = drawing->plot.width * dot / (range.to - range.from);
    drawing->narrowest_shape = dot * fmax(LEAST_SHAPE, (double)drawing->layout.row_count *
                                                           drawing->plot.width / 2 / MOST_SHAPES);

    int64_t lowest_rank = INT64_MAX, highest_rank = INT64_MIN;
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        lowest_rank = PF_MIN(lowest_rank, group->rank);
        highest_rank = PF_MAX(highest_rank, group->rank);
        for (size_t i = 0; i < group->lane_count; i++)
            prepare_lane(drawing, group->lanes[i]);
    }
    pf_draw_time_axis(drawing->canvas, drawing->plot, range, timeline->scale.caption);
    pf_bars_visit(&drawing->all->bars, lowest_rank, highest_rank, paint_bar, drawing);
    pf_raster_finish(&drawing->raster, drawing->canvas,
                     box_of(drawing, (struct pixel_rows){0, drawing->raster.height}, 0,
                            (double)drawing->raster.width));
    draw_shapes(drawing);
    draw_step_bounds(drawing);
    draw_messages(drawing, timeline->messages);
}

/* Lays the lanes out below `top`. */
static void lay_out(struct drawing *drawing, double top)
{
    double height = height_of(&drawing->timeline->picture);
    double room = height > 0 ? height - top - PF_AXIS_HEIGHT - PF_MARGIN : TALLEST_PLOT;
    free(drawing->layout.places);
    drawing->layout = pf_layout_lanes(drawing->all, drawing->timeline->subset, room, height > 0);
    drawing->plot.y = top;
    drawing->plot.height = drawing->layout.height;
}

/* The legend depends on whether lanes are flat, so they are laid out before it and again below it.
 */
static struct pf_legend make_room_for_legend(struct drawing *drawing, double width)
{
    double height = height_of(&drawing->timeline->picture);
    struct pf_legend legend =
        pf_legend_plan(drawing->canvas, &drawing->all->names, drawing->layout.is_flat, width,
                       height > 0 ? height / 4 : LEGEND_ROWS * PF_LINE_HEIGHT);
    lay_out(drawing, drawing->plot.y + legend.height + LEGEND_GAP);
    return legend;
}

void pf_timeline_draw(struct pf_lanes *lanes, const struct pf_timeline *timeline,
                      struct pf_buffer *out)
{
    struct pf_canvas *canvas = pf_canvas_new(&timeline->picture);
    struct drawing drawing = {lanes, timeline, .canvas = canvas};
    struct pf_box *plot = &drawing.plot;
    double width = width_of(&timeline->picture), top = pf_canvas_top(canvas);
    lay_out(&drawing, top);
    struct pf_legend legend = {0};
    if (timeline->has_legend)
        legend = make_room_for_legend(&drawing, width - 4 * PF_MARGIN);
    struct pf_gutter gutter = {canvas, lanes, timeline->subset, &drawing.layout, floor(width / 4)};
    plot->x = PF_MARGIN + pf_gutter_width(&gutter);
    plot->width = width - plot->x - 2 * PF_MARGIN;

    pf_canvas_start(canvas, width, plot->y + plot->height + PF_AXIS_HEIGHT + PF_MARGIN);
    pf_legend_draw(canvas, &legend, fmin(plot->x, width - PF_MARGIN - legend.width), top);
    pf_gutter_draw(&gutter, *plot);
    draw_plot(&drawing);
    pf_canvas_finish(canvas, out);
    free(legend.entries);
    free(drawing.layout.places);
}
