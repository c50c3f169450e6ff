/* A span is an X event where that says all. A begin and an end stand in for one that is async, or
 * open, or shares its interval with its parent or child, since X's leave unsaid which is which. */
#include "formats/chrome/writer.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "calls/stack.h"
#include "formats/chrome/flows.h"
#include "formats/chrome/processes.h"
#include "formats/text/jsonl.h"
#include "record/dialect_fields.h"
#include "record/hidden_meta.h"
#include "record/trace.h"
#include "table/backlog.h"

enum { RECENT_TRACKS = 64, PRELUDE_LIMIT = 1 << 20 };

#define BASE_KEY ",\"baseTimeNanoseconds\":"
#define ID_KEY ",\"id\":"

struct span {
    int64_t ts, end;
    size_t level; /* in the stack */
    bool is_async, is_open, is_tied;
    size_t head, head_size; /* where its labels are: in the output, and later in `heads` */
};

struct chrome {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    struct pf_buffer *out;    /* where text goes: the sink's buffer, or one that holds it back */
    struct pf_buffer prelude; /* what comes before the first time, on which the header depends */
    struct pf_json_speller json;
    struct pf_processes processes;
    struct recent_track {
        uint64_t serial;
        int64_t pid;
        bool is_of_first_file;
    } recent[RECENT_TRACKS];
    struct pf_buffer scratch;
    bool has_events, file_has_events, is_loose;
    int64_t rows;
    bool has_clock_base;
    int64_t clock_base; /* that the input stated late */
    int64_t base;       /* taken off every time */
    bool is_before_base;

    struct pf_store *store;
    struct pf_table *flows;
    struct pf_buffer flow_text;
    struct pf_buffer members, members_as_events;

    /* The last nested span lacks its phase until the next record shows whether they tie. */
    struct span last;
    bool last_is_unfinished;
    uint64_t track; /* the hash of theirs */
    struct pf_stack stack;
    PF_LIST(struct span) begun;
    struct pf_buffer heads;
    int64_t ended_until;

    struct pf_pool *aside_pool;
    struct pf_backlog asides;
    struct pf_consumer aside_writer;
    const struct pf_file_facts *ending_file; /* may be NULL */
};

PF_INLINE void append_text(struct chrome *chrome, const char *key, const struct pf_text *text)
{
    pf_append_string(chrome->out, key);
    pf_spell_text(&chrome->json.values, chrome->out, text);
}

PF_INLINE void append_integer(struct chrome *chrome, const char *key, pf_int integer)
{
    pf_append_string(chrome->out, key);
    pf_append_integer(chrome->out, integer);
}

PF_INLINE void append_time(struct chrome *chrome, const char *key, int64_t ns)
{
    pf_append_string(chrome->out, key);
    pf_append_microseconds(chrome->out, ns);
}

static void start_event(struct chrome *chrome)
{
    pf_sink_wrote(chrome->sink);
    pf_append_string(chrome->out, chrome->has_events ? ",\n" : "\n");
    chrome->has_events = true;
}

/* Viewers read times as doubles, which hold every nanosecond of only 104 days. Later events may be
 * earlier in time, and Perfetto drops those below zero, so the base leaves them a week. */
static int64_t base_for(int64_t ts)
{
    const int64_t day = INT64_C(24) * 3600 * PF_SECOND;
    return ts > 100 * day ? (ts / day - 7) * day : 0;
}

static void write_header(struct chrome *chrome, int64_t base)
{
    chrome->out = &chrome->sink->buffer;
    chrome->base = base;
    pf_append_string(chrome->out, PF_EXPORT_SIGNATURE);
    if (base)
        append_integer(chrome, BASE_KEY, base);
    pf_append_string(chrome->out, ",\"traceEvents\":[");
    pf_append(chrome->out, pf_buffer_slice(&chrome->prelude));
}

