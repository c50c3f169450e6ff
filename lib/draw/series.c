#include "draw/series.h"

#include <inttypes.h>
#include <math.h>

#include "calls/clip.h"
#include "formats/text/readable.h"
#include "record/entry.h"
#include "record/mark.h"
#include "table/payload.h"

enum { X, Y, BY };
enum { MOST_RECENT = 1 << 16, MEMORY_SHARE = 4 };

/* A number whose order is that of the doubles. */
static int64_t key_of(double x)
{
    int64_t bits = (int64_t)pf_real_bits(x + 0.0); /* which is never -0 */
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static void store_recent(struct pf_series_set *set)
{
    for (size_t i = 0; i < set->recent.count; i++)
        pf_table_add(set->sums,
                     (struct pf_table_key){.major = key_of(set->recent.items[i].point.x)},
                     PF_PAYLOAD_OF(set->recent.items[i]), NULL);
    set->recent.count = 0;
    pf_memo_clear(&set->recent_places);
}

static void add_to_bar(struct pf_series_set *set, pf_paint series, struct pf_point point)
{
    uint32_t place;
    uint64_t x = __builtin_bswap64(pf_real_bits(point.x)); /* the low bits are often all 0 */
    if (pf_memo_get(&set->recent_places, x, series, &place)) {
        set->recent.items[place].point.y += point.y;
        return;
    }
    if (set->recent.count == MOST_RECENT)
        store_recent(set);
    pf_memo_set(&set->recent_places, x, series, (uint32_t)set->recent.count);
    PF_PUSH(set->recent) = (struct pf_bar_sum){point, series};
}

PF_INLINE void add_point(struct pf_series_set *set, pf_paint series, struct pf_point point)
{
    set->count++;
    set->x_range.from = PF_MIN(set->x_range.from, point.x);
    set->x_range.to = PF_MAX(set->x_range.to, point.x);
    if (series < PF_UNLISTED)
        set->names.list.items[series].time += set->options.y ? fabs(point.y) : 1;
    if (set->options.style == PF_BARS) {
        add_to_bar(set, series, point);
        return;
    }
    struct pf_series *own = &set->series.items[series];
    if (set->options.style == PF_LINES) {
        pf_envelope_add(&own->points, point);
        return;
    }
    pf_envelope_count(&own->points, point.x);
    if (point.x > 0) {
        pf_envelope_count(&own->logarithms, log2(point.x));
        set->least_positive = PF_MIN(set->least_positive, point.x);
    }
}

static pf_paint series_of(struct pf_series_set *set, const struct pf_record *record)
{
    const char *by = set->options.by;
    pf_paint series =
        pf_names_find(&set->names, by ? pf_field_get(&set->fields[BY], record) : pf_none());
    if (series < PF_UNLISTED)
        set->names.list.items[series].is_in_legend = true;
    if (set->options.style == PF_BARS || series < set->series.count)
        return series;
    unsigned limit = set->options.style == PF_LINES ? PF_LINE_LIMIT : PF_HISTOGRAM_LIMIT;
    if (series >= limit)
        pf_fail("%s has more values than the limit of %u; choose some with pf-where", by, limit);
    size_t slots = set->options.style == PF_LINES ? PF_LINE_SLOTS : PF_HISTOGRAM_SLOTS;
    PF_PUSH(set->series) = (struct pf_series){{.size = slots}, {.size = slots}};
    return series;
}

static double category_of(struct pf_series_set *set, struct pf_value value)
{
    pf_paint number = pf_names_find(&set->categories, value);
    if (number >= PF_CATEGORY_LIMIT)
        pf_fail("%s has more values than the limit of %d; choose some with pf-where or --top",
                set->options.x, PF_CATEGORY_LIMIT);
    return number;
}

/* False if it is no number that can be drawn. */
static bool read_number(struct pf_series_set *set, struct pf_quantity *quantity,
                        struct pf_value value, double *number)
{
    if (!pf_to_number(value, &value))
        return false;
    quantity->is_time |= value.type == PF_TIME;
    quantity->has_fractions |= value.type == PF_REAL;
    if (quantity == &set->x && set->x_is_clock && value.type == PF_TIME) {
        set->clock_zero = set->count ? set->clock_zero : value.integer;
        value.integer -= set->clock_zero;
    }
    *number = pf_to_real(value);
    return fabs(*number) <= PF_CHART_NUMBER_LIMIT;
}

static void take_mark(struct pf_series_set *set, const struct pf_record *mark)
{
    struct pf_value length = pf_record_get(mark, "length");
    if (pf_is_mark(mark, PF_MARK_BINS) && length.type == PF_TIME &&
        strcmp(set->fields[X].name, PF_BIN) == 0)
        set->bin_length = fmax(pf_to_real(length), 1);
}

/* The first point decides whether x is a category. */
static bool read_x(struct pf_series_set *set, struct pf_value value, double *x)
{
    struct pf_value number;
    if (!set->categories.list.count &&
        (set->count || set->options.style != PF_BARS || pf_to_number(value, &number)))
        return read_number(set, &set->x, value, x);
    *x = category_of(set, value);
    return true;
}

static void take(struct pf_consumer *input, const struct pf_record *record)
{
    struct pf_series_set *set = (struct pf_series_set *)input;
    if (record->kind == PF_MARK) {
        take_mark(set, record);
        return;
    }
    struct pf_value x = pf_field_get(&set->fields[X], record);
    struct pf_value y = set->options.y ? pf_field_get(&set->fields[Y], record) : pf_integer(0);
    struct pf_point point;
    if (x.type == PF_NONE || y.type == PF_NONE || pf_is_untimed(record))
        return;
    if (record->kind == PF_RANGE) {
        set->ranges++;
    } else if (read_number(set, &set->y, y, &point.y) && read_x(set, x, &point.x)) {
        set->has_levels &= record->kind == PF_COUNTER || record->kind == PF_INSTANT;
        add_point(set, series_of(set, record), point);
    } else {
        set->left_out++;
    }
}

/* A time that every nested span has: a column, less a number. */
struct time_column {
    const struct pf_cells *cells; /* NULL if the field is no such time */
    int64_t zero;
};

static struct time_column column_of(const struct pf_series_set *set, const struct pf_batch *batch,
                                    int axis)
{
    static const struct pf_cells zeros = {.first = "\0\0\0\0\0\0\0"};
    if (axis == Y && !set->options.y)
        return (struct time_column){&zeros, 0};
    switch (set->fields[axis].builtin) {
    case PF_FIELD_TS:
        return (struct time_column){&batch->columns[PF_COLUMN_TS],
                                    axis == X ? (int64_t)set->clock_zero : 0};
    case PF_FIELD_OFFSET:
        return (struct time_column){
            &batch->columns[PF_COLUMN_TS],
            pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, 0)).origin};
    case PF_FIELD_DUR:
        return (struct time_column){&batch->columns[PF_COLUMN_DUR], 0};
    case PF_FIELD_SELF:
        return (struct time_column){&batch->columns[PF_COLUMN_SELF], 0};
    default:
        return (struct time_column){0};
    }
}

