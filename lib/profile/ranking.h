/* The rows of a summary: figures and then keys, in falling order of one figure. */
#pragma once

#include "table/order.h"

struct pf_ranking {
    struct pf_value *figures; /* fill these, then call pf_ranking_put() */
    /* private */
    size_t key_count;
    struct pf_pool *pool;
    const struct pf_schema *schema;
    struct pf_order order;
    struct pf_consumer *ordering;
};

struct pf_ranking_layout {
    const char *figures; /* their names: "min,max" */
    const char *leader;  /* the one to order by */
    const struct pf_field *keys;
    size_t key_count;
    size_t top; /* 0 for all rows */
};

struct pf_ranking *pf_ranking_new(struct pf_ranking_layout layout, struct pf_spill spill,
                                  struct pf_consumer *out);
void pf_ranking_put(struct pf_ranking *ranking, const struct pf_value *keys);
/* Puts the rows to `out`, and releases the ranking. */
void pf_ranking_close(struct pf_ranking *ranking);
