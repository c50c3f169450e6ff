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
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const pf_int limit = (pf_int)1 << 53;
    size_t places = (size_t)abs(number.exponent);
    if (number.digits < limit && number.digits > -limit && places < PF_COUNT(exact)) {
        double digits = (double)(int64_t)number.digits;
        return number.exponent < 0 ? digits / exact[places] : digits * exact[places];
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

#define EIGHT_ZEROS UINT64_C(0x3030303030303030)

/* The digits of a number below 10^8, one in each byte and the first in the lowest. Each step halves
 * all the parts at once, and multiplies where it would divide. */
PF_INLINE uint64_t eight_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

/* Writes up to eight bytes past the number. */
static char *put_digits(char *to, uint64_t number)
{
    if (number >= 100000000) {
        to = put_digits(to, number / 100000000);
        pf_store64(to, eight_digits(number % 100000000) | EIGHT_ZEROS);
        return to + 8;
    }
    uint64_t digits = eight_digits(number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    pf_store64(to, (digits | EIGHT_ZEROS) >> 8 * zeros);
    return to + 8 - zeros;
}

static char *put_wide_digits(char *to, pf_uint number)
{
    if (number <= UINT64_MAX)
        return put_digits(to, (uint64_t)number);
    to = put_wide_digits(to, number / 10);
    *to = (char)('0' + number % 10);
    return to + 1;
}

/* Appends number / 10^decimals, with up to eight decimals. */
PF_INLINE void append_fixed(struct pf_buffer *buffer, pf_int number, unsigned decimals)
{
    char *start = pf_buffer_room(buffer, sizeof "-170141183460469231731687303715884105.728"),
         *at = start;
    uint64_t unit = pf_powers_of_ten[decimals];
    pf_uint magnitude = number < 0 ? -(pf_uint)number : (pf_uint)number;
    pf_uint whole = magnitude > UINT64_MAX ? magnitude / unit : (uint64_t)magnitude / unit;
    *at = '-';
    at += number < 0;
    at = whole > UINT64_MAX ? put_wide_digits(at, whole) : put_digits(at, (uint64_t)whole);
    if (decimals) {
        uint64_t fraction = eight_digits((uint64_t)(magnitude - whole * unit));
        *at++ = '.';
        pf_store64(at, (fraction | EIGHT_ZEROS) >> 8 * (8 - decimals));
    }
    buffer->size += (size_t)(at - start) + decimals;
}

void pf_append_integer(struct pf_buffer *buffer, pf_int integer)
{
    append_fixed(buffer, integer, 0);
}

void pf_append_microseconds(struct pf_buffer *buffer, pf_int ns)
{
    append_fixed(buffer, ns, 3);
}

/* Most reals were once short decimals, and printf() is slow to find them again. */
static bool append_short_real(struct pf_buffer *buffer, double real)
{
    if (!(fabs(real) >= 1e-4 && fabs(real) < 1e9))
        return false;
    int64_t millionths = (int64_t)(real * 1e6 + copysign(0.5, real));
    if ((double)millionths / 1e6 != real)
        return false;
    append_fixed(buffer, millionths, 6);
    while (buffer->bytes[buffer->size - 1] == '0')
        buffer->size--;
    buffer->size -= buffer->bytes[buffer->size - 1] == '.';
    return true;
}

void pf_append_real(struct pf_buffer *buffer, double real)
{
    char text[32];
    if (append_short_real(buffer, real))
        return;
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(text, sizeof text, "%.*g", precision, real);
        if (strtod(text, NULL) == real)
            break;
    }
    pf_append_string(buffer, text);
}
