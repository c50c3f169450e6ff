#include "formats/chrome/transcribe.h"

#include "base/units.h"
#include "formats/chrome/args.h"
#include "formats/chrome/dialects/dftracer.h"
#include "formats/chrome/labels.h"
#include "record/dialect_fields.h"

struct pf_transcriber {
    const struct pf_import_options *options;
    struct pf_trace *trace; /* NULL ahead of its turn */
    struct pf_document *document;
    bool has_given_up;
    const char *text;
    uint64_t offset; /* of that text in the file, for messages */
    struct pf_transcript transcript;
    struct pf_builder builder;
    struct pf_own_fields own;
    struct pf_args args;
    struct pf_labels labels;
    struct pf_scanner scanner;
};

/* An event on its way to a row. */
struct row {
    enum pf_kind kind;
    bool is_open;
    int64_t ts, dur;
};

/* A RARE phase becomes an instant that names it. */
enum family { RARE, OF_THREAD, ASYNC };

struct phase {
    uint8_t family, kind;
};

PF_INLINE struct phase phase_of(const struct pf_token *ph)
{
    static const struct phase phases[UINT8_MAX + 1] = {
        ['X'] = {OF_THREAD, PF_SPAN},
        ['B'] = {OF_THREAD, PF_BEGIN},
        ['E'] = {OF_THREAD, PF_END},
        ['b'] = {ASYNC, PF_BEGIN},
        ['e'] = {ASYNC, PF_END},
        ['n'] = {ASYNC, PF_INSTANT},
        ['S'] = {ASYNC, PF_BEGIN},
        ['F'] = {ASYNC, PF_END},
        ['T'] = {ASYNC, PF_INSTANT},
        ['p'] = {ASYNC, PF_INSTANT},
        ['i'] = {OF_THREAD, PF_INSTANT},
        ['I'] = {OF_THREAD, PF_INSTANT},
        ['s'] = {OF_THREAD, PF_FLOW},
        ['t'] = {OF_THREAD, PF_FLOW},
        ['f'] = {OF_THREAD, PF_FLOW},
        ['C'] = {OF_THREAD, PF_COUNTER},
        ['M'] = {OF_THREAD, PF_META},
        /* DFTracer's numbers. */
        ['1'] = {OF_THREAD, PF_SPAN},
        ['2'] = {OF_THREAD, PF_COUNTER},
        ['3'] = {OF_THREAD, PF_TALLY},
        ['4'] = {OF_THREAD, PF_META},
    };
    struct phase phase = phases[ph->size == 1 ? (unsigned char)ph->bytes[0] : 0];
    return phase.family == RARE ? (struct phase){RARE, PF_INSTANT} : phase;
}

static void start_batch(struct pf_transcriber *self, int64_t last)
{
    static const enum pf_column columns[] = {PF_COLUMN_THREAD, PF_COLUMN_LABEL, PF_COLUMN_KIND,
                                             PF_COLUMN_TS, PF_COLUMN_DUR};
    static struct pf_hashes no_hashes;
    pf_transcript_release(&self->transcript);
    self->transcript.first = INT64_MAX;
    self->transcript.last = last;
    pf_builder_clear(&self->builder);
    pf_builder_reserve(&self->builder, PF_SCANNED_EVENTS);
    for (size_t i = 0; i < PF_COUNT(columns); i++)
        pf_builder_use(&self->builder, columns[i]);
    pf_labels_start_batch(&self->labels);
    pf_memo_clear(&self->args.schemas);
    self->args.options = self->options;
    self->args.document = self->document->version;
    self->args.hash_uses = &self->transcript.hashes;
    self->args.earlier_hashes = self->trace                  ? &self->trace->hashes
                                : self->document->has_hashes ? NULL
                                                             : &no_hashes;
}

static struct pf_transcriber *begin(const struct pf_import_options *options,
                                    struct pf_document *document, int64_t last,
                                    struct pf_trace *trace)
{
    /* A thread needs both at once if the consumer of its rows waits, and so helps with a chunk. */
    static _Thread_local struct pf_transcriber *in_turn, *ahead;
    struct pf_transcriber **place = trace ? &in_turn : &ahead;
    struct pf_transcriber *self = *place = *place ? *place : PF_NEW(struct pf_transcriber);
    self->options = options;
    self->document = document;
    self->trace = trace;
    self->has_given_up = false;
    pf_scanner_start(&self->scanner, !options->no_cache);
    start_batch(self, last);
    return self;
}