static void append_ts(struct chrome *chrome, int64_t ts)
{
    chrome->is_before_base |= chrome->base && ts < chrome->base;
    append_time(chrome, ",\"ts\":", ts - chrome->base);
}

static const struct recent_track *look_up(struct chrome *chrome, const struct pf_track *track)
{
    struct recent_track *recent = &chrome->recent[track->atom.serial % RECENT_TRACKS];
    if (PF_UNLIKELY(recent->serial != track->atom.serial)) {
        const struct pf_process *process = pf_process_of(&chrome->processes, track);
        *recent =
            (struct recent_track){track->atom.serial, process->pid, process->is_of_first_file};
    }
    return recent;
}

/* An async event belongs to no thread. */
static int64_t tid_of(struct chrome *chrome, const struct pf_track *track)
{
    if (track->is_async)
        return look_up(chrome, track)->pid;
    const struct pf_thread *thread = pf_renumbered_thread(&chrome->processes, track);
    return thread ? thread->tid : (int64_t)track->tid.number;
}

static uint64_t file_of(const struct chrome *chrome, const struct pf_track *track)
{
    return track->file->atom.hash + chrome->processes.files_ended;
}

/* A viewer matches ids across all processes, so those of different scopes are made to differ. */
static void append_scoped_id(struct chrome *chrome, uint64_t scope, struct pf_slice id)
{
    pf_append_format(chrome->out, "\"0x%" PRIx64 "\"", pf_hash_mix(scope, pf_hash(id)));
}

static void append_async_id(struct chrome *chrome, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    struct pf_slice id = pf_value_slice(pf_id_value(track->tid), &chrome->scratch);
    if (id.size > event->cat->size && pf_slice_starts(id, event->cat->bytes))
        id = pf_slice_from(id, event->cat->size + 1);
    pf_append_string(chrome->out, track->is_local ? ",\"id2\":{\"local\":" : ID_KEY);
    if (track->is_local || look_up(chrome, track)->is_of_first_file)
        pf_append_json(chrome->out, id);
    else
        append_scoped_id(chrome, file_of(chrome, track), id);
    pf_append_string(chrome->out, track->is_local ? "}" : "");
}

/* What an event shares with its end. */
static void append_head(struct chrome *chrome, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    append_integer(chrome, "{\"pid\":", look_up(chrome, track)->pid);
    /* A tid of 0 on a process's metadata is no thread. */
    if (event->kind != PF_META || track->tid.number || track->tid.word ||
        pf_slice_starts(pf_text_slice(event->name), "thread_"))
        append_integer(chrome, ",\"tid\":", tid_of(chrome, track));
    if (event->name->size || event->kind != PF_END)
        append_text(chrome, ",\"name\":", event->name);
    if (event->cat->size || track->is_async)
        append_text(chrome, ",\"cat\":", event->cat);
    if (track->is_async)
        append_async_id(chrome, event);
}

static bool is_no_arg(const void *event, const struct pf_text *name)
{
    enum pf_kind kind = ((const struct pf_record *)event)->kind;
    if (pf_is_arg(name))
        return false;
    if (kind == PF_META)
        return pf_text_is(name, "mark"); /* of an aside */
    /* A reader derives these again. */
    return pf_is_among(pf_text_slice(name), PF_DEVICE " " PF_CLASS " " PF_BYTES) ||
           (kind > PF_END && pf_is_among(pf_text_slice(name), "phase id"));
}

/* The members that only a viewer has a use for, which the reader keeps as hidden fields. */
static void append_kept_members(struct chrome *chrome, const struct pf_record *event)
{
    static const char kept[] =
        PF_BIND_ID " " PF_FLOW_IN " " PF_FLOW_OUT " " PF_FLOW_SCOPE " " PF_INSTANT_SCOPE;
    for (size_t i = 0; i < event->schema->count; i++) {
        struct pf_slice name = pf_text_slice(event->schema->names[i]);
        if (pf_is_hidden(name) && pf_is_among(name, kept)) {
            pf_append_format(chrome->out, ",\"%s\":", name.bytes + 1);
            pf_spell_json(&chrome->json, chrome->out, &event->values[i]);
        }
    }
}

