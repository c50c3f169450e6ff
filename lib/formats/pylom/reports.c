#include "formats/pylom/reports.h"

#include "record/tally.h"

/* Bytes of memory, to hold against --mem. A row has a place in the index, and room to grow. */
#define ROW_COST (2 * (sizeof(struct pf_cr_row) + 2 * sizeof(struct pf_index_slot)))
/* A report starts with room for some rows, and has a place in a series. */
#define REPORT_COST (2 * sizeof(struct pf_cr_report) + 8 * ROW_COST)

struct pf_cr_tally *pf_cr_find(const struct pf_cr_report *report, const struct pf_text *name)
{
    for (struct pf_probe probe = pf_probe(&report->index, name->atom.hash); pf_probe_next(&probe);)
        if (report->rows.items[probe.item].name == name &&
            report->rows.items[probe.item].tally.count)
            return &report->rows.items[probe.item].tally;
    return NULL;
}

bool pf_cr_add_row(struct pf_cr_reports *all, struct pf_cr_report *report, struct pf_slice name,
                   struct pf_cr_tally tally)
{
    const struct pf_text *text = pf_pool_text(all->pool, name);
    if (pf_cr_find(report, text))
        return false;
    pf_index_add(&report->index, text->atom.hash, report->rows.count);
    PF_PUSH(report->rows) = (struct pf_cr_row){text, tally};
    all->size += ROW_COST;
    return true;
}

void pf_cr_finish_report(struct pf_cr_reports *all, struct pf_cr_report *report)
{
    if (report->rows.count) {
        PF_PUSH(*all) = *report;
        all->size += REPORT_COST;
    }
    *report = (struct pf_cr_report){
        .rank = report->rank, .ranks = report->ranks, .period = report->period};
}

/* Drops the rows that were replaced. The index is then of no use. */
static void compact(struct pf_cr_report *report)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->rows.count; i++)
        if (report->rows.items[i].tally.count)
            report->rows.items[kept++] = report->rows.items[i];
    report->rows.count = kept;
    free(report->index.slots);
}

/* The log has as many ranks as a heading says, or as single processes report one timer. */
static void put_ranks(const struct pf_cr_reports *all, struct pf_consumer *out)
{
    int64_t merged = 0, single = 0;
    int64_t *reporters = pf_allocate(all->pool->atoms[PF_ATOM_TEXT].count + 1, sizeof *reporters);
    for (size_t i = 0; i < all->count; i++) {
        const struct pf_cr_report *report = &all->items[i];
        merged = PF_MAX(merged, report->rows.count ? report->ranks : 0);
        for (size_t j = 0; j < report->rows.count && !report->ranks; j++) {
            size_t name = pf_pool_number(all->pool, &report->rows.items[j].name->atom);
            single += ++reporters[name] > single;
        }
    }
    free(reporters);
    if (!merged && single < 2)
        return;
    struct pf_row_builder mark = {0};
    pf_mark_start(&mark, PF_MARK_MERGED);
    pf_row_builder_set(&mark, "ranks", pf_integer(PF_MAX(merged, single)));
    pf_mark_put(&mark, out);
    pf_row_builder_release(&mark);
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
                               .schema = pf_pool_columns(pool, "count,sum,min,max")};
    for (size_t i = 0; i < report->rows.count; i++) {
        const struct pf_cr_tally *tally = &report->rows.items[i].tally;
        record.name = report->rows.items[i].name;
        record.values = (struct pf_value[]){pf_integer(tally->count), pf_time(tally->sum),
                                            pf_time(tally->min), pf_time(tally->max)};
        pf_import_put(import, &record);
    }
}

void pf_cr_put_all(struct pf_cr_reports *all, struct pf_import *import)
{
    for (size_t i = 0, number = 0; i < all->count; i++) {
        compact(&all->items[i]);
        if (all->items[i].rows.count)
            put_report(all->pool, &all->items[i], number++, import);
    }
    put_ranks(all, import->out);
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].rows.items);
    free(all->items);
    pf_pool_free(all->pool);
}
