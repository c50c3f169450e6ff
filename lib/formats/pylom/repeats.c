/* Reports are grouped into series that may be running totals of the same timers. Within one, each
 * is compared with those before it, timer by timer. docs/timers.md gives the rules. */
#include "formats/pylom/repeats.h"

/* Of two rows, not counting those that lead to a replacement. Stated in docs/limits.md. */
enum { COMPARISON_LIMIT = 20000000 };

typedef PF_LIST(struct pf_cr_report *) report_list;

/* Reports that may be running totals of the same timers: those of one period, or else of one tag
 * and one mpi size. */
struct series {
    report_list reports; /* that were not replaced */
    pf_int least_calls;
    uint64_t doubt_line; /* of a report that may or may not repeat an earlier one */
};

struct search {
    const struct pf_import *import;
    struct pf_pool *keys, *rows_seen;
    struct pf_index fingerprints;
    struct series *series;
    int64_t comparisons;
};

struct total {
    pf_int calls, time;
    uint64_t fingerprint;
};

static struct total total_of(const struct pf_cr_report *report)
{
    struct total total = {0};
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct pf_cr_row *row = &report->rows.items[i];
        total.calls += row->tally.count;
        total.time += row->tally.count ? row->tally.sum : 0;
        total.fingerprint += pf_hash_mix(
            pf_hash_mix(row->name->atom.hash, (uint64_t)row->tally.max), (uint64_t)row->tally.sum);
    }
    return total;
}

/* Whether two times are equal to the seven digits that are printed. */
static bool agree(pf_int a, pf_int b)
{
    return (PF_MAX(a, b) - PF_MIN(a, b)) * 500000 <= PF_MAX(a, b);
}

/* pyLOM merges a least time of 0 from a rank on which the timer still ran, so 0 proves nothing. */
static bool may_contain(const struct pf_cr_tally *whole, const struct pf_cr_tally *part)
{
    if (whole->count < part->count || whole->max < part->max ||
        (part->min && whole->min > part->min))
        return false;
    return whole->count == part->count ? agree(whole->sum, part->sum) : whole->sum >= part->sum;
}

static bool has_six_digits(int64_t time)
{
    while (time && time % 10 == 0)
        time /= 10;
    return time >= 100000;
}

/* Equal tmin or tmax suggest that two tallies hold the same call, unless they are round numbers or
 * ticks of a coarse clock. Returns how many of the two do. */
static int shared_calls(const struct pf_cr_tally *a, const struct pf_cr_tally *b)
{
    return (a->max == b->max && has_six_digits(a->max)) +
           (a->min == b->min && a->min != a->max && has_six_digits(a->min));
}

enum overlap { DISJOINT, POSSIBLE, CERTAIN };

/* Whether `whole` has the calls of `part`. Among thousands of ranks one call may match by chance,
 * so it takes two. */
static enum overlap overlap_of(struct search *search, const struct pf_cr_report *whole,
                               const struct pf_cr_report *part)
{
    bool has_common_row = false;
    int64_t shared = 0;
    for (size_t i = 0; i < part->rows.count; i++) {
        const struct pf_cr_tally *before = &part->rows.items[i].tally;
        const struct pf_cr_tally *after = pf_cr_find(whole, part->rows.items[i].name);
        if (++search->comparisons > COMPARISON_LIMIT)
            pf_fail(
                "%s: it has too many timer reports to compare; if none repeats another's calls, "
                "pass --reports add",
                search->import->facts.file);
        if (!before->count || (!after && (whole->may_lack_rows || whole->is_mixed)))
            continue;
        if (!after || !may_contain(after, before))
            return DISJOINT;
        has_common_row = true;
        shared += shared_calls(after, before);
    }
    if (shared >= 2 && !whole->is_mixed && !part->is_mixed)
        return CERTAIN;
    return has_common_row ? POSSIBLE : DISJOINT;
}

static void replace(struct search *search, struct pf_cr_report *part,
                    const struct pf_cr_report *whole)
{
    for (size_t i = 0; i < part->rows.count; i++)
        if (pf_cr_find(whole, part->rows.items[i].name))
            part->rows.items[i].tally.count = 0;
    search->comparisons -= (int64_t)part->rows.count;
}

static _Noreturn void ask(const struct search *search, uint64_t line, const char *doubt,
                          const char *if_so)
{
    pf_fail("%s: line %llu: %s; pass --reports last to count only %s, or --reports add if the "
            "reports are of different ranks or runs, or the timers were reset",
            search->import->facts.file, (unsigned long long)line, doubt, if_so);
}

static const struct pf_text *key_of(struct search *search, const struct pf_cr_report *report)
{
    int64_t key[] = {report->ranks, report->rank,
                     report->period ? (int64_t)report->period->atom.hash : 0};
    return pf_pool_text(search->keys, (struct pf_slice){(const char *)key, sizeof key});
}

/* Drops the rows that a later report of the series has too. Call it from the last report to the
 * first. */
