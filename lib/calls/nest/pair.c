/* Pairing takes two rounds: of each track's edges, and then of the async edges that are left, with
 * all processes together. docs/nesting.md states the rules. */
#include <sys/queue.h>

#include "calls/nest/pairs.h"
#include "record/entry.h"
#include "table/payload.h"

enum { NAME_BUCKETS = 16 * 1024 };
enum { WAITING_LIMIT = 10000 }; /* stated in docs/limits.md */

/* After this many bytes of edges, the begins that are still held are copied out of their batches,
 * so that each does not keep a whole one in memory. */
enum { COMPACTION_INTERVAL = 2 << 20 };

struct running {
    struct pf_pair pair;
    uint64_t name;     /* its hash, once it is in a bucket */
    uint32_t previous; /* the height of the begin below it in that bucket, or 0 */
};

/* A begin that was cut off, in case its own end follows. */
struct waiting {
    LIST_ENTRY(waiting) in_bucket;
    TAILQ_ENTRY(waiting) by_age;
    struct running begin;
};

/* So that an end that matches nothing need not search a deep stack. */
struct bucket {
    uint32_t height;
    LIST_HEAD(, waiting) waiting;
};

struct pairing {
    struct pf_held *held;
    struct pf_pairs pairs;
    struct pf_table *strays; /* async edges that found no partner in their own process */
    struct pf_rows rows;
    bool is_second_round;

    /* Of the current track. */
    int64_t track, last_end, last_begin;
    uint64_t shared_id; /* the hash of an async id that holds across processes; else 0 */
    PF_LIST(struct running) stack;
    TAILQ_HEAD(waiting_list, waiting) waiting;
    size_t waiting_count;

    struct bucket *buckets;
    /* The heights up to which the stack is in the buckets, and compacted. Both lag behind, as
     * nearly every begin is closed before either is needed. */
    size_t in_buckets, compacted;
    size_t since_compaction;
};

PF_INLINE struct pf_slice name_of(const struct pf_edge *edge)
{
    return pf_decode_label(pf_batch_entry(edge->batch, PF_COLUMN_LABEL, edge->row)).name;
}

static struct bucket *bucket_of(struct pairing *pairing, uint64_t name)
{
    if (!pairing->buckets)
        pairing->buckets = pf_allocate(NAME_BUCKETS, sizeof *pairing->buckets);
    return &pairing->buckets[name % NAME_BUCKETS];
}

static void fill_buckets(struct pairing *pairing)
{
    while (pairing->in_buckets < pairing->stack.count) {
        struct running *running = &pairing->stack.items[pairing->in_buckets++];
        running->name = pf_hash(name_of(&running->pair.begin));
        struct bucket *bucket = bucket_of(pairing, running->name);
        running->previous = bucket->height;
        bucket->height = (uint32_t)pairing->in_buckets;
    }
}

/* For an edge that this round has found no partner for. It is `pair->begin`, even if it is an end.
 */
static void give_up(struct pairing *pairing, const struct pf_pair *pair)
{
    const struct pf_edge *edge = &pair->begin;
    if (pairing->shared_id) {
        struct pf_record record;
        pf_rows_read(&pairing->rows, edge->batch, edge->row, &record);
        pf_table_add(pairing->strays,
                     (struct pf_table_key){.major = (int64_t)pairing->shared_id,
                                           .middle = edge->at.ts,
                                           .minor = edge->at.number},
                     PF_PAYLOAD_OF(*pair), &record);
    } else if ((edge->kind & PF_KIND_BITS) == PF_END) {
        pairing->held->facts.unmatched_ends++;
    } else {
        pf_pairs_add(&pairing->pairs, pair, NULL);
    }
}

PF_INLINE void finish(struct pairing *pairing, struct pf_pair *pair, const struct pf_edge *end)
{
    pair->end = end->at;
    pair->flags = end->kind & (PF_IS_OPEN | PF_IS_DEVICE_WORK | PF_NAMES_CALLERS);
    pairing->last_end = end->at.ts;
    pf_pairs_add(&pairing->pairs, pair, end);
}

static void stop_waiting(struct pairing *pairing, struct waiting *waiting)
{
    LIST_REMOVE(waiting, in_bucket);
    TAILQ_REMOVE(&pairing->waiting, waiting, by_age);
    pairing->waiting_count--;
    pf_batch_release(waiting->begin.pair.begin.batch);
    free(waiting);
}

static void limit_waiting(struct pairing *pairing, size_t count)
{
    for (struct waiting *oldest = TAILQ_FIRST(&pairing->waiting), *next;
         pairing->waiting_count > count; oldest = next) {
        next = TAILQ_NEXT(oldest, by_age);
        give_up(pairing, &oldest->begin.pair);
        stop_waiting(pairing, oldest);
    }
}

