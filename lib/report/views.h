/* The pictures of a report, as markup of about `budget` bytes at most. */
#pragma once

#include "draw/flame.h"
#include "draw/heatmap.h"
#include "draw/timeline.h"

/* A flame graph of elements, for the page's script to zoom and search. It grows downward. */
void pf_append_flame_view(struct pf_buffer *out, const struct pf_tree *tree, size_t budget);

/* The timeline's own `picture` is ignored. */
void pf_append_timeline_view(struct pf_buffer *out, struct pf_lanes *lanes,
                             struct pf_timeline timeline, size_t budget);

void pf_append_matrix_view(struct pf_buffer *out, struct pf_bins *cells, size_t budget);
