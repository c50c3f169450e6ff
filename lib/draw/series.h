/* Gathers the points of a chart from records, in a series for each value of a field. */
#pragma once

#include "base/memo.h"
#include "draw/axis.h"
#include "draw/envelope.h"
#include "draw/legend.h"
#include "record/field.h"
#include "table/table.h"

/* Stated in docs/limits.md. */
enum { PF_LINE_LIMIT = 256, PF_HISTOGRAM_LIMIT = 2000, PF_CATEGORY_LIMIT = 1000 };

enum { PF_LINE_SLOTS = 4096, PF_HISTOGRAM_SLOTS = 256 };

enum pf_chart_style { PF_LINES, PF_BARS, PF_HISTOGRAM };

struct pf_series_options {
    enum pf_chart_style style;
    const char *x, *y; /* a histogram has no `y` */
    const char *by;    /* may be NULL */
    const char *unit;  /* of what is measured; NULL to go by the field's name */
    bool is_rate;      /* bars are per second of their bins */
    struct pf_spill spill;
};

/* A series of lines, or of a histogram. There, y is 0, and `logarithms` has log2 of each x above 0.
 */
struct pf_series {
    struct pf_envelope points, logarithms;
};

/* The payload of a row of `sums`. Several may have one x and series. */
struct pf_bar_sum {
    struct pf_point point;
    pf_paint series;
};

struct pf_series_set {
    struct pf_consumer input; /* takes records and marks; closing it releases nothing */
    struct pf_series_options options;
    struct pf_names names;            /* of the series, with their weight as `time` */
    PF_LIST(struct pf_series) series; /* by the numbers of their names */
    struct pf_table *sums;            /* of bars, by x */
    struct pf_names categories;       /* if x is text, it stands for its number here */
    struct pf_quantity x, y;
    struct pf_axis_limits x_range;
    double least_positive; /* x of a histogram */
    uint64_t count;        /* of the points */
    double bin_length;     /* if pf-clip made x; else 0 */
    bool has_levels;       /* the points are samples, each of which holds until the next */
    bool x_is_clock;       /* x is `ts`, less that of some point */

    /* private */
    struct pf_field fields[3];
    pf_int clock_zero;
    uint64_t left_out, ranges;
    struct pf_store *store;
    PF_LIST(struct pf_bar_sum) recent;
    struct pf_memo recent_places, series_of_ids;
    struct pf_rows rows, label_rows;
};

/* It fails on closing if there was nothing to draw. */
struct pf_series_set *pf_series_set_new(const struct pf_series_options *options);
/* The pf_late_fact bits that would change the points. */
unsigned pf_series_set_relies_on(const struct pf_series_set *set);
void pf_series_set_free(struct pf_series_set *set);
