#include "record/row_builder.h"

enum { POOL_BUDGET = 1 << 20 };

void pf_row_builder_start(struct pf_row_builder *row_builder)
{
    if (!row_builder->pool)
        row_builder->pool = pf_pool_new();
    if (pf_pool_size(row_builder->pool) > POOL_BUDGET)
        pf_pool_clear(row_builder->pool);
    row_builder->names.count = row_builder->values.count = 0;
}

void pf_row_builder_release(struct pf_row_builder *row_builder)
{
    pf_pool_free(row_builder->pool);
    free(row_builder->names.items);
    free(row_builder->values.items);
}

/* Looks for a field to replace among the first `searched`. */
static void put(struct pf_row_builder *row_builder, size_t searched, const struct pf_text *name,
                struct pf_value value)
{
    for (size_t i = 0; i < searched; i++) {
        if (pf_text_equal(row_builder->names.items[i], name)) {
            row_builder->values.items[i] = value;
            return;
        }
    }
    PF_PUSH(row_builder->names) = name;
    PF_PUSH(row_builder->values) = value;
}

void pf_row_builder_put(struct pf_row_builder *row_builder, const struct pf_text *name,
                        struct pf_value value)
{
    put(row_builder, row_builder->names.count, name, value);
}

void pf_row_builder_set(struct pf_row_builder *row_builder, const char *name, struct pf_value value)
{
    pf_row_builder_put(row_builder, pf_pool_string(row_builder->pool, name), value);
}

void pf_row_builder_set_string(struct pf_row_builder *row_builder, const char *name,
                               const char *string)
{
    pf_row_builder_set(row_builder, name, pf_text(pf_pool_string(row_builder->pool, string)));
}

void pf_row_builder_merge(struct pf_row_builder *row_builder, const struct pf_record *record)
{
    size_t before = row_builder->names.count;
    for (size_t i = 0; i < record->schema->count; i++)
        put(row_builder, before, record->schema->names[i], record->values[i]);
}

void pf_row_builder_finish(struct pf_row_builder *row_builder, struct pf_record *record)
{
    record->schema =
        pf_pool_schema(row_builder->pool, row_builder->names.items, row_builder->names.count);
    record->values = row_builder->values.items;
}
