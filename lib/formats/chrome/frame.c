/* A machine that takes a step at each byte that is no comma or space.
 *
 *   State     At                       It                                     Next
 *   EVENTS    an object with a ph      builds it, mended if need be           EVENTS
 *             another object           skips it in an array; else enters it   EVENTS; MEMBERS
 *             one with traceEvents     enters it                              MEMBERS
 *             a broken object, text    counts damage, and is lost             EVENTS
 *             [ or }                   goes on                                EVENTS
 *             ]                        leaves the array                       MEMBERS
 *   MEMBERS   "traceEvents": [         starts a document                      EVENTS
 *             "traceEvents": {         enters that object                     MEMBERS
 *             another member           keeps or skips it                      MEMBERS
 *             one that goes on         skips what has come                    SKIPPING
 *             }                        leaves a wrapped object; else ends it  MEMBERS; EVENTS
 *             anything else            reads it again                         EVENTS
 *   SKIPPING  the value's end                                                 MEMBERS
 *
 * While lost it moves byte by byte, and counts no more damage, until an event starts. A ] then
 * leaves the array only after a }, since the damaged event may have had arrays of its own. */
#include "formats/chrome/frame.h"

#include "formats/chrome/mend.h"
#include "io/lines.h"

enum {
    HEADER_WAIT = 1 << 20,   /* for the traceEvents of an object that may be an event */
    MEMBER_LIMIT = 16 << 20, /* of one that is kept */
    SWALLOW_TRIES = 16,      /* each may read all that is pending */
    ALWAYS_RETRIED = 64 * 1024,
};

/* Each step reads from the start of `rest` and returns how many bytes it took, or this. */
static const size_t NEEDS_MORE = SIZE_MAX;

static unsigned long long offset_of(const struct pf_framer *framer, struct pf_slice rest)
{
    return framer->offset + (size_t)(rest.bytes - framer->pending.bytes);
}

static size_t lose_track(struct pf_framer *framer, struct pf_slice rest, const char *what)
{
    if (!framer->is_lost)
        pf_import_skip(framer->trace.import, "byte %llu: skipped %s", offset_of(framer, rest),
                       what);
    framer->is_lost = true;
    framer->state = PF_AMONG_EVENTS;
    return 1;
}

static size_t enter_header(struct pf_framer *framer)
{
    framer->state = PF_AMONG_MEMBERS;
    framer->lacks_events = true;
    framer->is_lost = false;
    return 1;
}

static enum pf_verdict scan_rewritten(struct pf_framer *framer, struct pf_event *event)
{
    return pf_scan(pf_transcriber_scanner(framer->transcriber),
                   pf_buffer_padded(&framer->rewritten), event);
}

static bool mend(struct pf_framer *framer, struct pf_mending *mending, struct pf_event *event)
{
    framer->rewritten.size = 0;
    mending->out = &framer->rewritten;
    return pf_mend(mending) && scan_rewritten(framer, event) == PF_SOUND;
}

static void next_document(struct pf_framer *framer)
{
    pf_transcriber_flush(framer->transcriber);
    pf_trace_next_document(&framer->trace);
}

static bool awaits_plain_event(const struct pf_framer *framer)
{
    return framer->state == PF_AMONG_EVENTS && framer->is_trace && !framer->is_lost &&
           !framer->document_has_ended;
}

static size_t take_event(struct pf_framer *framer, struct pf_slice rest,
                         const struct pf_event *event, size_t size)
{
    bool is_empty = !event->key_list->keys.size;
    if (pf_event_has(event, PF_ROLE_PH)) {
        if (framer->document_has_ended)
            next_document(framer);
        framer->document_has_ended = framer->is_lost = false;
        framer->is_trace = true;
        pf_transcribe_event(framer->transcriber, event, offset_of(framer, rest));
    } else if (framer->is_lost) {
        return 1; /* a part of the damaged event */
    } else if (!is_empty && !framer->in_array) {
        return enter_header(framer);
    } else if (!is_empty) {
        pf_import_skip(framer->trace.import, "byte %llu: skipped an event that has no ph",
                       offset_of(framer, rest));
    }
    return size;
}

/* An event that was cut inside an array never ends: the events after it pass for its elements. */
static bool has_swallowed_an_event(struct pf_framer *framer, struct pf_slice unfinished)
{
    const char *at = unfinished.bytes, *end = at + unfinished.size;
    struct pf_event event;
    for (int tries = 0;
         tries < SWALLOW_TRIES && (at = memchr(at + 1, '{', (size_t)(end - at - 1)));) {
        struct pf_mending inner = {.text = {at, (size_t)(end - at)}};
        if (!pf_looks_like_event(&inner))
            continue;
        if (pf_scan(pf_transcriber_scanner(framer->transcriber), inner.text, &event) == PF_SOUND &&
            pf_event_has(&event, PF_ROLE_PH))
            return true;
        tries++;
    }
    return false;
}

