#include "formats/sqlite/fields.h"

#include "record/dialect_fields.h"

static const char *const field_names[PF_SQL_PARTS] = {
    [PF_SQL_ARG_NAME] = PF_ARGS "name",
    [PF_SQL_ARG_DEVICE] = PF_ARGS "device",
    [PF_SQL_ARG_STREAM] = PF_ARGS "stream",
    [PF_SQL_ARG_CORRELATION] = PF_ARGS "correlation",
    [PF_SQL_ARG_GRID] = PF_ARGS "grid",
    [PF_SQL_ARG_BLOCK] = PF_ARGS "block",
    [PF_SQL_ARG_REGISTERS] = PF_ARGS "registers per thread",
    [PF_SQL_ARG_SHARED_MEMORY] = PF_ARGS "shared memory",
    [PF_SQL_ARG_BYTES] = PF_ARGS "bytes",
    [PF_SQL_ARG_PEER] = PF_ARGS "peer",
    [PF_SQL_ARG_TAG] = PF_ARGS "tag",
    [PF_SQL_ARG_ROOT] = PF_ARGS "root",
    [PF_SQL_OWN_DEVICE] = PF_DEVICE,
    [PF_SQL_CLASS] = PF_CLASS,
    [PF_SQL_BYTES] = PF_BYTES,
    [PF_SQL_COLLECTIVE] = PF_COLLECTIVE,
    [PF_SQL_QUEUES] = PF_QUEUES,
    [PF_SQL_CORRELATION] = PF_CORRELATION,
    [PF_SQL_REGION] = PF_REGION,
    [PF_SQL_SHAPES] = PF_SHAPES,
    [PF_SQL_WAITER] = PF_WAITER,
    [PF_SQL_AWAITED_STREAM] = PF_AWAITED_STREAM,
    [PF_SQL_AWAITED_EVENT] = PF_AWAITED_EVENT,
};

static uint32_t intern_schema(struct pf_builder *builder, uint64_t present)
{
    struct pf_buffer *entry = &builder->entry;
    entry->size = 0;
    pf_append_varint(entry, (unsigned)__builtin_popcountll(present));
    for (; present; present &= present - 1)
        pf_append_sized(entry, pf_slice_of(field_names[__builtin_ctzll(present)]));
    return pf_dict_intern(&builder->dicts[PF_COLUMN_SCHEMA], pf_buffer_slice(entry));
}

void pf_sql_fields_put(const struct pf_sql_fields *fields, struct pf_builder *builder, size_t row,
                       struct pf_memo *schemas)
{
    uint64_t present = fields->present;
    uint32_t schema;
    if (!present)
        return;
    if (!pf_memo_get(schemas, present, 0, &schema))
        schema = pf_memo_set(schemas, present, 0, intern_schema(builder, present));
    pf_builder_set(builder, PF_COLUMN_SCHEMA, row, schema);
    pf_builder_set(builder, PF_COLUMN_VALUES, row, (int64_t)builder->values.size);
    char *to = pf_buffer_room(&builder->values, (size_t)PF_SQL_PARTS * PF_VARINT_MAX);
    for (; present; present &= present - 1) {
        int field = __builtin_ctzll(present);
        to = pf_put_value(to, fields->types[field], fields->payloads[field]);
    }
    builder->values.size = (size_t)(to - builder->values.bytes);
}

uint64_t pf_sql_kept_fields(const struct pf_import_options *options)
{
    uint64_t kept = 0;
    for (enum pf_sql_part field = PF_SQL_ARGS; field < PF_SQL_PARTS; field++) {
        struct pf_slice name = pf_slice_of(field_names[field]);
        if (pf_slice_take(&name, PF_ARGS) ? pf_import_keeps_arg(options, name) : !options->raw)
            kept |= PF_SQL_BIT(field);
    }
    return kept;
}
