/* Writes the document around the events, and chooses how each span is written. That is an X event,
 * unless the span is async, or open, or has the same interval as its parent or child: two equal X's
 * do not say which is the caller. Those become a begin and an end. */
#include "formats/chrome/writer.h"

#include "base/units.h"
#include "calls/clip.h"
#include "calls/stack.h"
#include "formats/chrome/arrows.h"
#include "formats/chrome/flows.h"
#include "formats/chrome/survey.h"
#include "record/hidden_meta.h"
#include "record/thinned.h"
#include "table/backlog.h"

enum { PRELUDE_LIMIT = 1 << 20 };

#define BASE_KEY ",\"baseTimeNanoseconds\":"

struct span {
    int64_t ts, end;
    size_t level; /* in the stack */
    bool is_async, is_open, is_tied;
    size_t head, head_size; /* where its head is: in the output, and later in `heads` */
};

struct chrome {
    struct pf_consumer consumer;
    struct pf_event_encoder encoder;
    struct pf_buffer
        prelude; /* events before the first time, which the header needs for its base */
    bool file_has_events, is_loose;
    int64_t rows;
    bool has_clock_base;
    int64_t clock_base; /* that the input stated late */

    struct pf_store *store;
    struct pf_flows flows;
    struct pf_arrows arrows;
    struct pf_buffer members, members_as_events;

    /* The last nested span lacks its phase until the next record shows whether they have the same
     * interval, which is called a tie. */
    struct span last;
    bool last_is_unfinished;
    uint64_t track; /* the hash of its track */
    struct pf_stack stack;
    PF_LIST(struct span) begun; /* those that still need their ends */
    struct pf_buffer heads;
    int64_t ended_until;

    struct pf_pool *hidden_pool;
    struct pf_backlog hidden_meta;
    struct pf_consumer hidden_writer;
    const struct pf_file_facts *ending_file; /* may be NULL */
};

/* Viewers read times as doubles, which hold every nanosecond of only 104 days. Later events may be
 * earlier in time, and Perfetto drops those below zero, so the base leaves them a week. */
static int64_t base_for(int64_t ts)
{
    const int64_t day = INT64_C(24) * 3600 * PF_SECOND;
    return ts > 100 * day ? (ts / day - 7) * day : 0;
}

static void write_header(struct chrome *chrome, int64_t base)
{
    chrome->encoder.out = &chrome->encoder.sink->buffer;
    chrome->encoder.base = base;
    pf_append_string(chrome->encoder.out, PF_EXPORT_SIGNATURE);
    if (base)
        pf_append_format(chrome->encoder.out, BASE_KEY "%lld", (long long)base);
    pf_append_string(chrome->encoder.out, ",\"traceEvents\":[");
    pf_append(chrome->encoder.out, pf_buffer_slice(&chrome->prelude));
}

static void finish_last(struct chrome *chrome)
{
    struct pf_buffer *out = chrome->encoder.out;
    struct span *span = &chrome->last;
    if (!chrome->last_is_unfinished)
        return;
    chrome->last_is_unfinished = false;
    /* Pairs that overlapped would be matched up wrongly. */
    bool can_pair = !chrome->is_loose && span->ts >= chrome->ended_until &&
                    (!chrome->begun.count || span->end <= PF_LAST(chrome->begun).end);
    if (!span->is_async && !(can_pair && (span->is_open || span->is_tied))) {
        pf_encode_duration(&chrome->encoder, span->end - span->ts);
        return;
    }
    pf_append(&chrome->heads, (struct pf_slice){out->bytes + span->head, span->head_size});
    PF_PUSH(chrome->begun) = *span;
    pf_encode_edge(out, PF_BEGIN, span->is_async, false);
}

