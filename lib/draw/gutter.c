#include "draw/gutter.h"

#include <inttypes.h>
#include <math.h>

#include "draw/axis.h"

enum { LEAST_PITCH = 14, GROUP_PITCH = 24, GAP = 7, CAPTION_WIDTH = PF_LINE_HEIGHT + 4 };

struct gutter {
    struct pf_canvas *canvas;
    const struct pf_lanes *all;
    struct pf_selection selection;
    const struct pf_layout *layout;
    const struct pf_box *plot;
    struct pf_buffer text;
    bool names_files, names_ranks, shows_lanes;
};

/* One column of labels, set flush right. */
struct column {
    double right, room;
    double width, last_y;
};

static void put_label(struct gutter *gutter, struct column *column, double top, double bottom)
{
    double y = (top + bottom) / 2;
    if (column->width && y - column->last_y < LEAST_PITCH)
        return;
    struct pf_slice text = pf_buffer_slice(&gutter->text);
    double width = fmin(ceil(pf_canvas_measure(gutter->canvas, text)), column->room);
    column->width = fmax(column->width, width + GAP);
    column->last_y = y;
    if (gutter->plot)
        pf_canvas_text(gutter->canvas, text,
                       (struct pf_lettering){column->right - GAP, gutter->plot->y + y, PF_AT_END,
                                             .room = column->room});
}

static const struct pf_lane *lane_at(const struct gutter *gutter, const struct pf_lane_group *group,
                                     size_t i)
{
    return &gutter->all->lanes.items[group->lanes[i]];
}

static void spell_lane(struct pf_buffer *text, const struct pf_lane *lane, bool with_pid)
{
    if (with_pid) {
        pf_append_value(text, pf_id_value(lane->track->pid));
        pf_append_string(text, " · ");
    }
    pf_append_value(text, lane->name ? pf_text(lane->name) : pf_id_value(lane->track->tid));
}

static void label_lanes(struct gutter *gutter, struct column *column)
{
    double pitch = gutter->layout->height / (double)gutter->layout->lane_count;
    size_t stride = (size_t)pf_round_step(LEAST_PITCH / pitch);
    for (size_t g = 0; g < gutter->selection.count; g++) {
        const struct pf_lane_group *group = &gutter->selection.groups[g];
        for (size_t i = 0; i < group->lane_count; i += stride) {
            const struct pf_lane_place *place = &gutter->layout->places[group->lanes[i]];
            gutter->text.size = 0;
            spell_lane(&gutter->text, lane_at(gutter, group, i),
                       !pf_id_same(lane_at(gutter, group, 0)->track->pid,
                                lane_at(gutter, group, group->lane_count - 1)->track->pid));
            put_label(gutter, column, place->top, place->top + place->height);
        }
    }
}

static void label_groups(struct gutter *gutter, struct column *column, size_t group_count)
{
    double pitch = gutter->layout->height / (double)group_count;
    size_t stride = pitch > LEAST_PITCH ? 1 : (size_t)pf_round_step(GROUP_PITCH / pitch), seen = 0;
    for (size_t g = 0; g < gutter->selection.count; g++) {
        const struct pf_lane_group *group = &gutter->selection.groups[g];
        if (!group->lane_count || seen++ % stride)
            continue;
        gutter->text.size = 0;
        if (gutter->names_files)
            pf_append_format(&gutter->text, "%s%s", basename(group->file->bytes),
                             gutter->names_ranks ? " · " : "");
        if (gutter->names_ranks)
            pf_append_format(&gutter->text, "%s%" PRId64, gutter->shows_lanes ? "rank " : "",
                             group->rank);
        const struct pf_lane_place *places = gutter->layout->places;
        const struct pf_lane_place *last = &places[group->lanes[group->lane_count - 1]];
        double top = places[group->lanes[0]].top, bottom = last->top + last->height;
        put_label(gutter, column, top, bottom);
        if (gutter->plot && gutter->layout->group_gap > 1)
            pf_canvas_fill(gutter->canvas,
                           (struct pf_box){column->right - 2, gutter->plot->y + round(top), 1,
                                           round(bottom) - round(top)},
                           PF_FAINT_INK);
    }
}

/* Ranks name the groups where they tell them apart. Returns how many groups have lanes. */
static size_t choose_group_names(struct gutter *gutter)
{
    const struct pf_lane_group *before = NULL;
    size_t count = 0;
    for (size_t g = 0; g < gutter->selection.count; g++) {
        const struct pf_lane_group *group = &gutter->selection.groups[g];
        if (!group->lane_count)
            continue;
        gutter->names_files |= group->rank_is_place || (before && before->rank >= group->rank);
        gutter->names_ranks |= !group->rank_is_place && before && before->rank != group->rank;
        before = group;
        count++;
    }
    return count;
}

double pf_draw_gutter(struct pf_canvas *canvas, const struct pf_lanes *lanes,
                      struct pf_selection selection, const struct pf_layout *layout,
                      double greatest_width, const struct pf_box *plot)
{
    struct gutter gutter = {canvas, lanes, selection, layout, .plot = plot};
    size_t group_count = choose_group_names(&gutter);
    bool has_groups = group_count > 1;
    bool has_lanes = !has_groups || (layout->lane_count > group_count &&
                                     layout->height >= LEAST_PITCH * (double)layout->lane_count);
    gutter.shows_lanes = has_lanes;
    struct column inner = {plot ? plot->x : 0, .room = greatest_width / (1 + has_groups)};
    if (has_lanes && layout->lane_count)
        label_lanes(&gutter, &inner);
    struct column outer = {inner.right - inner.width - (has_lanes ? 4 : 0),
                           .room = greatest_width - inner.width};
    if (has_groups)
        label_groups(&gutter, &outer, group_count);

    const char *caption = has_lanes ? "Thread" : gutter.names_files ? "File" : "Rank";
    if (plot)
        pf_canvas_text(canvas, pf_slice_of(caption),
                       (struct pf_lettering){PF_MARGIN + PF_LINE_HEIGHT / 2.0,
                                             plot->y + plot->height / 2, PF_AT_MIDDLE,
                                             .runs_upward = true});
    free(gutter.text.bytes);
    return CAPTION_WIDTH + inner.width + outer.width + 4;
}
