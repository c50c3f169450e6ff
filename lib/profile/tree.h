/* The call tree: spans merged by path. Ranks and threads merge, and never nest into each other.
 *
 *     struct pf_tree tree = {.min_share = 0.001};
 *     struct pf_consumer *in = pf_tree_open(&tree, spill);
 *     ... pf_put(in, record) ... pf_close(in);
 *     for (const struct pf_node *node = &tree.root; (node = pf_node_next(node));)
 *     pf_tree_release(&tree);
 */
#pragma once

#include "profile/amount.h"
#include "record/record.h"
#include "table/spill.h"

struct pf_node {
    const struct pf_path *path; /* has the node's name and depth; NULL on the tree's root */
    struct pf_node *parent, *first_child,
        *next_sibling;           /* the largest first, and device work last */
    int64_t count;               /* 0 for a caller whose own spans were not in the input */
    struct pf_value total, self; /* times, or the metric's numbers: with and without callees */
    bool is_on_device;           /* it is the tree's `device_root`, or below that */
};

struct pf_tree {
    /* What to build. All may be zero. */
    const char *metric;  /* a field to add up in place of time */
    const char *path;    /* a field to take for the path; spans without it are left out */
    const char *callers; /* invert: the one root has this name, and children are callers */
    size_t levels;       /* keep only so many */
    double min_share;    /* leave out nodes with a smaller share */
    bool is_quiet;       /* give no notes */
    bool may_give_up;    /* not with `callers`: where the nodes outgrow the memory, do not fail */

    /* The result. Its children are the outermost calls, and its total is the sum of theirs. A
     * node's figures do not change when its children are left out. No child exceeds its
     * parent, but children that overlap or overhang may add up to more. */
    struct pf_node root;
    struct pf_value device_total; /* the part of the root's total that is device work */
    bool has_given_up;            /* the root then has no children */
    /* Device work runs beside the host's calls, so it has a root and shares of its own. */
    char device_root[16]; /* its name: "[GPU 0]", or "[GPUs]" for several */

    /* private */
    struct pf_pool *pool;
    PF_LIST(struct pf_node) nodes; /* by the numbers of their paths */
};

/* Takes nested records, or the rows of a profile by path, and fills `tree` when it is closed. It
 * fails if the nodes outgrow the memory, which a `min_share` prevents in a plain tree of time. */
struct pf_consumer *pf_tree_open(struct pf_tree *tree, struct pf_spill spill);
void pf_tree_release(struct pf_tree *tree);

/* The next node, parents first, or NULL. Calls can nest too deep for recursion. */
static inline struct pf_node *pf_node_next(const struct pf_node *node)
{
    if (node->first_child)
        return node->first_child;
    while (node->parent && !node->next_sibling)
        node = node->parent;
    return node->next_sibling;
}

/* The node's part of all the host's calls, or else of all device work, from 0 to 1. */
static inline double pf_node_share(const struct pf_tree *tree, const struct pf_node *node)
{
    double all = pf_to_real(tree->root.total), device = pf_amount_real(tree->device_total);
    double whole = node == &tree->root ? all : node->is_on_device ? device : all - device;
    return whole != 0 ? pf_to_real(node->total) / whole : 0;
}
