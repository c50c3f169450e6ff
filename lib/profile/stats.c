#include "profile/stats.h"

#include "base/number.h"
#include "profile/base64_varint.h"
#include "profile/double_double.h"
#include "profile/saved.h"
#include "profile/sketch.h"

struct pf_detail {
    struct pf_dd real_sum, squares;
    pf_uint wrapped_squares; /* of the whole numbers, modulo 2^128 */
    double real_min, real_max;
    struct pf_sketch sketch;
};

/* Beside the flags of saved figures. */
enum { IS_ONE_SPAN = 32, HAS_DETAIL = 64, HAS_WAITING = 1 << 30 };

static const struct pf_detail no_detail = {.real_min = INFINITY, .real_max = -INFINITY};

static struct pf_detail *own_detail(struct pf_stats *figures, struct pf_arena *arena)
{
    if (PF_UNLIKELY(!figures->detail)) {
        figures->detail = pf_arena_take(arena, sizeof no_detail);
        *figures->detail = no_detail;
    }
    return figures->detail;
}

static const struct pf_detail *detail_of(const struct pf_stats *figures)
{
    return figures->detail ? figures->detail : &no_detail;
}

static void add_reals(struct pf_detail *detail, struct pf_dd sum, double min, double max)
{
    detail->real_sum = pf_dd_add(detail->real_sum, sum);
    detail->real_min = PF_MIN(detail->real_min, min);
    detail->real_max = PF_MAX(detail->real_max, max);
}

void pf_stats_add(struct pf_stats *figures, struct pf_value number, struct pf_arena *arena)
{
    if (number.type != PF_TIME)
        figures->flags |= PF_NOT_TIMES;
    if (number.type != PF_REAL) {
        pf_stats_add_whole(figures, number.integer);
        return;
    }
    double real = number.real + 0.0; /* no negative zero */
    figures->count++;
    figures->flags |= PF_HAS_REALS;
    add_reals(own_detail(figures, arena), (struct pf_dd){real, 0}, real, real);
}

void pf_stats_add_to_spread(struct pf_stats *figures, const struct pf_value *number,
                            struct pf_arena *arena)
{
    struct pf_detail *detail = own_detail(figures, arena);
    struct pf_dd precise =
        number->type == PF_REAL ? (struct pf_dd){number->real, 0} : pf_dd_of(number->integer);
    detail->squares = pf_dd_add(detail->squares, pf_dd_multiply(precise, precise));
    if (number->type != PF_REAL)
        detail->wrapped_squares += (pf_uint)number->integer * (pf_uint)number->integer;
    pf_sketch_add(&detail->sketch, precise.high, arena);
}

PF_INLINE struct pf_value whole(const struct pf_stats *figures, pf_int number)
{
    return figures->flags & PF_NOT_TIMES ? pf_integer(number) : pf_time(number);
}

static struct pf_dd precise_sum(const struct pf_stats *figures)
{
    return pf_dd_add(pf_dd_of(figures->sum), detail_of(figures)->real_sum);
}

PF_INLINE struct pf_value extreme(const struct pf_stats *figures, bool is_max)
{
    pf_int integer = is_max ? figures->max : figures->min;
    if (figures->flags & PF_LACKS_RANGE || !figures->count)
        return pf_none();
    if (!(figures->flags & PF_HAS_REALS))
        return whole(figures, integer);
    double real = is_max ? detail_of(figures)->real_max : detail_of(figures)->real_min;
    if (figures->min > figures->max)
        return pf_real(real);
    return pf_real(is_max ? fmax(real, (double)integer) : fmin(real, (double)integer));
}

PF_INLINE struct pf_value mean(const struct pf_stats *figures)
{
    if (!figures->count)
        return pf_none();
    if (!(figures->flags & PF_NOT_TIMES))
        return pf_time(figures->count == 1 ? figures->sum /* a wide division is slow */
                                           : pf_divide_rounded(figures->sum, figures->count));
    struct pf_dd sum = precise_sum(figures);
    double count = (double)figures->count, rough = sum.high / count;
    return pf_real(isfinite(rough) ? rough + (fma(-rough, count, sum.high) + sum.low) / count
                                   : rough);
}

