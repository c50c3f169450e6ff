#include "formats/chrome/dialects/perfflow.h"

#include "formats/chrome/dialects/dialect.h"

enum { PENDING_LIMIT = 1024, HELD_FIELDS = 2 };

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

/* PARTS for a record that is none. A call may use no processor time, but it always uses memory. */
static enum part part_of(const struct pf_event *event, const struct pf_record *record)
{
    struct pf_value memory;
    if (record->kind == PF_SPAN || record->kind == PF_END)
        return END;
    if (record->kind != PF_COUNTER || record->schema->count > HELD_FIELDS ||
        !has_usage_args(event) ||
        !pf_parse_number(pf_token_slice(pf_event_arg(event, "memory_usage")), &memory))
        return PARTS;
    return pf_to_real(memory) == 0 ? ZEROS : SAMPLE;
}

static const struct pf_record *record_of(struct held *held)
{
    held->record.values = held->values;
    return &held->record;
}

static void hold(struct held *held, const struct pf_record *record)
{
    *held = (struct held){.is_there = true, .record = *record};
    for (size_t i = 0; i < record->schema->count; i++)
        held->values[i] = record->values[i];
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
    hold(&parts[part], record);
    if (parts[END].is_there && part == ZEROS &&
        !put_joined(joiner, call, *record_of(&parts[END]))) {
        pf_import_put(joiner->import, record_of(&parts[END])); /* the sample is the next call's */
        parts[END].is_there = false;
    }
    return true;
}

void pf_usage_join(struct pf_usage_joiner *joiner, const struct pf_event *event,
                   const struct pf_record *record)
{
    enum part part = part_of(event, record);
    joiner->is_off &= part != SAMPLE;
    for (size_t i = 0; i < joiner->calls.count; i++) {
        struct pf_pending_call *call = &joiner->calls.items[i];
        if (call->track != record->track)
            continue;
        if (continues(joiner, call, part, record))
            return;
        put_apart(joiner, call);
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
    hold(&PF_LAST(joiner->calls).parts[part], record);
}

void pf_usage_flush(struct pf_usage_joiner *joiner)
{
    while (joiner->calls.count)
        put_apart(joiner, joiner->calls.items);
}

void pf_usage_release(struct pf_usage_joiner *joiner)
{
    free(joiner->calls.items);
    pf_row_builder_release(&joiner->row_builder);
}
