#include "expr/arithmetic.h"

#include <math.h>

#include "base/units.h"

/* Far above any sum of durations, and low enough that such times can still be summed. */
#define TIME_BOUND ((pf_int)1 << 90)

double pf_plain_real(struct pf_value number)
{
    return number.type == PF_TIME ? (double)number.integer / PF_MICROSECOND : pf_to_real(number);
}

struct pf_value pf_finite_real(double real)
{
    return isfinite(real) ? pf_real(real) : pf_none();
}

static struct pf_value bounded_time(pf_int ns)
{
    return ns > -TIME_BOUND && ns < TIME_BOUND ? pf_time(ns) : pf_none();
}

static struct pf_value rounded_time(double ns)
{
    return fabs(ns) < (double)TIME_BOUND ? pf_time((pf_int)round(ns)) : pf_none();
}

/* Past 64 bits an integer is a real, as it is on input. */
static struct pf_value bounded_integer(pf_int integer)
{
    return integer >= INT64_MIN && integer <= UINT64_MAX ? pf_integer(integer)
                                                         : pf_real((double)integer);
}

static struct pf_value as_time(struct pf_value number)
{
    pf_int ns;
    if (number.type == PF_INTEGER)
        return __builtin_mul_overflow(number.integer, PF_MICROSECOND, &ns) ? pf_none()
                                                                           : bounded_time(ns);
    return number.type == PF_REAL ? rounded_time(number.real * PF_MICROSECOND) : number;
}

struct pf_value pf_whole_part(struct pf_value number)
{
    if (number.type != PF_REAL)
        return bounded_integer(number.integer / (number.type == PF_TIME ? PF_MICROSECOND : 1));
    return fabs(number.real) < 0x1p63 ? pf_integer((int64_t)number.real) : number;
}

int pf_compare_numbers(struct pf_value a, struct pf_value b)
{
    if (a.type == PF_REAL || b.type == PF_REAL)
        return PF_COMPARE(pf_plain_real(a), pf_plain_real(b));
    if (a.type != b.type) {
        struct pf_value a_time = as_time(a), b_time = as_time(b);
        if (!a_time.type || !b_time.type)
            return PF_COMPARE(pf_plain_real(a), pf_plain_real(b));
        return PF_COMPARE(a_time.integer, b_time.integer);
    }
    return PF_COMPARE(a.integer, b.integer);
}

static struct pf_value calculate_reals(char operation, double a, double b)
{
    switch (operation) {
    case '+':
        return pf_finite_real(a + b);
    case '-':
        return pf_finite_real(a - b);
    case '*':
        return pf_finite_real(a * b);
    case '/':
        return b == 0 ? pf_none() : pf_finite_real(a / b);
    case '%':
        return pf_finite_real(fmod(a, b));
    default:
        return pf_finite_real(pow(a, b));
    }
}

/* Never rounds up to the next whole number, so that int(ts / 1s) is exact. */
static struct pf_value quotient(pf_int a, pf_int b)
{
    pf_int whole = a / b;
    if (whole * b == a)
        return bounded_integer(whole);
    double real = (double)a / (double)b;
    return pf_real(fabs(real) >= fabs((double)whole) + 1 ? nextafter(real, 0) : real);
}

/* `exact` makes the value of a sum, difference, product or remainder. */
static struct pf_value calculate_integers(char operation, pf_int a, pf_int b,
                                          struct pf_value exact(pf_int))
{
    pf_int product;
    switch (operation) {
    case '+':
        return exact(a + b);
    case '-':
        return exact(a - b);
    case '*':
        return __builtin_mul_overflow(a, b, &product) ? pf_none() : exact(product);
    case '/':
        return b ? quotient(a, b) : pf_none();
    default:
        return b ? exact(a % b) : pf_none();
    }
}

/* Times are whole nanoseconds, which would round dur / args.size or dur * 1e-6 to 0. So a quotient,
 * or a product with a fraction, is a plain number. */
static struct pf_value calculate_times(char operation, struct pf_value a, struct pf_value b)
{
    if (operation == '*' && (a.type == PF_INTEGER || b.type == PF_INTEGER))
        return calculate_integers('*', a.integer, b.integer, bounded_time);
    if (operation == '*' || (operation == '/' && (a.type != PF_TIME || b.type == PF_REAL)))
        return calculate_reals(operation, pf_plain_real(a), pf_plain_real(b));
    a = as_time(a);
    b = as_time(b);
    return a.type && b.type ? calculate_integers(operation, a.integer, b.integer, bounded_time)
                            : pf_none();
}

static struct pf_value power(struct pf_value a, struct pf_value b)
{
    struct pf_value result = calculate_reals('^', pf_plain_real(a), pf_plain_real(b));
    bool is_whole = result.type && a.type == PF_INTEGER && b.type == PF_INTEGER && b.integer >= 0;
    return is_whole ? pf_whole_part(result) : result;
}

struct pf_value pf_calculate(char operation, struct pf_value a, struct pf_value b)
{
    if (!(pf_is_number(a) || pf_to_number(a, &a)) || !(pf_is_number(b) || pf_to_number(b, &b)))
        return pf_none();
    if (operation == '^')
        return power(a, b);
    if (a.type == PF_TIME || b.type == PF_TIME)
        return calculate_times(operation, a, b);
    struct pf_value exact = pf_none();
    if (a.type == PF_INTEGER && b.type == PF_INTEGER)
        exact = calculate_integers(operation, a.integer, b.integer, bounded_integer);
    return exact.type ? exact : calculate_reals(operation, pf_to_real(a), pf_to_real(b));
}