static void cut_off(struct pairing *pairing, const struct running *begin, const struct pf_edge *end)
{
    struct waiting *waiting = PF_NEW(struct waiting);
    waiting->begin = *begin;
    pf_batch_retain(begin->pair.begin.batch);
    if (!pairing->is_second_round) {
        waiting->begin.pair.end = end->at;
        waiting->begin.pair.flags = PF_IS_OPEN;
    }
    LIST_INSERT_HEAD(&bucket_of(pairing, begin->name)->waiting, waiting, in_bucket);
    TAILQ_INSERT_TAIL(&pairing->waiting, waiting, by_age);
    pairing->waiting_count++;
    limit_waiting(pairing, WAITING_LIMIT);
}

/* Returns the place of the pair. */
PF_INLINE struct pf_pair *push(struct pairing *pairing, struct pf_batch *batch)
{
    if (PF_UNLIKELY(pairing->stack.count == PF_DEPTH_LIMIT))
        pf_fail_too_deep();
    pf_batch_retain(batch);
    return &PF_PUSH(pairing->stack).pair;
}

PF_INLINE void pop_to(struct pairing *pairing, size_t height)
{
    while (pairing->stack.count > height) {
        const struct running *top = &pairing->stack.items[--pairing->stack.count];
        if (PF_UNLIKELY(pairing->in_buckets > pairing->stack.count)) {
            bucket_of(pairing, top->name)->height = top->previous;
            pairing->in_buckets--;
        }
        pf_batch_release(top->pair.begin.batch);
    }
    pairing->compacted = PF_MIN(pairing->compacted, height);
}

/* For a named end that does not close the top of the stack. */
PF_NOINLINE bool close_by_name(struct pairing *pairing, const struct pf_edge *end)
{
    fill_buckets(pairing);
    uint64_t name = pf_hash(name_of(end));
    struct running *stack = pairing->stack.items;
    size_t height = bucket_of(pairing, name)->height;
    while (height && stack[height - 1].name != name)
        height = stack[height - 1].previous;
    if (height) {
        finish(pairing, &stack[height - 1].pair, end);
        for (size_t place = height; place < pairing->stack.count; place++)
            cut_off(pairing, &stack[place], end);
        pop_to(pairing, height - 1);
        return true;
    }
    struct waiting *waiting = LIST_FIRST(&bucket_of(pairing, name)->waiting);
    while (waiting && waiting->begin.name != name)
        waiting = LIST_NEXT(waiting, in_bucket);
    if (!waiting)
        return false;
    finish(pairing, &waiting->begin.pair, end);
    stop_waiting(pairing, waiting);
    return true;
}

PF_INLINE bool closes(const struct pf_edge *end, const struct pf_edge *begin)
{
    if (end->batch == begin->batch && end->label == begin->label)
        return true;
    struct pf_slice name = name_of(end);
    return !name.size || pf_slice_equal(name, name_of(begin));
}

/* False if it closes nothing. */
PF_INLINE bool take_end(struct pairing *pairing, const struct pf_edge *end)
{
    size_t height = pairing->stack.count;
    if (PF_UNLIKELY(!height || !closes(end, &PF_LAST(pairing->stack).pair.begin)))
        return name_of(end).size && close_by_name(pairing, end);
    finish(pairing, &PF_LAST(pairing->stack).pair, end);
    pop_to(pairing, height - 1);
    return true;
}

static void end_track(struct pairing *pairing)
{
    for (size_t place = 0; place < pairing->stack.count; place++) {
        struct pf_pair *pair = &pairing->stack.items[place].pair;
        if (!pairing->is_second_round)
            pair->end = (struct pf_edge_time){.ts = PF_MAX(pair->begin.at.ts, pairing->last_end)};
        give_up(pairing, pair);
    }
    pop_to(pairing, 0);
    limit_waiting(pairing, 0);
    pairing->last_end = pairing->last_begin = INT64_MIN;
    pairing->shared_id = 0;
}

static void compact_begins(struct pairing *pairing)
{
    struct pf_selection selection = {0};
    PF_LIST(struct pf_edge *) begins = {0};
    while (pairing->compacted < pairing->stack.count)
        PF_PUSH(begins) = &pairing->stack.items[pairing->compacted++].pair.begin;
    for (struct waiting *waiting = TAILQ_FIRST(&pairing->waiting); waiting;
         waiting = TAILQ_NEXT(waiting, by_age))
        PF_PUSH(begins) = &waiting->begin.pair.begin;
    for (size_t i = 0; i < begins.count; i++)
        pf_select(&selection, (struct pf_piece){begins.items[i]->batch, begins.items[i]->row, 1});
    struct pf_builder *builder = pf_scratch_builder();
    pf_gather(builder, &selection, PF_ALL_COLUMNS);
    struct pf_batch *batch = pf_builder_seal(builder);
    for (uint32_t row = 0; row < begins.count; row++) {
        pf_batch_release(begins.items[row]->batch);
        pf_edge_move_to(begins.items[row], pf_batch_retain(batch), row);
    }
    pf_batch_release(batch);
    pf_selection_release(&selection);
    free(begins.items);
    pairing->since_compaction = 0;
}

