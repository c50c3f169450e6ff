/* Shares the height of a timeline among its lanes. Where there is no room for every depth, the
 * last row of a lane shows the innermost span of all those left. */
#pragma once

#include "draw/lanes.h"

struct pf_lane_place {
    const struct pf_lane_group *group; /* NULL for a lane that is not in the picture */
    double top, height;
    uint32_t levels; /* rows in each of its strips */
    bool is_folded;  /* it has more depths than levels */
};

struct pf_layout {
    struct pf_lane_place *places; /* by lane number; release with free() */
    size_t lane_count, row_count;
    double height, group_gap;
    bool is_flat; /* some lane shows nothing but its innermost spans */
};

/* With `is_exact`, the lanes fill `room`; else they take as much of it as looks well. */
struct pf_layout pf_layout_lanes(const struct pf_lanes *lanes, struct pf_lane_subset subset,
                                 double room, bool is_exact);
