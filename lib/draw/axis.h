/* Axes with round ticks. */
#pragma once

#include "draw/canvas.h"

enum {
    PF_TICK = 4,
    PF_AXIS_HEIGHT = PF_TICK + 2 * PF_LINE_HEIGHT + 6,
    PF_Y_AXIS_WIDTH = PF_LINE_HEIGHT + 52
};

/* The first of 1, 2, 5, 10, 20... that reaches `least`. */
double pf_round_step(double least);

/* The numbers at the two edges of a plot. */
struct pf_axis_limits {
    double from, to;
};

/* Both draw below the plot, and grid lines across it. Ticks are at whole numbers. */
void pf_draw_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                  const char *caption);
/* `range` is in nanoseconds. The caption gets the unit that fits. */
void pf_draw_time_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                       const char *caption);

/* What an axis of a chart measures. */
struct pf_quantity {
    const char *name;
    const char *unit; /* may be NULL */
    bool is_time;     /* in nanoseconds */
    bool has_fractions;
};

void pf_append_quantity(struct pf_buffer *out, const struct pf_quantity *quantity, double number);

void pf_draw_x_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                    const struct pf_quantity *quantity);
/* Draws to the left of the plot. `range` holds 0. */
void pf_draw_y_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                    const struct pf_quantity *quantity);
/* `range` is in log2 of the quantity. Its first `zero_width`, if any, stands for 0. */
void pf_draw_log_axis(struct pf_canvas *canvas, struct pf_box plot, struct pf_axis_limits range,
                      const struct pf_quantity *quantity, double zero_width);
