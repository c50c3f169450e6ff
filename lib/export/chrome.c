/* A span is an X event where that says all. A begin and an end stand in for one that is async, or
 * open, or shares its interval with its parent or child, since X's leave unsaid which is which. */
#include "export/chrome.h"

#include "base/text.h"
#include "export/jsonl.h"
#include "export/processes.h"
#include "model/aside.h"
#include "stream/pack.h"

enum { RECENT_TRACKS = 64, ASIDE_ATOMS = 1 << 20 };

struct span {
    int64_t ts, end;
    size_t depth;
    bool is_async, is_open, is_tied;
    size_t head, head_size; /* where its labels are: in the output, and later in `heads` */
};

struct chrome {
    struct pf_consumer consumer;
    struct pf_sink *sink;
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
    int64_t clock_base;

    /* The last nested span lacks its phase until the next record shows whether they tie. */
    struct span last;
    bool last_is_unfinished;
    uint64_t track; /* the hash of theirs */
    PF_LIST(struct span) begun;
    struct pf_buffer heads;
    int64_t ended_until;

    struct pf_pool *aside_pool;
    struct pf_pack *aside_pack;
    struct pf_buffer asides;
};

PF_INLINE void append_text(struct chrome *chrome, const char *key, const struct pf_text *text)
{
    pf_append_string(&chrome->sink->buffer, key);
    pf_spell_text(&chrome->json.values, &chrome->sink->buffer, text);
}

PF_INLINE void append_integer(struct chrome *chrome, const char *key, pf_int integer)
{
    pf_append_string(&chrome->sink->buffer, key);
    pf_append_integer(&chrome->sink->buffer, integer);
}

PF_INLINE void append_time(struct chrome *chrome, const char *key, int64_t ns)
{
    pf_append_string(&chrome->sink->buffer, key);
    pf_append_microseconds(&chrome->sink->buffer, ns);
}

