/* The labels to the left of a timeline: those of its groups, and beside them those of its lanes. */
#pragma once

#include "draw/layout.h"

/* Labels are left out where they would collide. Returns the width that they take. With `canvas`
 * not yet started, `plot` is NULL, and they are only measured. */
double pf_draw_gutter(struct pf_canvas *canvas, const struct pf_lanes *lanes,
                      struct pf_selection selection, const struct pf_layout *layout,
                      double greatest_width, const struct pf_box *plot);
