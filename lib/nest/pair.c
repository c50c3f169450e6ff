/* Pairing takes two rounds: of each track's edges, and then of the async edges that are left, with
 * all processes together. */
#include <sys/queue.h>

#include "nest/walk.h"

enum { NAME_BUCKETS = 16 * 1024 };
enum { WAITING_LIMIT = 10000 }; /* stated in docs/limits.md */

struct point {
    struct pf_key key;
    bool is_tied; /* another edge may precede it at the same time */
};

/* A begin with its end so far, or an end by itself. */
struct half {
    struct pf_edge edge;
    struct point at, end;
    enum pf_ending ending;
    uint64_t parent_id;
};

struct running {
    struct half begin;
    size_t offset;     /* of its packed record */
    uint32_t previous; /* the height of the begin below it in its bucket, or 0 */
};

/* A begin that was cut off, in case its own end follows. */
struct waiting {
    LIST_ENTRY(waiting) in_bucket;
    TAILQ_ENTRY(waiting) by_age;
    struct half begin;
    struct pf_buffer record;
};

struct pairing {
    struct pf_held *held;
    bool is_second_round;
    uint64_t
        last_end; /* the time of the last end that found a begin on this track, as a key word */
    PF_LIST(struct running) stack;
    struct pf_buffer records;
    TAILQ_HEAD(, waiting) waiting;
    size_t waiting_count;
    struct pf_draft draft;
    /* So that an end that matches nothing need not search a deep stack. */
    struct bucket {
        uint32_t height;
        LIST_HEAD(, waiting) waiting;
    } buckets[NAME_BUCKETS];
};

static struct bucket *bucket_of(struct pairing *pairing, const struct half *half)
{
    return &pairing->buckets[(uint64_t)half->edge.name / 2 % NAME_BUCKETS];
}

static void merge_args(struct pairing *pairing, struct pf_slice begin, struct pf_slice end,
                       struct pf_buffer *out)
{
    struct pf_pack *pack = pairing->held->pack;
    struct pf_record first, last;
    pf_draft_start(&pairing->draft);
    pf_unpack(pack, begin, &first);
    pf_draft_merge(&pairing->draft, &first);
    pf_unpack(pack, end, &last);
    pf_draft_merge(&pairing->draft, &last);
    pf_draft_finish(&pairing->draft, &first);
    pf_pack(pack, &first, out);
    pf_pack_tidy(pack);
}

/* Moments are read backward. Among them are the bounds of longer pairs, whose order they take. */
static struct pf_key moment_key(uint64_t track, struct pf_key edge, bool is_bound)
{
    return (struct pf_key){track, ~edge.middle, ~edge.minor << 1 | is_bound};
}

static void put_bound(struct pf_held *held, uint64_t track, struct point point, uint64_t order)
{
    if (!point.is_tied)
        return;
    pf_append_varint(pf_sorter_begin(held->moments), order);
    pf_sorter_add(held->moments, moment_key(track, point.key, true));
}

static void place_moments(struct pf_held *held)
{
    struct pf_key key = {0};
    pf_sorter_rewind(held->moments, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(held->moments));) {
        struct pf_slice payload = item->payload;
        if (item->key.major != key.major || ~item->key.middle != key.middle)
            key = (struct pf_key){item->key.major, ~item->key.middle, pf_order_of_dur(0)};
        if (item->key.minor & 1) {
            key.minor = pf_take_varint(&payload);
        } else {
            pf_append(pf_sorter_begin(held->events), payload);
            pf_sorter_add(held->events, key);
        }
    }
}

