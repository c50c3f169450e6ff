#include "base/number.h"

#include <math.h>
#include <stdio.h>

enum { DIGITS_KEPT = 36, EXPONENT_LIMIT = 100000 };

const uint64_t pf_powers_of_ten[20] = {1,
                                       10,
                                       100,
                                       1000,
                                       10000,
                                       100000,
                                       1000000,
                                       10000000,
                                       100000000,
                                       1000000000,
                                       10000000000,
                                       100000000000,
                                       1000000000000,
                                       10000000000000,
                                       100000000000000,
                                       1000000000000000,
                                       10000000000000000,
                                       100000000000000000,
                                       1000000000000000000,
                                       10000000000000000000U};

static pf_int power_of_ten(int exponent)
{
    return (pf_int)pf_powers_of_ten[exponent / 2] * pf_powers_of_ten[exponent - exponent / 2];
}

/* Adds a run of digits to `number`, and returns its end. */
static const char *take_digits(const char *at, const char *end, bool is_fraction,
                               struct pf_decimal *number)
{
    static const pf_int full = (pf_int)100000000000000000 * 1000000000000000000;
    for (; at < end && pf_is_digit(*at); at++) {
        if (number->digits < full && number->exponent > -EXPONENT_LIMIT) {
            number->digits = number->digits * 10 + (*at - '0');
            number->exponent -= is_fraction;
        } else {
            number->exponent += !is_fraction && number->exponent < EXPONENT_LIMIT;
            number->is_integer = false;
        }
    }
    return at;
}

static bool take_sign(const char **at, const char *end)
{
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool take_exponent(const char *at, const char *end, struct pf_decimal *number)
{
    bool negative = take_sign(&at, end);
    int exponent = 0;
    if (at == end)
        return false;
    for (; at < end && pf_is_digit(*at); at++)
        exponent = PF_MIN(exponent * 10 + (*at - '0'), EXPONENT_LIMIT);
    number->exponent += negative ? -exponent : exponent;
    number->is_integer = false;
    return at == end;
}

bool pf_parse_decimal(struct pf_slice text, struct pf_decimal *number)
{
    if (!text.size)
        return false;
    const char *at = text.bytes, *end = at + text.size;
    bool negative = take_sign(&at, end);
    const char *first = at;

    /* Most numbers end within 64 bits. */
    uint64_t small = 0;
    for (const char *stop = at + PF_MIN(end - at, 19); at < stop && pf_is_digit(*at); at++)
        small = small * 10 + (uint64_t)(*at - '0');
    *number = (struct pf_decimal){.digits = small, .is_integer = true};
    at = take_digits(at, end, false, number);

    bool has_point = at < end && *at == '.';
    if (has_point) {
        at = take_digits(at + 1, end, true, number);
        number->is_integer = false;
    }
    if (at - first == has_point)
        return false;
    if (negative)
        number->digits = -number->digits;
    return at == end || ((*at == 'e' || *at == 'E') && take_exponent(at + 1, end, number));
}

bool pf_decimal_scale(struct pf_decimal number, int shift, int64_t *scaled)
{
    int exponent = number.exponent + shift;
    pf_int magnitude = number.digits < 0 ? -number.digits : number.digits;
    if (exponent < -DIGITS_KEPT) {
        magnitude = 0;
    } else if (exponent < 0) {
        pf_int divisor = power_of_ten(-exponent), twice_rest = magnitude % divisor * 2;
        magnitude /= divisor;
        magnitude += twice_rest >= divisor;
    }
    for (; exponent > 0 && magnitude && magnitude <= INT64_MAX; exponent--)
        magnitude *= 10;
    if (magnitude > INT64_MAX)
        return false;
    *scaled = (int64_t)(number.digits < 0 ? -magnitude : magnitude);
    return true;
}

double pf_decimal_real(struct pf_decimal number, struct pf_slice text)
{
    /* When both operands are exact doubles, one operation rounds correctly (Clinger). */
    static const double exact[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const pf_int limit = (pf_int)1 << 53;
    if (number.digits < limit && number.digits > -limit &&
        abs(number.exponent) < (int)PF_COUNT(exact)) {
        double digits = (double)(int64_t)number.digits;
        return number.exponent < 0 ? digits / exact[-number.exponent]
                                   : digits * exact[number.exponent];
    }
    char *terminated = pf_copy_string(text);
    double real = strtod(terminated, NULL);
    free(terminated);
    return real;
}

bool pf_parse_integer(struct pf_slice text, int64_t *integer)
{
    struct pf_decimal number;
    return pf_parse_decimal(text, &number) && number.is_integer &&
           pf_decimal_scale(number, 0, integer);
}

bool pf_parse_real(struct pf_slice text, double *real)
{
    struct pf_decimal number;
    if (!pf_parse_decimal(text, &number))
        return false;
    *real = pf_decimal_real(number, text);
    return isfinite(*real);
}

/* Appends number / 10^decimals. */
static void append_fixed(struct pf_buffer *buffer, pf_int number, size_t decimals)
{
    char text[48], *end = text + sizeof text, *first = end;
    pf_uint wide = number < 0 ? -(pf_uint)number : (pf_uint)number;
    for (; wide > UINT64_MAX; wide /= 10)
        *--first = (char)('0' + wide % 10);
    for (uint64_t rest = (uint64_t)wide; rest || (size_t)(end - first) <= decimals; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    pf_append(buffer, (struct pf_slice){first, (size_t)(end - first) - decimals});
    if (decimals) {
        pf_append_byte(buffer, '.');
        pf_append(buffer, (struct pf_slice){end - decimals, decimals});
    }
}

void pf_append_integer(struct pf_buffer *buffer, pf_int integer)
{
    append_fixed(buffer, integer, 0);
}

void pf_append_microseconds(struct pf_buffer *buffer, pf_int ns)
{
    append_fixed(buffer, ns, 3);
}

void pf_append_real(struct pf_buffer *buffer, double real)
{
    char text[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(text, sizeof text, "%.*g", precision, real);
        if (strtod(text, NULL) == real)
            break;
    }
    pf_append_string(buffer, text);
}
