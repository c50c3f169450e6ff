/* Which node each rank ran on. */
#pragma once

#include "io/source.h"
#include "record/value.h"

enum { PF_PLACED_RANK_LIMIT = 1 << 24 };

/* Either ranks fill nodes in turn, or a map says where each is. */
struct pf_placement {
    uint32_t ranks_per_node; /* 0 for a map */
    char *path;
    struct pf_pool *names;   /* of the nodes, and no other text */
    PF_LIST(uint32_t) nodes; /* by rank: the number of its node's name, or PF_UNPLACED */
};

#define PF_UNPLACED UINT32_MAX

/* Reads lines of "RANK NODE", or of a node alone for each rank in turn. */
struct pf_placement pf_placement_read(struct pf_source *source);
void pf_placement_release(struct pf_placement *placement);

static inline uint32_t pf_node_of(const struct pf_placement *placement, uint32_t rank)
{
    if (placement->ranks_per_node)
        return rank / placement->ranks_per_node;
    return rank < placement->nodes.count ? placement->nodes.items[rank] : PF_UNPLACED;
}

/* Its number, or its name in the map. */
struct pf_value pf_node_label(const struct pf_placement *placement, uint32_t node);
