/* A double-double (dd) is a real number as the sum of two doubles, good to 106 bits. Sums of
 * doubles kept so do not depend on their order, short of that bound, and a variance survives its
 * subtraction. */
#pragma once

#include <math.h>

#include "base/core.h"

struct pf_dd {
    double high, low;
};

/* Knuth's two-sum: exact. */
static inline struct pf_dd pf_dd_sum(double a, double b)
{
    double high = a + b, part = high - a;
    return (struct pf_dd){high, isfinite(high) ? (a - (high - part)) + (b - part) : 0};
}

static inline struct pf_dd pf_dd_of(pf_int integer)
{
    if (PF_LIKELY(integer == (int64_t)integer && llabs((int64_t)integer >> 1) < INT64_C(1) << 52))
        return (struct pf_dd){(double)(int64_t)integer, 0};
    return (struct pf_dd){(double)integer, (double)(integer - (pf_int)(double)integer)};
}

static inline struct pf_dd pf_dd_add(struct pf_dd a, struct pf_dd b)
{
    struct pf_dd sum = pf_dd_sum(a.high, b.high);
    return pf_dd_sum(sum.high, sum.low + a.low + b.low);
}

static inline struct pf_dd pf_dd_multiply(struct pf_dd a, struct pf_dd b)
{
    double high = a.high * b.high;
    double low = fma(a.high, b.high, -high) + a.high * b.low + a.low * b.high;
    return (struct pf_dd){high, isfinite(high) ? low : 0};
}