static void append_body(struct chrome *chrome, const struct pf_record *event)
{
    if (pf_is_timed(event))
        append_ts(chrome, pf_is_untimed(event) ? chrome->base : event->ts);
    append_kept_members(chrome, event);
    pf_append_args(&chrome->json, chrome->out, ",\"args\":", event, is_no_arg, event);
}

static void append_edge(struct pf_buffer *out, enum pf_kind kind, bool is_async, bool is_open)
{
    pf_append_string(out, ",\"ph\":\"");
    pf_append_byte(out, (is_async ? "be" : "BE")[kind == PF_END]);
    pf_append_string(out, is_open ? "\",\"open\":true}" : "\"}");
}

static void append_duration(struct chrome *chrome, int64_t dur)
{
    append_time(chrome, ",\"ph\":\"X\",\"dur\":", dur);
    pf_append_byte(chrome->out, '}');
}

static void finish_last(struct chrome *chrome)
{
    struct pf_buffer *out = chrome->out;
    struct span *span = &chrome->last;
    if (!chrome->last_is_unfinished)
        return;
    chrome->last_is_unfinished = false;
    /* Pairs that overlapped would be matched up wrongly. */
    bool can_pair = !chrome->is_loose && span->ts >= chrome->ended_until &&
                    (!chrome->begun.count || span->end <= PF_LAST(chrome->begun).end);
    if (!span->is_async && !(can_pair && (span->is_open || span->is_tied))) {
        append_duration(chrome, span->end - span->ts);
        return;
    }
    pf_append(&chrome->heads, (struct pf_slice){out->bytes + span->head, span->head_size});
    PF_PUSH(chrome->begun) = *span;
    append_edge(out, PF_BEGIN, span->is_async, false);
}

static void end_innermost(struct chrome *chrome)
{
    const struct span *span = &chrome->begun.items[--chrome->begun.count];
    chrome->heads.size -= span->head_size;
    start_event(chrome);
    pf_append(chrome->out,
              (struct pf_slice){chrome->heads.bytes + chrome->heads.size, span->head_size});
    append_ts(chrome, span->end ? span->end : chrome->base);
    append_edge(chrome->out, PF_END, span->is_async, span->is_open);
    chrome->ended_until = span->end;
}

static void end_track(struct chrome *chrome)
{
    finish_last(chrome);
    while (chrome->begun.count)
        end_innermost(chrome);
    chrome->ended_until = INT64_MIN;
    chrome->last.level = SIZE_MAX;
    pf_stack_clear(&chrome->stack);
}

static void put_nested_span(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = chrome->out;
    struct span span = {.ts = event->ts,
                        .end = event->ts + event->dur,
                        .is_async = event->track->is_async,
                        .is_open = event->is_open};
    if (event->track->atom.hash != chrome->track || chrome->is_loose)
        end_track(chrome);
    chrome->track = event->track->atom.hash;
    span.level = pf_stack_push(&chrome->stack, event);
    span.is_tied = span.ts == chrome->last.ts && span.end == chrome->last.end &&
                   span.level > chrome->last.level;
    chrome->last.is_tied |= span.is_tied;
    finish_last(chrome);
    while (chrome->begun.count && PF_LAST(chrome->begun).level >= span.level)
        end_innermost(chrome);

    start_event(chrome);
    span.head = out->size;
    append_head(chrome, event);
    span.head_size = out->size - span.head;
    append_body(chrome, event);
    chrome->last = span;
    chrome->last_is_unfinished = true;
}

