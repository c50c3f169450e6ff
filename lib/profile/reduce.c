#include "profile/reduce.h"

#include "base/number.h"
#include "io/lines.h"
#include "profile/collate.h"
#include "record/hidden_meta.h"
#include "record/step.h"
#include "table/order.h"

#define USUAL_STATS "count,total,self,min,mean,max"
#define ALL_STATS "count,total,self,sum,min,mean,max,stddev,p50,p90,p99"

enum { FIGURES_POOL_SIZE = 64 * 1024 };

struct column {
    enum pf_statistic statistic;
    double percent;
    struct pf_slice name;
    bool is_named; /* by the user, and so not to be left out in silence */
    const struct pf_reducer *reducer;
};

typedef PF_LIST(struct column) column_list;

struct profile {
    struct pf_batch_relay relay;
    struct pf_consumer *out;
    struct pf_profile_options options;
    struct pf_spill spill;
    PF_LIST(struct pf_reducer *) reducers; /* one for each value */
    const struct pf_reducer *reducer;      /* the one whose columns or groups are being read */
    struct pf_collator *collator;          /* joins the groups of several values */
    bool has_devices;
    unsigned places;   /* of all reducers */
    int64_t step_rank; /* of the last step that was saved */

    column_list columns;
    struct pf_order order;
    struct pf_consumer *ordering;
    struct pf_pool *pool, *figures;
    const struct pf_schema *schema;
    struct pf_value *values;
    struct pf_buffer digits;
    size_t rows;
};

/* Adds the labels of a saved profile to its rows, once they are in order. */
struct labeller {
    struct pf_consumer consumer, *out;
    const struct pf_schema *schema;
    struct pf_value *values;
};

static const char *const statistic_names[PF_STAT_PERCENTILE] = {
    "count", "total", "self", "sum", "min", "mean", "max", "stddev",
};

static bool parse_column(struct pf_slice name, struct column *column)
{
    name = pf_without_suffix(pf_without_blanks(name), "_us");
    *column = (struct column){.name = name, .percent = 50, .is_named = true};
    while (column->statistic < PF_STAT_PERCENTILE &&
           !pf_slice_is(name, statistic_names[column->statistic]))
        column->statistic++;
    return column->statistic < PF_STAT_PERCENTILE || pf_slice_is(name, "median") ||
           (pf_slice_starts(name, "p") && pf_parse_real(pf_slice_from(name, 1), &column->percent) &&
            column->percent >= 0 && column->percent <= 100);
}

static bool is_all(struct pf_slice name)
{
    return pf_slice_is(pf_without_blanks(name), "all");
}

bool pf_are_statistics(const char *list)
{
    struct column column;
    for (struct pf_slice rest = pf_slice_of(list), name; pf_slice_split(&rest, ',', &name);)
        if (!is_all(name) && !parse_column(name, &column))
            return false;
    return true;
}

static void list_columns(column_list *columns, const char *list, bool are_named)
{
    for (struct pf_slice rest = pf_slice_of(list), name; pf_slice_split(&rest, ',', &name);) {
        if (is_all(name))
            list_columns(columns, ALL_STATS, false);
        else if (parse_column(name, &PF_PUSH(*columns)))
            PF_LAST(*columns).is_named = are_named;
        else
            pf_misuse("'%.*s' is no statistic; there are count, total, self, sum, min, mean, max, "
                      "stddev, median and percentiles such as p99",
                      PF_SHOW(name));
    }
}

static column_list columns_of(const char *stats)
{
    column_list columns = {0};
    list_columns(&columns, stats ? stats : USUAL_STATS, stats);
    return columns;
}

/* Takes the next column off the front of a list to sort by. */
static bool take_sort_name(struct pf_slice *list, struct pf_slice *name, bool *has_minus)
{
    if (!pf_slice_split(list, ',', name))
        return false;
    *name = pf_without_blanks(*name);
    *has_minus = pf_slice_starts(*name, "-");
    *name = pf_slice_from(*name, *has_minus);
    return true;
}

static struct pf_slice sort_list(const struct pf_profile_options *options)
{
    return options->sort ? pf_slice_of(options->sort) : (struct pf_slice){0};
}

static bool needs_spread(const struct pf_profile_options *options)
{
    bool needs = options->is_saved, has_minus;
    column_list columns = columns_of(options->stats);
    for (size_t i = 0; i < columns.count; i++)
        needs |= columns.items[i].statistic >= PF_STAT_STDDEV;
    free(columns.items);
    struct column column;
    for (struct pf_slice rest = sort_list(options), name; take_sort_name(&rest, &name, &has_minus);)
        needs |= parse_column(name, &column) && column.statistic >= PF_STAT_STDDEV;
    return needs;
}