PF_INLINE void count_toward_compaction(struct pairing *pairing, struct pf_piece piece)
{
    pairing->since_compaction +=
        piece.count * (size_t)pf_batch_cell(piece.batch, PF_COLUMN_WEIGHT, piece.first);
    if (PF_UNLIKELY(pairing->since_compaction > COMPACTION_INTERVAL))
        compact_begins(pairing);
}

PF_NOINLINE void start_track(struct pairing *pairing, const struct pf_batch *batch, size_t row)
{
    struct pf_thread thread = pf_decode_thread(pf_batch_entry(batch, PF_COLUMN_THREAD, row));
    end_track(pairing);
    pairing->track = pf_batch_cell(batch, PF_HELD_TRACK, row);
    bool is_shared = thread.is_async && !thread.is_local && thread.tid.word.bytes;
    pairing->shared_id = is_shared ? pf_hash(thread.tid.word) | 1 : 0;
}

static void pair_tracks(struct pairing *pairing, struct pf_piece piece)
{
    struct pf_batch *batch = piece.batch;
    const struct pf_cells *columns = batch->columns;
    for (uint32_t row = piece.first; row < piece.first + piece.count; row++) {
        size_t at = row * columns->stride;
        if (PF_UNLIKELY(pf_cell_at(&columns[PF_HELD_TRACK], at) != pairing->track))
            start_track(pairing, batch, row);
        int64_t ts = pf_cell_at(&columns[PF_COLUMN_TS], at);
        struct pf_edge edge = {batch,
                               row,
                               (uint32_t)pf_cell_at(&columns[PF_COLUMN_LABEL], at),
                               (uint32_t)pf_cell_at(&columns[PF_COLUMN_KIND], at),
                               {ts, pf_cell_at(&columns[PF_HELD_NUMBER], at),
                                pairing->shared_id || ts == pairing->last_begin}};
        if ((edge.kind & PF_KIND_BITS) == PF_BEGIN) {
            int64_t caller =
                pairing->stack.count ? PF_LAST(pairing->stack).pair.begin.at.number : 0;
            *push(pairing, batch) =
                (struct pf_pair){edge, edge.at, pairing->track, caller, PF_IS_OPEN | PF_IS_ENDLESS};
            pairing->last_begin = ts;
        } else {
            struct pf_edge end = edge;
            if (PF_UNLIKELY(!take_end(pairing, &end)))
                give_up(pairing, &(struct pf_pair){.begin = end, .track = pairing->track});
        }
    }
    count_toward_compaction(pairing, piece);
}

static void pair_strays(struct pairing *pairing, struct pf_piece piece)
{
    for (uint32_t row = piece.first; row < piece.first + piece.count; row++) {
        struct pf_pair pair;
        if (pf_batch_cell(piece.batch, PF_COLUMN_MAJOR, row) != pairing->track)
            end_track(pairing);
        pairing->track = pf_batch_cell(piece.batch, PF_COLUMN_MAJOR, row);
        memcpy(&pair, pf_batch_entry(piece.batch, PF_COLUMN_PAYLOAD, row).bytes, sizeof pair);
        pf_edge_move_to(&pair.begin, piece.batch, row);
        if ((pair.begin.kind & PF_KIND_BITS) == PF_BEGIN)
            *push(pairing, piece.batch) = pair;
        else if (!take_end(pairing, &pair.begin))
            give_up(pairing, &pair);
    }
    count_toward_compaction(pairing, piece);
}

static void pair_round(struct pairing *pairing, struct pf_table *edges)
{
    pairing->track = PF_METADATA_TRACK;
    pf_table_rewind(edges, PF_TABLE_READ_ONCE);
    for (struct pf_piece piece; pf_table_next_piece(edges, &piece);)
        (pairing->is_second_round ? pair_strays : pair_tracks)(pairing, piece);
    end_track(pairing);
}

void pf_pair(struct pf_held *held)
{
    struct pairing pairing = {.held = held, .strays = pf_table_new(held->store)};
    TAILQ_INIT(&pairing.waiting);
    pf_pairs_init(&pairing.pairs, held);
    pair_round(&pairing, held->edges);
    pairing.is_second_round = true;
    pair_round(&pairing, pairing.strays);
    pf_pairs_finish(&pairing.pairs);
    pf_table_free(pairing.strays);
    pf_rows_release(&pairing.rows);
    free(pairing.stack.items);
    free(pairing.buckets);
}