/* For what has no length. One of a rare kind has kept its phase as a field. */
static void append_phase(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = chrome->out;
    struct pf_value phase = pf_record_get(event, "phase"), id = pf_record_get(event, "id");
    if (id.type != PF_NONE) {
        pf_append_string(out, ID_KEY);
        pf_spell_json(&chrome->json, out, &id);
    }
    if (event->kind == PF_META || event->kind == PF_COUNTER)
        pf_append_string(out, event->kind == PF_META ? ",\"ph\":\"M\"" : ",\"ph\":\"C\"");
    else if (phase.type == PF_TEXT)
        append_text(chrome, ",\"ph\":", phase.text);
    else
        pf_append_string(out, event->track->is_async ? ",\"ph\":\"n\"" : ",\"ph\":\"i\"");
    pf_append_byte(out, '}');
}

static bool field_is(const struct pf_record *record, const char *name, const char *text)
{
    struct pf_value value = pf_record_get(record, name);
    return value.type == PF_TEXT && pf_text_is(value.text, text);
}

static void write_flow(void *context, const struct pf_flow *flow, bool is_renumbered)
{
    struct chrome *chrome = context;
    start_event(chrome);
    pf_append(chrome->out, flow->event);
    if (is_renumbered)
        append_scoped_id(chrome, flow->file, flow->id);
    else
        pf_append(chrome->out, flow->id);
    pf_append_byte(chrome->out, '}');
}

static void put_flow(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = chrome->out, *text = &chrome->flow_text;
    struct pf_value phase = pf_record_get(event, "phase"), id = pf_record_get(event, "id");
    struct pf_flow flow = {.file = file_of(chrome, event->track),
                           .is_start = field_is(event, "phase", "s")};
    chrome->out = text;
    text->size = 0;
    append_head(chrome, event);
    append_body(chrome, event);
    pf_append_string(text, ",\"ph\":");
    pf_spell_json(&chrome->json, text, &phase);
    if (field_is(event, "phase", "f") && pf_record_get(event, PF_BINDS_NEXT).type == PF_NONE)
        pf_append_string(text, ",\"bp\":\"e\"");
    pf_append_string(text, ID_KEY);
    size_t size = text->size;
    pf_spell_json(&chrome->json, text, &id);
    chrome->out = out;
    flow.event = (struct pf_slice){text->bytes, size};
    flow.id = pf_slice_from(pf_buffer_slice(text), size);
    flow.hash = pf_hash_mix(event->cat->atom.hash, pf_hash(flow.id));

    const struct recent_track *process = look_up(chrome, event->track);
    if (field_is(event, PF_ID_SCOPE, "process")) {
        flow.file += (uint64_t)process->pid << 32;
        write_flow(chrome, &flow, true);
    } else if (field_is(event, PF_ID_SCOPE, "file")) {
        write_flow(chrome, &flow, !process->is_of_first_file);
    } else {
        pf_flows_add(chrome->flows, &flow);
    }
}

/* Spells it both ways, since only the end tells whether the export is of one file. */
static void hold_file_metadata(struct chrome *chrome, const struct pf_record *meta)
{
    struct pf_buffer *out = chrome->out;
    struct pf_value whole = pf_record_get(meta, PF_ARGS "value");
    chrome->out = &chrome->members_as_events;
    pf_append_string(chrome->out, ",\n");
    append_head(chrome, meta);
    append_body(chrome, meta);
    append_phase(chrome, meta);

    chrome->out = &chrome->members;
    append_text(chrome, ",", meta->name);
    pf_append_byte(chrome->out, ':');
    size_t start = chrome->out->size;
    if (whole.type == PF_NONE)
        pf_append_args(&chrome->json, chrome->out, "", meta, is_no_arg, meta);
    if (chrome->out->size == start)
        pf_spell_json(&chrome->json, chrome->out, &whole);
    chrome->out = out;
}

static void write_event(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = chrome->out;
    start_event(chrome);
    append_head(chrome, event);
    append_body(chrome, event);
    if (pf_has_dur(event->kind) && event->is_open)
        pf_append_string(out, ",\"ph\":\"X\"}");
    else if (pf_has_dur(event->kind))
        append_duration(chrome, event->dur);
    else if (event->kind <= PF_END)
        append_edge(out, event->kind, event->track->is_async, event->is_open);
    else
        append_phase(chrome, event);
}