static bool has_column(const struct profile *profile, struct pf_slice name)
{
    for (size_t i = 0; i < profile->columns.count; i++)
        if (pf_slice_equal(profile->columns.items[i].name, name))
            return true;
    return false;
}

/* Returns the name under which the figure is shown. */
static struct pf_slice add_column(struct profile *profile, struct column column)
{
    const struct pf_reducer *reducer = profile->reducer;
    if (column.statistic == PF_STAT_SELF && reducer->lacks_self) {
        if (!reducer->measures_spans)
            pf_misuse("%s has no self time; leave out --value, or ask for sum", reducer->value);
        pf_fail_unnested("self");
    }
    if (column.statistic == PF_STAT_TOTAL && reducer->total_flaw)
        parse_column(pf_slice_of("sum"), &column);
    if (profile->options.value_count > 1) {
        struct pf_buffer name = {0};
        pf_append_format(&name, "%.*s_%s", PF_SHOW(column.name), reducer->value);
        column.name = pf_text_slice(pf_pool_text(profile->pool, pf_buffer_slice(&name)));
        free(name.bytes);
    }
    column.reducer = reducer;
    if (!has_column(profile, column.name))
        PF_PUSH(profile->columns) = column;
    return column.name;
}

static void choose_columns(struct profile *profile, const char *stats)
{
    column_list asked = columns_of(stats);
    bool wants_total = false;
    for (const struct column *column = asked.items; column < asked.items + asked.count; column++) {
        wants_total |= column->statistic == PF_STAT_TOTAL;
        if (column->statistic != PF_STAT_SELF || !profile->reducer->lacks_self || column->is_named)
            add_column(profile, *column);
    }
    free(asked.items);
    if (wants_total)
        pf_reducer_note_flaw(profile->reducer);
}

static struct pf_slice leading_column(const struct profile *profile)
{
    const struct column *columns = profile->columns.items, *leader = columns;
    for (size_t i = 0; i < profile->columns.count && columns[i].reducer == columns->reducer; i++)
        if (columns[i].statistic == PF_STAT_TOTAL ||
            (columns[i].statistic == PF_STAT_SUM && leader->statistic != PF_STAT_TOTAL))
            leader = &columns[i];
    return leader->name;
}

/* A figure to sort by becomes a column. The keys settle ties. */
static void choose_order(struct profile *profile)
{
    const struct pf_fields *keys = &profile->reducer->keys;
    bool reverse = profile->options.reverse, falls;
    if (!profile->options.sort)
        pf_order_add(&profile->order, leading_column(profile), !reverse);
    for (struct pf_slice rest = sort_list(&profile->options), name;
         take_sort_name(&rest, &name, &falls);) {
        struct pf_field field;
        struct column column;
        pf_field_init(&field, name);
        if (pf_has_key(keys, field.name) || (profile->has_devices && pf_slice_is(name, PF_ON)))
            pf_order_add(&profile->order, name, falls != reverse);
        else if (parse_column(name, &column))
            pf_order_add(&profile->order, add_column(profile, column), !reverse);
        else if (has_column(profile, column.name))
            pf_order_add(&profile->order, column.name, !reverse);
        else
            pf_misuse("cannot sort by '%s': it is neither a statistic nor a key", field.name);
        pf_field_release(&field);
    }
    for (size_t i = 0; i < keys->count; i++)
        pf_order_add(&profile->order, pf_slice_of(keys->items[i].name), false);
    if (profile->has_devices)
        pf_order_add(&profile->order, pf_slice_of(PF_ON), false);
    profile->order.top = profile->options.top;
}

static const struct pf_schema *make_schema(struct profile *profile, const char *hidden)
{
    const struct pf_fields *keys = &profile->reducer->keys;
    struct pf_buffer names = {0};
    for (size_t i = 0; i < profile->columns.count; i++)
        pf_append_format(&names, "%.*s,", PF_SHOW(profile->columns.items[i].name));
    pf_append_string(&names, profile->has_devices ? PF_ON "," : "");
    for (size_t i = 0; i < keys->count; i++) {
        if (has_column(profile, pf_slice_of(keys->items[i].name)))
            pf_misuse("%s would be both a key and a statistic; leave it out with --stats",
                      keys->items[i].name);
        pf_append_format(&names, "%s%s", i ? "," : "", keys->items[i].name);
    }
    pf_append_string(&names, hidden);
    const struct pf_schema *schema = pf_pool_columns(profile->pool, pf_buffer_string(&names));
    free(names.bytes);
    return schema;
}

