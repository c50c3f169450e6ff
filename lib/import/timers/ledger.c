#include "import/timers/ledger.h"

#include "model/tally.h"

/* With its place in the index, and room to grow. */
#define ROW_COST (2 * (sizeof(struct pf_cr_row) + 2 * sizeof(struct pf_index_slot)))

static const struct pf_cr_tally *find(const struct pf_cr_report *report, const struct pf_text *name)
{
    for (struct pf_probe probe = pf_probe(&report->index, name->atom.hash); pf_probe_next(&probe);)
        if (report->rows.items[probe.item].name == name)
            return &report->rows.items[probe.item].tally;
    return NULL;
}

bool pf_cr_add_row(struct pf_cr_ledger *ledger, struct pf_cr_report *report, struct pf_slice name,
                   struct pf_cr_tally tally)
{
    const struct pf_text *text = pf_pool_text(ledger->pool, name);
    if (find(report, text))
        return false;
    pf_index_add(&report->index, text->atom.hash, report->rows.count);
    PF_PUSH(report->rows) = (struct pf_cr_row){text, tally};
    report->lead = report->rows.items[0];
    ledger->size += ROW_COST;
    return true;
}

static void release(struct pf_cr_ledger *ledger, struct pf_cr_report *report)
{
    ledger->size -= report->rows.count * ROW_COST;
    free(report->rows.items);
    free(report->index.slots);
}

/* pyLOM merges a least time of 0 from a rank on which the timer still ran, so 0 proves nothing. */
static bool covers(const struct pf_cr_tally *whole, const struct pf_cr_tally *part)
{
    return whole && whole->count >= part->count && whole->sum >= part->sum &&
           whole->max >= part->max && (whole->min <= part->min || !part->min);
}

/* A launcher forwards each rank's output in its own time, so across writers order means nothing,
 * and only a merged report can hold another's calls. */
static bool may_include(const struct pf_cr_report *whole, const struct pf_cr_report *part,
                        bool is_later)
{
    return !whole->is_mixed && (whole->writer == part->writer ? is_later : whole->ranks > 0);
}

static bool includes(const struct pf_cr_report *whole, const struct pf_cr_report *part)
{
    for (size_t i = 0; i < part->rows.count; i++)
        if (!covers(find(whole, part->rows.items[i].name), &part->rows.items[i].tally))
            return false;
    return true;
}

/* What is left of a report can still be seen to carry on from an earlier one. */
static bool continues(const struct pf_cr_report *remnant, const struct pf_cr_report *earlier)
{
    bool has_grown = false;
    for (size_t i = 0; i < remnant->rows.count; i++) {
        const struct pf_cr_row *row = &remnant->rows.items[i];
        const struct pf_cr_tally *before = find(earlier, row->name);
        if (before && !covers(&row->tally, before))
            return false;
        has_grown |= before && row->tally.count > before->count;
    }
    return has_grown;
}

/* Leaves `earlier` the rows that `remnant` lacks. */
static void supersede_rows(struct pf_cr_ledger *ledger, const struct pf_cr_report *remnant,
                           struct pf_cr_report *earlier)
{
    struct pf_cr_report old = *earlier;
    earlier->rows = (__typeof__(earlier->rows)){0};
    earlier->index = (struct pf_index){0};
    for (size_t i = 0; i < old.rows.count; i++) {
        const struct pf_cr_row *row = &old.rows.items[i];
        if (!find(remnant, row->name))
            pf_cr_add_row(ledger, earlier, pf_text_slice(row->name), row->tally);
    }
    release(ledger, &old);
}

/* Times that have grown with no further call are not those of one process. */
static bool is_peer(const struct pf_cr_report *later, const struct pf_cr_report *earlier)
{
    for (size_t i = 0; i < earlier->rows.count && later->rank < 0; i++) {
        const struct pf_cr_row *row = &earlier->rows.items[i];
        const struct pf_cr_tally *tally = find(later, row->name);
        if (tally->count == row->tally.count && tally->sum != row->tally.sum)
            return true;
    }
    return false;
}

static void replace(struct pf_cr_ledger *ledger, struct pf_cr_report *whole,
                    struct pf_cr_report *part)
{
    if (whole->ranks)
        whole->parts += part->ranks ? 0 : 1 + part->parts;
    else
        whole->parts += part->parts + is_peer(whole, part);
    release(ledger, part);
}

