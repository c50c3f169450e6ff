/* A trace's times: the unit and base in force, and those that the file states too late. */
#pragma once

#include "import/import.h"
#include "import/trace/token.h"

struct pf_clock {
    int64_t base;
    size_t unit_digits; /* the unit is 10^unit_digits ns */
    bool unit_is_known, unit_is_fixed;
    bool has_run;     /* a time was read */
    bool has_rounded; /* digits were lost that a larger unit would need */
};

struct pf_clock pf_clock_start(const struct pf_import_options *options);
void pf_clock_state_unit(struct pf_clock *clock, struct pf_import *import, struct pf_slice name);
void pf_clock_state_base(struct pf_clock *clock, struct pf_import *import,
                         struct pf_slice nanoseconds);

bool pf_clock_read_any(struct pf_clock *clock, const struct pf_token *token, int64_t *ns);

/* Without the base. False if the token is no number, or an impossible one. */
PF_INLINE bool pf_clock_read(struct pf_clock *clock, const struct pf_token *token, int64_t *ns)
{
    uint64_t digits;
    size_t decimals;
    if (PF_UNLIKELY(!pf_token_plain(token, &digits, &decimals) || decimals > clock->unit_digits))
        return pf_clock_read_any(clock, token, ns);
    return !__builtin_mul_overflow(digits, pf_powers_of_ten[clock->unit_digits - decimals], ns);
}

/* Fails, naming --unit, if a time that could not be read would fit as nanoseconds. */
void pf_clock_suspect_unit(const struct pf_clock *clock, const struct pf_import *import,
                           const struct pf_token *token);
