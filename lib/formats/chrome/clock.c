#include "formats/chrome/clock.h"

#include "base/units.h"

enum { DENORMAL_EXPONENT = -100 }; /* no clock gives one: it is memory that was never set */

static unsigned digits_of(int64_t unit)
{
    unsigned digits = 0;
    while (pf_powers_of_ten[digits] < (uint64_t)unit)
        digits++;
    return digits;
}

struct pf_clock pf_clock_start(const struct pf_import_options *options)
{
    return (struct pf_clock){.unit_digits =
                                 digits_of(options->unit ? options->unit : PF_MICROSECOND),
                             .unit_is_known = options->unit,
                             .unit_is_fixed = options->unit};
}

void pf_clock_state_unit(struct pf_clock *clock, struct pf_import *import, struct pf_slice name)
{
    int64_t unit = pf_time_unit(name);
    if (clock->unit_is_fixed)
        return;
    if (!unit || unit > PF_SECOND)
        pf_fail("%s: its time unit '%.*s' is unknown; give --unit", import->facts.file,
                PF_SHOW(name));
    if (clock->unit_is_known || !clock->has_run || unit == PF_MICROSECOND) {
        clock->unit_digits = digits_of(unit);
        clock->unit_is_known = true;
        return;
    }
    if (clock->has_rounded && unit > PF_MICROSECOND)
        pf_fail("%s states its time unit after times that need it; give --unit",
                import->facts.file);
    import->facts.late |= PF_LATE_UNIT;
    import->facts.unit = unit;
}

void pf_clock_state_base(struct pf_clock *clock, struct pf_import *import,
                         struct pf_slice nanoseconds)
{
    struct pf_decimal number;
    int64_t base;
    if (!pf_parse_decimal(nanoseconds, &number) || !pf_decimal_scale(number, 0, &base) ||
        !pf_times_fit(base, 0)) {
        pf_import_skip(import, "skipped baseTimeNanoseconds, which is no time");
    } else if (!clock->has_run) {
        clock->base = base;
    } else if (base != clock->base) {
        import->facts.late |= PF_LATE_CLOCK;
        import->facts.clock_base = base - clock->base;
    }
}

bool pf_clock_read_any(struct pf_clock *clock, const struct pf_token *token, int64_t *ns)
{
    struct pf_decimal number;
    if (!pf_parse_decimal(pf_token_slice(token), &number) ||
        (number.digits && number.exponent < DENORMAL_EXPONENT))
        return false;
    clock->has_rounded |= number.exponent < -(int)clock->unit_digits;
    return pf_decimal_scale(number, (int)clock->unit_digits, ns);
}

void pf_clock_suspect_unit(const struct pf_clock *clock, const struct pf_import *import,
                           const struct pf_token *token)
{
    int64_t ns;
    if (!clock->unit_is_known && pf_clock_read(&(struct pf_clock){0}, token, &ns) &&
        ns > PF_TIME_LIMIT / PF_MICROSECOND && ns <= PF_TIME_LIMIT)
        pf_fail("%s: the time %.*s is too late to be microseconds; if it is nanoseconds, give "
                "--unit ns",
                import->facts.file, PF_SHOW(pf_token_slice(token)));
}
