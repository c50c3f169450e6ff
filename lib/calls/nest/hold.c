#include "calls/nest/held.h"

#include "calls/nest/nest.h"
#include "record/batch_field.h"
#include "record/entry.h"

/* Further tracks, and async ones, which come by the million, go by their hash. */
enum { NUMBERED_TRACKS = 128 * 1024 };
enum { ANY_KIND = -1, EDGE_KINDS = 1U << PF_BEGIN | 1U << PF_END };

const struct pf_key_columns pf_event_key = {
    {PF_HELD_TRACK, PF_COLUMN_TS, PF_HELD_LENGTH, PF_HELD_TIE}};
static const struct pf_key_columns edge_key = {
    {PF_HELD_TRACK, PF_COLUMN_TS, PF_HELD_NUMBER, PF_HELD_NUMBER}};

static const struct pf_end_order no_spans = {INT64_MIN, -PF_TIME_LIMIT, false};

/* A track, as far as one batch shows it. */
struct batch_track {
    int64_t key;
    struct pf_end_order order;
    int64_t first_start, first_end; /* of its first span */
    int64_t least_later_end;        /* of the others, with what they may owe to rounding */
};

/* The job that sorts one batch. */
struct holding {
    struct pf_job job;
    struct pf_held *held;
    struct pf_batch *batch, *events, *edges;
    uint64_t first_number;
    bool is_loose;
    struct pf_memo track_places; /* from the ids of a part and a thread */
    uint32_t *track_of_thread;   /* the same, quicker, if there is only one part */
    PF_LIST(struct batch_track) tracks;
    struct pf_file_facts times;
    int64_t earliest, metadata_ts; /* `earliest` is of the events that `times` leaves out */
};

void pf_held_init(struct pf_held *held, struct pf_store *store)
{
    *held = (struct pf_held){.store = store,
                             .events = pf_table_new_by(store, &pf_event_key),
                             .edges = pf_table_new_by(store, &edge_key),
                             .facts = {.first = INT64_MAX, .last = INT64_MIN},
                             .earliest = INT64_MAX};
}

void pf_held_release(struct pf_held *held)
{
    pf_table_free(held->events);
    pf_table_free(held->edges);
    pf_dict_release(&held->track_names);
    free(held->tracks.items);
    free(held->name.bytes);
}

static int64_t key_of_track(struct pf_held *held, const struct pf_batch *batch, size_t row)
{
    struct pf_slice thread = pf_batch_entry(batch, PF_COLUMN_THREAD, row);
    int64_t rank = pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, row)).rank;
    uint32_t id = 0;
    if (!pf_decode_thread(thread).is_async) {
        held->name.size = 0;
        pf_append_varint(&held->name, (uint64_t)rank);
        pf_append(&held->name, thread);
        id = (held->tracks.count < NUMBERED_TRACKS ? pf_dict_intern : pf_dict_find)(
            &held->track_names, pf_buffer_slice(&held->name));
    }
    if (id > held->tracks.count)
        PF_PUSH(held->tracks) = no_spans;
    /* The rank is added and not hashed, so the tracks have one order whether or not the file states
     * its rank late. */
    return id ? PF_FIRST_TRACK + id - 1 : (int64_t)(pf_hash(thread) >> 2) + rank;
}

