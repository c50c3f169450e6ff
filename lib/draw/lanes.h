/* Gathers what a timeline shows: a lane for each thread or stream, another for its ranges, a group
 * of lanes for each rank of each file, and their spans as bars. */
#pragma once

#include "calls/stack.h"
#include "draw/bars.h"
#include "ranks/busy_time.h"
#include "record/field.h"
#include "record/rows.h"
#include "record/step.h"

enum { PF_LANE_LIMIT = 1000000, PF_EXPAND_LIMIT = 100 }; /* stated in docs/limits.md */

enum { PF_RANGE_ROWS = 4 };

struct pf_lane {
    const struct pf_track *track; /* the async tracks of a process share one lane */
    const struct pf_text *name;   /* may be NULL */
    int64_t device;               /* its number, or PF_HOST */
    uint32_t group, roots;        /* `group` is an index that closing makes invalid */
    uint32_t least_depth, greatest_depth;
    int64_t first, last; /* `first` is above `last` if it has no spans */
    bool is_shown;       /* it has bars, or a step */
    bool has_ranges;     /* and no spans */
};

static inline uint32_t pf_lane_depths(const struct pf_lane *lane)
{
    return lane->least_depth < lane->greatest_depth ? lane->greatest_depth - lane->least_depth + 1
                                                    : 1;
}

struct pf_lane_group {
    const struct pf_text *file;
    int64_t rank;
    bool rank_is_place, has_step, is_unnested;
    bool is_shown; /* closing drops the others */
    struct pf_step step;
    int64_t origin;

    /* After closing. */
    int64_t first, last;   /* of its spans or, if no group has any, of its ranges */
    const uint32_t *lanes; /* the numbers of those shown, in order */
    size_t lane_count;
};

struct pf_lanes_options {
    size_t columns;     /* the most pixels across that a picture will have */
    size_t expand;      /* strips to a lane, which its outermost spans take in turn */
    int64_t limit;      /* the length of time to show; 0 for all */
    const char *colour; /* the field that gives the colours; NULL for the name */
    size_t exact_spans; /* so many are never summed */
    struct pf_spill spill;
};

struct pf_lanes {
    struct pf_consumer input; /* takes records and marks; closing it releases nothing */
    struct pf_lanes_options options;
    PF_LIST(struct pf_lane) lanes;
    PF_LIST(struct pf_lane_group) groups; /* after closing: by rank, but steps by file first */
    struct pf_names names;                /* of the colours */
    struct pf_names own_names;            /* of the spans, if those do not give the colours */
    struct pf_bars bars;
    uint64_t span_count;
    size_t shown_count, thread_count, stream_count; /* of lanes, after closing */
    bool has_async; /* some lane is of async spans, and so no thread */

    /* private */
    struct pf_pool *pool;
    struct pf_index group_index;
    struct pf_memo shown; /* from a track's serial, and whether for its ranges, to a lane */
    uint32_t *order;
    size_t checked_groups;
    struct pf_field colour;
    struct pf_rows rows, label_rows;
    double pixel_share;
    struct pf_stack stack;
    uint64_t stack_track;
    PF_LIST(pf_paint) paints; /* of the stack's frames */
    uint32_t range_lane;
    int64_t range_ends[PF_RANGE_ROWS]; /* in each row of that lane */
};

/* Takes nested spans, and un-nested ones if they have steps. */
struct pf_lanes *pf_lanes_new(const struct pf_lanes_options *options);
void pf_lanes_free(struct pf_lanes *all);

/* The lane of an event that has something to show. */
uint32_t pf_lanes_show(struct pf_lanes *all, const struct pf_record *event);

static inline struct pf_slice pf_bar_name(const struct pf_lanes *all, pf_paint name)
{
    return pf_names_text(all->options.colour ? &all->own_names : &all->names, name);
}

/* Some groups of a pf_lanes, in the order in which to draw them. */
struct pf_lane_subset {
    const struct pf_lane_group *begin, *end;
};

static inline struct pf_lane_subset pf_all_lanes(const struct pf_lanes *all)
{
    return (struct pf_lane_subset){all->groups.items, all->groups.items + all->groups.count};
}

/* Brings the groups of each rank together, steps too, for pf_take_next_rank(). */
void pf_lanes_sort_by_rank(struct pf_lanes *all);
/* Takes the groups of one rank off the front of `rest`, which is not empty. */
struct pf_lane_subset pf_take_next_rank(struct pf_lane_subset *rest);
