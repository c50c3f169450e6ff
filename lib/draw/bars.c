#include "draw/bars.h"

enum { BARS_PER_PAGE = 2048 };

/* A page is a batch, with a bar's numbers in columns that refer to no dictionary. */
enum { LANE = PF_COLUMN_VALUES, STRIP, DEPTH, PAINT, PARENT, NAME, START, LENGTH, BUSY };

struct pf_bar_page {
    struct pf_stored stored;
    int64_t lowest_rank, highest_rank;
};

void pf_bars_release(struct pf_bars *bars)
{
    for (size_t i = 0; i < bars->pages.count; i++)
        pf_store_drop(bars->store, &bars->pages.items[i].stored);
    pf_store_free(bars->store);
    pf_builder_release(&bars->builder);
    free(bars->pages.items);
    free(bars->recent.items);
    free(bars->index.slots);
}

static void store_recent(struct pf_bars *bars)
{
    int64_t *columns[BUSY + 1];
    pf_builder_add_rows(&bars->builder, bars->recent.count);
    for (int i = LANE; i <= BUSY; i++)
        columns[i] = pf_builder_column(&bars->builder, (enum pf_column)i);
    for (size_t row = 0, count = bars->recent.count; row < count; row++) {
        struct pf_bar bar = bars->recent.items[row];
        columns[LANE][row] = bar.lane;
        columns[STRIP][row] = bar.strip;
        columns[DEPTH][row] = bar.depth;
        columns[PAINT][row] = bar.paint;
        columns[PARENT][row] = (pf_paint)(bar.parent + 1); /* none is 0, which keeps it narrow */
        columns[NAME][row] = (pf_paint)(bar.name + 1);
        columns[START][row] = bar.start;
        columns[LENGTH][row] = bar.end - bar.start;
        columns[BUSY][row] = (int64_t)bar.busy ^ (bar.end - bar.start); /* 0 unless it is a sum */
    }
    struct pf_stored stored = pf_store_put(bars->store, pf_builder_seal(&bars->builder));
    PF_PUSH(bars->pages) = (struct pf_bar_page){stored, bars->lowest_rank, bars->highest_rank};
    bars->recent.count = 0;
    pf_index_clear(&bars->index);
}

static struct pf_bar bar_at(const struct pf_cells *columns, size_t row)
{
    int64_t start = pf_cell(&columns[START], row), length = pf_cell(&columns[LENGTH], row);
    return (struct pf_bar){.lane = (uint32_t)pf_cell(&columns[LANE], row),
                           .strip = (uint32_t)pf_cell(&columns[STRIP], row),
                           .depth = (uint32_t)pf_cell(&columns[DEPTH], row),
                           .paint = (pf_paint)pf_cell(&columns[PAINT], row),
                           .parent = (pf_paint)pf_cell(&columns[PARENT], row) - 1,
                           .name = (pf_paint)pf_cell(&columns[NAME], row) - 1,
                           .start = start,
                           .end = start + length,
                           .busy = (uint64_t)(pf_cell(&columns[BUSY], row) ^ length)};
}

static bool are_alike(const struct pf_bar *a, const struct pf_bar *b)
{
    return a->lane == b->lane && a->strip == b->strip && a->depth == b->depth &&
           a->paint == b->paint && a->parent == b->parent;
}

/* Adds the bar to a like one nearby. If there is none, indexes the place in `recent` at which the
 * caller will push it, and returns false. */
static bool join_recent(struct pf_bars *bars, const struct pf_bar *bar, uint64_t grain)
{
    int shift = 63 - __builtin_clzll(grain);
    uint64_t place = (uint64_t)bar->lane << 32 ^ (uint64_t)bar->strip << 20 ^ bar->depth;
    uint64_t hash = pf_hash_mix(pf_hash_mix(place, (uint64_t)bar->paint << 32 | bar->parent),
                                (uint64_t)(bar->start >> shift));
    for (struct pf_probe probe = pf_probe(&bars->index, hash); pf_probe_next(&probe);) {
        struct pf_bar *sum = &bars->recent.items[probe.item];
        if (are_alike(sum, bar) && sum->start >> shift == bar->start >> shift) {
            sum->start = PF_MIN(sum->start, bar->start);
            sum->end = PF_MAX(sum->end, bar->end);
            sum->busy += bar->busy;
            sum->name = PF_SEVERAL;
            return true;
        }
    }
    pf_index_add(&bars->index, hash, bars->recent.count);
    return false;
}

void pf_bars_add(struct pf_bars *bars, const struct pf_bar *bar, int64_t rank, uint64_t grain)
{
    if (bar->busy < grain / 2 && join_recent(bars, bar, grain / 2))
        return;
    bars->lowest_rank = bars->recent.count ? PF_MIN(bars->lowest_rank, rank) : rank;
    bars->highest_rank = bars->recent.count ? PF_MAX(bars->highest_rank, rank) : rank;
    PF_PUSH(bars->recent) = *bar;
    if (bars->recent.count == BARS_PER_PAGE)
        store_recent(bars);
}

void pf_bars_visit(struct pf_bars *bars, int64_t lowest_rank, int64_t highest_rank,
                   pf_bar_visitor *visit, void *context)
{
    if (bars->recent.count)
        store_recent(bars);
    for (size_t i = 0; i < bars->pages.count; i++) {
        const struct pf_bar_page *page = &bars->pages.items[i];
        if (page->highest_rank < lowest_rank || page->lowest_rank > highest_rank)
            continue;
        struct pf_batch *batch = pf_store_load(bars->store, &page->stored);
        for (size_t row = 0; row < batch->count; row++) {
            struct pf_bar bar = bar_at(batch->columns, row);
            visit(context, &bar);
        }
        pf_batch_release(batch);
    }
}
