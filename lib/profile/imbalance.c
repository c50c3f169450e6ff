#include "profile/imbalance.h"

#include <math.h>

#include "profile/amount.h"
#include "profile/collate.h"
#include "profile/ranking.h"
#include "record/hidden_meta.h"
#include "record/step.h"

enum { MIN, MEDIAN, MEAN, MAX, RATIO, SAVING, SLOWEST };
enum { WORK, WHOLE, AMOUNTS }; /* a unit's amount without its waiting, and with it */
enum { FILE_LIMIT = 1 << 24, LEAST_FOR_UNITS = 16 << 20 };

struct imbalance {
    struct pf_consumer consumer, *out;
    struct pf_imbalance_options options;
    struct pf_spill spill;
    struct pf_buffer keys; /* those of `by`, and then those of `over` */
    struct pf_reducer *reducer;
    struct pf_fields over;
    size_t key_count;
    enum pf_builtin unit;  /* the field of `over`, if it has just one */
    bool is_unit_of_track; /* all fields of `over` are a track's */

    struct pf_groups *units; /* each counts the groups that it ran */
    struct pf_pool *pool, *step_tracks;
    PF_LIST(const struct pf_text *) files; /* by rank, where that is only a file's place */

    enum pf_statistic statistic;
    struct pf_collator *collator;
    struct pf_ranking *ranking;
    PF_LIST(struct pf_value) values;
    struct pf_arena arena;
    bool has_waits;
};

static struct pf_group *add_unit(struct imbalance *imbalance, const struct pf_value *unit)
{
    if (pf_groups_are_full(imbalance->units))
        pf_fail("%s has more values than fit in memory; raise --mem", imbalance->options.over);
    return pf_groups_find(imbalance->units, unit);
}

static void name_file(struct imbalance *imbalance, int64_t place, const char *file)
{
    if ((uint64_t)place > FILE_LIMIT)
        return;
    while (imbalance->files.count <= (size_t)place)
        PF_PUSH(imbalance->files) = NULL;
    imbalance->files.items[place] = pf_pool_string(imbalance->pool, file);
}

/* A trace stands for a rank or a file, though it has no spans or a filter has left none. A file of
 * another format may hold many ranks, or none. */
static void find_unit(struct imbalance *imbalance, const struct pf_record *record)
{
    struct pf_file_facts facts;
    bool is_rank = imbalance->unit == PF_FIELD_RANK;
    if (is_rank && record->kind == PF_TALLY && record->track->rank_is_place)
        name_file(imbalance, record->track->rank, record->track->file->bytes);
    if (!pf_read_file_mark(record, &facts) || facts.holds != PF_HOLDS_CALLS)
        return;
    struct pf_value unit = is_rank ? pf_integer(facts.rank) : pf_record_get(record, "file");
    add_unit(imbalance, &unit);
    if (is_rank && facts.rank_is_place)
        name_file(imbalance, facts.rank, facts.file);
}

/* A step is stated for every thread, though it ran nothing. */
static void find_unit_of_step(struct imbalance *imbalance, const struct pf_record *record)
{
    struct pf_record meta = *record;
    struct pf_step step;
    if (record->kind == PF_MARK) {
        pf_pool_clear(imbalance->step_tracks);
        (void)pf_read_hidden_meta(record, imbalance->step_tracks, &meta);
    }
    if (!pf_read_step(&meta, &step))
        return;
    imbalance->values.count = 0;
    for (size_t i = 0; i < imbalance->over.count; i++)
        PF_PUSH(imbalance->values) = pf_builtin_get(imbalance->over.items[i].builtin, &meta);
    add_unit(imbalance, imbalance->values.items);
}

static struct pf_value file_of(const struct imbalance *imbalance, struct pf_value rank)
{
    bool is_listed = rank.type == PF_INTEGER && (pf_uint)rank.integer < imbalance->files.count;
    const struct pf_text *file = is_listed ? imbalance->files.items[rank.integer] : NULL;
    return file ? pf_text(file) : pf_none();
}

static void collate(void *context, const struct pf_group *group)
{
    struct imbalance *imbalance = context;
    add_unit(imbalance, group->keys + imbalance->key_count)->figures.count++;
    imbalance->values.count = 0;
    for (size_t i = 0; i < imbalance->key_count; i++)
        PF_PUSH(imbalance->values) = group->keys[i];
    unsigned place = group->figures.flags & (PF_ON_DEVICE | PF_DEVICE_COMM);
    PF_PUSH(imbalance->values) = pf_integer(imbalance->reducer->has_devices ? place : 0);
    for (size_t i = 0; i < imbalance->over.count; i++)
        PF_PUSH(imbalance->values) = group->keys[imbalance->key_count + i];
    struct pf_value whole = pf_stats_get(&group->figures, imbalance->statistic), work = whole;
    if (group->figures.waiting && whole.type == PF_TIME && !imbalance->options.grouping.value)
        work = pf_time(PF_MAX(whole.integer - group->figures.waiting, 0));
    PF_PUSH(imbalance->values) = work;
    PF_PUSH(imbalance->values) = whole;
    if (whole.type != PF_NONE)
        pf_collator_add(imbalance->collator, imbalance->values.items);
}

