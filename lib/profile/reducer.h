/* Gathers figures by key from spans, tallies and the rows of saved profiles. Profiles, trees,
 * imbalance and differences are all made from its groups. */
#pragma once

#include "calls/stack.h"
#include "profile/partial.h"
#include "profile/saved.h"
#include "profile/waits.h"
#include "record/field.h"
#include "record/rows.h"

/* Where one is NULL, it is that of the saved profile in the input, or else the default. */
struct pf_grouping {
    const char *by;    /* fields: "rank,name"; by default "name" */
    const char *value; /* the field to measure; by default "dur" */
    bool is_quiet;     /* give no notes */
    bool only_adds;    /* nothing but the count and pf_reducer_total() will be read */

    bool separates_devices; /* device work and host calls never share a group */
    bool merges_numbered;   /* the names step#1 and step#2 are both the key step#N */
    bool fills_callers;     /* by path: a span adds to the total of callers that a filter dropped */
    bool counts_waits;      /* fill in `waiting` of the figures */
    bool wants_spread;      /* for deviations and percentiles */
};

/* The column that tells device work from host calls. */
#define PF_ON "on"

/* The value of that column for figures with these flags: "host", "GPU 0", "GPUs" or "both". */
const struct pf_text *pf_where_run(struct pf_pool *pool, unsigned flags);

/* The pf_late_fact bits that would change the figures. */
unsigned pf_grouping_relies_on(struct pf_grouping grouping);

enum { PF_REDUCER_MEMOS = 4096 };

struct pf_reducer {
    struct pf_consumer consumer; /* closing it frees the reducer, without a result */

    /* Known once there is something to measure. */
    struct pf_groups *groups; /* NULL until then */
    char *by, *value;
    char *saved_stats; /* the columns of the saved profile that came first, or NULL */
    struct pf_fields keys;

    bool measures_spans; /* the value is `dur` */
    bool adds_self;      /* `self` was asked for, and is taken from the figures of `dur` */
    bool has_bare_rows;  /* some rows were no saved profile, and had nothing to measure */
    bool has_times, has_plain_numbers;
    bool has_devices; /* some groups were separated as device work */
    unsigned places;  /* the flags that say where any group ran */
    int64_t files;    /* how many were read to make the input */
    bool lacks_self;  /* not all was nested, or the value is not `dur` */
    char *total_flaw; /* NULL, or why `total` is not known: a clause, or empty if it is plain */

    /* private */
    struct pf_grouping asked;
    struct pf_spill spill;
    struct pf_field measured, device, class;
    bool has_tallies, has_ranges, wants_spread;
    struct pf_partial_keys partial_keys;
    struct pf_rows rows, pathless_rows;
    struct pf_value *key_values; /* and then one that separates device work */
    struct pf_pool *names;       /* those with #N */
    struct pf_buffer name;
    struct pf_saved_layout layout;

    struct pf_pool *tracks;
    const struct pf_track *track;
    uint64_t track_serial, track_number;
    int64_t now;
    char *loose_cause;
    struct pf_stack stack;

    struct pf_waits waits;
    uint64_t wait_number;
    bool knows_callers; /* a span has all the keys of its callers */
    bool is_charging;   /* a spill would forget which groups the current wait is charged to */

    /* Where an event's name or path, track and category decide its keys, they lead to its group. */
    enum pf_builtin label;
    uint64_t track_mask, cat_mask;
    struct pf_reducer_memo {
        uint64_t label, track, cat;
        unsigned place;
        struct pf_group *group;
    } memos[PF_REDUCER_MEMOS];
};

/* The strings of `grouping` must outlive the reducer. */
struct pf_reducer *pf_reducer_new(struct pf_grouping grouping, struct pf_spill spill);

/* Call after the last record. It is a misuse if no record had one of the fields. If there was
 * nothing to measure, it says so and returns false, or fails if it `has_bare_rows`. */
bool pf_reducer_finish(struct pf_reducer *reducer);

/* What stands for a group as a whole: its total where that is known, or else its sum; or its self
 * time, if that is the value. */
enum pf_statistic pf_reducer_total(const struct pf_reducer *reducer);

/* Tells why a sum stands in, or why some groups have no such figure. False if it had no cause. */
bool pf_reducer_note_flaw(const struct pf_reducer *reducer);
