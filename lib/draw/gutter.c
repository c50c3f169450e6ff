#include "draw/gutter.h"

#include <inttypes.h>
#include <math.h>

#include "draw/axis.h"

enum { LEAST_PITCH = 14, GROUP_PITCH = 36, GAP = 7, CAPTION_WIDTH = PF_LINE_HEIGHT + 8 };

/* What the labels say. */
struct wording {
    size_t group_count; /* of those with lanes */
    bool names_files, names_ranks, names_lanes;
};

/* One column of labels, set flush right. */
struct column {
    const struct pf_box *plot; /* NULL while it is only measured */
    double right, room;
    double width, last_y;
    struct pf_buffer text;
};

/* Takes the text that the column holds. */
static void put_label(const struct pf_gutter *gutter, struct column *column, double y)
{
    struct pf_slice text = pf_buffer_slice(&column->text);
    column->text.size = 0;
    if (column->width > 0 && y - column->last_y < LEAST_PITCH - 0.01)
        return;
    double width = fmin(ceil(pf_canvas_measure(gutter->canvas, text)), column->room);
    column->width = fmax(column->width, width + GAP);
    column->last_y = y;
    if (column->plot)
        pf_canvas_text(gutter->canvas, text,
                       (struct pf_lettering){column->right - GAP, column->plot->y + y, PF_AT_END,
                                             .room = column->room});
}

static void label_lanes(const struct pf_gutter *gutter, struct column *column,
                        const struct pf_lane_group *group)
{
    const struct pf_lane *lanes = gutter->all->lanes.items;
    double pitch = gutter->layout->height / (double)gutter->layout->lane_count;
    size_t stride = pitch >= LEAST_PITCH ? 1 : (size_t)pf_round_step(GROUP_PITCH / pitch);
    bool has_one_process = pf_id_same(lanes[group->lanes[0]].track->pid,
                                      lanes[group->lanes[group->lane_count - 1]].track->pid);
    for (size_t i = 0; i < group->lane_count; i += stride) {
        const struct pf_lane *lane = &lanes[group->lanes[i]];
        const struct pf_lane_place *place = &gutter->layout->places[group->lanes[i]];
        if (!has_one_process) {
            pf_append_value(&column->text, pf_id_value(lane->track->pid));
            pf_append_string(&column->text, " · ");
        }
        pf_append_value(&column->text,
                        lane->name ? pf_text(lane->name) : pf_id_value(lane->track->tid));
        put_label(gutter, column, place->top + place->height / 2);
    }
}

static void label_group(const struct pf_gutter *gutter, struct column *column,
                        const struct pf_lane_group *group, struct wording wording)
{
    if (wording.names_files)
        pf_append_format(&column->text, "%s%s", basename(group->file->bytes),
                         wording.names_ranks ? " · " : "");
    if (wording.names_ranks)
        pf_append_format(&column->text, "%s%" PRId64, wording.names_lanes ? "rank " : "",
                         group->rank);
    const struct pf_lane_place *places = gutter->layout->places;
    const struct pf_lane_place *last = &places[group->lanes[group->lane_count - 1]];
    double top = floor(places[group->lanes[0]].top), bottom = floor(last->top + last->height);
    put_label(gutter, column, (top + bottom) / 2);
    if (column->plot && wording.names_lanes)
        pf_canvas_fill(gutter->canvas,
                       (struct pf_box){column->right - 3, column->plot->y + top, 1, bottom - top},
                       PF_FAINT_INK);
}

/* Ranks name the groups where they tell them apart. */
static struct wording choose_wording(const struct pf_gutter *gutter)
{
    struct pf_selection selection = gutter->selection;
    struct wording wording = {0};
    const struct pf_lane_group *before = NULL;
    for (const struct pf_lane_group *group = selection.begin; group < selection.end; group++) {
        if (!group->lane_count)
            continue;
        wording.names_files |= group->rank_is_place || (before && before->rank >= group->rank);
        wording.names_ranks |= !group->rank_is_place && before && before->rank != group->rank;
        wording.group_count++;
        before = group;
    }
    size_t lanes = gutter->layout->lane_count;
    wording.names_lanes =
        wording.group_count <= 1 ||
        (lanes > wording.group_count && gutter->layout->height >= LEAST_PITCH * (double)lanes);
    return wording;
}

/* Returns the width. */
static double label_all(const struct pf_gutter *gutter, const struct pf_box *plot)
{
    struct pf_selection selection = gutter->selection;
    struct wording wording = choose_wording(gutter);
    bool names_groups = wording.group_count > 1;
    struct column inner = {plot, plot ? plot->x : 0, .room = gutter->room / (1 + names_groups)};
    for (const struct pf_lane_group *group = selection.begin; group < selection.end; group++)
        if (group->lane_count && wording.names_lanes)
            label_lanes(gutter, &inner, group);

    struct column outer = {plot, inner.right - inner.width - (wording.names_lanes ? 3 : 0),
                           .room = gutter->room - inner.width};
    double pitch = gutter->layout->height / (double)PF_MAX(wording.group_count, 1);
    int64_t stride = pitch >= LEAST_PITCH ? 1 : (int64_t)pf_round_step(GROUP_PITCH / pitch);
    int64_t labelled = -1; /* the last stretch of `stride` groups that got a label */
    for (const struct pf_lane_group *group = selection.begin; group < selection.end; group++) {
        int64_t stretch = (wording.names_files ? group - selection.begin : group->rank) / stride;
        if (group->lane_count && names_groups && stretch != labelled) {
            label_group(gutter, &outer, group, wording);
            labelled = stretch;
        }
    }
    free(inner.text.bytes);
    free(outer.text.bytes);
    return CAPTION_WIDTH + inner.width + outer.width;
}

double pf_gutter_width(const struct pf_gutter *gutter)
{
    return label_all(gutter, NULL);
}

void pf_gutter_draw(const struct pf_gutter *gutter, struct pf_box plot)
{
    struct wording wording = choose_wording(gutter);
    const char *caption = wording.names_lanes ? "Thread" : wording.names_files ? "File" : "Rank";
    pf_canvas_text(gutter->canvas, pf_slice_of(caption),
                   (struct pf_lettering){PF_MARGIN + PF_LINE_HEIGHT / 2.0, plot.y + plot.height / 2,
                                         PF_AT_MIDDLE, .runs_upward = true});
    label_all(gutter, &plot);
}