static size_t read_object(struct pf_framer *framer, struct pf_slice rest)
{
    struct pf_event event;
    size_t size = awaits_plain_event(framer)
                      ? pf_transcribe_series(framer->transcriber, rest, offset_of(framer, rest))
                      : 0;
    if (size)
        return size;
    enum pf_verdict verdict = pf_scan(pf_transcriber_scanner(framer->transcriber), rest, &event);
    if (verdict == PF_SOUND)
        return take_event(framer, rest, &event, event.text.size);
    if (verdict == PF_HEADER)
        return enter_header(framer);

    struct pf_mending mending = {.text = rest};
    bool is_event = pf_looks_like_event(&mending), waits = !framer->is_at_end;
    bool may_be_header = !is_event && !framer->in_array && !framer->is_lost;
    bool is_cut = verdict == PF_UNFINISHED && !may_be_header &&
                  (!waits || rest.size > PF_EVENT_LIMIT) && has_swallowed_an_event(framer, rest);
    if (is_cut)
        return lose_track(framer, rest, "an event that is cut short");
    if (waits && (mending.needs_more ||
                  (verdict == PF_UNFINISHED && (!may_be_header || rest.size < HEADER_WAIT))))
        return NEEDS_MORE;
    if (may_be_header && (verdict != PF_REFUSED || !framer->is_trace))
        return enter_header(framer);
    if (verdict == PF_TOO_DEEP)
        pf_fail("%s: byte %llu: an event nests deeper than the limit of %d",
                framer->trace.import->facts.file, offset_of(framer, rest), PF_JSON_DEPTH_LIMIT);
    if (framer->is_lost && !is_event)
        return 1;

    bool is_mended = mend(framer, &mending, &event);
    if (waits && mending.needs_more)
        return NEEDS_MORE;
    if (is_mended) {
        framer->trace.import->facts.mended +=
            mending.was_broken && pf_event_has(&event, PF_ROLE_PH);
        return take_event(framer, rest, &event, mending.size);
    }
    if (verdict == PF_UNFINISHED) {
        pf_import_cut(framer->trace.import, "byte %llu: the file ends inside this event",
                      offset_of(framer, rest));
        framer->is_lost = true;
    } else if (framer->last_byte != ':') { /* else it is a value of the last damaged event */
        framer->is_lost = false;
    }
    return lose_track(framer, rest, "an event that is not valid JSON");
}

static size_t among_events(struct pf_framer *framer, struct pf_slice rest)
{
    switch (rest.bytes[0]) {
    case '{':
        return read_object(framer, rest);
    case '[':
        /* DFTracer's files are arrays, and may each state a rank. */
        framer->document_has_ended |= framer->is_trace && !framer->is_lost &&
                                      framer->trace.document.has_own_facts &&
                                      !framer->trace.document.is_in_object;
        framer->in_array = true;
        return 1;
    case ']':
        if (framer->is_lost && framer->last_byte != '}')
            return 1;
        framer->in_array = false;
        framer->state = PF_AMONG_MEMBERS;
        return 1;
    case '}': /* of a header that was repeated */
        return 1;
    default:
        if (rest.size < 3 && !framer->is_at_end)
            return NEEDS_MORE;
        return pf_slice_starts(rest, PF_BYTE_ORDER_MARK)
                   ? 3
                   : lose_track(framer, rest, "text that is no event");
    }
}

static bool is_kept(struct pf_slice key)
{
    return pf_is_any(key, PF_WORDS("otherData", "metadata", "distributedInfo", "deviceProperties",
                                   "baseTimeNanoseconds"));
}

/* As the metadata event that says the same. */
static void keep_member(struct pf_framer *framer, struct pf_slice rest, struct pf_slice key,
                        struct pf_slice value)
{
    struct pf_buffer text = {0};
    struct pf_event event;
    pf_append_format(&text, "{\"ph\":\"M\",\"name\":\"%.*s\",\"args\":", PF_SHOW(key));
    pf_append(&text, value);
    pf_append_byte(&text, '}');
    struct pf_mending mending = {.text = pf_buffer_padded(&text)};
    if (pf_scan(pf_transcriber_scanner(framer->transcriber), mending.text, &event) == PF_SOUND ||
        mend(framer, &mending, &event)) {
        pf_append(&framer->members, event.text);
        framer->members_are_new |= !pf_slice_is(key, "otherData");
    } else {
        pf_import_skip(framer->trace.import, "byte %llu: skipped %.*s, which is not valid JSON",
                       offset_of(framer, rest), PF_SHOW(key));
    }
    free(text.bytes);
}

