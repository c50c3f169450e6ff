/* The share of what ranks send that stays on their node. */
#pragma once

#include "matrix/placement.h"
#include "record/record.h"

/* The last is a node's share of all that its ranks send; the four before it are statistics of the
 * ranks' own shares. Silent ranks, which send nothing, have no share. */
#define PF_RATIO_FIELDS "ranks_per_node,node,ranks,silent,min,max,mean,stddev,share"

/* The `node` of the row that follows a placement's nodes, and covers them all. */
#define PF_ALL_NODES "all"

struct pf_ratio_options {
    PF_LIST(struct pf_placement) placements;
    int *status; /* if not NULL, set to PF_DAMAGED when rows are skipped */
};

/* Takes a matrix of ranks, or a table of one, in any order. When it is closed, it puts the rows of
 * each placement. `options` must outlive it. */
struct pf_consumer *pf_ratio_open(const struct pf_ratio_options *options, struct pf_consumer *out);
