#include "formats/chrome/encoder.h"

#include <inttypes.h>

#include "base/text.h"
#include "record/message_fields.h"

PF_INLINE void append_text(struct pf_event_encoder *encoder, const char *key,
                           const struct pf_text *text)
{
    pf_append_string(encoder->out, key);
    pf_escape_text(&encoder->json.values, encoder->out, text);
}

PF_INLINE void append_integer(struct pf_event_encoder *encoder, const char *key, pf_int integer)
{
    pf_append_string(encoder->out, key);
    pf_append_integer(encoder->out, integer);
}

PF_INLINE void append_time(struct pf_event_encoder *encoder, const char *key, int64_t ns)
{
    pf_append_string(encoder->out, key);
    pf_append_microseconds(encoder->out, ns);
}

void pf_start_event(struct pf_event_encoder *encoder)
{
    pf_sink_wrote(encoder->sink);
    pf_append_string(encoder->out, encoder->has_events ? ",\n" : "\n");
    encoder->has_events = true;
}

void pf_encode_ts(struct pf_event_encoder *encoder, int64_t ts)
{
    encoder->is_before_base |= encoder->base && ts < encoder->base;
    append_time(encoder, ",\"ts\":", ts - encoder->base);
}

/* An async event belongs to no thread. */
static int64_t tid_of(struct pf_event_encoder *encoder, const struct pf_track *track)
{
    if (track->is_async)
        return pf_process_of(&encoder->processes, track)->pid;
    const struct pf_renumbered_thread *thread = pf_renumbered_thread_of(&encoder->processes, track);
    return thread ? thread->tid : (int64_t)track->tid.number;
}

uint64_t pf_file_scope(const struct pf_event_encoder *encoder, const struct pf_track *track)
{
    return track->file->atom.hash + encoder->processes.files_ended;
}

void pf_encode_scoped_id(struct pf_event_encoder *encoder, uint64_t scope, struct pf_slice id)
{
    pf_append_format(encoder->out, "\"0x%" PRIx64 "\"", pf_hash_mix(scope, pf_hash(id)));
}

static void append_async_id(struct pf_event_encoder *encoder, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    struct pf_slice id = pf_value_slice(pf_id_value(track->tid), &encoder->scratch);
    if (id.size > event->cat->size && pf_slice_starts(id, event->cat->bytes))
        id = pf_slice_from(id, event->cat->size + 1);
    pf_append_string(encoder->out, track->is_local ? ",\"id2\":{\"local\":" : PF_ID_KEY);
    if (track->is_local || pf_process_of(&encoder->processes, track)->is_of_first_file)
        pf_append_json(encoder->out, id);
    else
        pf_encode_scoped_id(encoder, pf_file_scope(encoder, track), id);
    pf_append_string(encoder->out, track->is_local ? "}" : "");
}

void pf_encode_head(struct pf_event_encoder *encoder, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    struct pf_buffer *ids = &encoder->ids.text;
    /* A tid of 0 on a process's metadata is no thread. */
    if (event->kind == PF_META && !track->tid.number && !track->tid.word &&
        !pf_slice_starts(pf_text_slice(event->name), "thread_")) {
        append_integer(encoder, "{\"pid\":", pf_process_of(&encoder->processes, track)->pid);
    } else {
        if (pf_track_text_is_stale(&encoder->ids, track)) {
            pf_append_string(ids, "{\"pid\":");
            pf_append_integer(ids, pf_process_of(&encoder->processes, track)->pid);
            pf_append_string(ids, ",\"tid\":");
            pf_append_integer(ids, tid_of(encoder, track));
        }
        pf_append_short(encoder->out, pf_buffer_slice(ids));
    }
    if (event->name->size || event->kind != PF_END)
        append_text(encoder, ",\"name\":", event->name);
    if (event->cat->size || track->is_async)
        append_text(encoder, ",\"cat\":", event->cat);
    if (track->is_async)
        append_async_id(encoder, event);
}

static bool is_no_arg(const void *event, const struct pf_text *name)
{
    enum pf_kind kind = ((const struct pf_record *)event)->kind;
    if (pf_is_arg(name))
        return false;
    if (kind == PF_META)
        return pf_text_is(name, "mark"); /* the topic of hidden metadata */
    if (pf_text_is(name, PF_BYTES) && pf_record_get(event, PF_COMM).type != PF_NONE)
        return false;
    /* A reader derives these again. */
    return pf_is_listed(pf_text_slice(name), PF_DEVICE " " PF_CLASS " " PF_BYTES, ' ') ||
           (kind > PF_END && pf_is_listed(pf_text_slice(name), "phase id", ' '));
}