/* The variance times the square of the count. For whole numbers, arithmetic that wraps gives it
 * exactly wherever it fits, however large they are; elsewhere it is too large to cancel. */
static double scaled_variance(const struct pf_stats *figures)
{
    const struct pf_detail *detail = detail_of(figures);
    struct pf_dd sum = precise_sum(figures), negated = {-sum.high, -sum.low};
    double near = pf_dd_add(pf_dd_multiply(detail->squares, pf_dd_of(figures->count)),
                            pf_dd_multiply(sum, negated))
                      .high;
    pf_uint count = (uint64_t)figures->count, whole_sum = (pf_uint)figures->sum;
    pf_uint exact = detail->wrapped_squares * count - whole_sum * whole_sum;
    return figures->flags & PF_HAS_REALS || near > 0x1p127 ? near : (double)exact;
}

static struct pf_value deviation(const struct pf_stats *figures)
{
    if (figures->flags & PF_LACKS_SPREAD || !figures->count)
        return pf_none();
    bool is_constant = pf_value_same(extreme(figures, false), extreme(figures, true));
    double scaled = is_constant ? 0 : scaled_variance(figures);
    if (!isfinite(scaled))
        return pf_none();
    double result = sqrt(fmax(scaled, 0)) / (double)figures->count;
    return figures->flags & PF_NOT_TIMES ? pf_real(result)
                                         : pf_time((pf_int)round(fmin(result, (double)PF_NO_MIN)));
}

static struct pf_value percentile(const struct pf_stats *figures, double percent)
{
    if (figures->flags & PF_LACKS_SPREAD || !figures->count)
        return pf_none();
    /* In whole numbers, so that 7% of 100 is 7 and not a hair more. */
    const int64_t scale = 1000000000;
    pf_int share = (pf_int)llround(percent * (double)scale) * figures->count;
    int64_t place = (int64_t)((share + 100 * scale - 1) / (100 * scale));
    struct pf_value min = extreme(figures, false), max = extreme(figures, true);
    double near = pf_sketch_at(&detail_of(figures)->sketch, place);
    if (place == figures->count || (place > 1 && near >= pf_to_real(max)))
        return max;
    if (place <= 1 || near <= pf_to_real(min))
        return min;
    return figures->flags & PF_HAS_REALS ? pf_real(near) : whole(figures, (pf_int)near);
}

PF_INLINE struct pf_value figure(const struct pf_stats *figures, enum pf_statistic statistic,
                                 double percent)
{
    switch (statistic) {
    case PF_STAT_COUNT:
        return pf_integer(figures->count);
    case PF_STAT_TOTAL:
        return pf_time(figures->total);
    case PF_STAT_SELF:
        return figures->flags & PF_LACKS_SELF ? pf_none() : pf_time(figures->self);
    case PF_STAT_SUM:
        return figures->flags & PF_HAS_REALS ? pf_real(precise_sum(figures).high)
                                             : whole(figures, figures->sum);
    case PF_STAT_MIN:
    case PF_STAT_MAX:
        return extreme(figures, statistic == PF_STAT_MAX);
    case PF_STAT_MEAN:
        return mean(figures);
    case PF_STAT_STDDEV:
        return deviation(figures);
    default:
        return percentile(figures, percent);
    }
}

void pf_stats_report(const struct pf_stats *figures, enum pf_statistic statistic, double percent,
                     struct pf_value *value)
{
    *value = figure(figures, statistic, percent);
}

static void require(bool is_sound)
{
    if (!is_sound)
        pf_fail_altered();
}

static pf_int add_within(pf_int a, pf_int b, pf_int limit)
{
    require(b >= -limit && b <= limit && a + b >= -limit && a + b <= limit);
    return a + b;
}

void pf_stats_merge(struct pf_stats *figures, const struct pf_stats *more)
{
    require(more->count >= 0);
    figures->count = (int64_t)add_within(figures->count, more->count, INT64_MAX);
    figures->sum = add_within(figures->sum, more->sum, PF_NO_MIN);
    figures->total = add_within(figures->total, more->total, PF_NO_MIN);
    figures->self = add_within(figures->self, more->self, PF_NO_MIN);
    figures->waiting = add_within(figures->waiting, more->waiting, PF_NO_MIN);
    figures->min = PF_MIN(figures->min, more->min);
    figures->max = PF_MAX(figures->max, more->max);
    figures->flags |= more->flags;
}

