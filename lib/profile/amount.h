/* Arithmetic on numbers that are all times, or all plain. Whole numbers stay exact, and PF_NONE is
 * a zero of either kind. */
#pragma once

#include "record/value.h"

static inline double pf_amount_real(struct pf_value amount)
{
    return amount.type == PF_NONE ? 0 : pf_to_real(amount);
}

/* a + times * b */
static inline struct pf_value pf_amount_step(struct pf_value a, int times, struct pf_value b)
{
    if (a.type == PF_REAL || b.type == PF_REAL)
        return pf_real(pf_amount_real(a) + times * pf_amount_real(b));
    pf_int first = a.type == PF_NONE ? 0 : a.integer, second = b.type == PF_NONE ? 0 : b.integer;
    return (struct pf_value){.type = PF_MAX(a.type, b.type), .integer = first + times * second};
}

static inline struct pf_value pf_amount_add(struct pf_value a, struct pf_value b)
{
    return pf_amount_step(a, 1, b);
}

static inline struct pf_value pf_amount_subtract(struct pf_value a, struct pf_value b)
{
    return pf_amount_step(a, -1, b);
}

/* The zero of an amount's type. */
static inline struct pf_value pf_amount_zero(struct pf_value like)
{
    return pf_amount_step(pf_none(), 0, like);
}

static inline int pf_amount_compare(struct pf_value a, struct pf_value b)
{
    struct pf_value excess = pf_amount_subtract(a, b);
    return excess.type == PF_REAL ? PF_COMPARE(excess.real, 0) : PF_COMPARE(excess.integer, 0);
}
