#include "formats/otf2/rows.h"

#include "record/message_fields.h"

static const struct {
    const char *name;
    enum pf_type type;
} own_fields[PF_OTF2_FIELDS] = {
    [PF_OTF2_DEVICE] = {PF_DEVICE, PF_INTEGER},
    [PF_OTF2_CLASS] = {PF_CLASS, PF_TEXT},
    [PF_OTF2_BYTES] = {PF_BYTES, PF_INTEGER},
    [PF_OTF2_SRC] = {PF_SRC, PF_INTEGER},
    [PF_OTF2_DST] = {PF_DST, PF_INTEGER},
    [PF_OTF2_TAG] = {PF_TAG, PF_INTEGER},
    [PF_OTF2_ROOT] = {PF_ROOT, PF_INTEGER},
    [PF_OTF2_COMM_NAME] = {PF_COMM, PF_TEXT},
    [PF_OTF2_MESSAGE] = {PF_MESSAGE, PF_INTEGER},
    [PF_OTF2_POSTED] = {PF_POSTED, PF_TIME},
    [PF_OTF2_COMPLETES] = {PF_COMPLETES, PF_TEXT},
    [PF_OTF2_ENDS] = {PF_ENDS, PF_INTEGER},
    [PF_OTF2_COLLECTIVE] = {PF_COLLECTIVE, PF_TEXT},
    [PF_OTF2_GROUP_NAME] = {PF_GROUP, PF_TEXT},
    [PF_OTF2_SEQUENCE] = {PF_SEQUENCE, PF_INTEGER},
    [PF_OTF2_GROUP_SIZE] = {PF_GROUP_SIZE, PF_INTEGER},
    [PF_OTF2_RECEIVES_NOTHING] = {PF_RECEIVES_NOTHING, PF_INTEGER},
    [PF_OTF2_CORRELATION] = {PF_CORRELATION, PF_INTEGER},
};

/* The second half of a key in the builder's memo. A label has the address of its category there. */
enum { KEY_OF_TEXT = 1, KEY_OF_SCHEMA };

PF_INLINE uint64_t identity_of(struct pf_slice text)
{
    return (uintptr_t)text.bytes + !text.size * PF_GOLDEN;
}

PF_INLINE uint32_t text_id(struct pf_builder *builder, struct pf_slice text)
{
    uint32_t id;
    return pf_memo_get(&builder->memo, identity_of(text), KEY_OF_TEXT, &id)
               ? id
               : pf_memo_set(&builder->memo, identity_of(text), KEY_OF_TEXT,
                             pf_dict_append(&builder->dicts[PF_COLUMN_TEXT], text));
}

PF_INLINE uint32_t label_id(struct pf_builder *builder, struct pf_label label)
{
    uint32_t id;
    return pf_memo_get(&builder->memo, identity_of(label.name), identity_of(label.cat), &id)
               ? id
               : pf_memo_set(&builder->memo, identity_of(label.name), identity_of(label.cat),
                             pf_dict_intern(&builder->dicts[PF_COLUMN_LABEL],
                                            pf_encode_label(&builder->entry, label)));
}

static bool keeps(const struct pf_otf2_rows *rows, const struct pf_otf2_row *row, size_t arg)
{
    return row->kind == PF_META || pf_import_keeps_arg(rows->import->options, row->args[arg].key);
}

PF_NOINLINE uint32_t intern_schema(struct pf_otf2_rows *rows, const struct pf_otf2_row *row,
                                   unsigned present)
{
    struct pf_buffer *entry = &rows->builder.entry;
    size_t count = (size_t)__builtin_popcount(present);
    for (size_t i = 0; i < row->arg_count; i++)
        count += keeps(rows, row, i);
    pf_limit_fields(count);
    entry->size = 0;
    pf_append_varint(entry, count);
    for (size_t i = 0; i < row->arg_count; i++) {
        if (!keeps(rows, row, i))
            continue;
        pf_append_varint(entry, strlen(PF_ARGS) + row->args[i].key.size);
        pf_append_string(entry, PF_ARGS);
        pf_append(entry, row->args[i].key);
    }
    for (; present; present &= present - 1)
        pf_append_sized(entry, pf_slice_of(own_fields[__builtin_ctz(present)].name));
    return count ? pf_dict_intern(&rows->builder.dicts[PF_COLUMN_SCHEMA], pf_buffer_slice(entry))
                 : 0;
}

PF_INLINE uint32_t schema_id(struct pf_otf2_rows *rows, const struct pf_otf2_row *row,
                             unsigned present)
{
    struct pf_memo *memo = &rows->builder.memo;
    uint32_t id;
    if (row->arg_count)
        return intern_schema(rows, row, present);
    return pf_memo_get(memo, present, KEY_OF_SCHEMA, &id)
               ? id
               : pf_memo_set(memo, present, KEY_OF_SCHEMA, intern_schema(rows, row, present));
}

