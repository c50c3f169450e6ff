/* A call tree as rows, and in the forms that other programs read. `metric` is the name of the field
 * that the tree measures, or NULL for time. */
#pragma once

#include "io/sink.h"
#include "profile/branch.h"

/* Rows of `count total self share depth name`; for calls, `ts dur self rank pid tid depth name` and
 * the metric before `depth`. With `for_people`, a share has a bar and indentation shows the depth.
 */
struct pf_branch_writer *pf_tree_rows_open(struct pf_consumer *out, const char *metric,
                                           bool for_people);

/* "main;solve 1500" for flamegraph.pl and speedscope. A time is in nanoseconds, as speedscope takes
 * only whole numbers. */
struct pf_branch_writer *pf_folded_open(struct pf_sink *sink);

/* For Graphviz. */
struct pf_branch_writer *pf_dot_open(struct pf_sink *sink);

/* For Hatchet's GraphFrame.from_literal. A time is in seconds, as in Hatchet's own readers. A
 * metric that takes the place of time is written as `time` too: that is what tree() prints. */
struct pf_branch_writer *pf_hatchet_open(struct pf_sink *sink, const char *metric);
