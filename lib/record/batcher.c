#include "record/entry.h"
#include "record/rows.h"

/* In the builder's memo, an atom's serial is paired with the column that it became an id in. A
 * label's name is paired with the serial of its category, which is never so small. */

static uint32_t intern(struct pf_builder *builder, enum pf_column dict, const struct pf_atom *atom,
                       struct pf_slice entry)
{
    return pf_memo_set(&builder->memo, atom->serial, dict,
                       pf_dict_intern(&builder->dicts[dict], entry));
}

PF_INLINE uint32_t text_id(struct pf_builder *builder, const struct pf_text *text)
{
    uint32_t id;
    return pf_memo_get(&builder->memo, text->atom.serial, PF_COLUMN_TEXT, &id)
               ? id
               : intern(builder, PF_COLUMN_TEXT, &text->atom, pf_text_slice(text));
}

/* Without recursion, as a path can be a million calls deep. */
static uint32_t path_id(struct pf_builder *builder, const struct pf_path *path)
{
    uint32_t id = 0;
    builder->deepest = PF_MAX(builder->deepest, path->depth);
    for (; path && !pf_memo_get(&builder->memo, path->atom.serial, PF_COLUMN_CALLER, &id);
         path = path->parent)
        PF_PUSH(builder->steps) = path;
    while (builder->steps.count) {
        path = builder->steps.items[--builder->steps.count];
        id = intern(builder, PF_COLUMN_CALLER, &path->atom,
                    pf_encode_path(&builder->entry, id, pf_text_slice(path->name)));
    }
    return id;
}

static void enter_track(struct pf_builder *builder, const struct pf_track *track)
{
    uint32_t *part = &builder->last_track.part, *thread = &builder->last_track.thread;
    builder->last_track.serial = track->atom.serial;
    if (!pf_memo_get(&builder->memo, track->atom.serial, PF_COLUMN_PART, part))
        *part = intern(builder, PF_COLUMN_PART, &track->atom,
                       pf_encode_part(&builder->entry, pf_part_of(track)));
    if (!pf_memo_get(&builder->memo, track->atom.serial, PF_COLUMN_THREAD, thread))
        *thread = intern(builder, PF_COLUMN_THREAD, &track->atom,
                         pf_encode_thread(&builder->entry, pf_thread_of(track)));
}

PF_INLINE void set_names(struct pf_builder *builder, size_t row, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    uint64_t name = event->name->atom.serial, cat = event->cat->atom.serial;
    uint32_t label;
    if (builder->last_track.serial != track->atom.serial)
        enter_track(builder, track);
    if (!pf_memo_get(&builder->memo, name, cat, &label)) {
        struct pf_label texts = {pf_text_slice(event->name), pf_text_slice(event->cat)};
        label = pf_memo_set(&builder->memo, name, cat,
                            pf_dict_intern(&builder->dicts[PF_COLUMN_LABEL],
                                           pf_encode_label(&builder->entry, texts)));
    }
    pf_builder_set(builder, PF_COLUMN_PART, row, builder->last_track.part);
    pf_builder_set(builder, PF_COLUMN_THREAD, row, builder->last_track.thread);
    pf_builder_set(builder, PF_COLUMN_LABEL, row, label);
}

/* `callers` follows what a reader will take for the path of the latest span. */
PF_INLINE void set_path(struct pf_builder *builder, size_t row, const struct pf_record *event,
                        bool keeps_order)
{
    const struct pf_path *caller = event->path->parent;
    size_t depth = event->path->depth;
    bool is_implied = !caller || (keeps_order && depth <= builder->callers.count &&
                                  depth > builder->known_callers &&
                                  builder->callers.items[depth - 1] == caller->atom.hash);
    pf_builder_set(builder, PF_COLUMN_DEPTH, row, (int64_t)depth);
    if (!is_implied)
        pf_builder_set(builder, PF_COLUMN_CALLER, row, path_id(builder, caller));
    if (event->kind != PF_SPAN)
        return;
    PF_RESERVE(builder->callers, depth + 1);
    builder->callers.count = depth + 1;
    builder->callers.items[depth] = event->path->atom.hash;
    if (!caller) {
        builder->known_callers = 0;
    } else if (!is_implied) {
        builder->known_callers = depth - 1;
        builder->callers.items[depth - 1] = caller->atom.hash;
    }
}

