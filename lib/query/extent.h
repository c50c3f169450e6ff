/* Foresees what a regular expression will cost regcomp(), which writes each repeat out, and which
 * follows every way through a stretch that can match nothing. */
#pragma once

#include "base/core.h"

/* Stated in docs/limits.md. */
enum { PF_PATTERN_LIMIT = 20000, PF_PATTERN_DEPTH_LIMIT = 100, PF_EMPTY_WAYS_LIMIT = 64 };

/* Zeroed, it stands before the first item. */
struct pf_extent {
    size_t size, depth;
    size_t stretch; /* what the items since the last one that must match cost, together */
    struct pf_extent_item {
        size_t size, stretch_before;
        size_t ways; /* in which it can match nothing */
        bool is_repeat;
    } last;
    struct pf_extent_group {
        size_t start, stretch_before;
        size_t ways, branch_ways; /* of its earlier branches; of this one, up to `last` */
    } groups[PF_PATTERN_DEPTH_LIMIT + 1];
};

/* Takes the character, escape, bracket expression or operator at `at`. Returns NULL, or why the
 * expression is refused. */
const char *pf_extend(struct pf_extent *extent, const char *at);
