/* Spans that wait to be drawn, because the scale is known only after the last of them. Those too
 * short ever to be told apart are summed as they come. */
#pragma once

#include "draw/legend.h"
#include "record/builder.h"
#include "table/store.h"

#define PF_NO_PARENT UINT32_MAX
#define PF_SEVERAL UINT32_MAX /* the `name` of a sum */

struct pf_bar {
    uint32_t lane, strip, depth; /* an expanded lane has several strips */
    pf_paint paint, parent;
    pf_paint name; /* the same as `paint`, unless another field gives the colours */
    int64_t start, end;
    uint64_t busy; /* in a sum, the time of its spans */
};

/* Zeroed but for `store`, it is empty. */
struct pf_bars {
    struct pf_store *store;
    PF_LIST(struct pf_bar_page) pages;
    PF_LIST(struct pf_bar) recent;
    struct pf_index index; /* of `recent` */
    int64_t lowest_rank, highest_rank;
    struct pf_builder builder;
};

void pf_bars_release(struct pf_bars *bars);

/* The bar may be summed with like ones that lie within `grain` nanoseconds. */
void pf_bars_add(struct pf_bars *bars, const struct pf_bar *bar, int64_t rank, uint64_t grain);

typedef void pf_bar_visitor(void *context, const struct pf_bar *bar);

/* Visits the bars of the given ranks, and maybe some others. */
void pf_bars_visit(struct pf_bars *bars, int64_t lowest_rank, int64_t highest_rank,
                   pf_bar_visitor *visit, void *context);