struct pf_transcriber *pf_transcriber_begin(struct pf_trace *trace)
{
    return begin(trace->import->options, &trace->document, INT64_MIN, trace);
}

struct pf_scanner *pf_transcriber_scanner(struct pf_transcriber *transcriber)
{
    return &transcriber->scanner;
}

static void seal(struct pf_transcriber *self)
{
    struct pf_builder *builder = &self->builder;
    if (!builder->count)
        return;
    pf_builder_fill(builder, PF_COLUMN_PART,
                    pf_dict_append(&builder->dicts[PF_COLUMN_PART],
                                   pf_encode_part(&builder->entry, self->document->part)));
    self->transcript.batch = pf_builder_seal(builder);
}

void pf_transcriber_flush(struct pf_transcriber *transcriber)
{
    seal(transcriber);
    pf_trace_put(transcriber->trace, &transcriber->transcript);
    start_batch(transcriber, INT64_MIN);
}

/* Call before anything that only the thread whose turn it is may do. False if this is not it. */
static bool is_in_turn(struct pf_transcriber *self)
{
    self->has_given_up |= !self->trace;
    return self->trace;
}

static bool may_revise(struct pf_transcriber *self)
{
    if (is_in_turn(self))
        pf_document_revise(self->document);
    return self->trace;
}

static void change_dialect(struct pf_transcriber *self, const struct pf_dialect *dialect)
{
    pf_transcriber_flush(self);
    if (dialect->interpret && !self->document->dialect->interpret && !self->options->raw)
        pf_put_simple_mark(self->trace->import->out, PF_MARK_DIALECT, NULL);
    self->document->dialect = dialect;
}

/* What one of DFTracer's events says of the others. It never writes the object form: that is a
 * converter's trace, whose times are microseconds whatever the events that it copied may say. */
static void read_dftracer_settings(struct pf_transcriber *self, const struct pf_event *event,
                                   enum pf_kind kind)
{
    struct pf_document *document = self->document;
    struct pf_slice unit = pf_dftracer_unit(event);
    if (unit.size && !document->is_in_object && may_revise(self))
        pf_clock_state_unit(&document->clock, self->trace->import, unit);
    if (kind != PF_META)
        return;
    int64_t rank = pf_dftracer_rank(event);
    if (rank >= 0 && rank != document->stated_rank && may_revise(self)) {
        pf_transcriber_flush(self);
        pf_document_state_rank(document, self->trace->import, rank);
    }
    if (pf_defines_hash(event) && (document->has_hashes || may_revise(self))) {
        document->has_hashes = true;
        pf_define_hash(&self->transcript.hashes, event);
    }
}

/* Looks for what the event states about the document, if its label, keys or kind may state any.
 * That may flush the batch. */
PF_NOINLINE struct phase read_statements(struct pf_transcriber *self, const struct pf_event *event,
                                         struct phase phase)
{
    struct pf_document *document = self->document;
    const struct pf_dialect *dialect = pf_dialect_after(document->dialect, event);
    if (dialect == document->dialect)
        event->key_list->dialect = dialect;
    else if (may_revise(self))
        change_dialect(self, dialect);
    if (phase.kind == PF_META && dialect->locate_process && !self->options->raw) {
        struct pf_site site = dialect->locate_process(pf_stated_process_name(event));
        if (site.lane != PF_LANE_HOST && may_revise(self))
            pf_document_add_site(document, event, site, &self->trace->sites);
    }
    if (dialect != &pf_dftracer)
        return phase;
    read_dftracer_settings(self, event, phase.kind);
    bool is_tally =
        (phase.kind == PF_COUNTER || phase.family == RARE) && pf_dftracer_is_tally(event);
    return is_tally ? (struct phase){OF_THREAD, PF_TALLY} : phase;
}

PF_INLINE bool may_state(const struct pf_document *document, const struct pf_event *event,
                         struct phase phase, const struct pf_known_label *known)
{
    const struct pf_dialect *dialect = document->dialect;
    if (known->dialect != dialect || event->key_list->dialect != dialect || phase.kind == PF_META)
        return true;
    return dialect == &pf_dftracer ? phase.kind != PF_SPAN || pf_slice_is(known->label.name, "end")
                                   : pf_event_member(event, PF_ROLE_PH)->whole;
}