void pf_cr_enter(struct pf_cr_ledger *ledger, struct pf_cr_report *report)
{
    bool stands = report->rows.count > 0;
    size_t kept = stands ? 0 : ledger->reports.count;
    const struct pf_text *lead_name = NULL;
    const struct pf_cr_tally *lead = NULL;
    for (size_t i = kept; i < ledger->reports.count; i++) {
        struct pf_cr_report *other = &ledger->reports.items[i];
        if (other->lead.name != lead_name)
            lead = find(report, lead_name = other->lead.name);
        bool may_replace = stands && may_include(report, other, true);
        if (may_replace && covers(lead, &other->lead.tally) && includes(report, other)) {
            replace(ledger, report, other);
            continue;
        }
        if (may_replace && report->may_lack_rows && continues(report, other))
            supersede_rows(ledger, report, other);
        else if (may_include(other, report, false) && includes(other, report))
            stands = false;
        if (kept++ != i)
            ledger->reports.items[kept - 1] = *other;
    }
    ledger->reports.count = kept;
    if (stands)
        PF_PUSH(ledger->reports) = *report;
    else
        release(ledger, report);
    *report = (struct pf_cr_report){
        .writer = report->writer, .rank = report->rank, .ranks = report->ranks};
}

static bool is_straggler(const struct pf_cr_report *report, const struct pf_cr_report *merged)
{
    return !report->ranks && report->rank < 0 && report->rows.count && includes(merged, report);
}

/* A launcher may forward a merged report before those of its ranks. Without tags, that shows only
 * if they make up its number. Returns how many may be such, and stay. */
static int64_t drop_stragglers(struct pf_cr_ledger *ledger, struct pf_cr_report *merged)
{
    struct pf_cr_report *end = ledger->reports.items + ledger->reports.count;
    int64_t count = 0;
    for (const struct pf_cr_report *report = merged + 1; report < end; report++)
        count += is_straggler(report, merged) ? 1 + report->parts : 0;
    if (merged->parts + count != merged->ranks)
        return count;
    for (struct pf_cr_report *report = merged + 1; report < end; report++)
        if (is_straggler(report, merged))
            report->rows.count = 0;
    return 0;
}

static void settle_untagged(struct pf_cr_ledger *ledger, const char *file)
{
    const char *doubt = NULL;
    for (size_t i = 0; i < ledger->reports.count; i++) {
        struct pf_cr_report *report = &ledger->reports.items[i];
        if (!report->rows.count)
            continue;
        if (report->ranks > 1 && drop_stragglers(ledger, report))
            doubt = "a process's report is added to an earlier merged one that may include it";
        else if (report->is_mixed)
            doubt =
                "reports that were printed at once are all added, though one may include another";
        else if (!report->ranks && report->parts)
            doubt =
                "a report replaces an earlier one with as many calls, which may be another rank's";
    }
    if (doubt)
        pf_note(
            "%s: %s; to tell ranks apart, run with srun --label or mpirun --tag-output, or save "
            "a file for each",
            file, doubt);
}

/* As many as a heading says, or as there are single processes that report one name. */
static void put_ranks(const struct pf_cr_ledger *ledger, struct pf_consumer *out)
{
    int64_t merged = 0, single = 0;
    int64_t *reporters =
        pf_allocate(ledger->pool->atoms[PF_ATOM_TEXT].count + 1, sizeof *reporters);
    for (size_t i = 0; i < ledger->reports.count; i++) {
        const struct pf_cr_report *report = &ledger->reports.items[i];
        merged = PF_MAX(merged, report->ranks);
        for (size_t j = 0; j < report->rows.count && !report->ranks; j++) {
            size_t name = pf_pool_number(ledger->pool, &report->rows.items[j].name->atom);
            single += ++reporters[name] > single;
        }
    }
    free(reporters);
    if (!merged && single < 2)
        return;
    struct pf_draft mark = {0};
    pf_mark_start(&mark, PF_MARK_MERGED);
    pf_draft_set(&mark, "ranks", pf_integer(PF_MAX(merged, single)));
    pf_mark_put(&mark, out);
    pf_draft_release(&mark);
}

static void put_report(struct pf_pool *pool, const struct pf_cr_report *report, size_t number,
                       struct pf_import *import)
{
    struct pf_track track = pf_import_track(import, pool);
    track.tid.number = number;
    if (report->rank >= 0 && !report->ranks && import->input->rank_origin != PF_RANK_BY_USER) {
        track.rank = report->rank;
        track.rank_is_place = false;
    }
    struct pf_record record = {.kind = PF_TALLY,
                               .track = pf_pool_track(pool, &track),
                               .cat = pf_pool_string(pool, ""),
                               .shape = pf_pool_columns(pool, "count,sum,min,max")};
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct pf_cr_tally *tally = &report->rows.items[i].tally;
        record.name = report->rows.items[i].name;
        record.values = (struct pf_value[]){pf_integer(tally->count), pf_time(tally->sum),
                                            pf_time(tally->min), pf_time(tally->max)};
        pf_import_put(import, &record);
    }
}

void pf_cr_put_all(struct pf_cr_ledger *ledger, struct pf_import *import)
{
    settle_untagged(ledger, import->facts.file);
    for (size_t i = 0; i < ledger->reports.count; i++)
        put_report(ledger->pool, &ledger->reports.items[i], i, import);
    put_ranks(ledger, import->out);
    for (size_t i = 0; i < ledger->reports.count; i++)
        release(ledger, &ledger->reports.items[i]);
    free(ledger->reports.items);
    pf_pool_free(ledger->pool);
}