/* `end_record` is empty unless the end has args. */
static void put_pair(struct pairing *pairing, const struct half *begin, struct pf_slice record,
                     struct pf_slice end_record)
{
    struct pf_held *held = pairing->held;
    struct pf_key key = begin->at.key;
    struct pf_details details = {
        .number = key.minor, .dur = (int64_t)(begin->end.key.middle - key.middle), .id = key.minor};
    details.parent_id = details.dur ? 0 : begin->parent_id;
    bool is_moment = !details.dur && begin->ending != PF_ENDLESS;
    struct pf_buffer *payload = pf_sorter_begin(is_moment ? held->moments : held->events);
    pf_append_header(payload,
                     (struct pf_traits){.tie = PF_TIE_NUMBERED,
                                        .ending = begin->ending & 3,
                                        .is_device = begin->edge.is_device},
                     &details);
    if (PF_UNLIKELY(end_record.size))
        merge_args(pairing, record, end_record, payload);
    else
        pf_append(payload, record);
    if (is_moment) {
        pf_sorter_add(held->moments, moment_key(key.major, key, false));
        return;
    }
    key.minor = begin->ending == PF_ENDLESS ? PF_ORDER_FIRST : pf_order_of_dur(details.dur);
    pf_sorter_add(held->events, key);
    put_bound(held, key.major, begin->at, key.minor);
    put_bound(held, key.major, begin->end, PF_ORDER_FIRST);
}

/* For an edge that this round has found no partner for. */
static void give_up(struct pairing *pairing, const struct half *half, struct pf_slice record)
{
    struct pf_held *held = pairing->held;
    if (half->edge.shared_id && !pairing->is_second_round) {
        struct pf_key key = half->at.key;
        key.major = half->edge.shared_id;
        pf_append(pf_sorter_begin(held->strays),
                  (struct pf_slice){(const char *)half, sizeof *half});
        pf_append(pf_sorter_begin(held->strays), record);
        pf_sorter_add(held->strays, key);
    } else if (half->edge.is_end) {
        held->facts.unmatched_ends++;
    } else {
        put_pair(pairing, half, record, (struct pf_slice){0});
    }
}

static void finish(struct pairing *pairing, struct half *begin, struct pf_slice record,
                   const struct half *end, struct pf_slice end_record)
{
    begin->end = end->at;
    begin->ending = end->edge.is_open ? PF_CUT_OFF : PF_FINISHED;
    begin->edge.is_device |= end->edge.is_device;
    pairing->last_end = end->at.key.middle;
    put_pair(pairing, begin, record, end_record);
}

static void stop_waiting(struct pairing *pairing, struct waiting *waiting)
{
    LIST_REMOVE(waiting, in_bucket);
    TAILQ_REMOVE(&pairing->waiting, waiting, by_age);
    pairing->waiting_count--;
    free(waiting->record.bytes);
    free(waiting);
}

static void limit_waiting(struct pairing *pairing, size_t count)
{
    for (struct waiting *oldest = TAILQ_FIRST(&pairing->waiting), *next;
         pairing->waiting_count > count; oldest = next) {
        next = TAILQ_NEXT(oldest, by_age);
        give_up(pairing, &oldest->begin, pf_buffer_slice(&oldest->record));
        stop_waiting(pairing, oldest);
    }
}

static struct pf_slice record_at(const struct pairing *pairing, size_t place)
{
    const struct running *running = &pairing->stack.items[place];
    size_t end = place + 1 < pairing->stack.count ? running[1].offset : pairing->records.size;
    return (struct pf_slice){pairing->records.bytes + running->offset, end - running->offset};
}

static void cut_off(struct pairing *pairing, size_t place, const struct half *end)
{
    struct waiting *waiting = PF_NEW(struct waiting);
    waiting->begin = pairing->stack.items[place].begin;
    if (!pairing->is_second_round) {
        waiting->begin.end = end->at;
        waiting->begin.ending = PF_CUT_OFF;
    }
    pf_append(&waiting->record, record_at(pairing, place));
    LIST_INSERT_HEAD(&bucket_of(pairing, &waiting->begin)->waiting, waiting, in_bucket);
    TAILQ_INSERT_TAIL(&pairing->waiting, waiting, by_age);
    pairing->waiting_count++;
    limit_waiting(pairing, WAITING_LIMIT);
}