/* Without the clock's base. Returns what is wrong with the event, or NULL. */
PF_INLINE const char *read_times(struct pf_clock *clock, const struct pf_event *event,
                                 struct row *row)
{
    const struct pf_token *ts = pf_event_member(event, PF_ROLE_TS),
                          *dur = pf_event_member(event, PF_ROLE_DUR);
    clock->has_run = true;
    if (PF_UNLIKELY(!pf_clock_read(clock, ts, &row->ts) || !pf_span_fits(row->ts, 0)))
        return pf_token_is_null(ts) ? "no ts" : "an impossible ts";
    if (row->kind == PF_SPAN) {
        bool is_read = pf_clock_read(clock, dur, &row->dur);
        if (PF_UNLIKELY(!is_read && !pf_token_is_null(dur)))
            return "an impossible dur";
        if (PF_UNLIKELY(row->dur > PF_TEN_YEARS))
            return "a dur of over ten years (PerfFlowAspect's C runtime writes one for a "
                   "recursive call in compact mode; verbose mode has no such fault)";
        row->is_open = !is_read || row->dur < 0;
        row->dur = PF_MAX(row->dur, 0);
    } else if (PF_UNLIKELY(pf_event_has(event, PF_ROLE_OPEN))) {
        row->is_open = row->kind == PF_END && pf_event_member(event, PF_ROLE_OPEN)->bytes[0] == 't';
    }
    return pf_span_fits(row->ts + clock->base, (uint64_t)row->dur) ? NULL : "an impossible ts";
}

/* PerfFlowAspect's C runtime leaves the time of a flow or async event unset, which may read as 0.
 */
static bool is_unset_time(struct pf_transcriber *self, int64_t ts)
{
    return !ts && !self->document->clock.base &&
           (self->transcript.last > PF_TEN_YEARS ||
            (is_in_turn(self) && self->trace->import->facts.last > PF_TEN_YEARS));
}

/* Whether to keep an event that has a fault or is no plain call. One that is not is counted. */
PF_NOINLINE bool admit(struct pf_transcriber *self, const struct pf_event *event,
                       struct phase phase, int64_t ts, const char *fault)
{
    struct pf_clock *clock = &self->document->clock;
    if (phase.family != OF_THREAD || phase.kind == PF_FLOW) {
        bool is_impossible = fault || is_unset_time(self, ts);
        self->transcript.impossible_times += is_impossible;
        return !is_impossible;
    }
    if (!fault && phase.kind == PF_TALLY)
        fault = pf_dftracer_read_tally(event, clock, &self->own);
    if (fault && is_in_turn(self)) {
        pf_clock_suspect_unit(clock, self->trace->import, pf_event_member(event, PF_ROLE_TS));
        pf_import_skip(self->trace->import, "byte %llu: skipped '%.*s', which has %s",
                       (unsigned long long)self->offset + (size_t)(event->text.bytes - self->text),
                       PF_SHOW(pf_member_text(event, PF_ROLE_NAME)), fault);
    }
    return !fault;
}

/* The members that are fields of an event that is no plain call. */
PF_NOINLINE void keep_members(struct pf_own_fields *own, const struct pf_event *event,
                              struct phase phase)
{
    const struct pf_token *ph = pf_event_member(event, PF_ROLE_PH),
                          *s = pf_event_member(event, PF_ROLE_S);
    bool has_phase = phase.kind == PF_FLOW || phase.family == RARE, is_local;
    struct pf_token id = pf_event_id(event, &is_local);
    if (has_phase)
        pf_own_set_token(own, PF_OWN_PHASE, ph);
    if (has_phase || phase.kind == PF_COUNTER)
        pf_own_set_token(own, PF_OWN_ID, &id);
    if (is_local)
        pf_own_set_string(own, PF_OWN_ID_SCOPE, "process");
    if (phase.kind == PF_INSTANT && !pf_slice_is(pf_token_slice(s), "t"))
        pf_own_set_token(own, PF_OWN_INSTANT_SCOPE, s);
    if (phase.kind != PF_FLOW)
        return;
    pf_own_set_token(own, PF_OWN_FLOW_SCOPE, pf_event_member(event, PF_ROLE_SCOPE));
    if (ph->bytes[0] == 'f' && !pf_slice_is(pf_member_text(event, PF_ROLE_BP), "e"))
        pf_own_set(own, PF_OWN_BINDS_NEXT, pf_integer(1));
}

PF_NOINLINE void keep_binding(struct pf_own_fields *own, const struct pf_event *event)
{
    pf_own_set_token(own, PF_OWN_BIND_ID, pf_event_member(event, PF_ROLE_BIND_ID));
    pf_own_set_token(own, PF_OWN_FLOW_IN, pf_event_member(event, PF_ROLE_FLOW_IN));
    pf_own_set_token(own, PF_OWN_FLOW_OUT, pf_event_member(event, PF_ROLE_FLOW_OUT));
}