static void end_innermost(struct chrome *chrome)
{
    const struct span *span = &chrome->begun.items[--chrome->begun.count];
    chrome->heads.size -= span->head_size;
    pf_start_event(&chrome->encoder);
    pf_append(chrome->encoder.out,
              (struct pf_slice){chrome->heads.bytes + chrome->heads.size, span->head_size});
    pf_encode_ts(&chrome->encoder, span->end ? span->end : chrome->encoder.base);
    pf_encode_edge(chrome->encoder.out, PF_END, span->is_async, span->is_open);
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
    struct pf_buffer *out = chrome->encoder.out;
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

    pf_start_event(&chrome->encoder);
    span.head = out->size;
    pf_encode_head(&chrome->encoder, event);
    span.head_size = out->size - span.head;
    pf_encode_body(&chrome->encoder, event);
    chrome->last = span;
    chrome->last_is_unfinished = true;
}

/* A file's metadata becomes a member of the document if the export is of one file, and else an
 * event. Only the end tells which, so both are kept. */
static void hold_file_metadata(struct chrome *chrome, const struct pf_record *meta)
{
    struct pf_buffer *out = chrome->encoder.out;
    chrome->encoder.out = &chrome->members_as_events;
    pf_append_string(chrome->encoder.out, ",\n");
    pf_encode_head(&chrome->encoder, meta);
    pf_encode_body(&chrome->encoder, meta);
    pf_encode_phase(&chrome->encoder, meta);

    chrome->encoder.out = &chrome->members;
    pf_encode_member(&chrome->encoder, meta);
    chrome->encoder.out = out;
}

static void write_event(struct chrome *chrome, const struct pf_record *event)
{
    struct pf_buffer *out = chrome->encoder.out;
    pf_start_event(&chrome->encoder);
    pf_encode_head(&chrome->encoder, event);
    pf_encode_body(&chrome->encoder, event);
    if (pf_has_dur(event->kind) && event->is_open)
        pf_append_string(out, ",\"ph\":\"X\"}");
    else if (pf_has_dur(event->kind))
        pf_encode_duration(&chrome->encoder, event->dur);
    else if (event->kind <= PF_END)
        pf_encode_edge(out, event->kind, event->track->is_async, event->is_open);
    else
        pf_encode_phase(&chrome->encoder, event);
}

static void put_event(struct chrome *chrome, const struct pf_record *event)
{
    finish_last(chrome);
    /* One with no phase is the end of a message, which is an instant as well as part of an arrow.
     */
    if (event->kind == PF_FLOW && pf_record_get(event, "phase").type != PF_NONE)
        pf_flows_put(&chrome->flows, event);
    else if (pf_is_file_metadata(event))
        hold_file_metadata(chrome, event);
    else if (event->kind != PF_META || !pf_processes_take_name(&chrome->encoder.processes, event))
        write_event(chrome, event);
}

static void put_hidden_meta(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct chrome *chrome = PF_OWNER(struct chrome, hidden_writer, consumer);
    struct pf_record meta = *record;
    struct pf_track track = *meta.track;
    if (chrome->ending_file && !pf_process_has_events(&chrome->encoder.processes, &track))
        track.rank = chrome->ending_file->rank; /* pf-nest may have corrected it since */
    meta.track = pf_pool_track(chrome->hidden_pool, &track);
    if (pf_is_file_metadata(&meta) ? chrome->file_has_events
                                   : pf_process_has_events(&chrome->encoder.processes, &track))
        put_event(chrome, &meta);
}

/* Writes the metadata that a filter dropped, for the processes that still have events.
 * `facts` may be NULL. */
static void flush_hidden_meta(struct chrome *chrome, const struct pf_file_facts *facts)
{
    chrome->ending_file = facts;
    pf_backlog_flush(&chrome->hidden_meta, &chrome->hidden_writer);
    pf_pool_clear(chrome->hidden_pool);
}

