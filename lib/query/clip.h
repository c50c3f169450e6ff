/* Keeps a part of each file's time: a fixed window, or the calls of one name. */
#pragma once

#include "query/trim.h"

enum { PF_WINDOW_LIMIT = 1000000 }; /* calls in one file; stated in docs/limits.md */

struct pf_clip_options {
    struct pf_window window;
    const char *during; /* in place of `window`; or NULL */
    size_t call;        /* the only one of those to keep, from 1; 0 for all */
};

/* Takes nested records. `options` must outlive it. */
struct pf_consumer *pf_clipper_open(const struct pf_clip_options *options, struct pf_spill spill,
                                    struct pf_consumer *out);