PF_NOINLINE void suspect_copy(struct pf_transcriber *self, const struct pf_event *event,
                              const struct pf_known_label *known, struct row row)
{
    uint64_t id;
    bool id_is_index =
        row.kind == PF_SPAN || row.kind >= PF_TALLY || pf_event_member(event, PF_ROLE_PH)->whole;
    if (!id_is_index || !pf_token_count(pf_event_member(event, PF_ROLE_ID), &id))
        return;
    uint64_t pid = pf_hash_mix(pf_id_key(pf_event_member(event, PF_ROLE_PID)), 0),
             track = pf_hash_mix(pid, pf_id_key(pf_event_member(event, PF_ROLE_TID)));
    /* A process does not start two calls of one name under one id at one time. */
    uint64_t hash = row.kind == PF_SPAN
                        ? pf_hash_mix(pf_hash_mix(track + id, (uint64_t)row.ts) + known->hash,
                                      (uint64_t)row.dur << 16 ^ event->text.size)
                        : pf_hash(event->text);
    PF_PUSH(self->transcript.suspects) =
        (struct pf_copy_suspect){hash, row.ts + row.dur, (uint32_t)self->builder.count,
                                 (uint32_t)(id + pid), (uint32_t)track};
}

PF_INLINE bool has_known_head(const struct pf_transcriber *self, const struct pf_event *event)
{
    return event->head && event->head->batch == self->labels.batch;
}

/* Finds the ids of the event's label and thread. It notes them in the event's head if they hold for
 * all events with that head, and otherwise in `other`; and returns the one that it chose. */
static struct pf_head *identify(struct pf_transcriber *self, const struct pf_event *event,
                                struct phase phase, struct pf_known_label *known,
                                struct pf_head *other)
{
    const struct pf_dialect *dialect = self->document->dialect;
    bool is_async = phase.family == ASYNC;
    struct pf_head *head = event->head && !is_async && !dialect->locate_event ? event->head : other;
    head->batch = self->labels.batch;
    head->known = known;
    head->label = known->batch == self->labels.batch
                      ? known->id
                      : pf_label_add_to_batch(&self->labels, known, &self->builder);
    head->thread =
        (is_async ? pf_async_thread_id : pf_thread_id)(&self->labels, event, &self->builder);
    head->is_routine = known->is_plain && dialect != &pf_dftracer && !dialect->locate_process;
    return head;
}

/* Sets the cells of the next row, and leaves it to the caller to count that row. */
PF_INLINE void set_cells(struct pf_transcriber *self, struct row row, uint32_t label,
                         uint32_t thread)
{
    struct pf_builder *builder = &self->builder;
    struct pf_transcript *transcript = &self->transcript;
    size_t place = builder->count;
    int64_t *const *columns = builder->columns, *starts = columns[PF_COLUMN_TS];
    /* Metadata has no time, and a 0 among times since 1970 would widen the column. */
    int64_t ts = row.kind != PF_META ? row.ts + self->document->clock.base
                 : place             ? starts[place - 1]
                                     : 0;
    if (pf_counts_toward_file(row.kind, row.is_open, row.ts, row.ts + row.dur)) {
        transcript->first = PF_MIN(transcript->first, ts);
        transcript->last = PF_MAX(transcript->last, ts + row.dur);
    }
    starts[place] = ts;
    columns[PF_COLUMN_DUR][place] = row.dur;
    columns[PF_COLUMN_KIND][place] = row.kind | (row.is_open ? PF_IS_OPEN : 0);
    columns[PF_COLUMN_LABEL][place] = label;
    columns[PF_COLUMN_THREAD][place] = thread;
}

