#include "draw/bars.h"

#include "base/varint.h"

enum { BARS_PER_PAGE = 2048, NUMBERS_PER_BAR = 8 };

struct pf_bar_page {
    struct pf_page page;
    int64_t lowest_rank, highest_rank;
};

void pf_bars_release(struct pf_bars *bars)
{
    for (size_t i = 0; i < bars->pages.count; i++)
        pf_spool_drop(bars->spool, bars->pages.items[i].page);
    pf_spool_free(bars->spool);
    free(bars->pages.items);
    free(bars->recent.items);
    free(bars->index.slots);
    free(bars->bytes.bytes);
}

/* A start is written as its distance from the one before. */
static char *encode(char *to, const struct pf_bar *bar, int64_t last_start)
{
    to = pf_put_short_varint(to, bar->lane);
    to = pf_put_small_varint(to, bar->turn);
    to = pf_put_small_varint(to, bar->depth);
    to = pf_put_short_varint(to, bar->paint);
    to = pf_put_short_varint(to, bar->parent == PF_NO_PARENT ? 0 : bar->parent + 1);
    to = pf_put_varint(to, pf_zigzag((uint64_t)(bar->start - last_start)));
    to = pf_put_varint(to, (uint64_t)(bar->end - bar->start));
    return pf_put_small_varint(to, bar->is_sum ? bar->busy + 1 : 0);
}

/* `bar` comes as the one before. */
static const char *decode(const char *from, struct pf_bar *bar)
{
    bar->lane = (uint32_t)pf_get_short_varint(&from);
    bar->turn = (uint32_t)pf_get_small_varint(&from);
    bar->depth = (uint32_t)pf_get_small_varint(&from);
    bar->paint = (pf_paint)pf_get_short_varint(&from);
    pf_paint parent = (pf_paint)pf_get_short_varint(&from);
    bar->parent = parent ? parent - 1 : PF_NO_PARENT;
    bar->start += (int64_t)pf_unzigzag(pf_get_varint(&from));
    bar->end = bar->start + (int64_t)pf_get_varint(&from);
    uint64_t busy = pf_get_small_varint(&from);
    bar->is_sum = busy;
    bar->busy = busy ? busy - 1 : (uint64_t)(bar->end - bar->start);
    return from;
}

static void store_recent(struct pf_bars *bars)
{
    char *bytes = pf_buffer_room(&bars->bytes, BARS_PER_PAGE * NUMBERS_PER_BAR * PF_VARINT_MAX);
    char *end = bytes;
    for (size_t i = 0; i < bars->recent.count; i++)
        end = encode(end, &bars->recent.items[i], i ? bars->recent.items[i - 1].start : 0);
    struct pf_page page =
        pf_spool_store(bars->spool, (struct pf_slice){bytes, (size_t)(end - bytes)});
    PF_PUSH(bars->pages) = (struct pf_bar_page){page, bars->lowest_rank, bars->highest_rank};
    bars->recent.count = 0;
    pf_index_clear(&bars->index);
}

static bool are_alike(const struct pf_bar *a, const struct pf_bar *b)
{
    return a->lane == b->lane && a->turn == b->turn && a->depth == b->depth &&
           a->paint == b->paint && a->parent == b->parent;
}

/* False if there is none to join. The next of `recent` is then entered as one for later bars. */
static bool join_recent(struct pf_bars *bars, const struct pf_bar *bar, uint64_t grain)
{
    int shift = 63 - __builtin_clzll(grain);
    uint64_t place = (uint64_t)bar->lane << 32 ^ (uint64_t)bar->turn << 20 ^ bar->depth;
    uint64_t hash = pf_hash_mix(pf_hash_mix(place, (uint64_t)bar->paint << 32 | bar->parent),
                                (uint64_t)(bar->start >> shift));
    for (struct pf_probe probe = pf_probe(&bars->index, hash); pf_probe_next(&probe);) {
        struct pf_bar *sum = &bars->recent.items[probe.item];
        if (are_alike(sum, bar) && sum->start >> shift == bar->start >> shift) {
            sum->is_sum = true;
            sum->start = PF_MIN(sum->start, bar->start);
            sum->end = PF_MAX(sum->end, bar->end);
            sum->busy += bar->busy;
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
        struct pf_slice bytes = pf_spool_load(bars->spool, page->page, &bars->bytes);
        struct pf_bar bar = {0};
        for (const char *at = bytes.bytes; at < bytes.bytes + bytes.size;) {
            at = decode(at, &bar);
            visit(context, &bar);
        }
    }
}
