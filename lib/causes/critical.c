/* The batches wait in a backlog while each kind of dependence tells the walk of their waits. The
 * walk gives legs, which are then cut out of the backlog. */
#include "causes/critical.h"

#include "base/units.h"
#include "causes/cut.h"
#include "causes/dependence.h"
#include "record/link_fields.h"
#include "record/thinned.h"
#include "table/payload.h"

static struct pf_dependence *(*const kinds[])(struct pf_walk *, struct pf_store *) = {
    pf_device_waits_open, pf_rank_waits_open};

enum { KINDS = PF_COUNT(kinds) };

struct finder {
    struct pf_consumer consumer, *out;
    struct pf_store *store;
    struct pf_walk walk;
    struct pf_dependence *dependences[KINDS];
    struct pf_batcher batcher;
    struct pf_backlog backlog;
    struct pf_rows rows;
    struct pf_table *legs;
    bool is_linked, joins_ranks;

    struct pf_track_counter counter;
    struct pf_memo numbers;   /* of the tracks that have spans, by their keys */
    PF_LIST(int64_t) origins; /* by that number less 1: when its rank started */
    int64_t before_start;     /* the time from the run's start to that of the path */
    struct pf_path_track track;
    int64_t track_number, track_end;
    struct pf_leg whole; /* the current path so far; its track is 0 until it has a span */
    int64_t chosen_end;  /* of that track */
    bool is_chosen_preferred;
    int64_t paths, inferred;
};

/* The path ends on the track that ends last. */
static void end_track(struct finder *finder)
{
    const struct pf_path_track *track = &finder->track;
    if (finder->track_end == INT64_MIN)
        return;
    int64_t key = pf_track_key(track->file, track->thread);
    pf_memo_set(&finder->numbers, (uint64_t)key, 0, (uint32_t)finder->track_number);
    finder->whole.end = PF_MAX(finder->whole.end, finder->track_end);
    bool is_preferred = track->is_preferred || track->communicates;
    if (is_preferred != finder->is_chosen_preferred ? is_preferred
                                                    : finder->track_end > finder->chosen_end) {
        finder->whole.track = key;
        finder->chosen_end = finder->track_end;
        finder->is_chosen_preferred = is_preferred;
    }
    finder->track_end = INT64_MIN;
}

static void end_path(struct finder *finder)
{
    end_track(finder);
    if (finder->whole.track) {
        pf_walk_add_path(&finder->walk, finder->track.path, &finder->whole);
        finder->paths++;
    }
    finder->whole = (struct pf_leg){.start = INT64_MAX, .end = INT64_MIN};
    finder->chosen_end = INT64_MIN;
    finder->is_chosen_preferred = false;
}

/* Files need not share a clock, so each has a path of its own, unless pf-link has joined them. */
static void enter_track(struct finder *finder, struct pf_piece rows)
{
    const struct pf_track_counter *counter = &finder->counter;
    struct pf_thread_id tid =
        pf_decode_thread(pf_batch_entry(rows.batch, PF_COLUMN_THREAD, rows.first)).tid;
    struct pf_part part = pf_decode_part(pf_batch_entry(rows.batch, PF_COLUMN_PART, rows.first));
    int64_t path = finder->joins_ranks ? -1 : counter->file;
    end_track(finder);
    if (path != finder->track.path)
        end_path(finder);
    finder->track = (struct pf_path_track){path, finder->joins_ranks ? part.rank : counter->file,
                                           counter->thread, (int64_t)tid.number,
                                           .is_of_whole_run = finder->joins_ranks};
    PF_PUSH(finder->origins) = finder->joins_ranks ? part.origin : INT64_MIN;
    finder->track_number = counter->tracks;
}

static void measure(struct finder *finder, struct pf_piece rows)
{
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        int64_t ts = pf_batch_cell(rows.batch, PF_COLUMN_TS, row),
                dur = pf_batch_cell(rows.batch, PF_COLUMN_DUR, row);
        if ((pf_batch_cell(rows.batch, PF_COLUMN_KIND, row) & PF_KIND_BITS) == PF_SPAN &&
            (ts || dur)) {
            finder->whole.start = PF_MIN(finder->whole.start, ts);
            finder->track_end = PF_MAX(finder->track_end, ts + dur);
        }
    }
}