static void put_as_it_is(struct chrome *chrome, const struct pf_record *event)
{
    finish_last(chrome);
    if (event->kind == PF_FLOW)
        put_flow(chrome, event);
    else if (pf_is_file_metadata(event))
        hold_file_metadata(chrome, event);
    else if (event->kind != PF_META || !pf_processes_take_name(&chrome->processes, event))
        write_event(chrome, event);
}

static void put_aside(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct chrome *chrome = PF_OWNER(struct chrome, aside_writer, consumer);
    struct pf_record meta = *record;
    struct pf_track track = *meta.track;
    if (chrome->ending_file && !pf_known_process(&chrome->processes, &track))
        track.rank = chrome->ending_file->rank; /* pf-nest may have corrected it since */
    meta.track = pf_pool_track(chrome->aside_pool, &track);
    if (pf_is_file_metadata(&meta) ? chrome->file_has_events
                                   : pf_known_process(&chrome->processes, &track) != NULL)
        put_as_it_is(chrome, &meta);
}

/* Names that a filter dropped, for the processes that it left. `facts` may be NULL. */
static void put_asides(struct chrome *chrome, const struct pf_file_facts *facts)
{
    chrome->ending_file = facts;
    pf_backlog_flush(&chrome->asides, &chrome->aside_writer);
    pf_pool_clear(chrome->aside_pool);
}

static void end_file(struct chrome *chrome, const struct pf_file_facts *facts)
{
    end_track(chrome);
    put_asides(chrome, facts);
    pf_processes_end_file(&chrome->processes, facts);
    memset(chrome->recent, 0, sizeof chrome->recent);
    if (!chrome->file_has_events)
        return;
    /* The export can state one clock base after its events, as the file did. */
    if (chrome->has_clock_base && chrome->clock_base != facts->clock_base)
        pf_fail("%s and an earlier file differ in a clock base that comes after the events; put "
                "pf-nest in front",
                facts->file);
    chrome->clock_base = facts->clock_base;
    chrome->has_clock_base = true;
    chrome->file_has_events = false;
}

static void put_mark(struct chrome *chrome, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    struct pf_record meta;
    if (pf_read_hidden_meta(mark, chrome->aside_pool, &meta)) {
        pf_put(&chrome->asides.consumer, &meta);
    } else if (!pf_read_file_mark(mark, &facts)) {
        chrome->is_loose |= pf_is_mark(mark, PF_MARK_LOOSE);
    } else if (chrome->is_loose) {
        pf_refuse_late_facts(&facts, PF_LATE_ALL);
    } else {
        end_file(chrome, &facts);
    }
}

static void write_header_when_due(struct chrome *chrome, const struct pf_record *event)
{
    if (pf_is_timed(event) && !pf_is_untimed(event))
        write_header(chrome, base_for(event->ts));
    else if ((pf_is_timed(event) && event->path) || chrome->prelude.size > PRELUDE_LIMIT)
        write_header(chrome, base_for(event->track->origin));
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct chrome *chrome = (struct chrome *)consumer;
    chrome->file_has_events |= pf_is_timed(record);
    if (PF_UNLIKELY(chrome->out == &chrome->prelude) && pf_is_event(record))
        write_header_when_due(chrome, record);
    if (record->kind == PF_SPAN && record->path)
        put_nested_span(chrome, record);
    else if (pf_is_event(record))
        put_as_it_is(chrome, record);
    else if (record->kind == PF_MARK)
        put_mark(chrome, record);
    else
        chrome->rows++;
}

