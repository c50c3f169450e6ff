/* The call paths of a batch's rows, as a tree of small numbers. It may be made on any thread. */
#pragma once

#include "record/builder.h"

struct pf_batch_paths {
    /* Equal paths are one node. Node 0 is the empty path. */
    PF_LIST(struct pf_path_node {
        uint32_t parent;
        uint32_t name; /* its id in `names` */
        uint32_t length;
    })
    nodes;
    uint32_t *of_row; /* 0 for a row that has no path */
    struct pf_dict names;
    struct pf_memo children;
};

struct pf_batch_paths pf_batch_paths(const struct pf_batch *batch);
void pf_batch_paths_release(struct pf_batch_paths *paths);

/* A batch of the `count` rows that are listed, which rise. Each keeps its path. */
struct pf_batch *pf_batch_subset(struct pf_batch *batch, const struct pf_batch_paths *paths,
                                 const uint32_t *rows, size_t count);