/* Tracks are numbered as they first appear, which is why this is no part of the job. */
static void list_tracks(struct holding *holding)
{
    const struct pf_batch *batch = holding->batch;
    size_t possible = (size_t)(batch->dicts[PF_COLUMN_PART].count - 1) *
                      (batch->dicts[PF_COLUMN_THREAD].count - 1);
    if (batch->dicts[PF_COLUMN_PART].count == 2)
        holding->track_of_thread = pf_allocate(possible + 1, sizeof(uint32_t));
    for (size_t row = 0; row < batch->count && holding->tracks.count != PF_MAX(possible, 1);
         row++) {
        uint32_t place;
        uint64_t part = (uint64_t)pf_batch_cell(batch, PF_COLUMN_PART, row),
                 thread = (uint64_t)pf_batch_cell(batch, PF_COLUMN_THREAD, row);
        if ((pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS) == PF_META ||
            pf_memo_get(&holding->track_places, part, thread, &place))
            continue;
        place = pf_memo_set(&holding->track_places, part, thread, (uint32_t)holding->tracks.count);
        if (holding->track_of_thread)
            holding->track_of_thread[thread] = place;
        PF_PUSH(holding->tracks) =
            (struct batch_track){.key = key_of_track(holding->held, batch, row),
                                 .order = no_spans,
                                 .least_later_end = INT64_MAX};
    }
}

PF_INLINE struct batch_track *track_of(const struct holding *holding, int64_t part, int64_t thread)
{
    uint32_t place = 0;
    if (PF_LIKELY(holding->track_of_thread))
        place = holding->track_of_thread[thread];
    else if (!pf_memo_get(&holding->track_places, (uint64_t)part, (uint64_t)thread, &place))
        pf_fail_corrupt_record();
    return &holding->tracks.items[place];
}

/* A span that starts before the one before it may be its parent, and end too soon by rounding. */
PF_INLINE int64_t rounded_end(const struct pf_end_order *order, int64_t start, int64_t end)
{
    return end + (start < order->last_start ? PF_OVERHANG : 0);
}

PF_INLINE void watch_order(struct batch_track *track, int64_t start, int64_t end)
{
    struct pf_end_order *order = &track->order;
    int64_t rounded = rounded_end(order, start, end);
    if (PF_UNLIKELY(order->last_start == no_spans.last_start)) {
        track->first_start = start;
        track->first_end = end;
    } else {
        track->least_later_end = PF_MIN(track->least_later_end, rounded);
    }
    order->is_broken |= rounded < order->latest_end;
    order->latest_end = PF_MAX(order->latest_end, end);
    order->last_start = start;
}

static void continue_order(struct pf_end_order *order, const struct batch_track *track)
{
    if (track->order.last_start == no_spans.last_start)
        return;
    int64_t least_end =
        PF_MIN(rounded_end(order, track->first_start, track->first_end), track->least_later_end);
    order->is_broken |= track->order.is_broken || least_end < order->latest_end;
    order->latest_end = PF_MAX(order->latest_end, track->order.latest_end);
    order->last_start = track->order.last_start;
}

/* Sets `flag` in the kind of each event that has a value for the field. False if none can. */
static bool flag_field(struct pf_builder *builder, const struct pf_batch *batch, const char *name,
                       int64_t flag)
{
    struct pf_batch_field field = pf_batch_field(batch, name);
    struct pf_slice text;
    for (size_t row = 0; field.places && row < batch->count; row++)
        if (pf_batch_field_get(&field, row, &text).type != PF_NONE)
            pf_builder_column(builder, PF_COLUMN_KIND)[row] |= flag;
    bool is_anywhere = field.places;
    free(field.places);
    return is_anywhere;
}

static int64_t id_of_path(const struct pf_path *path)
{
    return path ? (int64_t)(path->atom.hash >> 8 | 1) : 0;
}

/* Times alone cannot settle the ties of nested events again: their order does, or, once that is
 * lost, their depth. */
static void key_nested_events(const struct holding *holding, struct pf_builder *builder)
{
    struct pf_rows rows = {0};
    int64_t *lengths = pf_builder_column(builder, PF_HELD_LENGTH),
            *ties = pf_builder_column(builder, PF_HELD_TIE);
    for (size_t row = 0; row < builder->count; row++) {
        struct pf_record event;
        pf_rows_read(&rows, holding->batch, row, &event);
        if (!event.path || event.kind == PF_BEGIN || event.kind == PF_END)
            continue;
        if (event.kind == PF_SPAN) {
            ties[row] = PF_TIE_NUMBERED + (int64_t)event.path->depth;
            pf_builder_set(builder, PF_HELD_ID, row, id_of_path(event.path));
            pf_builder_set(builder, PF_HELD_CALLER_ID, row,
                           event.dur ? 0 : id_of_path(event.path->parent));
        }
        if (!holding->is_loose) {
            lengths[row] = PF_INFINITELY_LONG;
            ties[row] = PF_TIE_PLAIN;
        }
    }
    pf_rows_release(&rows);
}

