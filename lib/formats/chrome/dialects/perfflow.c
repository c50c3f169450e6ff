#include "formats/chrome/dialects/perfflow.h"

#include "formats/chrome/dialects/dialect.h"

enum { PENDING_LIMIT = 1024, HELD_FIELDS = 2, POOL_BUDGET = 4 << 20 };

static bool has_usage_args(const struct pf_event *event)
{
    return event->key_list->arg_count == 2 && pf_has_any_arg(event, PF_WORDS("cpu_usage")) &&
           pf_has_any_arg(event, PF_WORDS("memory_usage"));
}

static bool recognises(const struct pf_event *event)
{
    return pf_starts_with_members(event, PF_WORDS("name", "cat", "pid", "tid", "ts", "ph")) ||
           has_usage_args(event);
}

const struct pf_dialect pf_perfflow = {.recognises = recognises};

/* The parts of a call, in the order in which a flush puts them. */
enum part { END, SAMPLE, ZEROS, PARTS };

struct pf_pending_call {
    const struct pf_track *track;
    const struct pf_text *name;
    struct held {
        bool is_there;
        struct pf_record record;
        struct pf_value values[HELD_FIELDS];
    } parts[PARTS];
};

/* A call may use no processor time, but it always uses memory. */
void pf_note_usage_counter(struct pf_usage_counters *counters, const struct pf_event *event,
                           size_t row)
{
    struct pf_value memory;
    if (has_usage_args(event) &&
        pf_parse_number(pf_token_slice(pf_event_arg(event, "memory_usage")), &memory))
        PF_PUSH(*counters) = (struct pf_usage_counter){(uint32_t)row, pf_to_real(memory) == 0};
}

static const struct pf_record *record_of(struct held *held)
{
    held->record.values = held->values;
    return &held->record;
}

static void hold(struct pf_pool *pool, struct held *held, const struct pf_record *record)
{
    *held = (struct held){.is_there = true, .record = *record};
    held->record.cat = pf_adopt_text(pool, record->cat);
    held->record.schema = pf_pool_schema(pool, record->schema->names, record->schema->count);
    for (size_t i = 0; i < record->schema->count; i++)
        held->values[i] = pf_adopt_value(pool, record->values[i]);
}

static void forget(struct pf_usage_joiner *joiner, struct pf_pending_call *call)
{
    *call = joiner->calls.items[--joiner->calls.count];
}

static void put_apart(struct pf_usage_joiner *joiner, struct pf_pending_call *call)
{
    for (struct held *held = call->parts; held < call->parts + PARTS; held++)
        if (held->is_there)
            pf_import_put(joiner->import, record_of(held));
    joiner->is_off |= !call->parts[SAMPLE].is_there;
    forget(joiner, call);
}

/* Puts `end`, an X or an E, with the call's sample. False if their times do not match. */
static bool put_joined(struct pf_usage_joiner *joiner, struct pf_pending_call *call,
                       struct pf_record end)
{
    struct held *sample = &call->parts[SAMPLE], *zeros = &call->parts[ZEROS];
    if (!zeros->is_there || end.ts != (end.kind == PF_SPAN ? sample : zeros)->record.ts)
        return false;
    pf_row_builder_start(&joiner->row_builder);
    pf_row_builder_merge(&joiner->row_builder, record_of(sample));
    pf_row_builder_merge(&joiner->row_builder, &end);
    pf_row_builder_finish(&joiner->row_builder, &end);
    pf_import_put(joiner->import, &end);
    forget(joiner, call);
    return true;
}

/* Takes the record, if it is the part that the call awaits. */
static bool continues(struct pf_usage_joiner *joiner, struct pf_pending_call *call, enum part part,
                      const struct pf_record *record)
{
    struct held *parts = call->parts;
    enum part awaited = !parts[SAMPLE].is_there ? SAMPLE : !parts[ZEROS].is_there ? ZEROS : END;
    if (part != awaited || record->name != call->name)
        return false;
    if (part == END)
        return put_joined(joiner, call, *record);
    hold(joiner->pool, &parts[part], record);
    if (parts[END].is_there && part == ZEROS &&
        !put_joined(joiner, call, *record_of(&parts[END]))) {
        pf_import_put(joiner->import, record_of(&parts[END])); /* the sample is the next call's */
        parts[END].is_there = false;
    }
    return true;
}

/* The record's track and name are of the joiner's pool. `part` is PARTS if it is none. */
static void join(struct pf_usage_joiner *joiner, enum part part, const struct pf_record *record)
{
    joiner->is_off &= part != SAMPLE;
    for (size_t i = 0; i < joiner->calls.count; i++) {
        struct pf_pending_call *call = &joiner->calls.items[i];
        if (call->track != record->track)
            continue;
        if (continues(joiner, call, part, record))
            return;
        put_apart(joiner, call);
        if (joiner->is_off) /* then no other thread's end waits for a sample either */
            pf_usage_flush(joiner);
        break;
    }
    bool may_get_sample = record->kind == PF_END && !record->track->is_async && !joiner->is_off &&
                          record->schema->count <= HELD_FIELDS;
    if (part != SAMPLE && !may_get_sample) {
        pf_import_put(joiner->import, record);
        return;
    }
    if (joiner->calls.count == PENDING_LIMIT)
        put_apart(joiner, joiner->calls.items);
    PF_PUSH(joiner->calls) = (struct pf_pending_call){.track = record->track, .name = record->name};
    hold(joiner->pool, &PF_LAST(joiner->calls).parts[part], record);
}

bool pf_usage_may_join(const struct pf_usage_joiner *joiner, struct pf_batch *batch,
                       const struct pf_usage_counters *counters)
{
    return counters->count || joiner->calls.count ||
           (!joiner->is_off && pf_batch_kinds(batch) & 1U << PF_END);
}

void pf_usage_join(struct pf_usage_joiner *joiner, struct pf_batch *batch,
                   const struct pf_usage_counters *counters)
{
    if (!joiner->pool)
        joiner->pool = pf_pool_new();
    for (size_t row = 0, next = 0; row < batch->count; row++) {
        struct pf_record record;
        if (pf_pool_size(joiner->pool) > (joiner->calls.count ? 2 : 1) * POOL_BUDGET) {
            pf_usage_flush(joiner);
            pf_pool_clear(joiner->pool);
        }
        pf_rows_read(&joiner->rows, batch, row, &record);
        record.track = pf_adopt_track(joiner->pool, record.track);
        record.name = pf_adopt_text(joiner->pool, record.name);
        enum part part = record.kind == PF_SPAN || record.kind == PF_END ? END : PARTS;
        if (next < counters->count && counters->items[next].row == row)
            part = counters->items[next++].is_zeros ? ZEROS : SAMPLE;
        join(joiner, part != END && record.schema->count > HELD_FIELDS ? PARTS : part, &record);
    }
}

void pf_usage_flush(struct pf_usage_joiner *joiner)
{
    while (joiner->calls.count)
        put_apart(joiner, joiner->calls.items);
}

void pf_usage_release(struct pf_usage_joiner *joiner)
{
    pf_pool_free(joiner->pool);
    pf_rows_release(&joiner->rows);
    free(joiner->calls.items);
    pf_row_builder_release(&joiner->row_builder);
}