static int compare_amounts(const void *a, const void *b)
{
    return pf_amount_compare(*(const struct pf_value *)a, *(const struct pf_value *)b);
}

/* The amount at `place` among all units, of which those without one have zero. */
static struct pf_value amount_at(const struct imbalance *imbalance, size_t place)
{
    const struct pf_value *sorted = imbalance->values.items;
    size_t count = imbalance->values.count, zeros = imbalance->units->list.count - count;
    if (place < count && pf_to_real(sorted[place]) < 0)
        return sorted[place];
    if (place >= zeros && pf_to_real(sorted[place - zeros]) >= 0)
        return sorted[place - zeros];
    return pf_amount_zero(sorted[0]);
}

static struct pf_value mean_of(struct imbalance *imbalance, const struct pf_value *amounts,
                               size_t count, size_t divisor)
{
    struct pf_stats figures = PF_NO_FIGURES;
    pf_arena_clear(&imbalance->arena);
    for (size_t i = 0; i < count; i++)
        pf_stats_add(&figures, amounts[i], &imbalance->arena);
    figures.count = (int64_t)divisor;
    return pf_stats_get(&figures, PF_STAT_MEAN);
}

static bool only_waits(struct imbalance *imbalance, const struct pf_value *members, size_t count)
{
    size_t size = imbalance->over.count;
    bool works = false, waits = false;
    for (const struct pf_value *amounts = members + size; count--; amounts += size + AMOUNTS) {
        works |= pf_to_real(amounts[WORK]) != 0;
        waits |= pf_amount_compare(amounts[WORK], amounts[WHOLE]) != 0;
    }
    imbalance->has_waits |= waits;
    return waits && !works;
}

static void put_row(void *context, const struct pf_value *keys, const struct pf_value *members,
                    size_t count)
{
    struct imbalance *imbalance = context;
    size_t size = imbalance->over.count, units = imbalance->units->list.count;
    bool is_wait = only_waits(imbalance, members, count);
    size_t amount = size + (is_wait ? WHOLE : WORK);
    const struct pf_value *slowest = members;
    double sum = 0;
    imbalance->values.count = 0;
    for (const struct pf_value *member = members; count--; member += size + AMOUNTS) {
        PF_PUSH(imbalance->values) = member[amount];
        sum += pf_to_real(member[amount]);
        if (pf_amount_compare(member[amount], slowest[amount]) > 0)
            slowest = member;
    }
    qsort(imbalance->values.items, imbalance->values.count, sizeof *members, compare_amounts);

    struct pf_value *row = imbalance->ranking->figures;
    struct pf_value middle[] = {amount_at(imbalance, (units - 1) / 2),
                                amount_at(imbalance, units / 2)};
    row[MIN] = amount_at(imbalance, 0);
    row[MEDIAN] = mean_of(imbalance, middle, 2, 2);
    row[MEAN] = mean_of(imbalance, imbalance->values.items, imbalance->values.count, units);
    row[MAX] = amount_at(imbalance, units - 1);
    double mean = sum / (double)units; /* not rounded to nanoseconds */
    row[RATIO] = mean > 0 ? pf_real(round(1000 * pf_to_real(row[MAX]) / mean) / 1000) : pf_none();
    row[SAVING] = pf_amount_subtract(row[MAX], row[MEAN]);
    for (size_t i = 0; i < size; i++)
        row[SLOWEST + i] = pf_amount_compare(slowest[amount], row[MAX]) ? pf_none() : slowest[i];
    unsigned place = (unsigned)keys[imbalance->key_count].integer;
    /* The rank that waited the most is not the slow one. */
    if ((is_wait || (place & PF_DEVICE_COMM && row[MAX].type == PF_TIME)) && units > 1) {
        imbalance->has_waits = true;
        for (size_t i = SAVING; i < SLOWEST + size; i++)
            row[i] = pf_none();
    }
    struct pf_value *extra = &row[SLOWEST + size];
    if (imbalance->files.count)
        *extra++ = file_of(imbalance, row[SLOWEST]);
    if (imbalance->reducer->has_devices)
        *extra = pf_text(pf_pool_string(imbalance->pool, place & PF_ON_DEVICE ? "GPU" : "host"));
    pf_ranking_put(imbalance->ranking, keys);
}

static void note_units(const struct imbalance *imbalance)
{
    int64_t idle = 0;
    for (size_t i = 0; i < imbalance->units->list.count; i++)
        idle += !imbalance->units->list.items[i]->figures.count;
    if (idle)
        pf_note("%lld of %zu %ss count as zero throughout; to leave one out, do not read its file",
                (long long)idle, imbalance->units->list.count, imbalance->options.over);
    if (imbalance->has_waits && imbalance->units->list.count > 1)
        pf_note("%s; pf-skew finds the rank that the others wait for",
                imbalance->options.grouping.value
                    ? "communication kernels wait, so they come last, but with --value host calls "
                      "that wait look slow"
                    : "calls that wait for a rank or a GPU come last, and their callers' times "
                      "leave them out");
    if (imbalance->units->list.count == 1)
        pf_note("there is only one %s, so nothing is out of balance; --over names another unit",
                imbalance->options.over);
}