/* Sets the keys. `kind_of_all` is that of all rows, flags and all, or else ANY_KIND. */
PF_INLINE void key_rows(struct holding *holding, struct pf_builder *builder, int64_t kind_of_all)
{
    int64_t *kinds = pf_builder_column(builder, PF_COLUMN_KIND),
            *starts = pf_builder_column(builder, PF_COLUMN_TS),
            *durs = pf_builder_column(builder, PF_COLUMN_DUR),
            *tracks = pf_builder_column(builder, PF_HELD_TRACK),
            *lengths = pf_builder_column(builder, PF_HELD_LENGTH),
            *ties = kind_of_all == PF_SPAN ? NULL : pf_builder_column(builder, PF_HELD_TIE);
    const int64_t *parts = pf_builder_column(builder, PF_COLUMN_PART),
                  *threads = pf_builder_column(builder, PF_COLUMN_THREAD);
    int64_t first = INT64_MAX, last = INT64_MIN, earliest = INT64_MAX;
    for (size_t row = 0, count = builder->count; row < count; row++) {
        int64_t flagged = kind_of_all == ANY_KIND ? kinds[row] : kind_of_all;
        enum pf_kind kind = flagged & PF_KIND_BITS;
        if (PF_UNLIKELY(kind == PF_META)) {
            tracks[row] = PF_METADATA_TRACK;
            starts[row] = holding->metadata_ts;
            durs[row] = 0;
            lengths[row] = pf_length_key(0);
            continue;
        }
        struct batch_track *track = track_of(holding, parts[row], threads[row]);
        if (!pf_has_dur(kind))
            durs[row] = 0;
        int64_t start = starts[row], end = start + durs[row];
        tracks[row] = track->key;
        lengths[row] = pf_length_key(end - start);
        if (PF_LIKELY(pf_counts_toward_file(kind, flagged & PF_IS_OPEN, start, end))) {
            first = PF_MIN(first, start);
            last = PF_MAX(last, end);
        } else {
            earliest = PF_MIN(earliest, start);
        }
        if (PF_LIKELY(flagged == PF_SPAN)) {
            watch_order(track, start, end);
        } else if (kind == PF_BEGIN || kind == PF_END) {
            kinds[row] &= ~PF_HAS_PATH;
            ties[row] = (int64_t)(holding->first_number + row);
        } else if (kind != PF_SPAN) {
            kinds[row] &= ~PF_IS_DEVICE_WORK;
            lengths[row] = kind == PF_RANGE ? PF_INFINITELY_LONG : lengths[row];
            ties[row] = kind == PF_RANGE ? PF_TIE_RANGE : PF_TIE_PLAIN;
        } else {
            ties[row] = flagged & PF_IS_DEVICE_WORK ? PF_TIE_DEVICE : PF_TIE_PLAIN;
            if (!(flagged & (PF_IS_OPEN | PF_HAS_PATH))) {
                watch_order(track, start, end);
            } else if (!(flagged & PF_HAS_PATH)) {
                kinds[row] |= PF_IS_ENDLESS;
                lengths[row] = PF_INFINITELY_LONG;
            }
        }
    }
    holding->times = (struct pf_file_facts){.first = first, .last = last};
    holding->earliest = earliest;
}