static void take_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct finder *finder = (struct finder *)consumer;
    if (!finder->is_linked)
        pf_fail("the critical path needs to know what waits for what; put pf-link in front");
    for (struct pf_piece rest = {batch, 0, (uint32_t)batch->count}, rows; rest.count;) {
        if (!pf_take_track(&finder->counter, &rest, &rows))
            continue;
        bool is_new = finder->counter.tracks != finder->track_number;
        if (is_new)
            enter_track(finder, rows);
        measure(finder, rows);
        for (size_t i = 0; i < KINDS; i++)
            finder->dependences[i]->take(finder->dependences[i], &finder->track, rows, is_new);
    }
    pf_put_batch(&finder->rows, batch, &finder->backlog.consumer);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_batcher_flush(&((struct finder *)consumer)->batcher);
    take_batch(consumer, batch);
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct finder *finder = (struct finder *)consumer;
    if (record->kind != PF_MARK) {
        pf_batcher_put(&finder->batcher, record);
        return;
    }
    pf_batcher_flush(&finder->batcher);
    if (pf_is_mark(record, PF_MARK_LOOSE))
        pf_fail("the critical path needs each track in order, but the records were %s; find it "
                "before that",
                pf_loose_cause(record));
    if (pf_is_mark(record, PF_MARK_FILE))
        pf_count_file_end(&finder->counter);
    if (pf_is_mark(record, PF_MARK_LINKED)) {
        finder->is_linked = true;
        finder->joins_ranks = pf_record_get(record, PF_LINKED_RANKS).type != PF_NONE;
    }
    pf_put(&finder->backlog.consumer, record);
}

static void add_leg(void *context, const struct pf_leg *leg)
{
    struct finder *finder = context;
    uint32_t number;
    if (!pf_memo_get(&finder->numbers, (uint64_t)leg->track, 0, &number))
        pf_fail(
            "the path leads to a thread that a filter has dropped; put pf-critical in front of it");
    struct pf_leg own = *leg;
    own.start = PF_MIN(PF_MAX(leg->start, finder->origins.items[number - 1]), leg->end);
    finder->before_start += own.start - leg->start;
    pf_table_add(finder->legs, (struct pf_table_key){number, .middle = own.start},
                 PF_PAYLOAD_OF(own), NULL);
    finder->inferred += leg->is_inferred;
}

static void note_late_start(int64_t delay)
{
    struct pf_buffer time = {0};
    pf_append_duration(&time, delay);
    pf_note("the path starts with a rank that started %s after the first, so it is that much "
            "shorter than the run",
            pf_buffer_string(&time));
    free(time.bytes);
}

static void close_finder(struct pf_consumer *consumer)
{
    struct finder *finder = (struct finder *)consumer;
    pf_batcher_flush(&finder->batcher);
    end_path(finder);
    for (size_t i = 0; i < KINDS; i++)
        finder->dependences[i]->close(finder->dependences[i]);
    if (!finder->paths)
        pf_fail("the input has no spans on any thread; give it a trace");
    pf_walk(&finder->walk, add_leg, finder);
    pf_table_free(finder->walk.nodes);
    if (finder->paths > 1)
        pf_note(
            "each of the %lld files has a path of its own; part them with --by rank, or pick one "
            "with pf-where",
            (long long)finder->paths);
    if (finder->inferred)
        pf_note(
            "the trace does not tell what %lld wait%s on the path %s for, so the times decided; "
            "see the field `inferred`",
            (long long)finder->inferred, pf_plural(finder->inferred),
            finder->inferred == 1 ? "was" : "were");
    if (finder->before_start)
        note_late_start(finder->before_start);
    pf_put_thinned_mark(finder->out, "pf-critical");
    pf_cut_legs(&finder->backlog, finder->legs, finder->joins_ranks, finder->store, finder->out);

    pf_table_free(finder->legs);
    pf_backlog_release(&finder->backlog);
    pf_builder_release(&finder->batcher.builder);
    pf_rows_release(&finder->rows);
    pf_store_free(finder->store);
    free(finder->numbers.slots);
    free(finder->origins.items);
    free(finder);
}

struct pf_consumer *pf_critical_open(struct pf_spill spill, struct pf_consumer *out)
{
    struct finder *finder = PF_NEW(struct finder);
    spill.memory -= spill.memory / 4; /* for the rows that its tables have yet to sort */
    struct pf_store *store = pf_store_new(spill);
    *finder = (struct finder){{.put = put, .close = close_finder, .put_batch = put_batch},
                              out,
                              store,
                              {pf_table_new(store)},
                              .batcher = {.take = take_batch, .owner = &finder->consumer},
                              .legs = pf_table_new(store),
                              .track_end = INT64_MIN};
    pf_backlog_init(&finder->backlog, store, NULL);
    for (size_t i = 0; i < KINDS; i++)
        finder->dependences[i] = kinds[i](&finder->walk, store);
    return &finder->consumer;
}
