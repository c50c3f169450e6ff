/* Sums spans into pixels. In each column of a band, the colours are stacked by their shares of
 * the busy time, and are the paler the more of the column was idle. */
#pragma once

#include "draw/canvas.h"

/* Pixel rows that show one row of a lane, or, where those are thinner than a pixel, several. */
struct pf_band;

struct pf_raster {
    size_t width, height;
    struct pf_band *bands; /* by their top */
    bool has_paint;
};

struct pf_raster pf_raster_new(size_t width, size_t height);

/* Call once for each row of a lane, even an empty one, before painting. */
void pf_raster_claim(struct pf_raster *raster, size_t top, size_t height);

/* Adds `amount`, counted in filled columns, evenly from column `from` to `to` in the band at
 * `top`. `from` is not negative. A negative amount takes the colour away, as a callee does to
 * its caller's; the order of calls does not matter. */
void pf_raster_paint(struct pf_raster *raster, size_t top, double from, double to, double amount,
                     pf_colour colour);

/* Draws it over `box`, and releases it. */
void pf_raster_finish(struct pf_raster *raster, struct pf_canvas *canvas, struct pf_box box);
