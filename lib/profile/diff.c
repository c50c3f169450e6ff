#include "profile/diff.h"

#include <math.h>

#include "profile/amount.h"
#include "profile/collate.h"
#include "profile/ranking.h"

#define FIGURES "old,new,change,percent,old_count,new_count,count_change,status,.size"
enum { OLD, NEW, CHANGE, PERCENT, OLD_COUNT, NEW_COUNT, COUNT_CHANGE, STATUS, SIZE };

/* What is collated for a group of one run. */
enum { SIDE, AMOUNT, COUNT, MEMBER_SIZE };

struct diff {
    struct pf_diff_options options;
    size_t key_count;
    enum pf_statistic statistic;
    int side;
    struct pf_value *values;
    struct pf_collator *collator;
    struct pf_ranking *ranking;
    struct pf_pool *pool;
    double largest_old;

    int64_t over_limit;
    struct pf_value worst_change;
    struct pf_buffer worst;
};

static void collate(void *context, const struct pf_group *group)
{
    struct diff *diff = context;
    struct pf_value *member = diff->values + diff->key_count;
    memcpy(diff->values, group->keys, diff->key_count * sizeof *member);
    member[SIDE] = pf_integer(diff->side);
    member[AMOUNT] = pf_stats_get(&group->figures, diff->statistic);
    member[COUNT] = pf_integer(group->figures.count);
    if (member[AMOUNT].type == PF_NONE)
        return;
    if (diff->side == OLD)
        diff->largest_old = fmax(diff->largest_old, fabs(pf_to_real(member[AMOUNT])));
    pf_collator_add(diff->collator, diff->values);
}

static void check_growth(struct diff *diff, const struct pf_value *row, const struct pf_value *keys)
{
    double old = fabs(pf_to_real(row[OLD])), change = pf_to_real(row[CHANGE]);
    double limit = diff->options.growth_limit, base = old != 0 ? old : diff->largest_old;
    if (limit < 0 || change <= 0 || (base != 0 && change / base <= limit))
        return;
    if (diff->over_limit++ && pf_amount_compare(row[CHANGE], diff->worst_change) <= 0)
        return;
    diff->worst_change = row[CHANGE];
    diff->worst.size = 0;
    for (size_t i = 0; i < diff->key_count; i++) {
        pf_append_string(&diff->worst, i ? ", " : "");
        pf_append_value(&diff->worst, keys[i]);
    }
}

static void put_row(void *context, const struct pf_value *keys, const struct pf_value *members,
                    size_t count)
{
    struct diff *diff = context;
    struct pf_value *row = diff->ranking->figures, zero = pf_amount_zero(members[AMOUNT]);
    row[OLD] = row[NEW] = zero;
    row[OLD_COUNT] = row[NEW_COUNT] = pf_integer(0);
    for (size_t i = 0; i < count; i++) {
        const struct pf_value *member = members + i * MEMBER_SIZE;
        row[OLD + member[SIDE].integer] = member[AMOUNT];
        row[OLD_COUNT + member[SIDE].integer] = member[COUNT];
    }
    row[CHANGE] = pf_amount_subtract(row[NEW], row[OLD]);
    row[COUNT_CHANGE] = pf_amount_subtract(row[NEW_COUNT], row[OLD_COUNT]);
    int sign = pf_amount_compare(row[NEW], row[OLD]);
    row[SIZE] = pf_amount_step(zero, sign, row[CHANGE]);
    if (diff->options.least_change && row[SIZE].type != PF_TIME)
        pf_misuse("--ignore-under is for times, and the value is a plain number");
    if (diff->options.least_change && row[SIZE].integer < diff->options.least_change)
        return;

    double old = fabs(pf_to_real(row[OLD]));
    row[PERCENT] =
        old != 0 ? pf_real(round(10000 * pf_to_real(row[CHANGE]) / old) / 100 + 0.0) : pf_none();
    static const char *const moved[] = {"shrank", "same", "grew"};
    static const char *const alone[] = {[OLD] = "vanished", [NEW] = "appeared"};
    const char *status = count == 1 ? alone[members[SIDE].integer] : moved[sign + 1];
    row[STATUS] = pf_text(pf_pool_string(diff->pool, status));
    check_growth(diff, row, keys);
    pf_ranking_put(diff->ranking, keys);
}

/* If either run knows only sums, both are compared by their sums. */
static enum pf_statistic statistic_of(const struct pf_reducer *side, const struct pf_reducer *other)
{
    enum pf_statistic own = pf_reducer_total(side);
    return own == PF_STAT_TOTAL ? pf_reducer_total(other) : own;
}

/* Times add up over files, so missing ones look like a gain, and hide a loss. */
static void check_files(int64_t old, int64_t new, struct pf_diff_options options)
{
    if (old == new || !old || !new)
        return;
    if (options.growth_limit >= 0 && !options.allows_partial)
        pf_fail(
            "OLD was made from %lld file%s and NEW from %lld, so --fail-over cannot judge their "
            "totals; read the same files of each run, or add --partial",
            (long long)old, pf_plural(old), (long long)new);
    pf_note("OLD was made from %lld file%s and NEW from %lld; each total is over all of them",
            (long long)old, pf_plural(old), (long long)new);
}

bool pf_diff(struct pf_reducer *old, struct pf_reducer *new, struct pf_diff_options options,
             struct pf_spill spill, struct pf_consumer *out)
{
    if (old->has_times != new->has_times)
        pf_fail("%s is a time in one input and a plain number in the other; give it a unit with "
                "pf-where --set",
                old->value);
    check_files(old->files, new->files, options);
    struct pf_ranking_layout layout = {FIGURES, ".size", old->keys.items, old->keys.count,
                                       options.top};
    spill = pf_spill_share(spill, 2);
    struct diff diff = {
        .options = options,
        .key_count = layout.key_count,
        .values = pf_allocate(layout.key_count + MEMBER_SIZE, sizeof(struct pf_value)),
        .ranking = pf_ranking_new(layout, spill, out),
        .pool = pf_pool_new(),
    };
    diff.collator = pf_collator_new(diff.key_count, MEMBER_SIZE, spill, put_row, &diff);
    struct pf_reducer *sides[] = {[OLD] = old, [NEW] = new};
    for (diff.side = OLD; diff.side <= NEW; diff.side++) {
        diff.statistic = statistic_of(sides[diff.side], sides[!diff.side]);
        pf_groups_drain(sides[diff.side]->groups, collate, &diff);
    }
    if (!pf_reducer_note_flaw(old))
        pf_reducer_note_flaw(new);
    pf_collator_close(diff.collator);
    pf_ranking_close(diff.ranking);
    if (diff.over_limit)
        pf_note("%lld group%s grew by more than %g%%, most of all %.*s", (long long)diff.over_limit,
                pf_plural(diff.over_limit), 100 * options.growth_limit,
                PF_SHOW(pf_buffer_slice(&diff.worst)));
    pf_pool_free(diff.pool);
    free(diff.values);
    free(diff.worst.bytes);
    return diff.over_limit;
}
