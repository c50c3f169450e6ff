/* The fields of one event, on their way into a batch. */
#pragma once

#include "formats/import.h"
#include "formats/sqlite/producer.h"
#include "record/builder.h"
#include "record/entry.h"

struct pf_sql_fields {
    uint64_t present; /* a bit for each field; the others mean nothing */
    enum pf_type types[PF_SQL_PARTS];
    uint64_t payloads[PF_SQL_PARTS]; /* as pf_put_value() takes them */
};

PF_INLINE void pf_sql_set(struct pf_sql_fields *fields, enum pf_sql_part field, enum pf_type type,
                          uint64_t payload)
{
    fields->present |= PF_SQL_BIT(field);
    fields->types[field] = type;
    fields->payloads[field] = payload;
}

PF_INLINE void pf_sql_set_integer(struct pf_sql_fields *fields, enum pf_sql_part field,
                                  int64_t integer)
{
    pf_sql_set(fields, field, PF_INTEGER, pf_zigzag((uint64_t)integer));
}

/* Sets nothing for the empty text. */
PF_INLINE void pf_sql_set_text(struct pf_sql_fields *fields, enum pf_sql_part field, uint32_t id)
{
    if (id)
        pf_sql_set(fields, field, PF_TEXT, id);
}

/* `schemas` remembers ids in this batch. */
void pf_sql_fields_put(const struct pf_sql_fields *fields, struct pf_builder *builder, size_t row,
                       struct pf_memo *schemas);

/* A bit for each field that --args and --raw leave. */
uint64_t pf_sql_kept_fields(const struct pf_import_options *options);
