/* A batch that was prepared for a consumer may be spilled or dropped before it gets there. */
#include "base/units.h"
#include "check.h"
#include "expr/where.h"
#include "profile/reducer.h"

static struct pf_batch *nested_spans(struct pf_pool *pool)
{
    struct pf_builder builder = {0};
    struct pf_track track = {.file = pf_pool_string(pool, "x"), .is_nested = true};
    struct pf_record span = {.kind = PF_SPAN,
                             .track = pf_pool_track(pool, &track),
                             .name = pf_pool_string(pool, "solve"),
                             .cat = pf_pool_string(pool, ""),
                             .dur = 1,
                             .schema = &pf_no_fields};
    span.path = pf_pool_path(pool, NULL, span.name);
    for (; span.ts < 100 * PF_MICROSECOND; span.ts += PF_MICROSECOND)
        pf_builder_add_record(&builder, &span, true);
    struct pf_batch *batch = pf_builder_seal(&builder);
    pf_builder_release(&builder);
    return batch;
}

static void check_dropped(struct pf_consumer *consumer, struct pf_pool *pool, size_t row_count)
{
    struct pf_batch *batch = nested_spans(pool);
    size_t footprint = pf_batch_footprint(batch);
    pf_prepare_batch(consumer, batch);
    struct pf_batch *rows = batch->prepared_rows;
    CHECK(rows && rows->count == row_count);
    CHECK(pf_batch_footprint(batch) >= footprint + batch->prepared.size + rows->size);
    pf_batch_retain(rows);
    pf_batch_release(batch);
    CHECK(rows->references == 1);
    pf_batch_release(rows);
}

int main(void)
{
    struct pf_pool *pool = pf_pool_new();
    struct pf_consumer *reducer =
        &pf_reducer_new((struct pf_grouping){.by = "path"}, (struct pf_spill){1 << 20, "."})
             ->consumer;
    struct pf_consumer *where =
        pf_where_open(&(struct pf_where_options){.condition = "ts < 10"}, reducer, &(unsigned){0});
    check_dropped(reducer, pool, 1);
    check_dropped(where, pool, 10);
    pf_close(where);
    pf_close(reducer);
    pf_pool_free(pool);
    return 0;
}