/* Fills the columns of the current reducer, and leaves the others missing. */
static void report(const struct profile *profile, const struct pf_stats *figures,
                   struct pf_value *values)
{
    for (size_t i = 0; i < profile->columns.count; i++) {
        const struct column *column = &profile->columns.items[i];
        values[i] = pf_none();
        if (column->reducer == profile->reducer)
            pf_stats_report(figures, column->statistic, column->percent, &values[i]);
    }
}

/* Puts a row whose statistics are filled. */
static void put_row(struct profile *profile, const struct pf_value *keys, unsigned flags)
{
    struct pf_value *value = profile->values + profile->columns.count;
    if (profile->has_devices)
        *value++ = pf_text(pf_where_run(profile->pool, flags));
    memcpy(value, keys, profile->reducer->keys.count * sizeof *keys);
    struct pf_record row = pf_row(profile->schema, profile->values);
    pf_put(profile->ordering, &row);
    profile->rows++;
}

static void put_group(void *context, const struct pf_group *group)
{
    struct profile *profile = context;
    report(profile, &group->figures, profile->values);
    if (profile->options.is_saved) {
        if (pf_pool_size(profile->figures) > FIGURES_POOL_SIZE)
            pf_pool_clear(profile->figures);
        profile->digits.size = 0;
        pf_append_figures(&profile->digits, &group->figures);
        profile->values[profile->schema->count - 1] =
            pf_text(pf_pool_text(profile->figures, pf_buffer_slice(&profile->digits)));
    }
    put_row(profile, group->keys, group->figures.flags);
}

static void collate_group(void *context, const struct pf_group *group)
{
    struct profile *profile = context;
    size_t key_count = profile->reducer->keys.count;
    memcpy(profile->values, group->keys, key_count * sizeof *group->keys);
    profile->values[key_count] =
        pf_integer(profile->has_devices ? group->figures.flags & PF_ON_DEVICE : 0);
    report(profile, &group->figures, profile->values + key_count + 1);
    pf_collator_add(profile->collator, profile->values);
}

/* Each member has the columns of one value. */
static void put_joined(void *context, const struct pf_value *keys, const struct pf_value *members,
                       size_t count)
{
    struct profile *profile = context;
    size_t width = profile->columns.count;
    for (size_t i = 0; i < width; i++) {
        bool is_count = profile->columns.items[i].statistic == PF_STAT_COUNT;
        profile->values[i] = is_count ? pf_integer(0) : pf_none();
        for (size_t member = 0; member < count; member++)
            if (members[member * width + i].type != PF_NONE)
                profile->values[i] = members[member * width + i];
    }
    bool is_on_device = keys[profile->reducer->keys.count].integer;
    put_row(profile, keys, is_on_device ? profile->places & ~(unsigned)PF_ON_HOST : PF_ON_HOST);
}

static void join_values(struct profile *profile)
{
    profile->collator = pf_collator_new(profile->reducer->keys.count + 1, profile->columns.count,
                                        profile->spill, put_joined, profile);
    for (size_t i = 0; i < profile->reducers.count; i++) {
        profile->reducer = profile->reducers.items[i];
        pf_groups_drain(profile->reducer->groups, collate_group, profile);
    }
    pf_collator_close(profile->collator);
}

static void label_row(struct pf_consumer *consumer, const struct pf_record *row)
{
    struct labeller *labeller = (struct labeller *)consumer;
    memcpy(labeller->values, row->values, row->schema->count * sizeof *row->values);
    struct pf_record labelled = pf_row(labeller->schema, labeller->values);
    pf_put(labeller->out, &labelled);
}

static void set_labels(struct profile *profile, const char *stats)
{
    const struct pf_reducer *reducer = profile->reducer;
    size_t top = profile->options.top;
    const char *labels[PF_SAVED_LABEL_COUNT] = {
        [PF_SAVED_BY] = reducer->by,
        [PF_SAVED_VALUE] = reducer->value,
        [PF_SAVED_STATS] = stats,
        [PF_SAVED_SELF_FLAW] = reducer->lacks_self ? "not nested" : NULL,
        [PF_SAVED_TOTAL_FLAW] = reducer->total_flaw,
        [PF_SAVED_TRIMMED] = top && profile->rows > top ? "--top" : NULL,
    };
    for (size_t i = 0; i < PF_SAVED_LABEL_COUNT; i++)
        profile->values[profile->schema->count + i] =
            pf_text(pf_pool_string(profile->pool, labels[i] ? labels[i] : ""));
}

