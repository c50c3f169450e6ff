#include "draw/gutter.h"

#include <inttypes.h>
#include <math.h>

#include "draw/axis.h"

enum { LEAST_PITCH = 14, GROUP_PITCH = 36, GAP = 7, CAPTION_WIDTH = PF_LINE_HEIGHT + 8 };

/* What the labels say. */
struct wording {
    size_t group_count; /* of those with lanes */
    bool names_files, names_ranks, names_devices, names_lanes;
};

/* One column of labels, set flush right. */
struct label_column {
    const struct pf_box *plot; /* NULL while it is only measured */
    double right, room;
    double width, last_y;
    struct pf_buffer text;
};

/* Measures or draws the column's `text`, and empties it. A label too close to the last is dropped.
 */
static void put_label(const struct pf_gutter *gutter, struct label_column *column, double y)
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

static const struct pf_lane *lane_at(const struct pf_gutter *gutter,
                                     const struct pf_lane_group *group, size_t i)
{
    return &gutter->all->lanes.items[group->lanes[i]];
}

static bool is_thread(const struct pf_lane *lane)
{
    return lane->device == PF_HOST && !lane->has_ranges;
}

static bool has_several_processes(const struct pf_gutter *gutter, const struct pf_lane_group *group)
{
    const struct pf_lane *before = NULL;
    for (size_t i = 0; i < group->lane_count; i++) {
        const struct pf_lane *lane = lane_at(gutter, group, i);
        if (is_thread(lane) && before && !pf_id_same(before->track->pid, lane->track->pid))
            return true;
        before = is_thread(lane) ? lane : before;
    }
    return false;
}

void pf_append_lane_name(struct pf_buffer *text, const struct pf_lane *lane)
{
    if (lane->device != PF_HOST && !lane->name && !lane->track->tid.word)
        pf_append_string(text, "stream ");
    pf_append_value(text, lane->name ? pf_text(lane->name) : pf_id_value(lane->track->tid));
    while (pf_slice_ends(pf_buffer_slice(text), " "))
        text->size--;
    pf_append_string(text, lane->has_ranges ? " (ranges)" : "");
}

static void label_lanes(const struct pf_gutter *gutter, struct label_column *column,
                        const struct pf_lane_group *group)
{
    double pitch = gutter->layout->height / (double)gutter->layout->lane_count;
    size_t stride = pitch >= LEAST_PITCH ? 1 : (size_t)pf_round_step(GROUP_PITCH / pitch);
    bool names_processes = has_several_processes(gutter, group);
    for (size_t i = 0; i < group->lane_count; i += stride) {
        const struct pf_lane *lane = lane_at(gutter, group, i);
        const struct pf_lane_place *place = &gutter->layout->places[group->lanes[i]];
        if (names_processes && is_thread(lane)) {
            pf_append_value(&column->text, pf_id_value(lane->track->pid));
            pf_append_string(&column->text, " · ");
        }
        pf_append_lane_name(&column->text, lane);
        put_label(gutter, column, place->top + place->height / 2);
    }
}

/* Puts the column's text beside the lanes from `first` to `last`, and a line along them. */
static void label_stretch(const struct pf_gutter *gutter, struct label_column *column,
                          uint32_t first, uint32_t last, bool has_line)
{
    const struct pf_lane_place *places = gutter->layout->places;
    double top = floor(places[first].top), bottom = floor(places[last].top + places[last].height);
    put_label(gutter, column, (top + bottom) / 2);
    if (column->plot && has_line)
        pf_canvas_fill(gutter->canvas,
                       (struct pf_box){column->right - 3, column->plot->y + top, 1, bottom - top},
                       PF_FAINT_INK);
}