static void end_file(struct chrome *chrome, const struct pf_file_facts *facts)
{
    end_track(chrome);
    flush_hidden_meta(chrome, facts);
    pf_processes_end_file(&chrome->encoder.processes, facts);
    chrome->encoder.ids.serial = 0;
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
    chrome->arrows.is_thinned |= pf_is_mark(mark, PF_MARK_THINNED);
    if (pf_read_hidden_meta(mark, chrome->hidden_pool, &meta)) {
        pf_put(&chrome->hidden_meta.consumer, &meta);
    } else if (!pf_read_file_mark(mark, &facts)) {
        chrome->is_loose |= pf_is_mark(mark, PF_MARK_LOOSE);
        chrome->flows.is_clipped |= pf_is_mark(mark, PF_MARK_THINNED) &&
                                    strcmp(pf_loose_cause(mark), PF_THINNED_BY_CLIP) == 0;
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
    if (PF_UNLIKELY(chrome->encoder.out == &chrome->prelude) && pf_is_event(record))
        write_header_when_due(chrome, record);
    if (pf_is_timed(record) && record->schema->count)
        pf_arrows_take(&chrome->arrows, record);
    if (record->kind == PF_SPAN && record->path)
        put_nested_span(chrome, record);
    else if (pf_is_event(record))
        put_event(chrome, record);
    else if (record->kind == PF_MARK)
        put_mark(chrome, record);
    else
        chrome->rows++;
}

static void write_trailer(struct chrome *chrome)
{
    struct pf_buffer *out = chrome->encoder.out;
    bool is_of_one_file = !chrome->encoder.processes.has_many_sources;
    if (!is_of_one_file) /* each starts with a comma, as the processes' names precede it */
        pf_append(out, pf_buffer_slice(&chrome->members_as_events));
    pf_append_string(out, chrome->encoder.has_events ? "\n]" : "]");
    if (is_of_one_file)
        pf_append(out, pf_buffer_slice(&chrome->members));
    if (chrome->clock_base)
        pf_append_format(out, BASE_KEY "%lld",
                         (long long)chrome->encoder.base + chrome->clock_base);
    pf_append_string(out, "}\n");
}

static void close_chrome(struct pf_consumer *consumer)
{
    struct chrome *chrome = (struct chrome *)consumer;
    if (chrome->rows && !chrome->encoder.processes.list.count)
        pf_fail("--to chrome needs events, and the input has only rows; use --to jsonl");
    if (chrome->rows)
        pf_note("left out %lld row%s, as a trace holds only events", (long long)chrome->rows,
                pf_plural(chrome->rows));
    end_track(chrome);
    flush_hidden_meta(chrome, NULL);
    if (chrome->encoder.out == &chrome->prelude)
        write_header(chrome, 0);
    pf_flows_finish(&chrome->flows);
    pf_arrows_finish(&chrome->arrows);
    pf_encode_names(&chrome->encoder);
    write_trailer(chrome);
    if (chrome->encoder.is_before_base)
        pf_note("some events are over a week older than the first, so their times are negative and "
                "Perfetto drops them; put the oldest file first");

    pf_json_writer_release(&chrome->encoder.json);
    pf_processes_release(&chrome->encoder.processes);
    pf_stack_release(&chrome->stack);
    pf_pool_free(chrome->hidden_pool);
    pf_backlog_release(&chrome->hidden_meta);
    pf_store_free(chrome->store);
    free(chrome->prelude.bytes);
    free(chrome->members.bytes);
    free(chrome->members_as_events.bytes);
    free(chrome->encoder.scratch.bytes);
    free(chrome->encoder.ids.text.bytes);
    free(chrome->begun.items);
    free(chrome->heads.bytes);
    free(chrome);
}

struct pf_consumer *pf_chrome_open(struct pf_sink *sink, struct pf_spill spill)
{
    struct chrome *chrome = PF_NEW(struct chrome);
    chrome->consumer = (struct pf_consumer){.put = put, .close = close_chrome};
    chrome->encoder.sink = sink;
    chrome->encoder.out = &chrome->prelude;
    chrome->store = pf_store_new(spill);
    chrome->flows = (struct pf_flows){&chrome->encoder, .waiting = pf_table_new(chrome->store)};
    pf_arrows_init(&chrome->arrows, &chrome->encoder, chrome->store);
    chrome->hidden_pool = pf_pool_new();
    pf_backlog_init(&chrome->hidden_meta, chrome->store, NULL);
    chrome->hidden_writer.put = put_hidden_meta;
    pf_json_writer_init(&chrome->encoder.json);
    end_track(chrome);
    return &chrome->consumer;
}