/* Seals the edges, or else the other events. */
static struct pf_batch *sort_some(struct pf_builder *builder, bool edges, bool are_all)
{
    const struct pf_key_columns *key = edges ? &edge_key : &pf_event_key;
    if (are_all)
        return pf_sort_batch(builder, key);
    const int64_t *kinds = pf_builder_column(builder, PF_COLUMN_KIND);
    uint32_t *rows = pf_reallocate(NULL, builder->count + 1, sizeof *rows), count = 0;
    for (uint32_t row = 0; row < builder->count; row++) {
        rows[count] = row;
        count += (EDGE_KINDS >> (kinds[row] & PF_KIND_BITS) & 1) == edges;
    }
    struct pf_batch *batch = pf_sort_rows(builder, key, rows, count);
    free(rows);
    return batch;
}

static void sort_batch(struct pf_job *job)
{
    struct holding *holding = (struct holding *)job;
    struct pf_batch *batch = holding->batch;
    struct pf_builder *builder = pf_scratch_builder();
    pf_builder_load(builder, batch);
    pf_builder_drop(builder, PF_HELD_ID);
    pf_builder_drop(builder, PF_HELD_CALLER_ID);
    if (pf_builder_uses(builder,
                        PF_COLUMN_CALLER)) /* its paths stay, as values may refer to them */
        pf_builder_fill(builder, PF_COLUMN_CALLER, 0);
    bool has_flags = flag_field(builder, batch, PF_DEVICE, PF_IS_DEVICE_WORK);
    has_flags |= flag_field(builder, batch, PF_ARGS PF_CALLERS, PF_NAMES_CALLERS);
    if (!has_flags && pf_cells_are(&batch->columns[PF_COLUMN_KIND], PF_SPAN))
        key_rows(holding, builder, PF_SPAN);
    else
        key_rows(holding, builder, ANY_KIND);
    if (pf_batch_has_paths(batch))
        key_nested_events(holding, builder);

    unsigned kinds = pf_batch_kinds(batch);
    if (kinds & ~(unsigned)EDGE_KINDS)
        holding->events = sort_some(builder, false, !(kinds & EDGE_KINDS));
    if (kinds & EDGE_KINDS)
        holding->edges = sort_some(builder, true, !(kinds & ~(unsigned)EDGE_KINDS));
}

static void keep_batch(struct pf_job *job)
{
    struct holding *holding = (struct holding *)job;
    struct pf_held *held = holding->held;
    pf_batch_release(holding->batch);
    for (size_t i = 0; i < holding->tracks.count; i++) {
        const struct batch_track *track = &holding->tracks.items[i];
        if (track->key < 0)
            continue_order(&held->tracks.items[track->key - PF_FIRST_TRACK], track);
    }
    held->facts.first = PF_MIN(held->facts.first, holding->times.first);
    held->facts.last = PF_MAX(held->facts.last, holding->times.last);
    held->earliest = PF_MIN(held->earliest, holding->earliest);
    if (holding->events)
        pf_table_add_sorted(held->events, holding->events);
    if (holding->edges)
        pf_table_add_sorted(held->edges, holding->edges);
    free(holding->track_places.slots);
    free(holding->track_of_thread);
    free(holding->tracks.items);
    free(holding);
}

void pf_hold(struct pf_held *held, struct pf_batch *batch)
{
    /* All metadata gets one time, so that it keeps its order. A time from the file, unlike 0, does
     * not widen the column. */
    if (!held->count)
        held->metadata_ts = pf_batch_cell(batch, PF_COLUMN_TS, batch->count - 1);
    struct holding *holding = PF_NEW(struct holding);
    *holding = (struct holding){.job = {.run = sort_batch, .finish = keep_batch},
                                .held = held,
                                .batch = pf_batch_retain(batch),
                                .first_number = held->count + 1,
                                .is_loose = held->is_loose,
                                .metadata_ts = held->metadata_ts};
    held->count += batch->count;
    list_tracks(holding);
    pf_queue_submit(&held->queue, &holding->job);
}