/* Whether two spans of one track with one name and category are in one series. */
static bool goes_by_label(const struct pf_series_set *set)
{
    return !set->options.by || set->fields[BY].builtin <= PF_FIELD_TID ||
           strcmp(set->fields[BY].name, PF_SHORT_NAME) == 0;
}

/* Where spans' own times are drawn, only the first of each label is decoded. */
static void take_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct pf_series_set *set = (struct pf_series_set *)input;
    struct time_column x = column_of(set, batch, X), y = column_of(set, batch, Y);
    if (!x.cells || !y.cells || !goes_by_label(set) || !pf_batch_is_plain(batch) || !set->count) {
        pf_put_rows(&set->rows, batch, input);
        return;
    }
    pf_memo_clear(&set->series_of_ids);
    set->has_levels = false;
    for (size_t row = 0; row < batch->count; row++) {
        uint64_t label = set->options.by ? (uint64_t)pf_batch_cell(batch, PF_COLUMN_LABEL, row) : 0;
        pf_paint series;
        if (!pf_batch_cell(batch, PF_COLUMN_TS, row) && !pf_batch_cell(batch, PF_COLUMN_DUR, row))
            continue;
        if (!pf_memo_get(&set->series_of_ids, label, 0, &series)) {
            struct pf_record span;
            pf_rows_read(&set->label_rows, batch, row, &span);
            series = pf_memo_set(&set->series_of_ids, label, 0, series_of(set, &span));
        }
        add_point(set, series,
                  (struct pf_point){(double)(pf_cell(x.cells, row) - x.zero),
                                    (double)(pf_cell(y.cells, row) - y.zero)});
    }
}

