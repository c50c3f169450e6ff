#include "formats/text/jsonl.h"

#include "base/text.h"
#include "formats/text/line_writer.h"
#include "record/dialect_fields.h"
#include "record/field.h"

struct jsonl {
    struct pf_line_writer writer;
    struct pf_buffer builtin_keys[PF_FIELD_OTHER];
    struct pf_track_text track;
    struct pf_escape_cache keys;
    struct pf_json_writer json;
};

static void append_key(struct pf_buffer *out, struct pf_slice name)
{
    pf_append_json(out, name);
    pf_append_byte(out, ':');
}

static void append_arg_key(struct pf_buffer *out, struct pf_slice name)
{
    pf_slice_take(&name, PF_ARGS);
    append_key(out, name);
}

void pf_json_writer_init(struct pf_json_writer *json)
{
    json->values.escape = pf_append_json;
    json->arg_keys.escape = append_arg_key;
}

void pf_json_writer_release(struct pf_json_writer *json)
{
    pf_escape_cache_release(&json->values);
    pf_escape_cache_release(&json->arg_keys);
}

/* With a comma after it. */
PF_INLINE void append_member(struct pf_json_writer *json, struct pf_escape_cache *keys,
                             struct pf_buffer *out, const struct pf_text *name,
                             const struct pf_value *value)
{
    if (value->type == PF_NONE)
        return;
    pf_escape_text(keys, out, name);
    if (value->type == PF_TIME) {
        out->size -= strlen("\":");
        pf_append_string(out, "_us\":");
    }
    pf_write_json(json, out, value);
    pf_append_byte(out, ',');
}

static void close_object(struct pf_buffer *out)
{
    out->size -= out->bytes[out->size - 1] == ',';
    pf_append_byte(out, '}');
}

void pf_append_args(struct pf_json_writer *json, struct pf_buffer *out, const char *lead,
                    const struct pf_record *record, pf_field_test *shown_elsewhere,
                    const void *context)
{
    bool has_begun = false;
    for (size_t i = 0; i < record->schema->count; i++) {
        const struct pf_text *name = record->schema->names[i];
        if (record->values[i].type == PF_NONE || pf_is_hidden(pf_text_slice(name)) ||
            shown_elsewhere(context, name))
            continue;
        if (!has_begun) {
            pf_append_string(out, lead);
            pf_append_byte(out, '{');
        }
        has_begun = true;
        append_member(json, &json->arg_keys, out, name, &record->values[i]);
    }
    if (has_begun)
        close_object(out);
}

static bool is_no_arg(const void *context, const struct pf_text *name)
{
    (void)context;
    return !pf_is_arg(name);
}

/* Those that come before an event's args, or those that come after. */
static void append_own_fields(struct jsonl *jsonl, const struct pf_record *record, bool after_args)
{
    bool is_event = pf_is_event(record);
    for (size_t i = 0; i < record->schema->count; i++) {
        const struct pf_text *name = record->schema->names[i];
        if (!(is_event && pf_is_arg(name)) && !pf_is_hidden(pf_text_slice(name)) &&
            after_args == (is_event && pf_is_dialect_field(name)))
            append_member(&jsonl->json, &jsonl->keys, &jsonl->writer.sink->buffer, name,
                          &record->values[i]);
    }
}

static void append_builtins(struct jsonl *jsonl, struct pf_buffer *out,
                            const struct pf_record *event, enum pf_builtin first,
                            enum pf_builtin end)
{
    for (enum pf_builtin builtin = first; builtin < end; builtin++) {
        struct pf_value value = pf_builtin_get(builtin, event);
        if (value.type == PF_NONE)
            continue;
        pf_append_short(out, pf_buffer_slice(&jsonl->builtin_keys[builtin]));
        pf_write_json(&jsonl->json, out, &value);
        pf_append_byte(out, ',');
    }
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct jsonl *jsonl = (struct jsonl *)consumer;
    struct pf_buffer *out = &jsonl->writer.sink->buffer;
    if (!pf_admit_to_text(&jsonl->writer, record))
        return;
    bool is_event = pf_is_event(record);
    pf_append_byte(out, '{');
    if (is_event) {
        if (pf_track_text_is_stale(&jsonl->track, record->track))
            append_builtins(jsonl, &jsonl->track.text, record, PF_FIELD_FILE, PF_FIELD_TS);
        append_builtins(jsonl, out, record, PF_FIELD_KIND, PF_FIELD_FILE);
        pf_append(out, pf_buffer_slice(&jsonl->track.text));
        append_builtins(jsonl, out, record, PF_FIELD_TS, PF_FIELD_OTHER);
    }
    append_own_fields(jsonl, record, false);
    if (is_event) {
        pf_append_args(&jsonl->json, out, "\"args\":", record, is_no_arg, NULL);
        if (out->bytes[out->size - 1] == '}')
            pf_append_byte(out, ',');
        append_own_fields(jsonl, record, true);
    }
    close_object(out);
    pf_append_byte(out, '\n');
    pf_sink_wrote(jsonl->writer.sink);
}

static void close_jsonl(struct pf_consumer *consumer)
{
    struct jsonl *jsonl = (struct jsonl *)consumer;
    pf_escape_cache_release(&jsonl->keys);
    pf_json_writer_release(&jsonl->json);
    for (enum pf_builtin builtin = 0; builtin < PF_FIELD_OTHER; builtin++)
        free(jsonl->builtin_keys[builtin].bytes);
    free(jsonl->track.text.bytes);
    pf_line_writer_release(&jsonl->writer);
    free(jsonl);
}

static struct pf_line_writer *copy(const struct pf_line_writer *writer, struct pf_sink *sink)
{
    (void)writer;
    return (struct pf_line_writer *)pf_jsonl_open(sink);
}

struct pf_consumer *pf_jsonl_open(struct pf_sink *sink)
{
    struct jsonl *jsonl = PF_NEW(struct jsonl);
    jsonl->writer.consumer = (struct pf_consumer){.put = put, .close = close_jsonl};
    jsonl->writer.copy = copy;
    pf_line_writer_init(&jsonl->writer, sink);
    for (enum pf_builtin builtin = 0; builtin < PF_FIELD_OTHER; builtin++)
        pf_append_format(&jsonl->builtin_keys[builtin], "\"%s%s\":", pf_builtin_name(builtin),
                         pf_builtin_is_time(builtin) ? "_us" : "");
    jsonl->keys.escape = append_key;
    pf_json_writer_init(&jsonl->json);
    return &jsonl->writer.consumer;
}
