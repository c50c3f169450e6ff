#include "calls/zero.h"

#include "record/entry.h"
#include "record/hidden_meta.h"
#include "table/backlog.h"

struct zero_setter {
    struct pf_consumer mover, holder, *out;
    int64_t zero;
    struct pf_backlog held;
    struct pf_rows rows;
    struct pf_row_builder scratch;
    struct pf_dict parts;
    struct pf_buffer entry;
};

static void move_record(struct pf_consumer *mover, const struct pf_record *record)
{
    struct zero_setter *setter = (struct zero_setter *)mover;
    struct pf_record moved = *record, meta;
    pf_row_builder_start(&setter->scratch);
    bool is_hidden = pf_read_hidden_meta(record, setter->scratch.pool, &meta);
    if (is_hidden)
        moved = meta;
    if (pf_is_event(&moved)) {
        struct pf_track track = *moved.track;
        track.origin = setter->zero;
        moved.track = pf_pool_track(setter->scratch.pool, &track);
    }
    if (is_hidden)
        pf_put_hidden_meta(setter->out, &moved);
    else
        pf_put(setter->out, &moved);
}

static void move_batch(struct pf_consumer *mover, struct pf_batch *batch)
{
    struct zero_setter *setter = (struct zero_setter *)mover;
    const struct pf_entries *parts = &batch->dicts[PF_COLUMN_PART];
    pf_dict_clear(&setter->parts);
    for (size_t id = 1; id < parts->count; id++) {
        struct pf_part part = pf_decode_part(pf_entry(parts, id));
        part.origin = setter->zero;
        pf_dict_append(&setter->parts, pf_encode_part(&setter->entry, part));
    }
    batch = pf_batch_with_dict(pf_batch_retain(batch), PF_COLUMN_PART, &setter->parts);
    pf_put_batch(&setter->rows, batch, setter->out);
    pf_batch_release(batch);
}

static void hold_record(struct pf_consumer *holder, const struct pf_record *record)
{
    struct zero_setter *setter = PF_OWNER(struct zero_setter, holder, holder);
    struct pf_file_facts facts;
    if (pf_read_file_mark(record, &facts) && facts.first <= facts.last)
        setter->zero = PF_MIN(setter->zero, facts.first);
    pf_put(&setter->held.consumer, record);
}

static void hold_batch(struct pf_consumer *holder, struct pf_batch *batch)
{
    struct zero_setter *setter = PF_OWNER(struct zero_setter, holder, holder);
    pf_put_batch(&setter->rows, batch, &setter->held.consumer);
}

static void close_mover(struct pf_consumer *mover)
{
    struct zero_setter *setter = (struct zero_setter *)mover;
    pf_backlog_release(&setter->held);
    pf_rows_release(&setter->rows);
    pf_row_builder_release(&setter->scratch);
    pf_dict_release(&setter->parts);
    free(setter->entry.bytes);
    pf_close(setter->out);
    free(setter);
}

static void close_holder(struct pf_consumer *holder)
{
    struct zero_setter *setter = PF_OWNER(struct zero_setter, holder, holder);
    if (setter->zero == INT64_MAX)
        setter->zero = 0;
    pf_backlog_flush(&setter->held, &setter->mover);
    close_mover(&setter->mover);
}

struct pf_consumer *pf_zero_open(int64_t zero, struct pf_store *store, struct pf_consumer *out)
{
    struct zero_setter *setter = PF_NEW(struct zero_setter);
    bool must_hold = zero == PF_EARLIEST_START;
    *setter = (struct zero_setter){{move_record, close_mover, .put_batch = move_batch},
                                   {hold_record, close_holder, .put_batch = hold_batch},
                                   out,
                                   .zero = must_hold ? INT64_MAX : zero};
    pf_backlog_init(&setter->held, store, NULL);
    return must_hold ? &setter->holder : &setter->mover;
}