static void fail_for_want_of_points(const struct pf_series_set *set)
{
    const struct pf_series_options *options = &set->options;
    if (set->ranges)
        pf_fail("there are only ranges, which are no work; pf-parse --raw reads them as spans");
    if (!options->y)
        pf_fail("no record has a number as %s", options->x);
    pf_fail("no record has numbers as both %s and %s%s", options->x, options->y,
            set->left_out && options->style == PF_LINES ? "; with --style bars, -x may be text"
                                                        : "");
}

static void finish(struct pf_consumer *input)
{
    struct pf_series_set *set = (struct pf_series_set *)input;
    pf_field_require(&set->fields[X]);
    pf_field_require(&set->fields[Y]);
    if (!set->count)
        fail_for_want_of_points(set);
    pf_field_require(&set->fields[BY]);
    if (set->options.is_rate && set->bin_length == 0)
        pf_misuse("--rate needs bins: put pf-clip --every in front, and give -x bin");
    if (set->left_out)
        pf_note("left out %" PRIu64 " record%s with a value that is no number, or too large",
                set->left_out, pf_plural((int64_t)set->left_out));
    store_recent(set);
}

static struct pf_quantity quantity_of(const struct pf_field *field, const char *unit)
{
    return (struct pf_quantity){field->name,
                                .unit = unit ? unit : pf_unit_of_field(pf_slice_of(field->name))};
}

struct pf_series_set *pf_series_set_new(const struct pf_series_options *options)
{
    struct pf_series_set *set = PF_NEW(struct pf_series_set);
    *set =
        (struct pf_series_set){{take, finish, .put_batch = take_batch},
                               *options,
                               .names = {pf_pool_new(), .field = options->by},
                               .categories.pool = pf_pool_new(),
                               .least_positive = INFINITY,
                               .x_range = {INFINITY, -INFINITY},
                               .has_levels = true,
                               .store = pf_store_new(pf_spill_share(options->spill, MEMORY_SHARE)),
                               .label_rows.skips_paths = true};
    const char *names[] = {options->x, options->y, options->by};
    for (size_t i = 0; i < PF_COUNT(names); i++)
        pf_field_init(&set->fields[i], pf_slice_of(names[i] ? names[i] : ""));
    set->x = quantity_of(&set->fields[X], options->y ? NULL : options->unit);
    set->y = quantity_of(&set->fields[Y], options->unit);
    set->x_is_clock = set->fields[X].builtin == PF_FIELD_TS;
    set->sums = pf_table_new(set->store);
    return set;
}

unsigned pf_series_set_relies_on(const struct pf_series_set *set)
{
    return pf_field_relies_on(&set->fields[X]) | pf_field_relies_on(&set->fields[Y]) |
           pf_field_relies_on(&set->fields[BY]);
}

void pf_series_set_free(struct pf_series_set *set)
{
    for (size_t i = 0; i < set->series.count; i++) {
        free(set->series.items[i].points.slots);
        free(set->series.items[i].logarithms.slots);
    }
    for (size_t i = 0; i < PF_COUNT(set->fields); i++)
        pf_field_release(&set->fields[i]);
    pf_names_release(&set->names);
    pf_names_release(&set->categories);
    pf_table_free(set->sums);
    pf_store_free(set->store);
    pf_rows_release(&set->rows);
    pf_rows_release(&set->label_rows);
    free(set->series.items);
    free(set->recent.items);
    free(set->recent_places.slots);
    free(set->series_of_ids.slots);
    free(set);
}
