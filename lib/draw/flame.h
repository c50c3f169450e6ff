/* A flame graph: each call is a frame as wide as its total, on top of its caller. Device work
 * runs beside the host's calls, so it has a graph of its own. */
#pragma once

#include "draw/canvas.h"
#include "profile/tree.h"

enum { PF_FLAME_LEVELS = 500 }; /* stated in docs/limits.md */

struct pf_flame_graph {
    const struct pf_tree *tree;
    struct pf_node whole; /* the tree's root, with the total of only this graph */
    const char *side;     /* "GPU", "host", or "all" where there is no device work */
};

enum { PF_MOST_GRAPHS = 2 };

/* Returns how many the tree gives: none if it adds up to nothing. */
size_t pf_flame_graphs(const struct pf_tree *tree, struct pf_flame_graph graphs[PF_MOST_GRAPHS]);

/* A call path, or all those callees of one that are too narrow for frames of their own. */
struct pf_flame_frame {
    const struct pf_node *node; /* NULL for the latter */
    struct pf_slice name;
    pf_colour colour;
    size_t depth;
    double left, width; /* as parts of the whole */
};

/* Release with free(frames.items). */
struct pf_flame_frames {
    struct pf_flame_frame *items; /* each is followed by its callees */
    size_t count, capacity;
    size_t levels;
    bool is_cut; /* there are deeper calls */
};

/* Limits the tree to what a graph can show: its levels, and frames of at least this share. */
void pf_flame_prepare(struct pf_tree *tree, double least_share);

/* `levels` is at most PF_FLAME_LEVELS. */
struct pf_flame_frames pf_flame_lay_out(const struct pf_flame_graph *graph, double least_share,
                                        size_t levels);

/* "12.3 ms (4.5%), self 1.00 ms, 7 calls" */
void pf_append_frame_figures(struct pf_buffer *out, const struct pf_tree *tree,
                             const struct pf_flame_frame *frame);

/* The part of the whole that is too narrow to see in this picture. */
double pf_flame_least_share(const struct pf_picture *picture);

/* Appends the picture's file to `out`. */
void pf_flame_draw(const struct pf_tree *tree, const struct pf_picture *picture,
                   struct pf_buffer *out);
