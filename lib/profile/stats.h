/* What is known of a group of numbers. Figures merge, in any order, to the same result. */
#pragma once

#include "record/value.h"

enum pf_stats_flag {
    PF_NOT_TIMES = 1,
    PF_HAS_REALS = 2,
    /* What a tally of calls does not tell. */
    PF_LACKS_SELF = 4,
    PF_LACKS_SPREAD = 8,
    PF_LACKS_RANGE = 16,
    /* Where some of the group ran. */
    PF_ON_DEVICE = 128,
    PF_ON_HOST = 256,
    PF_DEVICE_COMM = 512, /* communication kernels, whose time includes waiting for other ranks */
};

/* Above those, the flags hold the bits of a device's number, and then their complement. So merged
 * flags have some bit in both places once they are of several devices. */
enum { PF_DEVICE_SHIFT = 10, PF_DEVICE_BITS = 10, PF_DEVICE_MASK = (1 << PF_DEVICE_BITS) - 1 };

static inline unsigned pf_device_flags(struct pf_value device, struct pf_slice class)
{
    unsigned ones = (unsigned)device.integer, zeros = PF_DEVICE_MASK - ones;
    if (device.type != PF_INTEGER || device.integer < 0 || device.integer > PF_DEVICE_MASK)
        ones = zeros = PF_DEVICE_MASK;
    return PF_ON_DEVICE | (zeros << PF_DEVICE_BITS | ones) << PF_DEVICE_SHIFT |
           (pf_slice_is(class, "comm") ? PF_DEVICE_COMM : 0U);
}

/* The one device that the flags are of, or else -1. */
static inline int pf_only_device(unsigned flags)
{
    unsigned ones = flags >> PF_DEVICE_SHIFT & PF_DEVICE_MASK;
    unsigned zeros = flags >> (PF_DEVICE_SHIFT + PF_DEVICE_BITS);
    return zeros == PF_DEVICE_MASK - ones ? (int)ones : -1;
}

/* Those of the flags that say where a group ran. */
static inline unsigned pf_place_flags(unsigned flags)
{
    return flags & ~(PF_ON_DEVICE - 1U);
}

struct pf_stats {
    int64_t count;
    pf_int sum, min, max; /* of the whole numbers */
    pf_int total, self;
    pf_int waiting; /* the part of `total` spent in waits, where those are counted: see waits.h */
    unsigned flags;
    struct pf_detail *detail; /* real numbers and the spread, in the caller's arena */
};

/* Whether all of the group is device work. */
static inline bool pf_stats_on_device(const struct pf_stats *figures)
{
    return (figures->flags & (PF_ON_DEVICE | PF_ON_HOST)) == PF_ON_DEVICE;
}

#define PF_NO_MIN ((pf_int)1 << 120)
#define PF_NO_FIGURES ((struct pf_stats){.min = PF_NO_MIN, .max = -PF_NO_MIN})

static inline void pf_stats_add_whole(struct pf_stats *figures, pf_int number)
{
    figures->count++;
    figures->sum += number;
    figures->min = PF_MIN(figures->min, number);
    figures->max = PF_MAX(figures->max, number);
}

void pf_stats_add(struct pf_stats *figures, struct pf_value number, struct pf_arena *arena);
/* Call with every number too, if the deviation or a percentile will be asked for. */
void pf_stats_add_to_spread(struct pf_stats *figures, const struct pf_value *number,
                            struct pf_arena *arena);

enum pf_statistic {
    PF_STAT_COUNT,
    PF_STAT_TOTAL,
    PF_STAT_SELF,
    PF_STAT_SUM,
    PF_STAT_MIN,
    PF_STAT_MEAN,
    PF_STAT_MAX,
    PF_STAT_STDDEV, /* of the whole population */
    PF_STAT_PERCENTILE,
};

/* Gives PF_NONE for what is not known. A percentile is the least number that `percent` of all do
 * not exceed. */
void pf_stats_report(const struct pf_stats *figures, enum pf_statistic statistic, double percent,
                     struct pf_value *value);

static inline struct pf_value pf_stats_get(const struct pf_stats *figures,
                                           enum pf_statistic statistic)
{
    struct pf_value value;
    pf_stats_report(figures, statistic, 50, &value);
    return value;
}

/* Adds figures that have no detail. */
void pf_stats_merge(struct pf_stats *figures, const struct pf_stats *more);

/* As digits (base64_varint.h). */
void pf_append_figures(struct pf_buffer *buffer, const struct pf_stats *figures);
/* The flags of such figures. */
unsigned pf_saved_flags(struct pf_slice digits);
/* Adds such figures, with their spread if that is wanted. Fails on any other digits. */
void pf_stats_merge_saved(struct pf_stats *figures, struct pf_slice digits, bool with_spread,
                          struct pf_arena *arena);