static void put_rows(struct profile *profile)
{
    bool is_saved = profile->options.is_saved;
    const char *stats = profile->options.stats;
    for (size_t i = 0; i < profile->reducers.count; i++) {
        profile->reducer = profile->reducers.items[i];
        stats = stats ? stats : profile->reducer->saved_stats;
        choose_columns(profile, stats);
    }
    profile->reducer = profile->reducers.items[0];
    choose_order(profile);
    profile->schema = make_schema(profile, is_saved ? "," PF_SAVED_FIGURES : "");
    profile->values =
        pf_allocate(profile->schema->count + PF_SAVED_LABEL_COUNT, sizeof(struct pf_value));
    struct labeller labeller = {{.put = label_row, .close = NULL},
                                profile->out,
                                make_schema(profile, "," PF_SAVED_FIGURES "," PF_SAVED_LABELS),
                                profile->values};
    profile->ordering = pf_ordering_open(&profile->order, profile->spill,
                                         is_saved ? &labeller.consumer : profile->out);
    if (profile->reducers.count > 1)
        join_values(profile);
    else
        pf_groups_drain(profile->reducer->groups, put_group, profile);
    set_labels(profile, stats);
    pf_close(profile->ordering);
}

/* One step of each rank tells a later pf-imbalance of the ranks that ran nothing. */
static void save_step(struct profile *profile, const struct pf_record *record)
{
    struct pf_step step;
    if (!pf_read_step(record, &step) || record->track->rank == profile->step_rank)
        return;
    profile->step_rank = record->track->rank;
    pf_put_hidden_meta(profile->out, record);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct profile *profile = (struct profile *)consumer;
    if (record->kind == PF_META && profile->options.is_saved)
        save_step(profile, record);
    for (size_t i = 0; i < profile->reducers.count; i++)
        pf_put(&profile->reducers.items[i]->consumer, record);
}

/* Keeps the reducers that had something to measure. */
static void finish_reducers(struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->reducers.count; i++) {
        struct pf_reducer *reducer = profile->reducers.items[i];
        /* A shard may hold nothing but tables. */
        reducer->has_bare_rows &= !profile->options.is_saved;
        if (!pf_reducer_finish(reducer)) {
            pf_close(&reducer->consumer);
            continue;
        }
        profile->has_devices |= reducer->has_devices;
        profile->places |= reducer->places;
        profile->reducers.items[kept++] = reducer;
        if (strcmp(reducer->by, profile->reducers.items[0]->by) != 0)
            pf_misuse("several values of a saved profile need --by");
    }
    profile->reducers.count = kept;
}

static void close_profile(struct pf_consumer *consumer)
{
    struct profile *profile = (struct profile *)consumer;
    finish_reducers(profile);
    if (profile->reducers.count)
        put_rows(profile);
    for (size_t i = 0; i < profile->reducers.count; i++)
        pf_close(&profile->reducers.items[i]->consumer);
    free(profile->reducers.items);
    pf_order_release(&profile->order);
    pf_pool_free(profile->pool);
    pf_pool_free(profile->figures);
    free(profile->columns.items);
    free(profile->values);
    free(profile->digits.bytes);
    free(profile);
}

struct pf_consumer *pf_profile_open(const struct pf_profile_options *options, struct pf_spill spill,
                                    struct pf_consumer *out)
{
    size_t count = PF_MAX(options->value_count, 1);
    struct profile *profile = PF_NEW(struct profile);
    *profile = (struct profile){.relay.consumer = {.put = put, .close = close_profile},
                                .out = out,
                                .options = *options,
                                .spill = pf_spill_share(spill, count > 1 ? 4 : 2),
                                .step_rank = -1,
                                .pool = pf_pool_new(),
                                .figures = pf_pool_new()};
    profile->options.is_saved &= count == 1;
    struct pf_grouping grouping = options->grouping;
    grouping.separates_devices = !grouping.by;
    grouping.counts_waits = profile->options.is_saved; /* for pf-imbalance */
    grouping.wants_spread = needs_spread(&profile->options);
    for (size_t i = 0; i < count; i++) {
        grouping.value = options->value_count ? options->values[i] : grouping.value;
        if (count > 1 && strchr(grouping.value, ','))
            pf_misuse("--value takes one field each time, not '%s'", grouping.value);
        PF_PUSH(profile->reducers) = pf_reducer_new(grouping, pf_spill_share(spill, 2 * count));
    }
    if (count == 1)
        pf_relay_batches(&profile->relay, &profile->reducers.items[0]->consumer);
    return &profile->relay.consumer;
}