PF_INLINE void set_fields(struct pf_builder *builder, size_t row, const struct pf_record *record)
{
    const struct pf_schema *schema = record->schema;
    uint32_t id;
    if (!pf_memo_get(&builder->memo, schema->atom.serial, PF_COLUMN_SCHEMA, &id))
        id = intern(builder, PF_COLUMN_SCHEMA, &schema->atom,
                    pf_encode_schema(&builder->entry, schema));
    pf_builder_set(builder, PF_COLUMN_SCHEMA, row, id);
    pf_builder_set(builder, PF_COLUMN_VALUES, row, (int64_t)builder->values.size);
    char *to = pf_buffer_room(&builder->values, schema->count * PF_VARINT_MAX);
    for (const struct pf_value *value = record->values, *end = value + schema->count; value < end;
         value++) {
        if (pf_is_text(*value))
            to = pf_put_value(to, value->type, text_id(builder, value->text));
        else if (value->type == PF_PATH)
            to = pf_put_value(to, PF_PATH, path_id(builder, value->path));
        else
            to = pf_put_number(to, value);
    }
    builder->values.size = (size_t)(to - builder->values.bytes);
}

size_t pf_builder_add_record(struct pf_builder *builder, const struct pf_record *record,
                             bool keeps_order)
{
    size_t row = pf_builder_add_rows(builder, 1);
    pf_builder_set(builder, PF_COLUMN_KIND, row,
                   record->kind | (record->is_open ? PF_IS_OPEN : 0) |
                       (record->path ? PF_HAS_PATH : 0));
    if (pf_is_event(record)) {
        set_names(builder, row, record);
        /* Metadata has no time, and a 0 among times since 1970 would widen the column. */
        int64_t *ts = pf_builder_column(builder, PF_COLUMN_TS);
        ts[row] = pf_is_timed(record) ? record->ts : row ? ts[row - 1] : 0;
        pf_builder_set(builder, PF_COLUMN_DUR, row, record->dur);
    }
    if (record->path) {
        pf_builder_set(builder, PF_COLUMN_SELF, row, record->self);
        set_path(builder, row, record, keeps_order);
    }
    if (record->schema->count)
        set_fields(builder, row, record);
    return row;
}

struct pf_batch *pf_builder_seal_table(struct pf_builder *builder, const struct pf_schema *schema)
{
    pf_builder_fill(builder, PF_COLUMN_KIND, PF_ROW);
    pf_builder_fill(builder, PF_COLUMN_SCHEMA,
                    pf_dict_append(&builder->dicts[PF_COLUMN_SCHEMA],
                                   pf_encode_schema(&builder->entry, schema)));
    return pf_builder_seal(builder);
}

void pf_batcher_flush(struct pf_batcher *batcher)
{
    if (!batcher->builder.count)
        return;
    struct pf_batch *batch = pf_builder_seal(&batcher->builder);
    batcher->take(batcher->owner, batch);
    pf_batch_release(batch);
}

void pf_batcher_put(struct pf_batcher *batcher, const struct pf_record *record)
{
    if (batcher->has_marks != (record->kind == PF_MARK))
        pf_batcher_flush(batcher);
    batcher->has_marks = record->kind == PF_MARK;
    pf_builder_add_record(&batcher->builder, record, true);
    /* Dictionaries grow only when the memo does, and to add them up takes as long as the rest. */
    const struct pf_builder *builder = &batcher->builder;
    size_t rows_size = builder->values.size + builder->count * PF_USUAL_ROW_SIZE;
    if (builder->count == 1 || batcher->memo_count != builder->memo.count)
        batcher->dicts_size = pf_builder_size(builder) - rows_size;
    batcher->memo_count = builder->memo.count;
    if ((builder->count >= PF_BATCH_ROWS || rows_size + batcher->dicts_size >= PF_BATCH_BYTES) &&
        pf_builder_is_full(builder))
        pf_batcher_flush(batcher);
}
