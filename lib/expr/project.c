#include "expr/project.h"

struct picker {
    struct pf_consumer consumer, *out;
    struct pf_fields *fields;
    struct pf_pool *pool;
    const struct pf_schema *schema;
    struct pf_value *values;
};

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct picker *picker = (struct picker *)consumer;
    if (record->kind == PF_MARK) {
        pf_put(picker->out, record);
        return;
    }
    for (size_t i = 0; i < picker->fields->count; i++)
        picker->values[i] = pf_field_get(&picker->fields->items[i], record);
    struct pf_record row = pf_row(picker->schema, picker->values);
    pf_put(picker->out, &row);
}

static void close_picker(struct pf_consumer *consumer)
{
    struct picker *picker = (struct picker *)consumer;
    pf_fields_require(picker->fields);
    pf_pool_free(picker->pool);
    free(picker->values);
    free(picker);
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

struct pf_consumer *pf_picker_open(struct pf_fields *fields, struct pf_consumer *out)
{
    struct picker *picker = PF_NEW(struct picker);
    *picker = (struct picker){.consumer = {.put = put, .close = close_picker},
                              .out = out,
                              .fields = fields,
                              .pool = pf_pool_new(),
                              .values = pf_allocate(fields->count, sizeof *picker->values)};
    picker->schema = schema_of(picker->pool, fields);
    return &picker->consumer;
}
