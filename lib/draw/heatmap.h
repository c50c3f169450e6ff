/* A matrix as a picture: sources down, destinations across. */
#pragma once

#include "draw/bins.h"
#include "draw/canvas.h"

/* Appends the picture's file to `out`. `cells` has at least one row and one column. Lines separate
 * the nodes, unless `ranks_per_node` is 0. */
void pf_heatmap_draw(struct pf_bins *cells, const struct pf_picture *picture, size_t ranks_per_node,
                     struct pf_buffer *out);
