/* The additions' texts and paths go after the batch's own, so the batch's ids hold, and those of
 * the additions only shift. */
#include "record/amend.h"

#include "record/builder.h"
#include "record/entry.h"

struct amender {
    const struct pf_batch *batch, *additions;
    struct pf_builder *builder;
    uint32_t text_shift, path_shift;
    /* For each pair of schemas that has come: the id of their union, and then for each old field
     * whether it stays. The builder's memo has the place. */
    PF_LIST(uint32_t) plans;
};

static struct pf_cursor names_of(struct pf_slice schema)
{
    struct pf_cursor cursor = pf_cursor_on(schema);
    pf_read_number(&cursor);
    return cursor;
}

static bool has_name(struct pf_slice schema, struct pf_slice name)
{
    for (struct pf_cursor names = names_of(schema); names.at < names.end;)
        if (pf_slice_equal(pf_read_sized(&names), name))
            return true;
    return false;
}

static uint32_t make_plan(struct amender *amender, struct pf_slice old, struct pf_slice added)
{
    struct pf_buffer kept = {0}, *entry = &amender->builder->entry;
    struct pf_cursor names = names_of(old), added_names = names_of(added);
    size_t plan = amender->plans.count, count = pf_schema_entry_count(added);
    PF_PUSH(amender->plans) = 0;
    for (size_t left = pf_schema_entry_count(old); left; left--) {
        struct pf_slice name = pf_read_sized(&names);
        bool stays = !has_name(added, name);
        PF_PUSH(amender->plans) = stays;
        count += stays;
        if (stays)
            pf_append_sized(&kept, name);
    }
    pf_limit_fields(count);
    entry->size = 0;
    pf_append_varint(entry, count);
    pf_append(entry, pf_buffer_slice(&kept));
    pf_append(entry, pf_read_rest(&added_names));
    amender->plans.items[plan] =
        pf_dict_intern(&amender->builder->dicts[PF_COLUMN_SCHEMA], pf_buffer_slice(entry));
    free(kept.bytes);
    return (uint32_t)plan;
}

/* `stays` is NULL if all do. */
static void copy_values(struct amender *amender, size_t row, const uint32_t *stays)
{
    size_t count = pf_schema_entry_count(pf_batch_entry(amender->batch, PF_COLUMN_SCHEMA, row));
    struct pf_cursor cursor = pf_values_of(amender->batch, row);
    const char *start = cursor.at;
    for (size_t i = 0; i < count; i++) {
        const char *value = cursor.at;
        pf_read_number(&cursor);
        if (stays && !stays[i]) {
            pf_append(&amender->builder->values, pf_slice_between(start, value));
            start = cursor.at;
        }
    }
    if (cursor.is_broken)
        pf_fail_corrupt_record();
    pf_append(&amender->builder->values, pf_slice_between(start, cursor.at));
}

static void add_values(struct amender *amender, size_t addition)
{
    struct pf_buffer *values = &amender->builder->values;
    size_t count =
        pf_schema_entry_count(pf_batch_entry(amender->additions, PF_COLUMN_SCHEMA, addition));
    struct pf_cursor cursor = pf_values_of(amender->additions, addition);
    char *to = pf_buffer_room(values, count * PF_VARINT_MAX);
    for (struct pf_value value; count--;) {
        uint64_t id = pf_read_value(&cursor, &value);
        if (pf_is_text(value))
            to = pf_put_value(to, value.type, id ? id + amender->text_shift : 0);
        else if (value.type == PF_PATH)
            to = pf_put_value(to, PF_PATH, id + amender->path_shift);
        else
            to = pf_put_number(to, &value);
    }
    values->size = (size_t)(to - values->bytes);
}

/* Returns the id of its new schema. */
static uint32_t amend_row(struct amender *amender, size_t row, size_t addition)
{
    const struct pf_batch *batch = amender->batch, *additions = amender->additions;
    uint64_t old = (uint64_t)pf_batch_cell(batch, PF_COLUMN_SCHEMA, row),
             added = (uint64_t)pf_batch_cell(additions, PF_COLUMN_SCHEMA, addition);
    uint32_t plan;
    if (!pf_memo_get(&amender->builder->memo, old, added, &plan))
        plan = pf_memo_set(&amender->builder->memo, old, added,
                           make_plan(amender, pf_batch_entry(batch, PF_COLUMN_SCHEMA, row),
                                     pf_batch_entry(additions, PF_COLUMN_SCHEMA, addition)));
    copy_values(amender, row, amender->plans.items + plan + 1);
    add_values(amender, addition);
    return amender->plans.items[plan];
}

static void add_entries(struct amender *amender)
{
    struct pf_builder *builder = amender->builder;
    const struct pf_entries *texts = &amender->additions->dicts[PF_COLUMN_TEXT],
                            *paths = &amender->additions->dicts[PF_COLUMN_CALLER];
    for (size_t id = 1; id < texts->count; id++)
        pf_dict_append(&builder->dicts[PF_COLUMN_TEXT], pf_entry(texts, id));
    for (size_t id = 1; id < paths->count; id++) {
        struct pf_path_step step = pf_decode_path(paths, id);
        uint32_t parent = step.parent ? step.parent + amender->path_shift : 0;
        pf_dict_append(&builder->dicts[PF_COLUMN_CALLER],
                       pf_encode_path(&builder->entry, parent, step.name));
    }
}

struct pf_batch *pf_batch_amend(const struct pf_batch *batch, const struct pf_batch *additions,
                                const uint32_t *rows)
{
    struct pf_builder *builder = pf_scratch_builder();
    struct amender amender = {batch, additions, builder, batch->dicts[PF_COLUMN_TEXT].count - 1,
                              .path_shift = batch->dicts[PF_COLUMN_CALLER].count - 1};
    pf_builder_load(builder, batch);
    add_entries(&amender);
    builder->values.size = 0;
    int64_t *schemas = pf_builder_column(builder, PF_COLUMN_SCHEMA),
            *offsets = pf_builder_column(builder, PF_COLUMN_VALUES);
    for (size_t row = 0, next = 0; row < batch->count; row++) {
        offsets[row] = (int64_t)builder->values.size;
        if (next < additions->count && rows[next] == row)
            schemas[row] = amend_row(&amender, row, next++);
        else if (schemas[row])
            copy_values(&amender, row, NULL);
    }
    free(amender.plans.items);
    return pf_builder_seal(builder);
}