/* The members that only a viewer has a use for, which the reader keeps as hidden fields. */
static void append_kept_members(struct pf_event_encoder *encoder, const struct pf_record *event)
{
    static const char kept[] =
        PF_BIND_ID " " PF_FLOW_IN " " PF_FLOW_OUT " " PF_FLOW_SCOPE " " PF_INSTANT_SCOPE;
    for (size_t i = 0; i < event->schema->count; i++) {
        struct pf_slice name = pf_text_slice(event->schema->names[i]);
        if (pf_is_hidden(name) && pf_is_listed(name, kept, ' ')) {
            pf_append_format(encoder->out, ",\"%s\":", name.bytes + 1);
            pf_write_json(&encoder->json, encoder->out, &event->values[i]);
        }
    }
}

void pf_encode_body(struct pf_event_encoder *encoder, const struct pf_record *event)
{
    if (pf_is_timed(event))
        pf_encode_ts(encoder, pf_is_untimed(event) ? encoder->base : event->ts);
    append_kept_members(encoder, event);
    pf_append_args(&encoder->json, encoder->out, ",\"args\":", event, is_no_arg, event);
}

void pf_encode_edge(struct pf_buffer *out, enum pf_kind kind, bool is_async, bool is_open)
{
    pf_append_string(out, ",\"ph\":\"");
    pf_append_byte(out, (is_async ? "be" : "BE")[kind == PF_END]);
    pf_append_string(out, is_open ? "\",\"open\":true}" : "\"}");
}

void pf_encode_duration(struct pf_event_encoder *encoder, int64_t dur)
{
    append_time(encoder, ",\"ph\":\"X\",\"dur\":", dur);
    pf_append_byte(encoder->out, '}');
}

/* An event of a rare kind has kept its phase as a field. */
void pf_encode_phase(struct pf_event_encoder *encoder, const struct pf_record *event)
{
    struct pf_buffer *out = encoder->out;
    struct pf_value phase = pf_record_get(event, "phase"), id = pf_record_get(event, "id");
    if (id.type != PF_NONE) {
        pf_append_string(out, PF_ID_KEY);
        pf_write_json(&encoder->json, out, &id);
    }
    if (event->kind == PF_META || event->kind == PF_COUNTER)
        pf_append_string(out, event->kind == PF_META ? ",\"ph\":\"M\"" : ",\"ph\":\"C\"");
    else if (phase.type == PF_TEXT)
        append_text(encoder, ",\"ph\":", phase.text);
    else
        pf_append_string(out, event->track->is_async ? ",\"ph\":\"n\"" : ",\"ph\":\"i\"");
    pf_append_byte(out, '}');
}

void pf_encode_member(struct pf_event_encoder *encoder, const struct pf_record *meta)
{
    struct pf_value whole = pf_record_get(meta, PF_ARGS "value");
    append_text(encoder, ",", meta->name);
    pf_append_byte(encoder->out, ':');
    size_t start = encoder->out->size;
    if (whole.type == PF_NONE)
        pf_append_args(&encoder->json, encoder->out, "", meta, is_no_arg, meta);
    if (encoder->out->size == start)
        pf_write_json(&encoder->json, encoder->out, &whole);
}

/* Takes the label from `scratch`. A `tid` of 0 names the process. */
static void write_name(struct pf_event_encoder *encoder, pf_int pid, uint32_t tid)
{
    pf_start_event(encoder);
    append_integer(encoder, "{\"pid\":", pid);
    if (tid)
        append_integer(encoder, ",\"tid\":", tid);
    pf_append_format(encoder->out, ",\"name\":\"%s_name\",\"ph\":\"M\",\"args\":{\"name\":",
                     tid ? "thread" : "process");
    pf_append_json(encoder->out, pf_buffer_slice(&encoder->scratch));
    pf_append_string(encoder->out, "}}");
}

void pf_encode_names(struct pf_event_encoder *encoder)
{
    const struct pf_processes *processes = &encoder->processes;
    for (size_t i = 0; i < processes->list.count; i++) {
        const struct pf_process *process = &processes->list.items[i];
        encoder->scratch.size = 0;
        pf_append_process_label(&encoder->scratch, processes, process);
        if (process->pid >= 0 && encoder->scratch.size)
            write_name(encoder, process->pid, 0);
    }
    for (size_t i = 0; i < processes->threads.count; i++) {
        const struct pf_renumbered_thread *thread = &processes->threads.items[i];
        encoder->scratch.size = 0;
        pf_append_thread_label(&encoder->scratch, thread);
        write_name(encoder, thread->key->pid.number, thread->tid);
    }
}