static bool next_member(struct pf_framer *framer, struct pf_slice *members, struct pf_event *member)
{
    if (!members->size ||
        pf_scan(pf_transcriber_scanner(framer->transcriber), *members, member) != PF_SOUND)
        return false;
    *members = pf_slice_from(*members, member->text.size);
    return true;
}

static void build_members(struct pf_framer *framer)
{
    struct pf_slice members = pf_buffer_padded(&framer->members);
    struct pf_event member;
    if (!members.size)
        return;
    pf_transcriber_flush(framer->transcriber);
    pf_document_revise(&framer->trace.document);
    for (struct pf_slice rest = members; next_member(framer, &rest, &member);)
        pf_document_read_member(&framer->trace.document, framer->trace.import, &member);
    for (struct pf_slice rest = members; next_member(framer, &rest, &member);)
        if (member.key_list->arg_count &&
            !pf_slice_is(pf_member_text(&member, PF_ROLE_NAME), "baseTimeNanoseconds"))
            pf_transcribe_event(framer->transcriber, &member, framer->offset);
    framer->members.size = 0;
    framer->members_are_new = false;
}

static void enter_events(struct pf_framer *framer)
{
    /* Each forked worker of PerfFlowAspect writes the header again, among the events. */
    const struct pf_document *document = &framer->trace.document;
    bool is_repeated = framer->in_array && !framer->members_are_new && document->is_in_object &&
                       !document->has_own_facts &&
                       (document->dialect == &pf_perfflow || !document->clock.has_run);
    if (!is_repeated)
        next_document(framer);
    framer->is_trace = framer->trace.document.is_in_object = true;
    framer->lacks_events = framer->document_has_ended = false;
    framer->state = PF_AMONG_EVENTS;
}

/* A crash can leave zeros in place of the end of a skipped value. So skipping stops at a zero, or
 * it would swallow the events after it. */
static size_t skip_to_hole(struct pf_framer *framer, struct pf_slice rest, size_t size)
{
    const char *hole = memchr(rest.bytes, 0, size);
    if (!hole)
        return size;
    size = (size_t)(hole - rest.bytes);
    framer->lacks_events = false;
    return size + lose_track(framer, pf_slice_from(rest, size), "zero bytes");
}

static size_t read_member(struct pf_framer *framer, struct pf_slice rest)
{
    const char *end = rest.bytes + rest.size, *key_end = pf_skip(&(struct pf_skipper){0}, rest);
    if (!key_end)
        return NEEDS_MORE;
    const char *value = key_end;
    while (*value == ':' || pf_is_json_space(*value))
        value++;
    if (value == end)
        return NEEDS_MORE;
    if (!memchr(key_end, ':', (size_t)(value - key_end)))
        return lose_track(framer, rest, "text that is no event");

    struct pf_slice key = {rest.bytes + 1, (size_t)(key_end - rest.bytes) - 2};
    if (pf_slice_is(key, "traceEvents") && *value == '[') {
        enter_events(framer);
        return (size_t)(value - rest.bytes);
    }
    if (pf_slice_is(key, "traceEvents") && *value == '{') {
        framer->wrappers++;
        return (size_t)(value - rest.bytes) + 1;
    }
    struct pf_slice values = {value, (size_t)(end - value)};
    bool is_word = *value != '"' && *value != '[' && *value != '{';
    framer->skipper = (struct pf_skipper){0};
    const char *value_end =
        is_word ? value + strcspn(value, ",}") : pf_skip(&framer->skipper, values);
    values.size = (size_t)((value_end ? value_end : end) - value);
    bool keeps = is_kept(key) && values.size <= MEMBER_LIMIT;
    if (is_word ? value_end == end : keeps && !value_end)
        return NEEDS_MORE;
    if (keeps)
        keep_member(framer, rest, key, values);
    else if (is_kept(key))
        pf_note("%s: left out %.*s, which is longer than the limit of %d MiB",
                framer->trace.import->facts.file, PF_SHOW(key), MEMBER_LIMIT >> 20);
    if (!value_end)
        framer->state = PF_SKIPPING_MEMBER;
    size_t size = (size_t)(value - rest.bytes) + values.size;
    return keeps ? size : skip_to_hole(framer, rest, size);
}