PF_NOINLINE char *put_args(char *to, struct pf_otf2_rows *rows, const struct pf_otf2_row *row)
{
    for (size_t i = 0; i < row->arg_count; i++) {
        const struct pf_otf2_arg *arg = &row->args[i];
        if (keeps(rows, row, i))
            to = arg->value.type == PF_TEXT
                     ? pf_put_value(to, PF_TEXT, text_id(&rows->builder, arg->text))
                     : pf_put_number(to, &arg->value);
    }
    return to;
}

PF_INLINE void put_values(struct pf_otf2_rows *rows, const struct pf_otf2_row *row,
                          unsigned present)
{
    struct pf_builder *builder = &rows->builder;
    char *to = pf_buffer_room(&builder->values, (PF_OTF2_FIELDS + row->arg_count) * PF_VARINT_MAX);
    if (row->arg_count)
        to = put_args(to, rows, row);
        /* Unrolled, each field's type is a constant. */
#pragma GCC unroll 32
    for (int field = 0; field < PF_OTF2_FIELDS; field++) {
        if (!(present >> field))
            break;
        if (!(present >> field & 1))
            continue;
        enum pf_type type = own_fields[field].type;
        uint64_t payload =
            type != PF_TEXT ? pf_zigzag((uint64_t)row->fields->values[field].number)
            : field != PF_OTF2_COMPLETES
                ? text_id(builder, row->fields->values[field].text)
                : pf_dict_append(&builder->dicts[PF_COLUMN_TEXT], row->fields->values[field].text);
        to = pf_put_value(to, type, payload);
    }
    builder->values.size = (size_t)(to - builder->values.bytes);
}

static void set_track(struct pf_otf2_rows *rows)
{
    const struct pf_file_facts *facts = &rows->import->facts;
    struct pf_builder *builder = &rows->builder;
    struct pf_part part = {pf_slice_of(facts->file), facts->rank,
                           .rank_is_place = facts->rank_is_place};
    struct pf_thread thread = {.pid.number = facts->rank, .tid.number = rows->tid};
    pf_builder_fill(
        builder, PF_COLUMN_PART,
        pf_dict_append(&builder->dicts[PF_COLUMN_PART], pf_encode_part(&builder->entry, part)));
    pf_builder_fill(builder, PF_COLUMN_THREAD,
                    pf_dict_append(&builder->dicts[PF_COLUMN_THREAD],
                                   pf_encode_thread(&builder->entry, thread)));
}

static void put_batch(struct pf_otf2_rows *rows)
{
    if (!rows->builder.count)
        return;
    set_track(rows);
    rows->import->facts.records += (int64_t)rows->builder.count;
    struct pf_batch *batch = pf_builder_seal(&rows->builder);
    pf_put_batch(&rows->decoder, batch, rows->import->out);
    pf_batch_release(batch);
}

PF_NOINLINE void start_batch(struct pf_builder *builder)
{
    static const enum pf_column columns[] = {PF_COLUMN_LABEL,  PF_COLUMN_SCHEMA, PF_COLUMN_KIND,
                                             PF_COLUMN_VALUES, PF_COLUMN_TS,     PF_COLUMN_DUR};
    pf_builder_reserve(builder, 1);
    for (size_t i = 0; i < PF_COUNT(columns); i++)
        pf_builder_use(builder, columns[i]);
}

void pf_otf2_rows_start_thread(struct pf_otf2_rows *rows, int64_t tid)
{
    put_batch(rows);
    rows->tid = tid;
}

void pf_otf2_rows_add(struct pf_otf2_rows *rows, const struct pf_otf2_row *row)
{
    struct pf_builder *builder = &rows->builder;
    struct pf_file_facts *facts = &rows->import->facts;
    if (PF_UNLIKELY(!builder->count))
        start_batch(builder);
    size_t place = pf_builder_add_rows(builder, 1);
    int64_t *const *columns = builder->columns;
    columns[PF_COLUMN_KIND][place] = row->kind;
    columns[PF_COLUMN_LABEL][place] = label_id(builder, row->label);
    columns[PF_COLUMN_TS][place] = row->ts;
    columns[PF_COLUMN_DUR][place] = row->dur;
    unsigned present = row->fields ? row->fields->present : 0;
    if (present || row->arg_count) {
        columns[PF_COLUMN_SCHEMA][place] = schema_id(rows, row, present);
        columns[PF_COLUMN_VALUES][place] = (int64_t)builder->values.size;
        put_values(rows, row, present);
    }
    if (pf_counts_toward_file(row->kind & PF_KIND_BITS, row->kind & PF_IS_OPEN, row->ts,
                              row->ts + row->dur)) {
        facts->first = PF_MIN(facts->first, row->ts);
        facts->last = PF_MAX(facts->last, row->ts + row->dur);
    }
    if (PF_UNLIKELY(builder->count == PF_BATCH_ROWS || builder->values.size > PF_BATCH_BYTES))
        put_batch(rows);
}

void pf_otf2_rows_finish(struct pf_otf2_rows *rows)
{
    put_batch(rows);
    pf_builder_release(&rows->builder);
    pf_rows_release(&rows->decoder);
}
