#include "draw/messages.h"

#include "record/link_fields.h"
#include "record/mark.h"
#include "record/message_fields.h"

enum field { WAIT, WAITED_UNTIL, SRC, DST, SENT, SENDER };
#define FIELDS PF_WAIT "," PF_WAITED_UNTIL "," PF_SRC "," PF_DST "," PF_SENT "," PF_SENDER

enum { POOL_BUDGET = 1 << 20 };
#define MISSING INT64_MIN

static int64_t get(struct pf_messages *messages, const struct pf_record *event, enum field field)
{
    struct pf_value value = pf_field_get(&messages->fields.items[field], event);
    bool is_whole = value.type == PF_INTEGER || value.type == PF_TIME;
    return is_whole && pf_times_fit(value.integer, 0) ? (int64_t)value.integer : MISSING;
}

/* pf-clip may have trimmed the start of a call, and leaves its `wait` whole. */
static int64_t wait_of(struct pf_messages *messages, const struct pf_record *call)
{
    int64_t wait = get(messages, call, WAIT), until = get(messages, call, WAITED_UNTIL);
    return wait == MISSING || until == MISSING ? wait : PF_MIN(wait, until - call->ts);
}

/* A wait is drawn as a callee at the start of its call, so it is summed like any bar. */
static void put_with_wait(struct pf_messages *messages, struct pf_record call, int64_t wait)
{
    if (pf_pool_size(messages->pool) > POOL_BUDGET)
        pf_pool_clear(messages->pool);
    struct pf_record waiting = call;
    waiting.name = pf_pool_string(messages->pool, PF_WAITING);
    waiting.path =
        pf_pool_path(messages->pool, pf_adopt_path(messages->pool, call.path), waiting.name);
    waiting.dur = waiting.self = PF_MIN(wait, call.dur);
    waiting.schema = &pf_no_fields;
    call.self = PF_MAX(call.self - waiting.dur, 0);
    pf_put(&messages->lanes->input, &call);
    pf_put(&messages->lanes->input, &waiting);
}

static void note_sender(struct pf_messages *messages, const struct pf_record *send)
{
    uint32_t lane = pf_lanes_show(messages->lanes, send), known;
    if (lane == messages->last_sender)
        return;
    uint64_t rank = (uint64_t)send->track->rank,
             thread = (uint64_t)pf_thread_key(
                 pf_encode_thread(&messages->scratch, pf_thread_of(send->track)));
    if (!pf_memo_get(&messages->senders, rank, thread, &known)) {
        pf_memo_set(&messages->senders, rank, thread, lane);
        pf_memo_set(&messages->senders, rank, 0, lane);
    }
    messages->last_sender = lane;
}

/* Each line has a random lot, and whenever they are too many, the upper half of the lots goes. */
static void add_line(struct pf_messages *messages, const struct pf_record *receive, int64_t delay)
{
    int64_t limit = messages->lanes->options.limit, thread = get(messages, receive, SENDER);
    struct pf_message_line line = {
        {.ts = receive->ts - delay},
        {pf_lanes_show(messages->lanes, receive), receive->ts + receive->dur},
        get(messages, receive, SRC),
        .sender_thread = thread == MISSING ? 0 : thread};
    if (limit && receive->ts - messages->lanes->lanes.items[line.to.lane].first >= limit)
        return;
    line.lot = pf_hash_mix(pf_hash_mix(++messages->count, 0), 0);
    if (line.lot <= messages->greatest_lot)
        PF_PUSH(messages->lines) = line;
    if (messages->lines.count <= PF_MOST_LINES)
        return;
    size_t count = messages->lines.count;
    messages->greatest_lot /= 2;
    messages->lines.count = 0;
    for (size_t i = 0; i < count; i++)
        if (messages->lines.items[i].lot <= messages->greatest_lot)
            messages->lines.items[messages->lines.count++] = messages->lines.items[i];
}

static void put(struct pf_consumer *input, const struct pf_record *record)
{
    struct pf_messages *messages = PF_OWNER(struct pf_messages, input, input);
    bool may_matter = pf_is_timed(record) && record->path && record->schema->count;
    int64_t wait = may_matter && messages->shades_waits ? wait_of(messages, record) : 0;
    messages->is_linked |= pf_is_mark(record, PF_MARK_LINKED);
    if (pf_is_event(record) && !messages->is_linked)
        pf_fail("--messages and --waits draw what pf-link finds; put that in front");
    if (wait > 0 && record->kind == PF_SPAN)
        put_with_wait(messages, *record, wait);
    else
        pf_put(&messages->lanes->input, record);
    if (!may_matter || !messages->draws_lines)
        return;
    if (get(messages, record, DST) != MISSING)
        note_sender(messages, record);
    else if (get(messages, record, SENT) != MISSING)
        add_line(messages, record, get(messages, record, SENT));
}

static void finish(struct pf_consumer *input)
{
    struct pf_messages *messages = PF_OWNER(struct pf_messages, input, input);
    size_t count = messages->lines.count;
    pf_close(&messages->lanes->input);
    messages->lines.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct pf_message_line line = messages->lines.items[i];
        if (pf_memo_get(&messages->senders, (uint64_t)line.sender_rank,
                        (uint64_t)line.sender_thread, &line.from.lane))
            messages->lines.items[messages->lines.count++] = line;
    }
    if (count < messages->count)
        pf_note("drew %zu of %llu messages, chosen at random; pf-clip gives a closer view",
                messages->lines.count, (unsigned long long)messages->count);
    if (messages->draws_lines && !messages->count)
        pf_note("the input has no matched messages to draw");
}

void pf_messages_start(struct pf_messages *messages)
{
    messages->input = (struct pf_consumer){.put = put, .close = finish};
    messages->fields = pf_fields_parse(FIELDS);
    messages->last_sender = UINT32_MAX;
    messages->greatest_lot = UINT64_MAX;
    messages->pool = pf_pool_new();
}

void pf_messages_release(struct pf_messages *messages)
{
    pf_fields_release(&messages->fields);
    pf_pool_free(messages->pool);
    free(messages->lines.items);
    free(messages->senders.slots);
    free(messages->scratch.bytes);
}
