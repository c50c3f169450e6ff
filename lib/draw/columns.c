#include "draw/columns.h"

#include <math.h>

#include "table/payload.h"

enum { OTHERS = PF_DISTINCT_COLOURS, MOST_BINS = 80, WIDE_RATIO = 100 };

struct stacker {
    struct pf_series_set *set;
    struct pf_columns columns;
    pf_paint heaviest[PF_DISTINCT_COLOURS];
    size_t heavy_count;
};

static void choose_layers(struct stacker *stacker)
{
    const struct pf_names *names = &stacker->set->names;
    struct pf_names *layers = &stacker->columns.layers;
    stacker->heavy_count = pf_names_heaviest(names, stacker->heaviest);
    for (size_t i = 0; i < stacker->heavy_count; i++)
        PF_PUSH(layers->list) = names->list.items[stacker->heaviest[i]];
    size_t others = names->list.count - stacker->heavy_count;
    if (others)
        PF_PUSH(layers->list) = (struct pf_name){
            pf_pool_format(layers->pool, "(%zu%s other%s)", others, names->has_unlisted ? "+" : "",
                           pf_plural((int64_t)others)),
            PF_RULE, .time = -1, .is_in_legend = true};
}

static size_t layer_of(const struct stacker *stacker, pf_paint series)
{
    size_t layer = 0;
    while (layer < stacker->heavy_count && stacker->heaviest[layer] != series)
        layer++;
    return layer;
}

struct pf_axis_limits pf_stack_reach(const struct pf_column_stack *stack)
{
    struct pf_axis_limits reach = {0, 0};
    for (size_t i = 0; i <= OTHERS; i++)
        *(stack->heights[i] < 0 ? &reach.from : &reach.to) += stack->heights[i];
    return reach;
}

static double size_of(const struct pf_column_stack *stack)
{
    struct pf_axis_limits reach = pf_stack_reach(stack);
    return reach.to - reach.from;
}

/* The least distance between two bars. */
static double pitch_of(struct pf_table *sums)
{
    double pitch = INFINITY, before = -INFINITY;
    pf_table_rewind(sums, PF_TABLE_READ_AGAIN);
    for (const struct pf_table_row *row; (row = pf_table_next(sums));) {
        double x = PF_PAYLOAD_AS(struct pf_bar_sum, row->payload).point.x;
        pitch = x > before ? fmin(pitch, x - before) : pitch;
        before = x;
    }
    return isfinite(pitch) ? pitch : fmax(1, fabs(before) * 1e-9);
}

/* A bin's bar covers the bin, and any other is centred on its x. */
static void stack_bars(struct stacker *stacker, size_t most)
{
    struct pf_series_set *set = stacker->set;
    struct pf_columns *columns = &stacker->columns;
    double width = set->bin_length > 0 ? set->bin_length : pitch_of(set->sums);
    double lead = set->bin_length > 0 ? 0 : width / 2,
           factor = set->options.is_rate ? 1e9 / width : 1;
    double room = (set->x_range.to - set->x_range.from) / (double)most;
    pf_table_rewind(set->sums, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(set->sums));) {
        double x = PF_PAYLOAD_AS(struct pf_bar_sum, row->payload).point.x;
        double from = width >= room
                          ? x - lead
                          : set->x_range.from + floor((x - set->x_range.from) / room) * room;
        struct pf_column_stack stack = {from, .to = from + fmax(width, room)};
        for (; row; row = pf_table_next_in_group(set->sums, PF_KEY_MAJOR)) {
            struct pf_bar_sum sum = PF_PAYLOAD_AS(struct pf_bar_sum, row->payload);
            stack.heights[layer_of(stacker, sum.series)] += sum.point.y * factor;
        }
        bool shares_place = columns->stacks.count && PF_LAST(columns->stacks).from == from;
        columns->is_thinned |= shares_place;
        if (!shares_place)
            PF_PUSH(columns->stacks) = stack;
        else if (size_of(&stack) > size_of(&PF_LAST(columns->stacks)))
            PF_LAST(columns->stacks) = stack;
    }
}

static const struct pf_envelope *values_of(const struct stacker *stacker, size_t series)
{
    const struct pf_series *both = &stacker->set->series.items[series];
    return stacker->columns.is_logarithmic ? &both->logarithms : &both->points;
}

static uint64_t count_of(const struct pf_envelope *envelope)
{
    uint64_t count = 0;
    for (size_t i = 0; envelope->slots && i < PF_HISTOGRAM_SLOTS; i++)
        count += envelope->slots[i].count;
    return count;
}

_Static_assert(MOST_BINS <= PF_HISTOGRAM_SLOTS * 7 / 16, "no slot may be wider than a bin");

/* The width of a bin is a power of two, like that of a slot, so that the counts are exact. */
static void stack_counts(struct stacker *stacker)
{
    struct pf_series_set *set = stacker->set;
    struct pf_columns *columns = &stacker->columns;
    struct pf_axis_limits range = {log2(set->least_positive), log2(fmax(set->x_range.to, 0))};
    columns->is_logarithmic = set->x_range.from >= 0 && range.to - range.from >= log2(WIDE_RATIO);
    columns->starts_with_zeros = columns->is_logarithmic && set->x_range.from == 0;
    bool is_whole = !columns->is_logarithmic && !set->x.has_fractions;
    range = columns->is_logarithmic ? range : set->x_range;
    double length = fmax(range.to - range.from, fmax(fabs(range.to), 1e-90) * 1e-9);
    double width = fmax(exp2(ceil(log2(length / MOST_BINS))), is_whole);
    double first = floor(range.from / width) - (columns->starts_with_zeros ? 4 : 0);
    double shift = is_whole && width == 1 ? 0.5 : 0; /* centres a bin on its one value */
    for (int i = 0; (first + i) * width <= range.to; i++)
        PF_PUSH(columns->stacks) = (struct pf_column_stack){(first + i) * width - shift,
                                                            .to = (first + i + 1) * width - shift};

    for (size_t series = 0; series < set->series.count; series++) {
        const struct pf_envelope *values = values_of(stacker, series);
        size_t layer = layer_of(stacker, (pf_paint)series);
        for (size_t i = 0; values->slots && i < PF_HISTOGRAM_SLOTS; i++)
            if (values->slots[i].count)
                columns->stacks.items[(size_t)(floor(values->slots[i].first.x / width) - first)]
                    .heights[layer] += (double)values->slots[i].count;
        columns->stacks.items->heights[layer] +=
            (double)(count_of(&set->series.items[series].points) - count_of(values));
    }
}

struct pf_columns pf_columns_of(struct pf_series_set *set, size_t most)
{
    struct stacker stacker = {set, .columns.layers.pool = pf_pool_new()};
    choose_layers(&stacker);
    if (set->options.style == PF_BARS)
        stack_bars(&stacker, most);
    else
        stack_counts(&stacker);
    return stacker.columns;
}

void pf_columns_release(struct pf_columns *columns)
{
    pf_names_release(&columns->layers);
    free(columns->stacks.items);
}
