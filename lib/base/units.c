#include "base/units.h"

#include <math.h>
#include <strings.h>

#include "base/number.h"

struct unit {
    const char *name;
    int64_t factor;
};

static int64_t factor_of(struct pf_slice name, const struct unit *units, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (name.size == strlen(units[i].name) &&
            strncasecmp(name.bytes, units[i].name, name.size) == 0)
            return units[i].factor;
    return 0;
}

int64_t pf_time_unit(struct pf_slice name)
{
    static const struct unit units[] = {
        {"ns", 1},        {"us", PF_MICROSECOND}, {"µs", PF_MICROSECOND},  {"ms", PF_MILLISECOND},
        {"s", PF_SECOND}, {"sec", PF_SECOND},     {"min", 60 * PF_SECOND}, {"h", 3600 * PF_SECOND},
    };
    return factor_of(name, units, PF_COUNT(units));
}

/* Splits `text` after its last digit, and reads the number before that. */
static bool split_unit(struct pf_slice text, struct pf_decimal *number, struct pf_slice *unit)
{
    size_t size = text.size;
    while (size && !pf_is_digit(text.bytes[size - 1]))
        size--;
    *unit = pf_slice_from(text, size + (size < text.size && text.bytes[size] == ' '));
    return pf_parse_decimal((struct pf_slice){text.bytes, size}, number);
}

static bool multiply(struct pf_decimal number, int64_t factor, int64_t *product)
{
    int shift = 0;
    if (!factor)
        return false;
    for (; factor % 10 == 0; factor /= 10)
        shift++;
    return !__builtin_mul_overflow(number.digits, factor, &number.digits) &&
           pf_decimal_scale(number, shift, product);
}

bool pf_parse_duration(struct pf_slice text, int64_t bare_unit, int64_t *ns)
{
    struct pf_decimal number;
    struct pf_slice unit;
    if (!split_unit(text, &number, &unit))
        return false;
    if (!unit.size && !number.digits)
        bare_unit = 1;
    return multiply(number, unit.size ? pf_time_unit(unit) : bare_unit, ns);
}

bool pf_parse_size(struct pf_slice text, size_t *bytes)
{
    static const struct unit units[] = {
        {"", 1}, {"K", 1 << 10}, {"M", 1 << 20}, {"G", 1 << 30}, {"T", INT64_C(1) << 40}};
    struct pf_decimal number;
    struct pf_slice unit;
    int64_t size;
    if (!split_unit(text, &number, &unit))
        return false;
    if (pf_slice_ends(unit, "iB"))
        unit.size -= 2;
    else if (pf_slice_ends(unit, "B") || pf_slice_ends(unit, "b"))
        unit.size--;
    if (!multiply(number, factor_of(unit, units, PF_COUNT(units)), &size) || size < 0)
        return false;
    *bytes = (size_t)size;
    return true;
}

void pf_append_duration(struct pf_buffer *buffer, pf_int ns)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    double amount = (double)ns;
    size_t unit = 0;
    for (; fabs(amount) >= 999.5 && unit + 1 < PF_COUNT(names); unit++)
        amount /= 1000;
    int decimals = unit ? (fabs(amount) < 99.95) + (fabs(amount) < 9.995) : 0;
    pf_append_format(buffer, "%.*f %s", decimals, amount, names[unit]);
}
