/* A Gantt chart of gathered lanes. */
#pragma once

#include "draw/axis.h"
#include "draw/layout.h"
#include "draw/messages.h"

/* What the time axis counts from. A step always counts from its own start. */
enum pf_zero {
    PF_ZERO_THAT_FITS, /* the run's start, unless the files lie far apart in time */
    PF_ZERO_OF_RUN,
    PF_ZERO_OF_FILE,
};

struct pf_time_scale {
    struct pf_axis_limits range;
    enum pf_zero zero; /* as decided */
    int64_t run_start;
    const char *caption;
};

/* The scale that holds the subset. Pictures that share one can be compared. */
struct pf_time_scale pf_timeline_scale(const struct pf_lanes *lanes, struct pf_lane_subset subset,
                                       enum pf_zero zero);

/* The time of a group that lies at 0 on the axis. */
int64_t pf_timeline_zero(const struct pf_time_scale *scale, const struct pf_lane_group *group);

/* For pf_lanes_options. */
size_t pf_timeline_columns(const struct pf_picture *picture);

struct pf_timeline {
    struct pf_picture picture;
    struct pf_lane_subset subset;
    struct pf_time_scale scale;
    bool has_legend;
    const struct pf_messages *messages; /* may be NULL */
};

/* Appends the picture's file to `out`. */
void pf_timeline_draw(struct pf_lanes *lanes, const struct pf_timeline *timeline,
                      struct pf_buffer *out);
