/* A call tree as a sequence, parents first: the form in which it is written out. */
#pragma once

#include "profile/tree.h"

struct pf_branch {
    const struct pf_path *path;
    size_t level; /* at most one more than that of the branch before */
    int64_t count;
    struct pf_value total, self;
    struct pf_value rest; /* what no branch below accounts for: `self`, and all that is left out */
    double share;

    /* Where a branch is one call. Its share is of its outermost call, and its `rest` is only
     * `self`, as what will be left out below it is not known yet. */
    const struct pf_record *call;
    struct pf_value metric;
};

struct pf_branch_writer {
    void (*put)(struct pf_branch_writer *self, const struct pf_branch *branch);
    /* Finishes the output and releases the writer. */
    void (*close)(struct pf_branch_writer *self);
};

void pf_put_tree(const struct pf_tree *tree, struct pf_branch_writer *out);

/* Puts a branch for each nested span as it comes, with no merging. Of `options` it reads `metric`,
 * `levels` and `min_share`. */
struct pf_consumer *pf_calls_open(const struct pf_tree *options, struct pf_branch_writer *out);

/* Whether each call is written with this field anyway. */
bool pf_calls_show(const char *field);