PF_NOINLINE void transcribe(struct pf_transcriber *self, const struct pf_event *event)
{
    struct pf_document *document = self->document;
    struct phase phase = phase_of(pf_event_member(event, PF_ROLE_PH));
    struct pf_known_label *known = PF_LIKELY(has_known_head(self, event))
                                       ? event->head->known
                                       : pf_label_of(&self->labels, event);
    if (PF_UNLIKELY(may_state(document, event, phase, known))) {
        phase = read_statements(self, event, phase);
        if (self->has_given_up)
            return;
        known = pf_label_of(&self->labels, event);
    }
    const struct pf_dialect *dialect = document->dialect;
    struct pf_site site = {0};
    if (PF_UNLIKELY(document->sites || dialect->locate_event))
        site = pf_document_locate(document, event);
    if (PF_UNLIKELY(known->dialect != dialect || known->lane != site.lane))
        pf_label_interpret(known, dialect, site.lane, self->options->raw);

    struct row row = {.kind = phase.kind};
    self->own.present = 0;
    const char *fault = row.kind == PF_META ? NULL : read_times(&document->clock, event, &row);
    bool is_plain_call = phase.family == OF_THREAD && row.kind <= PF_END;
    if (PF_UNLIKELY(fault || !is_plain_call) && !admit(self, event, phase, row.ts, fault))
        return;
    if (dialect == &pf_dftracer)
        suspect_copy(self, event, known, row);
    if (!known->is_plain) {
        bool is_untimed = !pf_counts_toward_file(PF_SPAN, row.is_open, row.ts, row.ts + row.dur);
        row.kind = pf_apply_meaning(&known->meaning, site, event, row.kind, is_untimed, &self->own);
        row.is_open &= row.kind != PF_RANGE;
    }
    if (PF_UNLIKELY(!is_plain_call)) {
        keep_members(&self->own, event, phase);
        if (row.kind == PF_COUNTER && dialect == &pf_perfflow)
            pf_note_usage_counter(&self->transcript.counters, event, self->builder.count);
    }
    if (PF_UNLIKELY(pf_event_has(event, PF_ROLE_BIND_ID)))
        keep_binding(&self->own, event);
    struct pf_head identity, *head = event->head;
    if (PF_UNLIKELY(!has_known_head(self, event) || phase.family == ASYNC))
        head = identify(self, event, phase, known, &identity);
    set_cells(self, row, head->label, head->thread);
    if (self->own.present || event->key_list->arg_count)
        pf_write_fields(&self->args, event, &self->own, row.kind == PF_META, &self->builder);
    self->builder.count++;
}

/* Most events are calls with no args, whose head has come before and means nothing special. Those
 * need only their times. False, having done nothing, for any other. */
PF_INLINE bool transcribe_routine(struct pf_transcriber *self, const struct pf_event *event)
{
    const struct pf_key_list *keys = event->key_list;
    if (!has_known_head(self, event) || !event->head->is_routine || keys->arg_count ||
        keys->dialect != self->document->dialect || pf_event_has(event, PF_ROLE_BIND_ID))
        return false;
    const struct pf_token *ph = pf_event_member(event, PF_ROLE_PH);
    struct phase phase = phase_of(ph);
    struct row row = {.kind = phase.kind};
    if (phase.family != OF_THREAD || phase.kind > PF_END || ph->whole ||
        read_times(&self->document->clock, event, &row))
        return false;
    set_cells(self, row, event->head->label, event->head->thread);
    self->builder.count++;
    return true;
}

static void transcribe_all(struct pf_transcriber *self, const struct pf_event *events, size_t count)
{
    pf_builder_reserve(&self->builder, count);
    for (const struct pf_event *event = events; event < events + count; event++)
        if (!transcribe_routine(self, event))
            transcribe(self, event);
}

void pf_transcribe_event(struct pf_transcriber *transcriber, const struct pf_event *event,
                         uint64_t offset)
{
    transcriber->text = event->text.bytes;
    transcriber->offset = offset;
    transcribe_all(transcriber, event, 1);
}

size_t pf_transcribe_series(struct pf_transcriber *transcriber, struct pf_slice text,
                            uint64_t offset)
{
    struct pf_event events[PF_SCANNED_EVENTS];
    const char *end = text.bytes;
    transcriber->text = text.bytes;
    transcriber->offset = offset;
    for (size_t count; !transcriber->has_given_up &&
                       (count = pf_scan_series(&transcriber->scanner, &text, events));) {
        transcribe_all(transcriber, events, count);
        end = events[count - 1].text.bytes + events[count - 1].text.size;
    }
    return (size_t)(end - transcriber->text);
}

bool pf_transcribe_ahead(const struct pf_import_options *options, struct pf_document *document,
                         int64_t last, struct pf_slice text, struct pf_transcript *transcript)
{
    struct pf_transcriber *self = begin(options, document, last, NULL);
    size_t size = pf_transcribe_series(self, text, 0);
    while (size < text.size && pf_separates_events(text.bytes[size]))
        size++;
    if (self->has_given_up || size < text.size)
        return false;
    seal(self);
    *transcript = self->transcript;
    self->transcript = (struct pf_transcript){0};
    return true;
}