static void put_rows(struct imbalance *imbalance)
{
    const struct pf_fields *keys = &imbalance->reducer->keys;
    struct pf_buffer figures = {0};
    pf_append_string(&figures, "min,median,mean,max,imbalance,saving");
    for (size_t i = imbalance->key_count; i < keys->count; i++)
        pf_append_format(&figures, ",slowest_%s", keys->items[i].name);
    pf_append_string(&figures, imbalance->files.count ? ",slowest_file" : "");
    pf_append_string(&figures, imbalance->reducer->has_devices ? "," PF_ON : "");
    struct pf_ranking_layout layout = {pf_buffer_string(&figures), "saving", keys->items,
                                       imbalance->key_count, imbalance->options.top};
    imbalance->ranking = pf_ranking_new(layout, imbalance->spill, imbalance->out);
    free(figures.bytes);

    imbalance->statistic = pf_reducer_total(imbalance->reducer);
    pf_reducer_note_flaw(imbalance->reducer);
    /* A key ends with where it ran, and a member with its amounts. */
    imbalance->collator = pf_collator_new(imbalance->key_count + 1, imbalance->over.count + AMOUNTS,
                                          imbalance->spill, put_row, imbalance);
    pf_groups_drain(imbalance->reducer->groups, collate, imbalance);
    pf_collator_close(imbalance->collator);
    if (!imbalance->options.grouping.is_quiet)
        note_units(imbalance);
    pf_ranking_close(imbalance->ranking);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct imbalance *imbalance = (struct imbalance *)consumer;
    if (record->kind != PF_SPAN &&
        (imbalance->unit == PF_FIELD_RANK || imbalance->unit == PF_FIELD_FILE))
        find_unit(imbalance, record);
    if (record->kind != PF_SPAN && imbalance->is_unit_of_track)
        find_unit_of_step(imbalance, record);
    pf_put(&imbalance->reducer->consumer, record);
}

static void close_imbalance(struct pf_consumer *consumer)
{
    struct imbalance *imbalance = (struct imbalance *)consumer;
    if (pf_reducer_finish(imbalance->reducer))
        put_rows(imbalance);
    pf_close(&imbalance->reducer->consumer);
    pf_groups_free(imbalance->units);
    pf_pool_free(imbalance->pool);
    pf_pool_free(imbalance->step_tracks);
    pf_fields_release(&imbalance->over);
    pf_arena_release(&imbalance->arena);
    free(imbalance->keys.bytes);
    free(imbalance->files.items);
    free(imbalance->values.items);
    free(imbalance);
}

static void choose_keys(struct imbalance *imbalance, const char *by, const char *over)
{
    struct pf_fields keys = pf_fields_parse(by), unit = pf_fields_parse(over);
    imbalance->is_unit_of_track = true;
    for (size_t i = 0; i < unit.count; i++) {
        if (pf_has_key(&keys, unit.items[i].name))
            pf_misuse("%s cannot be in both --by and --over", unit.items[i].name);
        imbalance->is_unit_of_track &= pf_is_of_track(&unit.items[i]);
    }
    imbalance->key_count = keys.count;
    imbalance->over = unit;
    imbalance->unit = unit.count == 1 ? unit.items[0].builtin : PF_FIELD_OTHER;
    pf_append_format(&imbalance->keys, "%s,%s", by, over);
    pf_fields_release(&keys);
}

struct pf_consumer *pf_imbalance_open(const struct pf_imbalance_options *options,
                                      struct pf_spill spill, struct pf_consumer *out)
{
    struct imbalance *imbalance = PF_NEW(struct imbalance);
    *imbalance = (struct imbalance){.consumer = {.put = put, .close = close_imbalance},
                                    .out = out,
                                    .options = *options,
                                    .spill = pf_spill_share(spill, 4),
                                    .pool = pf_pool_new(),
                                    .step_tracks = pf_pool_new()};
    struct pf_grouping grouping = options->grouping;
    imbalance->options.over = options->over ? options->over : "rank";
    choose_keys(imbalance, grouping.by ? grouping.by : "name", imbalance->options.over);
    grouping.only_adds = true;
    grouping.counts_waits = !grouping.value;
    grouping.separates_devices = grouping.merges_numbered = !grouping.by;
    grouping.by = pf_buffer_string(&imbalance->keys);
    imbalance->reducer = pf_reducer_new(grouping, imbalance->spill);
    spill.memory = PF_MAX(spill.memory, LEAST_FOR_UNITS);
    imbalance->units = pf_groups_new(imbalance->over.count, spill);
    return &imbalance->consumer;
}
