/* Numbers to and from decimal text. Integers and times never pass through a double. */
#pragma once

#include "base/buffer.h"

extern const uint64_t pf_powers_of_ten[20];

/* The value digits * 10^exponent. Digits past the 36th are dropped. */
struct pf_decimal {
    pf_int digits;
    int exponent;
    bool is_integer; /* exact, and written with neither a point nor an exponent */
};

/* Reads all of `text` as [+-]digits[.digits][e[+-]digits]; either side of the point may be empty.
 */
bool pf_parse_decimal(struct pf_slice text, struct pf_decimal *number);

/* number * 10^shift, to the nearest integer, halves away from zero. False if that does not fit. */
bool pf_decimal_scale(struct pf_decimal number, int shift, int64_t *scaled);

/* The nearest double to `number`, which was read from `text`. */
double pf_decimal_real(struct pf_decimal number, struct pf_slice text);

bool pf_parse_integer(struct pf_slice text, int64_t *integer);
bool pf_parse_real(struct pf_slice text, double *real);

void pf_append_integer(struct pf_buffer *buffer, pf_int integer);
/* The fewest digits that read back as the same double. */
void pf_append_real(struct pf_buffer *buffer, double real);
/* Nanoseconds as exact microseconds, with three decimals. */
void pf_append_microseconds(struct pf_buffer *buffer, pf_int ns);

/* The quotient to the nearest integer, halves away from zero. `divisor` is positive. */
static inline pf_int pf_divide_rounded(pf_int dividend, pf_int divisor)
{
    return (dividend + (dividend < 0 ? -divisor : divisor) / 2) / divisor;
}

static inline bool pf_is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

/* How many digits `text` starts with. */
static inline size_t pf_count_digits(struct pf_slice text)
{
    size_t count = 0;
    while (count < text.size && pf_is_digit(text.bytes[count]))
        count++;
    return count;
}

static inline struct pf_slice pf_without_last_digits(struct pf_slice text)
{
    while (text.size && pf_is_digit(text.bytes[text.size - 1]))
        text.size--;
    return text;
}
