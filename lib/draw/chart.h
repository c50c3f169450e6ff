/* Lines, stacked bars or a histogram. */
#pragma once

#include "draw/series.h"

/* Appends the picture's file to `out`. `set` is closed, and can be drawn once. */
void pf_chart_draw(struct pf_series_set *set, const struct pf_picture *picture,
                   struct pf_buffer *out);
