#include "formats/chrome/flows.h"

#include "record/dialect_fields.h"

static bool field_is(const struct pf_record *record, const char *name, const char *text)
{
    struct pf_value value = pf_record_get(record, name);
    return value.type == PF_TEXT && pf_text_is(value.text, text);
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
    if (field_is(event, PF_ID_SCOPE, "process")) {
        write_flow(encoder, json, id_json, file + ((uint64_t)process->pid << 32));
    } else if (field_is(event, PF_ID_SCOPE, "file")) {
        write_flow(encoder, json, id_json, process->is_of_first_file ? 0 : file);
    } else {
        /* An id's starts sort first, as they tell whether its other events need a scope. */
        struct pf_table_key key = {(int64_t)pf_hash_mix(event->cat->atom.hash, pf_hash(id_json)),
                                   !field_is(event, "phase", "s"), (int64_t)file, id_json};
        pf_table_add(flows->waiting, key, json, NULL);
    }
}

void pf_flows_finish(struct pf_flows *flows)
{
    pf_table_rewind(flows->waiting, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(flows->waiting));) {
        int64_t first_file = row->key.minor;
        for (bool is_reused = false; row;
             row = pf_table_next_in_group(flows->waiting, PF_KEY_MAJOR)) {
            bool is_start = !row->key.middle, is_of_other_file = row->key.minor != first_file;
            is_reused |= is_start && is_of_other_file;
            write_flow(flows->encoder, row->payload, row->key.text,
                       is_reused && is_of_other_file ? (uint64_t)row->key.minor : 0);
        }
    }
    pf_table_free(flows->waiting);
    free(flows->text.bytes);
}
