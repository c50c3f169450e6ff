#include "profile/ranking.h"

struct pf_ranking *pf_ranking_new(struct pf_ranking_layout layout, struct pf_spill spill,
                                  struct pf_consumer *out)
{
    struct pf_ranking *ranking = PF_NEW(struct pf_ranking);
    *ranking = (struct pf_ranking){
        .key_count = layout.key_count, .pool = pf_pool_new(), .order.top = layout.top};
    const struct pf_schema *figures = pf_pool_columns(ranking->pool, layout.figures);
    struct pf_buffer names = {0};
    pf_append_string(&names, layout.figures);
    pf_order_add(&ranking->order, pf_slice_of(layout.leader), true);
    for (size_t i = 0; i < layout.key_count; i++) {
        const char *key = layout.keys[i].name;
        if (pf_schema_find(figures, pf_slice_of(key)) >= 0)
            pf_misuse("the key %s has the name of a column; copy it with pf-where --set", key);
        pf_append_format(&names, ",%s", key);
        pf_order_add(&ranking->order, pf_slice_of(key), false);
    }
    ranking->schema = pf_pool_columns(ranking->pool, pf_buffer_string(&names));
    ranking->figures = pf_allocate(ranking->schema->count, sizeof(struct pf_value));
    ranking->ordering = pf_ordering_open(&ranking->order, spill, out);
    free(names.bytes);
    return ranking;
}

void pf_ranking_put(struct pf_ranking *ranking, const struct pf_value *keys)
{
    struct pf_record row = pf_row(ranking->schema, ranking->figures);
    memcpy(ranking->figures + row.schema->count - ranking->key_count, keys,
           ranking->key_count * sizeof *keys);
    pf_put(ranking->ordering, &row);
}

void pf_ranking_close(struct pf_ranking *ranking)
{
    pf_close(ranking->ordering);
    pf_order_release(&ranking->order);
    pf_pool_free(ranking->pool);
    free(ranking->figures);
    free(ranking);
}