/* Takes the label from `scratch`. A `tid` of 0 names the process. */
static void write_name(struct chrome *chrome, pf_int pid, uint32_t tid)
{
    start_event(chrome);
    append_integer(chrome, "{\"pid\":", pid);
    if (tid)
        append_integer(chrome, ",\"tid\":", tid);
    pf_append_format(chrome->out, ",\"name\":\"%s_name\",\"ph\":\"M\",\"args\":{\"name\":",
                     tid ? "thread" : "process");
    pf_append_json(chrome->out, pf_buffer_slice(&chrome->scratch));
    pf_append_string(chrome->out, "}}");
}

static void write_names(struct chrome *chrome)
{
    const struct pf_processes *processes = &chrome->processes;
    for (size_t i = 0; i < processes->list.count; i++) {
        const struct pf_process *process = &processes->list.items[i];
        chrome->scratch.size = 0;
        pf_append_process_label(&chrome->scratch, processes, process);
        if (process->pid >= 0 && chrome->scratch.size)
            write_name(chrome, process->pid, 0);
    }
    for (size_t i = 0; i < processes->threads.count; i++) {
        const struct pf_thread *thread = &processes->threads.items[i];
        chrome->scratch.size = 0;
        pf_append_thread_label(&chrome->scratch, thread);
        write_name(chrome, thread->key->pid.number, thread->tid);
    }
}

static void write_trailer(struct chrome *chrome)
{
    struct pf_buffer *out = chrome->out;
    bool is_of_one_file = !chrome->processes.has_many_sources;
    if (!is_of_one_file) /* each has a process_name, which these follow */
        pf_append(out, pf_buffer_slice(&chrome->members_as_events));
    pf_append_string(out, chrome->has_events ? "\n]" : "]");
    if (is_of_one_file)
        pf_append(out, pf_buffer_slice(&chrome->members));
    if (chrome->clock_base)
        append_integer(chrome, BASE_KEY, chrome->base + chrome->clock_base);
    pf_append_string(out, "}\n");
}

static void close_chrome(struct pf_consumer *consumer)
{
    struct chrome *chrome = (struct chrome *)consumer;
    if (chrome->rows && !chrome->processes.list.count)
        pf_fail("--to chrome needs events, and the input has only rows; use --to jsonl");
    if (chrome->rows)
        pf_note("left out %lld row%s, as a trace holds only events", (long long)chrome->rows,
                pf_plural(chrome->rows));
    end_track(chrome);
    put_asides(chrome, NULL);
    if (chrome->out == &chrome->prelude)
        write_header(chrome, 0);
    pf_flows_drain(chrome->flows, write_flow, chrome);
    write_names(chrome);
    write_trailer(chrome);
    if (chrome->is_before_base)
        pf_note("some events are over a week older than the first, so their times are negative and "
                "Perfetto drops them; put the oldest file first");

    pf_json_speller_release(&chrome->json);
    pf_processes_release(&chrome->processes);
    pf_stack_release(&chrome->stack);
    pf_pool_free(chrome->aside_pool);
    pf_backlog_release(&chrome->asides);
    pf_table_free(chrome->flows);
    pf_store_free(chrome->store);
    free(chrome->prelude.bytes);
    free(chrome->flow_text.bytes);
    free(chrome->members.bytes);
    free(chrome->members_as_events.bytes);
    free(chrome->scratch.bytes);
    free(chrome->begun.items);
    free(chrome->heads.bytes);
    free(chrome);
}

struct pf_consumer *pf_chrome_open(struct pf_sink *sink, struct pf_spill spill)
{
    struct chrome *chrome = PF_NEW(struct chrome);
    chrome->consumer = (struct pf_consumer){.put = put, .close = close_chrome};
    chrome->sink = sink;
    chrome->out = &chrome->prelude;
    chrome->store = pf_store_new(spill);
    chrome->flows = pf_table_new(chrome->store);
    chrome->aside_pool = pf_pool_new();
    pf_backlog_init(&chrome->asides, chrome->store, NULL);
    chrome->aside_writer.put = put_aside;
    pf_json_speller_init(&chrome->json);
    end_track(chrome);
    return &chrome->consumer;
}
