#include "formats/chrome/flows.h"

#include "record/dialect_fields.h"

/* The second part of a key. An id's starts sort before its other events, as they tell whether those
 * need a scope. */
enum { HAS_START, HAS_END, START, REST, SCOPED };

static bool field_is(const struct pf_record *record, const char *name, const char *text)
{
    return strcmp(pf_record_string(record, name), text) == 0;
}

/* `event` is JSON up to the value of its id. A `scope` of 0 leaves the id as it is. */
static void write_flow(struct pf_event_encoder *encoder, struct pf_slice event, struct pf_slice id,
                       uint64_t scope)
{
    pf_start_event(encoder);
    pf_append(encoder->out, event);
    if (scope)
        pf_encode_scoped_id(encoder, scope, id);
    else
        pf_append(encoder->out, id);
    pf_append_byte(encoder->out, '}');
}

void pf_flows_put(struct pf_flows *flows, const struct pf_record *event)
{
    struct pf_event_encoder *encoder = flows->encoder;
    struct pf_buffer *out = encoder->out, *text = &flows->text;
    struct pf_value phase = pf_record_get(event, "phase"), id = pf_record_get(event, "id");
    encoder->out = text;
    text->size = 0;
    pf_encode_head(encoder, event);
    pf_encode_body(encoder, event);
    encoder->out = out;
    pf_append_string(text, ",\"ph\":");
    pf_write_json(&encoder->json, text, &phase);
    if (field_is(event, "phase", "f") && pf_record_get(event, PF_BINDS_NEXT).type == PF_NONE)
        pf_append_string(text, ",\"bp\":\"e\"");
    pf_append_string(text, PF_ID_KEY);
    size_t size = text->size;
    pf_write_json(&encoder->json, text, &id);
    struct pf_slice json = {text->bytes, size},
                    id_json = pf_slice_from(pf_buffer_slice(text), size);

    const struct pf_process *process = pf_process_of(&encoder->processes, event->track);
    uint64_t file = pf_file_scope(encoder, event->track);
    bool is_of_process = field_is(event, PF_ID_SCOPE, "process"),
         is_start = field_is(event, "phase", "s");
    bool has_scope = is_of_process || field_is(event, PF_ID_SCOPE, "file");
    uint64_t scope = is_of_process ? file + ((uint64_t)process->pid << 32)
                     : has_scope && process->is_of_first_file ? 0
                                                              : file;
    if (has_scope && !flows->is_clipped) {
        write_flow(encoder, json, id_json, scope);
        return;
    }
    uint64_t arrow = pf_hash_mix(event->cat->atom.hash + (has_scope ? scope : 0), pf_hash(id_json));
    struct pf_table_key key = {(int64_t)arrow,
                               has_scope  ? SCOPED
                               : is_start ? START
                                          : REST,
                               (int64_t)scope, id_json};
    pf_table_add(flows->waiting, key, json, NULL);
    if (flows->is_clipped && (is_start || field_is(event, "phase", "f")))
        pf_table_add(flows->waiting,
                     (struct pf_table_key){key.major, .middle = is_start ? HAS_START : HAS_END},
                     (struct pf_slice){0}, NULL);
}

void pf_flows_finish(struct pf_flows *flows)
{
    pf_table_rewind(flows->waiting, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(flows->waiting));) {
        bool has[START] = {0};
        for (; row->key.middle < START; row = pf_table_next(flows->waiting))
            has[row->key.middle] = true;
        bool is_shown = !flows->is_clipped || (has[HAS_START] && has[HAS_END]);
        int64_t first_file = row->key.minor;
        for (bool is_reused = false; row;
             row = pf_table_next_in_group(flows->waiting, PF_KEY_MAJOR)) {
            bool is_start = row->key.middle == START,
                 is_of_other_file = row->key.minor != first_file;
            is_reused |= is_start && is_of_other_file;
            bool has_scope = row->key.middle == SCOPED || (is_reused && is_of_other_file);
            if (is_shown)
                write_flow(flows->encoder, row->payload, row->key.text,
                           has_scope ? (uint64_t)row->key.minor : 0);
        }
    }
    pf_table_free(flows->waiting);
    free(flows->text.bytes);
}