static size_t among_members(struct pf_framer *framer, struct pf_slice rest)
{
    if (rest.bytes[0] == '"')
        return read_member(framer, rest);
    if (rest.bytes[0] == '}' && framer->wrappers && !framer->is_lost) {
        framer->wrappers--;
        return 1;
    }
    framer->document_has_ended |= rest.bytes[0] == '}' && framer->trace.document.is_in_object &&
                                  !framer->in_array && !framer->is_lost;
    if (rest.bytes[0] == '}' && framer->lacks_events && framer->is_trace)
        pf_import_skip(framer->trace.import,
                       "byte %llu: skipped an object that has neither ph nor traceEvents",
                       offset_of(framer, rest));
    else if (framer->lacks_events && !framer->is_trace)
        framer->has_other_json = true;
    framer->lacks_events = false;
    framer->state = PF_AMONG_EVENTS;
    return 0;
}

static size_t skip_member(struct pf_framer *framer, struct pf_slice rest)
{
    const char *end = pf_skip(&framer->skipper, rest);
    framer->state = end ? PF_AMONG_MEMBERS : PF_SKIPPING_MEMBER;
    return skip_to_hole(framer, rest, end ? (size_t)(end - rest.bytes) : rest.size);
}

static size_t step(struct pf_framer *framer, struct pf_slice rest)
{
    size_t taken;
    if (framer->state == PF_SKIPPING_MEMBER)
        taken = skip_member(framer, rest);
    else if (pf_separates_events(rest.bytes[0]))
        return 1;
    else if (framer->state == PF_AMONG_EVENTS)
        taken = among_events(framer, rest);
    else
        taken = among_members(framer, rest);
    if (framer->members.size > (framer->state == PF_AMONG_EVENTS ? 0 : 4 * MEMBER_LIMIT))
        build_members(framer);
    if (taken && taken != NEEDS_MORE)
        framer->last_byte = rest.bytes[taken - 1];
    return taken;
}

static void read_pending(struct pf_framer *framer)
{
    struct pf_slice rest = pf_buffer_padded(&framer->pending);
    for (size_t taken; rest.size && (taken = step(framer, rest)) != NEEDS_MORE;)
        rest = pf_slice_from(rest, taken);
    if (rest.size > PF_EVENT_LIMIT)
        pf_fail("%s: byte %llu: an event is longer than the limit of %d MiB",
                framer->trace.import->facts.file, offset_of(framer, rest), PF_EVENT_LIMIT >> 20);
    framer->offset = offset_of(framer, rest);
    pf_buffer_drop(&framer->pending, framer->pending.size - rest.size);
    /* A long event is read anew at each try, so the tries must grow rarer. */
    framer->size_to_retry = rest.size < ALWAYS_RETRIED ? 0 : PF_MIN(2 * rest.size, PF_EVENT_LIMIT);
}

bool pf_framer_is_between_events(const struct pf_framer *framer)
{
    return awaits_plain_event(framer) && !framer->pending.size;
}

void pf_framer_pass_events(struct pf_framer *framer, size_t size)
{
    framer->offset += size;
    if (size)
        framer->last_byte = '}';
}

void pf_frame(struct pf_framer *framer, struct pf_slice text)
{
    framer->transcriber = pf_transcriber_begin(&framer->trace);
    if (pf_framer_is_between_events(framer)) { /* spares a copy of nearly all the text */
        size_t size = pf_transcribe_series(framer->transcriber, text, framer->offset);
        pf_framer_pass_events(framer, size);
        text = pf_slice_from(text, size);
    }
    pf_append(&framer->pending, text);
    if (framer->pending.size > framer->size_to_retry)
        read_pending(framer);
    pf_transcriber_flush(framer->transcriber);
}

void pf_frame_finish(struct pf_framer *framer)
{
    struct pf_import *import = framer->trace.import;
    framer->is_at_end = true;
    framer->transcriber = pf_transcriber_begin(&framer->trace);
    read_pending(framer);
    build_members(framer);
    pf_transcriber_flush(framer->transcriber);
    if (framer->has_other_json && !framer->is_trace)
        pf_import_cut(import, "it is JSON, but not a trace: it has no traceEvents");
    else if (framer->has_other_json)
        pf_import_skip(import, "skipped a first object that has neither ph nor traceEvents");
    if (framer->pending.size || framer->state == PF_SKIPPING_MEMBER || framer->lacks_events)
        pf_import_cut(import, "the file ends inside the object around its events");
    free(framer->pending.bytes);
    free(framer->members.bytes);
    free(framer->rewritten.bytes);
}