static void label_devices(const struct pf_gutter *gutter, struct label_column *column,
                          const struct pf_lane_group *group)
{
    for (size_t first = 0, end = 0; first < group->lane_count; first = end) {
        int64_t device = lane_at(gutter, group, first)->device;
        while (end < group->lane_count && lane_at(gutter, group, end)->device == device)
            end++;
        if (device == PF_HOST)
            pf_append_string(&column->text, "Host");
        else
            pf_append_format(&column->text, "GPU %" PRId64, device);
        label_stretch(gutter, column, group->lanes[first], group->lanes[end - 1], true);
    }
}

static void label_group(const struct pf_gutter *gutter, struct label_column *column,
                        const struct pf_lane_group *group, struct wording wording)
{
    if (wording.names_files)
        pf_append_format(&column->text, "%s%s", basename(group->file->bytes),
                         wording.names_ranks ? " · " : "");
    if (wording.names_ranks)
        pf_append_format(&column->text, "%s%" PRId64,
                         wording.names_lanes || wording.names_devices ? "rank " : "", group->rank);
    label_stretch(gutter, column, group->lanes[0], group->lanes[group->lane_count - 1],
                  wording.names_lanes || wording.names_devices);
}

/* Groups are labelled by rank, and by file where ranks are unknown or repeat. */
static struct wording choose_wording(const struct pf_gutter *gutter)
{
    struct pf_lane_subset subset = gutter->subset;
    struct wording wording = {0};
    const struct pf_lane_group *before = NULL;
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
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
    wording.names_devices = gutter->all->stream_count &&
                            gutter->layout->height >= 2 * LEAST_PITCH * (double)wording.group_count;
    return wording;
}

static struct label_column column_beside(const struct label_column *inner, double room)
{
    return (struct label_column){
        inner->plot, inner->right - inner->width - (inner->width > 0 ? 3 : 0), .room = room};
}

/* Returns the width. */
static double label_all(const struct pf_gutter *gutter, const struct pf_box *plot)
{
    struct pf_lane_subset subset = gutter->subset;
    struct wording wording = choose_wording(gutter);
    bool names_groups = wording.group_count > 1;
    struct label_column inner = {plot, plot ? plot->x : 0,
                                 .room =
                                     gutter->room / (1 + (names_groups || wording.names_devices))};
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++)
        if (group->lane_count && wording.names_lanes)
            label_lanes(gutter, &inner, group);

    struct label_column middle = column_beside(&inner, gutter->room - inner.width);
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++)
        if (wording.names_devices)
            label_devices(gutter, &middle, group);

    struct label_column outer = column_beside(&middle, middle.room - middle.width);
    double pitch = gutter->layout->height / (double)PF_MAX(wording.group_count, 1);
    int64_t stride = pitch >= LEAST_PITCH ? 1 : (int64_t)pf_round_step(GROUP_PITCH / pitch);
    int64_t labelled = -1; /* the last stretch of `stride` groups that got a label */
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        int64_t stretch = (wording.names_files ? group - subset.begin : group->rank) / stride;
        if (group->lane_count && names_groups && stretch != labelled) {
            label_group(gutter, &outer, group, wording);
            labelled = stretch;
        }
    }
    free(inner.text.bytes);
    free(middle.text.bytes);
    free(outer.text.bytes);
    return CAPTION_WIDTH + inner.width + middle.width + outer.width;
}

double pf_gutter_width(const struct pf_gutter *gutter)
{
    return label_all(gutter, NULL);
}

void pf_gutter_draw(const struct pf_gutter *gutter, struct pf_box plot)
{
    struct wording wording = choose_wording(gutter);
    const char *caption = wording.names_lanes
                              ? (wording.names_devices ? "Thread or stream" : "Thread")
                          : wording.names_files ? "File"
                                                : "Rank";
    pf_canvas_text(gutter->canvas, pf_slice_of(caption),
                   (struct pf_lettering){PF_MARGIN + PF_LINE_HEIGHT / 2.0, plot.y + plot.height / 2,
                                         PF_AT_MIDDLE, .runs_upward = true});
    label_all(gutter, &plot);
}