static void start_event(struct chrome *chrome)
{
    pf_sink_wrote(chrome->sink);
    pf_append_string(&chrome->sink->buffer, chrome->has_events ? ",\n" : "{\"traceEvents\":[\n");
    chrome->has_events = true;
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

/* A viewer matches ids across all processes, so those of further files are made to differ. */
static void append_id(struct chrome *chrome, const struct pf_track *track, struct pf_slice id,
                      bool is_number)
{
    struct pf_buffer *out = &chrome->sink->buffer;
    uint64_t file = track->file->atom.hash + chrome->processes.files_ended;
    pf_append_string(out, ",\"id\":");
    if (!look_up(chrome, track)->is_of_first_file)
        pf_append_format(out, "\"0x%llx\"", (unsigned long long)pf_hash_mix(file, pf_hash(id)));
    else
        (is_number ? pf_append : pf_append_json)(out, id);
}

/* What an event shares with its end. */
static void append_head(struct chrome *chrome, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    append_integer(chrome, "{\"pid\":", look_up(chrome, track)->pid);
    const struct pf_id *tid = track->is_async ? &track->pid : &track->tid;
    if (tid->word)
        append_text(chrome, ",\"tid\":", tid->word);
    else
        append_integer(chrome, ",\"tid\":", tid->number);
    if (event->name->size || event->kind != PF_END)
        append_text(chrome, ",\"name\":", event->name);
    if (event->cat->size || track->is_async)
        append_text(chrome, ",\"cat\":", event->cat);
    if (track->is_async) {
        struct pf_slice id = pf_value_slice(pf_id_value(track->tid), &chrome->scratch);
        bool has_cat = id.size > event->cat->size && pf_slice_starts(id, event->cat->bytes);
        append_id(chrome, track, pf_slice_from(id, has_cat ? event->cat->size + 1 : 0), false);
    }
}

static bool is_no_arg(const void *event, const struct pf_text *name)
{
    enum pf_kind kind = ((const struct pf_record *)event)->kind;
    if (kind == PF_META)
        return pf_text_is(name, "mark"); /* of an aside */
    return kind > PF_END && (pf_text_is(name, "phase") || pf_text_is(name, "id"));
}

static void append_body(struct chrome *chrome, const struct pf_record *event)
{
    if (pf_is_timed(event))
        append_time(chrome, ",\"ts\":", event->ts);
    pf_append_args(&chrome->json, &chrome->sink->buffer, ",\"args\":", event, is_no_arg, event);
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
    pf_append_byte(&chrome->sink->buffer, '}');
}

static void finish_last(struct chrome *chrome)
{
    struct pf_buffer *out = &chrome->sink->buffer;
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
    pf_append(&chrome->sink->buffer,
              (struct pf_slice){chrome->heads.bytes + chrome->heads.size, span->head_size});
    append_time(chrome, ",\"ts\":", span->end);
    append_edge(&chrome->sink->buffer, PF_END, span->is_async, span->is_open);
    chrome->ended_until = span->end;
}

static void end_track(struct chrome *chrome)
{
    finish_last(chrome);
    while (chrome->begun.count)
        end_innermost(chrome);
    chrome->ended_until = INT64_MIN;
    chrome->last.depth = SIZE_MAX;
}

/* After pf-where, a deeper span need not be a descendant. */
static bool holds(const struct span *outer, const struct span *inner)
{
    return outer->depth < inner->depth && (inner->ts < outer->end || inner->end <= outer->end);
}

static void put_nested_span(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = &chrome->sink->buffer;
    struct span span = {.ts = event->ts,
                        .end = event->ts + event->dur,
                        .depth = event->path->depth,
                        .is_async = event->track->is_async,
                        .is_open = event->is_open};
    if (event->track->atom.hash != chrome->track || chrome->is_loose)
        end_track(chrome);
    chrome->track = event->track->atom.hash;
    span.is_tied =
        span.ts == chrome->last.ts && span.end == chrome->last.end && holds(&chrome->last, &span);
    chrome->last.is_tied |= span.is_tied;
    finish_last(chrome);
    while (chrome->begun.count && !holds(&PF_LAST(chrome->begun), &span))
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
    struct pf_buffer *out = &chrome->sink->buffer;
    struct pf_value phase = pf_record_get(event, "phase"), id = pf_record_get(event, "id");
    if (id.type != PF_NONE)
        append_id(chrome, event->track, pf_value_slice(id, &chrome->scratch),
                  id.type == PF_INTEGER);
    if (event->kind == PF_META || event->kind == PF_COUNTER)
        pf_append_string(out, event->kind == PF_META ? ",\"ph\":\"M\"" : ",\"ph\":\"C\"");
    else if (phase.type == PF_TEXT)
        append_text(chrome, ",\"ph\":", phase.text);
    else
        pf_append_string(out, event->track->is_async ? ",\"ph\":\"n\"" : ",\"ph\":\"i\"");
    /* A flow ends on the span that holds it, and not on the next one. */
    pf_append_string(out, event->kind == PF_FLOW ? ",\"bp\":\"e\"}" : "}");
}

static bool takes_as_name(struct chrome *chrome, const struct pf_record *meta)
{
    struct pf_value name = pf_record_get(meta, PF_ARGS "name");
    if (!pf_text_is(meta->name, "process_name") || name.type != PF_TEXT)
        return false;
    pf_process_name(&chrome->processes, pf_process_of(&chrome->processes, meta->track), name.text);
    return true;
}

static void put_as_it_is(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = &chrome->sink->buffer;
    finish_last(chrome);
    if (event->kind == PF_META && takes_as_name(chrome, event))
        return;
    start_event(chrome);
    append_head(chrome, event);
    append_body(chrome, event);
    if (event->kind > PF_END)
        append_phase(chrome, event);
    else if (event->kind != PF_SPAN)
        append_edge(out, event->kind, event->track->is_async, event->is_open);
    else if (event->is_open)
        pf_append_string(out, ",\"ph\":\"X\"}");
    else
        append_duration(chrome, event->dur);
}

/* Names that a filter dropped, for the processes that it left. `facts` may be NULL. */
static void put_asides(struct chrome *chrome, const struct pf_file_facts *facts)
{
    struct pf_record meta;
    for (struct pf_slice rest = pf_buffer_slice(&chrome->asides); rest.size;
         pf_pack_tidy(chrome->aside_pack)) {
        rest = pf_unpack(chrome->aside_pack, rest, &meta);
        if (!pf_is_event(&meta))
            continue;
        struct pf_track track = *meta.track;
        if (facts && !pf_known_process(&chrome->processes, &track))
            track.rank = facts->rank; /* pf-nest may have corrected it since */
        meta.track = pf_pool_track(chrome->aside_pool, &track);
        if (pf_known_process(&chrome->processes, &track))
            put_as_it_is(chrome, &meta);
    }
    chrome->asides.size = 0;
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

static void heed_mark(struct chrome *chrome, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    struct pf_record meta;
    if (pf_read_aside(mark, chrome->aside_pool, &meta)) {
        pf_pack(chrome->aside_pack, &meta, &chrome->asides);
    } else if (!pf_read_file_mark(mark, &facts)) {
        chrome->is_loose |= pf_is_mark(mark, PF_MARK_LOOSE);
    } else if (chrome->is_loose) {
        pf_refuse_late_facts(&facts, PF_LATE_ALL);
    } else {
        end_file(chrome, &facts);
    }
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct chrome *chrome = (struct chrome *)consumer;
    chrome->file_has_events |= pf_is_timed(record);
    if (record->kind == PF_SPAN && record->path)
        put_nested_span(chrome, record);
    else if (pf_is_event(record))
        put_as_it_is(chrome, record);
    else if (record->kind == PF_MARK)
        heed_mark(chrome, record);
    else
        chrome->rows++;
}

static void put_process_names(struct chrome *chrome)
{
    struct pf_buffer *out = &chrome->sink->buffer, *label = &chrome->scratch;
    for (size_t i = 0; i < chrome->processes.list.count; i++) {
        const struct pf_process *process = &chrome->processes.list.items[i];
        label->size = 0;
        pf_append_process_label(label, &chrome->processes, process);
        if (process->pid < 0 || !label->size)
            continue;
        start_event(chrome);
        append_integer(chrome, "{\"pid\":", process->pid);
        pf_append_string(out, ",\"name\":\"process_name\",\"ph\":\"M\",\"args\":{\"name\":");
        pf_append_json(out, pf_buffer_slice(label));
        pf_append_string(out, "}}");
    }
}

static void close_chrome(struct pf_consumer *consumer)
{
    struct chrome *chrome = (struct chrome *)consumer;
    struct pf_buffer *out = &chrome->sink->buffer;
    if (chrome->rows && !chrome->has_events)
        pf_fail("--to chrome needs events, and the input has only rows; use --to jsonl");
    if (chrome->rows)
        pf_note("left out %lld row%s, as a trace holds only events", (long long)chrome->rows,
                pf_plural(chrome->rows));
    end_track(chrome);
    put_asides(chrome, NULL);
    put_process_names(chrome);
    pf_append_string(out, chrome->has_events ? "\n]" : "{\"traceEvents\":[]");
    if (chrome->clock_base)
        append_integer(chrome, ",\"baseTimeNanoseconds\":", chrome->clock_base);
    pf_append_string(out, "}\n");

    pf_json_speller_release(&chrome->json);
    pf_processes_release(&chrome->processes);
    pf_pool_free(chrome->aside_pool);
    pf_pack_free(chrome->aside_pack);
    free(chrome->asides.bytes);
    free(chrome->scratch.bytes);
    free(chrome->begun.items);
    free(chrome->heads.bytes);
    free(chrome);
}

struct pf_consumer *pf_chrome_open(struct pf_sink *sink)
{
    struct chrome *chrome = PF_NEW(struct chrome);
    chrome->consumer = (struct pf_consumer){put, close_chrome};
    chrome->sink = sink;
    chrome->aside_pool = pf_pool_new();
    chrome->aside_pack = pf_pack_new(ASIDE_ATOMS, false);
    pf_json_speller_init(&chrome->json);
    end_track(chrome);
    return &chrome->consumer;
}
