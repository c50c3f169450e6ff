/* A trace's times: the unit and base in force, and those that the file states too late. */
#pragma once

#include "formats/chrome/token.h"
#include "formats/import.h"

struct pf_clock {
    int64_t base;
    unsigned unit_digits; /* the unit is 10^unit_digits ns */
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
    unsigned whole = pf_token_whole(token), decimals = token->size - whole - 1,
             shift = clock->unit_digits;
    if (PF_UNLIKELY(whole - 1 >= PF_MOST_DIGITS - shift || decimals + 1 > shift + 1))
        return pf_clock_read_any(clock, token, ns);
    uint64_t time = pf_digits(token->bytes, whole) * pf_powers_of_ten[shift];
    const char *fraction = token->bytes + whole + 1;
    if (token->size > whole && !(decimals == 1 && *fraction == '0'))
        time += pf_digits(fraction, decimals) * pf_powers_of_ten[shift - decimals];
    *ns = (int64_t)time;
    return *ns >= 0;
}

/* Fails, naming --unit, if a time that could not be read would fit as nanoseconds. */
void pf_clock_suspect_unit(const struct pf_clock *clock, const struct pf_import *import,
                           const struct pf_token *token);