static void push(struct pairing *pairing, struct half *begin, struct pf_slice record)
{
    if (pairing->stack.count == PF_DEPTH_LIMIT)
        pf_fail_too_deep();
    if (!pairing->is_second_round && pairing->stack.count)
        begin->parent_id = PF_LAST(pairing->stack).begin.at.key.minor;
    struct bucket *bucket = bucket_of(pairing, begin);
    PF_PUSH(pairing->stack) = (struct running){*begin, pairing->records.size, bucket->height};
    bucket->height = (uint32_t)pairing->stack.count;
    pf_append(&pairing->records, record);
}

static void pop_to(struct pairing *pairing, size_t height)
{
    while (pairing->stack.count > height) {
        const struct running *top = &pairing->stack.items[--pairing->stack.count];
        bucket_of(pairing, &top->begin)->height = top->previous;
        pairing->records.size = top->offset;
    }
}

static bool close_running(struct pairing *pairing, const struct half *end, struct pf_slice record)
{
    struct running *stack = pairing->stack.items;
    size_t height = end->edge.name ? bucket_of(pairing, end)->height : pairing->stack.count;
    while (end->edge.name && height && stack[height - 1].begin.edge.name != end->edge.name)
        height = stack[height - 1].previous;
    if (!height)
        return false;
    finish(pairing, &stack[height - 1].begin, record_at(pairing, height - 1), end, record);
    for (size_t place = height; place < pairing->stack.count; place++)
        cut_off(pairing, place, end);
    pop_to(pairing, height - 1);
    return true;
}

static bool close_waiting(struct pairing *pairing, const struct half *end, struct pf_slice record)
{
    struct waiting *waiting = end->edge.name ? LIST_FIRST(&bucket_of(pairing, end)->waiting) : NULL;
    while (waiting && waiting->begin.edge.name != end->edge.name)
        waiting = LIST_NEXT(waiting, in_bucket);
    if (!waiting)
        return false;
    finish(pairing, &waiting->begin, pf_buffer_slice(&waiting->record), end, record);
    stop_waiting(pairing, waiting);
    return true;
}

static void end_track(struct pairing *pairing)
{
    for (size_t place = 0; place < pairing->stack.count; place++) {
        struct half *begin = &pairing->stack.items[place].begin;
        if (!pairing->is_second_round)
            begin->end.key.middle = PF_MAX(begin->at.key.middle, pairing->last_end);
        give_up(pairing, begin, record_at(pairing, place));
    }
    pop_to(pairing, 0);
    limit_waiting(pairing, 0);
    pairing->last_end = 0;
}

static void pair_round(struct pairing *pairing, struct pf_sorter *edges)
{
    struct pf_key last = {0};
    for (const struct pf_item *item; (item = pf_sorter_next(edges)); last = item->key) {
        struct half half = {.at.key = item->key, .ending = PF_ENDLESS};
        size_t size = pairing->is_second_round ? sizeof half : sizeof half.edge;
        struct pf_slice record = pf_slice_from(item->payload, size);
        if (pairing->is_second_round)
            memcpy(&half, item->payload.bytes, sizeof half);
        else
            memcpy(&half.edge, item->payload.bytes, sizeof half.edge);
        half.at.is_tied = half.edge.shared_id || item->key.middle == last.middle;
        if (item->key.major != last.major)
            end_track(pairing);
        if (!half.edge.is_end)
            push(pairing, &half, record);
        else if (!close_running(pairing, &half, record) && !close_waiting(pairing, &half, record))
            give_up(pairing, &half, record);
    }
    end_track(pairing);
}

void pf_pair(struct pf_held *held)
{
    pf_sorter_rewind(held->edges, PF_READ_ONCE);
    if (!pf_sorter_peek(held->edges))
        return;
    struct pairing *pairing = PF_NEW(struct pairing);
    pairing->held = held;
    TAILQ_INIT(&pairing->waiting);
    pair_round(pairing, held->edges);
    pairing->is_second_round = true;
    pf_sorter_rewind(held->strays, PF_READ_ONCE);
    pair_round(pairing, held->strays);
    place_moments(held);
    pf_draft_release(&pairing->draft);
    free(pairing->stack.items);
    free(pairing->records.bytes);
    free(pairing);
}
