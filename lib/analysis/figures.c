#include "analysis/figures.h"

#include "analysis/sketch.h"
#include "analysis/wide.h"
#include "base/number.h"

struct pf_detail {
    struct pf_wide real_sum, squares;
    pf_uint wrapped_squares; /* of the whole numbers, modulo 2^128 */
    double real_min, real_max;
    struct pf_sketch sketch;
};

/* The places of PF_SAVED_FIELDS. */
enum { FLAGS, COUNT, SUM, MIN, MAX, TOTAL, SELF };
enum { REAL_SUM = PF_SAVED_BRIEF, REAL_MIN = REAL_SUM + 2, REAL_MAX, SQUARES };
enum { WRAPPED = SQUARES + 2, SKETCH = WRAPPED + 2 };

static const struct pf_detail no_detail = {.real_min = INFINITY, .real_max = -INFINITY};

static struct pf_detail *own_detail(struct pf_figures *figures, struct pf_arena *arena)
{
    if (PF_UNLIKELY(!figures->detail)) {
        figures->detail = pf_arena_take(arena, sizeof no_detail);
        *figures->detail = no_detail;
    }
    return figures->detail;
}

static const struct pf_detail *detail_of(const struct pf_figures *figures)
{
    return figures->detail ? figures->detail : &no_detail;
}

static void add_reals(struct pf_detail *detail, struct pf_wide sum, double min, double max)
{
    detail->real_sum = pf_wide_add(detail->real_sum, sum);
    detail->real_min = PF_MIN(detail->real_min, min);
    detail->real_max = PF_MAX(detail->real_max, max);
}

void pf_figures_add(struct pf_figures *figures, struct pf_value number, struct pf_arena *arena)
{
    if (number.type != PF_TIME)
        figures->flags |= PF_NOT_TIMES;
    if (number.type != PF_REAL) {
        pf_figures_add_whole(figures, number.integer);
        return;
    }
    double real = number.real + 0.0; /* no negative zero */
    figures->count++;
    figures->flags |= PF_HAS_REALS;
    add_reals(own_detail(figures, arena), (struct pf_wide){real, 0}, real, real);
}

void pf_figures_add_to_spread(struct pf_figures *figures, struct pf_value number,
                              struct pf_arena *arena)
{
    struct pf_detail *detail = own_detail(figures, arena);
    struct pf_wide wide =
        number.type == PF_REAL ? (struct pf_wide){number.real, 0} : pf_wide_of(number.integer);
    detail->squares = pf_wide_add(detail->squares, pf_wide_multiply(wide, wide));
    if (number.type != PF_REAL)
        detail->wrapped_squares += (pf_uint)number.integer * (pf_uint)number.integer;
    pf_sketch_add(&detail->sketch, wide.high, arena);
}

static struct pf_value whole(const struct pf_figures *figures, pf_int number)
{
    return figures->flags & PF_NOT_TIMES ? pf_integer(number) : pf_time(number);
}

static struct pf_wide wide_sum(const struct pf_figures *figures)
{
    return pf_wide_add(pf_wide_of(figures->sum), detail_of(figures)->real_sum);
}

static struct pf_value extreme(const struct pf_figures *figures, bool is_max)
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

static struct pf_value mean(const struct pf_figures *figures)
{
    if (!figures->count)
        return pf_none();
    if (!(figures->flags & PF_NOT_TIMES))
        return pf_time(pf_divide_rounded(figures->sum, figures->count));
    struct pf_wide sum = wide_sum(figures);
    double count = (double)figures->count, rough = sum.high / count;
    return pf_real(isfinite(rough) ? rough + (fma(-rough, count, sum.high) + sum.low) / count
                                   : rough);
}

/* The variance times the square of the count. For whole numbers, arithmetic that wraps gives it
 * exactly wherever it fits, however large they are; elsewhere it is too large to cancel. */
static double scaled_variance(const struct pf_figures *figures)
{
    const struct pf_detail *detail = detail_of(figures);
    struct pf_wide sum = wide_sum(figures), negated = {-sum.high, -sum.low};
    double near = pf_wide_add(pf_wide_multiply(detail->squares, pf_wide_of(figures->count)),
                              pf_wide_multiply(sum, negated))
                      .high;
    pf_uint count = (uint64_t)figures->count, whole_sum = (pf_uint)figures->sum;
    pf_uint exact = detail->wrapped_squares * count - whole_sum * whole_sum;
    return figures->flags & PF_HAS_REALS || near > 0x1p127 ? near : (double)exact;
}

