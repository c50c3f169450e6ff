/* Horizontal axes with round ticks. */
#pragma once

#include "draw/canvas.h"

enum { PF_TICK = 4, PF_AXIS_HEIGHT = PF_TICK + 2 * PF_LINE_HEIGHT + 6 };

/* The first of 1, 2, 5, 10, 20... that reaches `least`. */
double pf_round_step(double least);

/* The numbers at the left and right edges of a plot. */
struct pf_axis_limits {
    double from, to;
};

/* Both draw below the plot, and grid lines across it. Ticks are at whole numbers. */
void pf_draw_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                  const char *caption);
/* `range` is in nanoseconds. The caption gets the unit that fits. */
void pf_draw_time_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                       const char *caption);
