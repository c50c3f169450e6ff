/* The labels to the left of a timeline: those of its groups, and beside them those of its lanes.
 * Labels are left out where they would collide. */
#pragma once

#include "draw/layout.h"

struct pf_gutter {
    struct pf_canvas *canvas;
    const struct pf_lanes *all;
    struct pf_lane_subset subset;
    const struct pf_layout *layout;
    double room; /* for the labels */
};

void pf_append_lane_name(struct pf_buffer *text, const struct pf_lane *lane);

double pf_gutter_width(const struct pf_gutter *gutter);
void pf_gutter_draw(const struct pf_gutter *gutter, struct pf_box plot);