static void append_dd(struct pf_buffer *buffer, struct pf_dd precise)
{
    pf_append_real_base64(buffer, precise.high);
    pf_append_real_base64(buffer, precise.low);
}

static struct pf_dd take_dd(struct pf_slice *digits)
{
    double high = pf_take_real_base64(digits);
    return (struct pf_dd){high, pf_take_real_base64(digits)};
}

void pf_append_figures(struct pf_buffer *buffer, const struct pf_stats *figures)
{
    const struct pf_detail *detail = figures->detail;
    bool is_one_span = figures->count == 1 && figures->min == figures->sum &&
                       figures->max == figures->sum && figures->total == figures->sum;
    /* Figures without PF_ON_DEVICE are of the host, so that flag is left out and the digits are
     * fewer. */
    unsigned flags = figures->flags & ~(figures->flags & PF_ON_DEVICE ? 0U : PF_ON_HOST);
    flags |= figures->waiting ? HAS_WAITING : 0U;
    pf_append_base64(buffer, flags | (is_one_span ? IS_ONE_SPAN : 0U) | (detail ? HAS_DETAIL : 0U));
    pf_append_base64(buffer, figures->sum);
    pf_append_base64(buffer, figures->sum - figures->self);
    if (!is_one_span) {
        pf_append_base64(buffer, figures->sum - figures->total);
        pf_append_base64(buffer, figures->count);
        pf_append_base64(buffer, figures->min);
        pf_append_base64(buffer, figures->max);
    }
    if (figures->waiting)
        pf_append_base64(buffer, figures->waiting);
    if (detail && figures->flags & PF_HAS_REALS) {
        append_dd(buffer, detail->real_sum);
        append_dd(buffer, (struct pf_dd){detail->real_min, detail->real_max});
    }
    if (detail) {
        append_dd(buffer, detail->squares);
        pf_append_base64(buffer, (pf_int)detail->wrapped_squares);
        pf_append_sketch(buffer, &detail->sketch);
    }
}

static void merge_spread(struct pf_detail *detail, struct pf_slice *digits, struct pf_arena *arena)
{
    detail->squares = pf_dd_add(detail->squares, take_dd(digits));
    detail->wrapped_squares += (pf_uint)pf_take_base64(digits);
    require(pf_sketch_merge(&detail->sketch, digits, arena));
}

static pf_int take_bounded(struct pf_slice *digits)
{
    return add_within(0, pf_take_base64(digits), PF_NO_MIN);
}

unsigned pf_saved_flags(struct pf_slice digits)
{
    unsigned flags =
        (unsigned)pf_take_base64(&digits) & ~(unsigned)(IS_ONE_SPAN | HAS_DETAIL | HAS_WAITING);
    return flags & PF_ON_DEVICE ? flags : flags | PF_ON_HOST;
}

void pf_stats_merge_saved(struct pf_stats *figures, struct pf_slice digits, bool with_spread,
                          struct pf_arena *arena)
{
    unsigned own_flags = pf_saved_flags(digits), flags = (unsigned)pf_take_base64(&digits);
    pf_int sum = take_bounded(&digits), self = sum - take_bounded(&digits);
    struct pf_stats more = {1, sum, sum, sum, sum, self, .flags = own_flags};
    if (!(flags & IS_ONE_SPAN)) {
        more.total -= take_bounded(&digits);
        more.count = (int64_t)pf_take_base64(&digits);
        more.min = take_bounded(&digits);
        more.max = take_bounded(&digits);
    }
    more.waiting = flags & HAS_WAITING ? take_bounded(&digits) : 0;
    pf_stats_merge(figures, &more);
    if (flags & HAS_DETAIL && flags & PF_HAS_REALS) {
        struct pf_dd real_sum = take_dd(&digits), range = take_dd(&digits);
        add_reals(own_detail(figures, arena), real_sum, range.high, range.low);
    }
    if (flags & HAS_DETAIL && with_spread)
        merge_spread(own_detail(figures, arena), &digits, arena);
    require(digits.bytes && (!digits.size || (flags & HAS_DETAIL && !with_spread)));
}