static void keep_last_rows(struct search *search, struct pf_cr_report *report)
{
    struct pf_pool *seen = search->rows_seen;
    const struct pf_path *series = pf_pool_path(seen, NULL, key_of(search, report));
    for (size_t i = 0; i < report->rows.count; i++) {
        size_t known = seen->atoms[PF_ATOM_PATH].count;
        pf_pool_path(seen, series, report->rows.items[i].name);
        if (seen->atoms[PF_ATOM_PATH].count == known)
            report->rows.items[i].tally.count = 0;
    }
}

/* A running total has more calls than an earlier report, or is the same. So ranks that make equally
 * many calls need no comparing. */
static bool may_continue(struct search *search, struct series *series,
                         const struct pf_cr_report *report)
{
    struct total total = total_of(report);
    struct pf_probe probe = pf_probe(&search->fingerprints, total.fingerprint);
    bool was_seen = pf_probe_next(&probe);
    if (!was_seen)
        pf_index_add(&search->fingerprints, total.fingerprint, 0);
    if (!series->least_calls || total.calls < series->least_calls)
        series->least_calls = total.calls;
    return was_seen || total.calls > series->least_calls || report->may_lack_rows ||
           report->is_mixed;
}

static void join_series(struct search *search, struct pf_cr_report *report)
{
    struct series *series =
        &search->series[pf_pool_number(search->keys, &key_of(search, report)->atom)];
    if (!series->doubt_line && may_continue(search, series, report)) {
        size_t kept = 0;
        for (size_t i = 0; i < series->reports.count; i++) {
            struct pf_cr_report *earlier = series->reports.items[i];
            enum overlap overlap = overlap_of(search, report, earlier);
            if (overlap == POSSIBLE)
                series->doubt_line = report->line;
            if (overlap == CERTAIN)
                replace(search, earlier, report);
            if (overlap != CERTAIN || total_of(earlier).calls)
                series->reports.items[kept++] = earlier;
        }
        series->reports.count = kept;
    }
    PF_PUSH(series->reports) = report;
}

/* Replaces the reports of single processes that a merged one holds. They may come after it in the
 * log, since a launcher forwards each rank's output in its own time. */
static void drop_parts(struct search *search, const struct pf_cr_report *merged,
                       const report_list *singles, bool needs_proof)
{
    struct total whole = total_of(merged), parts = {0};
    for (size_t i = 0; i < singles->count; i++) {
        if (overlap_of(search, merged, singles->items[i]) == DISJOINT)
            continue;
        struct total part = total_of(singles->items[i]);
        parts.calls += part.calls;
        parts.time += part.time;
        replace(search, singles->items[i], merged);
    }
    if (needs_proof && parts.calls &&
        (parts.calls != whole.calls || !agree(parts.time, whole.time)))
        ask(search, merged->line,
            "this merged report may hold the calls of a single process's report", "the merged one");
}

static void drop_merged_ranks(struct search *search, struct pf_cr_reports *all, bool needs_proof)
{
    struct pf_cr_report *reports = all->items;
    report_list singles = {0};
    for (size_t i = 0; i < all->count; i++)
        if (!reports[i].ranks && total_of(&reports[i]).calls)
            PF_PUSH(singles) = &reports[i];
    for (size_t i = 0; i < all->count; i++)
        if (reports[i].ranks && total_of(&reports[i]).calls)
            drop_parts(search, &reports[i], &singles, needs_proof);
    free(singles.items);
}

static void close_series(const struct search *search, struct series *series)
{
    for (size_t i = 0; i < series->reports.count && series->doubt_line; i++)
        if (total_of(series->reports.items[i]).calls)
            ask(search, series->doubt_line,
                "this timer report may be the running total of an earlier one", "the last");
    free(series->reports.items);
}

void pf_cr_drop_repeats(struct pf_cr_reports *all, const struct pf_import *import)
{
    struct pf_cr_report *reports = all->items;
    size_t count = all->count;
    const char *choice = import->options->reports;
    bool keeps_last = choice && strcmp(choice, "last") == 0;
    struct search search = {import, pf_pool_new(), pf_pool_new(),
                            .series = pf_allocate(count + 1, sizeof *search.series)};
    for (size_t i = count; i--;) {
        /* Where reports were printed at once, a row may follow another report's period line. */
        if (all->has_mixed_report && all->repeats_period)
            reports[i].period = NULL;
        if (reports[i].period ? all->repeats_period : keeps_last)
            keep_last_rows(&search, &reports[i]);
    }
    for (size_t i = 0; i < count && !choice; i++)
        if (!reports[i].period)
            join_series(&search, &reports[i]);
    if (!choice || keeps_last)
        drop_merged_ranks(&search, all, !choice);
    for (size_t i = 0; i < count; i++)
        close_series(&search, &search.series[i]);
    free(search.series);
    free(search.fingerprints.slots);
    pf_pool_free(search.keys);
    pf_pool_free(search.rows_seen);
}
