#include "draw/layout.h"

#include <math.h>

/* Heights in dots. */
enum {
    THINNEST_LEVEL = 4,
    LABELLED_LANE = 14,
    STREAM_LANE = 28,
    ROOMY_ROW = 18,
    TALLEST_ROW = 48,
    MODEST_PLOT = 300,
};

struct plan {
    const struct pf_lanes *all;
    struct pf_lane_subset subset;
    uint32_t most_levels;
    double least_stream; /* a device's work is all in one row, yet as telling as a deep stack */
    double row, least_lane, fair_share, lane_gap, group_gap;
};

/* Shallow lanes get their room first, and deep ones share what is left. */
static double least_height(const struct plan *plan, const struct pf_lane *lane, size_t rows)
{
    if (lane->device != PF_HOST && !lane->has_ranges)
        return plan->least_stream;
    return fmin((double)rows * plan->least_lane, plan->least_lane > 0 ? plan->fair_share : 0);
}

/* Returns the height, and fills `layout` unless that is NULL. */
static double stack_lanes(const struct plan *plan, struct pf_layout *layout)
{
    double y = plan->lane_gap;
    struct pf_lane_subset subset = plan->subset;
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++) {
        y += group->lane_count && y > plan->lane_gap ? plan->group_gap : 0;
        for (size_t i = 0; i < group->lane_count; i++) {
            const struct pf_lane *lane = &plan->all->lanes.items[group->lanes[i]];
            uint32_t depths = pf_lane_depths(lane);
            uint32_t levels = PF_MIN(depths, plan->most_levels);
            size_t rows = levels * plan->all->options.expand;
            double height = PF_MAX((double)rows * plan->row, least_height(plan, lane, rows));
            if (layout) {
                layout->places[group->lanes[i]] =
                    (struct pf_lane_place){group, y, height, levels, levels < depths};
                layout->row_count += rows;
                layout->is_flat |= levels == 1 && depths > 1;
            }
            y += height + plan->lane_gap;
        }
    }
    return y;
}

static void choose_gaps(struct plan *plan, double per_lane, double per_group)
{
    plan->lane_gap = per_lane >= 28 ? 4 : per_lane >= 16 ? 2 : per_lane >= 6 ? 1 : 0;
    plan->group_gap = per_group >= 60 ? 8 : per_group >= 30 ? 3 : per_group >= 12 ? 1 : 0;
    plan->least_lane = per_lane >= LABELLED_LANE + 6 ? LABELLED_LANE : 0;
    plan->fair_share = fmax(floor(per_lane / 2), plan->least_lane);
    double streams = (double)PF_MAX(plan->all->stream_count, 1),
           lanes = (double)plan->all->shown_count;
    plan->least_stream =
        fmax(fmin(STREAM_LANE, per_lane * fmin(lanes / streams / 2, 2)), plan->least_lane);
}

static void fit_rows(struct plan *plan, double room)
{
    plan->row = THINNEST_LEVEL;
    while (plan->most_levels > 1 && stack_lanes(plan, NULL) > room)
        plan->most_levels -= PF_MAX(plan->most_levels / 8, 1);
    double low = 0, high = room;
    while (high - low > 1e-5 * high) {
        plan->row = (low + high) / 2;
        *(stack_lanes(plan, NULL) > room ? &high : &low) = plan->row;
    }
    plan->row = low;
}

struct pf_layout pf_layout_lanes(const struct pf_lanes *lanes, struct pf_lane_subset subset,
                                 double room, bool is_exact)
{
    struct pf_layout layout = {.places = pf_allocate(lanes->lanes.count + 1, sizeof *layout.places),
                               .height = is_exact ? room : 2 * TALLEST_ROW};
    for (const struct pf_lane_group *group = subset.begin; group < subset.end; group++)
        layout.lane_count += group->lane_count;
    if (!layout.lane_count)
        return layout;

    struct plan plan = {lanes, subset, (uint32_t)room, .row = ROOMY_ROW};
    choose_gaps(&plan, room / (double)layout.lane_count,
                room / (double)(subset.end - subset.begin));
    if (!is_exact)
        room = fmin(room, fmax(stack_lanes(&plan, NULL), MODEST_PLOT) + 1);
    fit_rows(&plan, room);
    if (!is_exact && plan.row >= 2)
        plan.row = fmin(floor(plan.row), TALLEST_ROW);
    double height = stack_lanes(&plan, &layout);
    layout.height = is_exact ? room : ceil(height);
    layout.group_gap = plan.group_gap;
    return layout;
}
