#include "expr/project.h"

struct projection {
    struct pf_consumer consumer, *out;
    struct pf_fields *fields;
    struct pf_pool *pool;
    const struct pf_schema *schema;
    struct pf_value *values;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct projection *projection = (struct projection *)consumer;
    if (record->kind == PF_MARK) {
        pf_put(projection->out, record);
        return;
    }
    for (size_t i = 0; i < projection->fields->count; i++)
        projection->values[i] = pf_field_get(&projection->fields->items[i], record);
    struct pf_record row = pf_row(projection->schema, projection->values);
    pf_put(projection->out, &row);
}

static void close_projection(struct pf_consumer *consumer)
{
    struct projection *projection = (struct projection *)consumer;
    pf_fields_require(projection->fields);
    pf_pool_free(projection->pool);
    free(projection->values);
    free(projection);
}

static const struct pf_schema *schema_of(struct pf_pool *pool, const struct pf_fields *fields)
{
    const struct pf_text **names = pf_allocate(fields->count, sizeof *names);
    for (size_t i = 0; i < fields->count; i++) {
        size_t known = pool->atoms[PF_ATOM_TEXT].count;
        names[i] = pf_pool_string(pool, fields->items[i].name);
        if (pf_pool_number(pool, &names[i]->atom) < known)
            pf_misuse("the field '%s' is listed twice", names[i]->bytes);
    }
    const struct pf_schema *schema = pf_pool_schema(pool, names, fields->count);
    free(names);
    return schema;
}

struct pf_consumer *pf_projection_open(struct pf_fields *fields, struct pf_consumer *out)
{
    struct projection *projection = PF_NEW(struct projection);
    *projection =
        (struct projection){.consumer = {.put = put, .close = close_projection},
                            .out = out,
                            .fields = fields,
                            .pool = pf_pool_new(),
                            .values = pf_allocate(fields->count, sizeof *projection->values)};
    projection->schema = schema_of(projection->pool, fields);
    return &projection->consumer;
}
