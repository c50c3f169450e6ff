#include "export/jsonl.h"

#include "base/text.h"
#include "model/field.h"
#include "model/mark.h"

struct jsonl {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    bool has_events;
};

bool pf_admit_to_text(const struct pf_record *record, bool *has_events)
{
    struct pf_file_facts facts;
    if (PF_LIKELY(record->kind != PF_MARK)) {
        *has_events |= pf_is_event(record);
        return true;
    }
    if (pf_read_file_mark(record, &facts)) {
        pf_refuse_late_facts(&facts, *has_events ? PF_LATE_ALL : 0);
        *has_events = false;
    }
    return false;
}

static void append_key(struct pf_buffer *buffer, struct pf_slice name, bool is_time)
{
    if (buffer->bytes[buffer->size - 1] != '{')
        pf_append_byte(buffer, ',');
    pf_append_json(buffer, name);
    buffer->size--;
    pf_append_string(buffer, is_time ? "_us\":" : "\":");
}

static void append_member(struct pf_buffer *buffer, struct pf_slice name, struct pf_value value)
{
    if (value.type == PF_NONE)
        return;
    append_key(buffer, name, value.type == PF_TIME);
    pf_append_json_value(buffer, value);
}

void pf_append_args(struct pf_buffer *buffer, const struct pf_record *record,
                    pf_field_test *shown_elsewhere, const void *context)
{
    pf_append_byte(buffer, '{');
    for (size_t i = 0; i < record->shape->count; i++) {
        struct pf_slice name = pf_text_slice(record->shape->names[i]);
        if (pf_is_hidden(name) ||
            (shown_elsewhere && shown_elsewhere(context, record->shape->names[i])))
            continue;
        append_member(buffer,
                      pf_slice_from(name, pf_slice_starts(name, PF_ARGS) ? strlen(PF_ARGS) : 0),
                      record->values[i]);
    }
    pf_append_byte(buffer, '}');
}

static bool is_no_arg(const void *context, const struct pf_text *name)
{
    (void)context;
    return !pf_slice_starts(pf_text_slice(name), PF_ARGS);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct jsonl *jsonl = (struct jsonl *)consumer;
    struct pf_buffer *out = &jsonl->sink->buffer;
    if (!pf_admit_to_text(record, &jsonl->has_events))
        return;
    pf_append_byte(out, '{');
    for (enum pf_builtin builtin = 0; pf_is_event(record) && builtin < PF_FIELD_OTHER; builtin++)
        append_member(out, pf_slice_of(pf_builtin_name(builtin)), pf_builtin_get(builtin, record));
    bool has_args = false;
    for (size_t i = 0; i < record->shape->count; i++) {
        const struct pf_text *name = record->shape->names[i];
        if (pf_is_event(record) && !is_no_arg(NULL, name))
            has_args = true;
        else if (!pf_is_hidden(pf_text_slice(name)))
            append_member(out, pf_text_slice(name), record->values[i]);
    }
    if (has_args) {
        append_key(out, pf_slice_of("args"), false);
        pf_append_args(out, record, is_no_arg, NULL);
    }
    pf_append_string(out, "}\n");
    pf_sink_wrote(jsonl->sink);
}

struct pf_consumer *pf_jsonl_open(struct pf_sink *sink)
{
    struct jsonl *jsonl = PF_NEW(struct jsonl);
    *jsonl = (struct jsonl){.consumer = {put, pf_free_consumer}, .sink = sink};
    return &jsonl->consumer;
}
