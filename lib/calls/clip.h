/* Keeps a part of each file's time: a fixed window, or the calls of one name. */
#pragma once

#include "calls/trim.h"
#include "calls/zero.h"

struct pf_clip_options {
    struct pf_window window;
    const char *during; /* in place of `window`: a name or a /REGEX/; or NULL */
    size_t call;        /* the only one of those to keep, from 1; 0 for all */
    bool is_inverted;   /* keep what lies outside */
    int64_t bin_length; /* 0 for no bins */
    bool has_zero;
    int64_t zero; /* see zero.h */
};

#define PF_BIN "bin"        /* the field with the offset at which an event's bin starts */
#define PF_MARK_BINS "bins" /* comes first, and has their `length` */

/* The time between two windows. A mark tells of each, so that nobody takes it for idle. */
struct pf_exclusion {
    struct pf_slice file;
    struct pf_window window;
};

/* False for any other record. */
bool pf_read_exclusion(const struct pf_record *mark, struct pf_exclusion *exclusion);

#define PF_THINNED_BY_CLIP "pf-clip" /* the cause on its thinned mark */
/* On the thinned mark of `during`: the callees of spans of this name are all there. */
#define PF_THINNED_WITHIN "within"

/* Takes nested records. `options` must outlive it. */
struct pf_consumer *pf_clipper_open(const struct pf_clip_options *options, struct pf_spill spill,
                                    struct pf_consumer *out);