static struct pf_value deviation(const struct pf_figures *figures)
{
    if (figures->flags & PF_LACKS_SPREAD || !figures->count)
        return pf_none();
    bool is_constant = pf_value_same(extreme(figures, false), extreme(figures, true));
    double scaled = is_constant ? 0 : scaled_variance(figures);
    if (!isfinite(scaled))
        return pf_none();
    double result = sqrt(fmax(scaled, 0)) / (double)figures->count;
    return figures->flags & PF_NOT_TIMES ? pf_real(result) : pf_time((pf_int)round(result));
}

struct pf_value pf_figures_get(const struct pf_figures *figures, enum pf_statistic statistic)
{
    switch (statistic) {
    case PF_STAT_COUNT:
        return pf_integer(figures->count);
    case PF_STAT_TOTAL:
        return pf_time(figures->total);
    case PF_STAT_SELF:
        return figures->flags & PF_LACKS_SELF ? pf_none() : pf_time(figures->self);
    case PF_STAT_SUM:
        return figures->flags & PF_HAS_REALS ? pf_real(wide_sum(figures).high)
                                             : whole(figures, figures->sum);
    case PF_STAT_MIN:
    case PF_STAT_MAX:
        return extreme(figures, statistic == PF_STAT_MAX);
    case PF_STAT_MEAN:
        return mean(figures);
    case PF_STAT_STDDEV:
        return deviation(figures);
    default:
        return pf_none();
    }
}

struct pf_value pf_figures_percentile(const struct pf_figures *figures, double percent)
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

static void save_detail(const struct pf_detail *detail, struct pf_value *saved,
                        struct pf_pool *pool)
{
    saved[REAL_SUM] = pf_real(detail->real_sum.high);
    saved[REAL_SUM + 1] = pf_real(detail->real_sum.low);
    saved[REAL_MIN] = pf_real(detail->real_min);
    saved[REAL_MAX] = pf_real(detail->real_max);
    saved[SQUARES] = pf_real(detail->squares.high);
    saved[SQUARES + 1] = pf_real(detail->squares.low);
    saved[WRAPPED] = pf_integer((pf_int)(detail->wrapped_squares >> 64));
    saved[WRAPPED + 1] = pf_integer((uint64_t)detail->wrapped_squares);
    struct pf_buffer text = {0};
    pf_append_sketch(&text, &detail->sketch);
    saved[SKETCH] = pf_text(pf_pool_text(pool, pf_buffer_slice(&text)));
    free(text.bytes);
}

void pf_figures_save(const struct pf_figures *figures, struct pf_value *saved, size_t count,
                     struct pf_pool *pool)
{
    saved[FLAGS] = pf_integer(figures->flags);
    saved[COUNT] = pf_integer(figures->count);
    saved[SUM] = pf_integer(figures->sum);
    saved[MIN] = pf_integer(figures->min);
    saved[MAX] = pf_integer(figures->max);
    saved[TOTAL] = pf_integer(figures->total);
    saved[SELF] = pf_integer(figures->self);
    if (count == PF_SAVED_ALL)
        save_detail(detail_of(figures), saved, pool);
}

static void require(bool is_sound)
{
    if (!is_sound)
        pf_fail("the hidden fields of a saved profile were altered, so it cannot be merged");
}

static enum pf_type saved_type(size_t place)
{
    return place == SKETCH ? PF_TEXT : place >= REAL_SUM && place < WRAPPED ? PF_REAL : PF_INTEGER;
}

static struct pf_wide saved_wide(const struct pf_value *saved)
{
    return (struct pf_wide){saved[0].real, saved[1].real};
}

void pf_figures_merge(struct pf_figures *figures, const struct pf_value *saved, size_t count,
                      bool with_spread, struct pf_arena *arena)
{
    for (size_t i = 0; i < count; i++)
        require(saved[i].type == saved_type(i));
    require(saved[COUNT].integer >= 0 &&
            !__builtin_add_overflow(figures->count, saved[COUNT].integer, &figures->count));
    figures->flags |= (unsigned)saved[FLAGS].integer;
    figures->sum += saved[SUM].integer;
    figures->min = PF_MIN(figures->min, saved[MIN].integer);
    figures->max = PF_MAX(figures->max, saved[MAX].integer);
    figures->total += saved[TOTAL].integer;
    figures->self += saved[SELF].integer;
    if (count == PF_SAVED_ALL && (with_spread || saved[FLAGS].integer & PF_HAS_REALS)) {
        struct pf_detail *detail = own_detail(figures, arena);
        add_reals(detail, saved_wide(&saved[REAL_SUM]), saved[REAL_MIN].real, saved[REAL_MAX].real);
        detail->squares = pf_wide_add(detail->squares, saved_wide(&saved[SQUARES]));
        detail->wrapped_squares +=
            ((pf_uint)saved[WRAPPED].integer << 64) + (pf_uint)saved[WRAPPED + 1].integer;
        require(!with_spread ||
                pf_sketch_merge(&detail->sketch, pf_text_slice(saved[SKETCH].text), arena));
    }
}
