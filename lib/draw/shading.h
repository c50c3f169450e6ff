/* A logarithmic colour scale, and the bar that explains it. */
#pragma once

#include "draw/canvas.h"

enum { PF_SHADES = 128, PF_COLOUR_BAR_WIDTH = 108 };

struct pf_shading {
    double low, high; /* powers of ten of the magnitudes at its ends */
    bool diverges;    /* it is symmetric about zero, and linear below `low` */
    bool is_empty;
    pf_colour shades[PF_SHADES + 1];
};

/* Fits the numbers other than 0. It diverges if it is asked to, or if any is negative. */
void pf_shading_fit(struct pf_shading *shading, const double *numbers, size_t count, bool diverges);

/* The place in `shades` of a number other than 0. */
size_t pf_shade_number(const struct pf_shading *shading, double number);
/* Paper for 0. */
pf_colour pf_shade_of(const struct pf_shading *shading, double number);

/* Draws in PF_COLOUR_BAR_WIDTH to the right of `plot`. With `of_times`, it counts nanoseconds. */
void pf_draw_colour_bar(struct pf_canvas *canvas, const struct pf_shading *shading,
                        struct pf_box plot, bool of_times, struct pf_slice caption);
