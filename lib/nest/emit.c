#include "nest/place.h"
#include "nest/usage.h"
#include "nest/walk.h"

enum { POOL_BUDGET = 4 << 20, PROGRESS_STEP = 1 << 16 };

/* One of several spans with the same interval, which wait to be put in reverse. */
struct equal {
    struct pf_place place;
    size_t offset;
};

struct emitting {
    struct pf_held *held;
    struct pf_consumer *out;
    int64_t origin;

    struct pf_pool *pool;
    size_t pool_limit;
    PF_LIST(const struct pf_path *) paths; /* of the spans that hold the time in hand */
    const struct pf_track *track;          /* NULL until the track's first event */

    const char *places, *places_end;
    struct pf_samples samples;
    PF_LIST(struct equal) equals;
    struct pf_buffer packed_equals;
    PF_LIST(struct pf_value) rescaled;
};

static const struct pf_track *nested_track(struct emitting *emitting,
                                           const struct pf_track *original)
{
    const struct pf_file_facts *facts = &emitting->held->facts;
    struct pf_track track = *original;
    track.is_nested = true;
    track.origin = emitting->origin;
    if (facts->late & PF_LATE_RANK) {
        track.rank = facts->rank;
        track.rank_is_place = false;
    }
    return pf_pool_track(emitting->pool, &track);
}

/* Forgets all but the paths in use. The limit grows with those, so that deep stacks stay linear. */
static void renew_pool(struct emitting *emitting)
{
    struct pf_pool *old = emitting->pool;
    emitting->pool = pf_pool_new();
    for (size_t i = 0; i < emitting->paths.count; i++)
        emitting->paths.items[i] = pf_adopt_path(emitting->pool, emitting->paths.items[i]);
    emitting->pool_limit = POOL_BUDGET + 2 * pf_pool_size(emitting->pool);
    emitting->track = NULL;
    pf_pool_free(old);
}

PF_INLINE void tidy(struct emitting *emitting)
{
    if (PF_UNLIKELY(pf_pool_size(emitting->pool) > emitting->pool_limit))
        renew_pool(emitting);
    if (!emitting->samples.list.count)
        pf_pack_tidy(emitting->held->pack);
}

static void apply_late_facts(struct emitting *emitting, struct pf_record *record)
{
    const struct pf_file_facts *facts = &emitting->held->facts;
    if (!pf_is_void(record) || facts->first <= 0)
        record->ts += facts->clock_base;
    if (!pf_times_fit(record->ts, record->dur))
        pf_fail("%s: its times are impossible on the clock base that it states", facts->file);
    if (record->kind != PF_TALLY || !(facts->late & PF_LATE_UNIT))
        return;
    emitting->rescaled.count = 0;
    for (size_t i = 0; i < record->shape->count; i++) {
        struct pf_value value = record->values[i];
        PF_PUSH(emitting->rescaled) =
            value.type == PF_TIME ? pf_time(pf_rescale(facts, (int64_t)value.integer)) : value;
    }
    record->values = emitting->rescaled.items;
}

PF_INLINE void put_within_paths(struct emitting *emitting, struct pf_record *record)
{
    if (PF_UNLIKELY(!emitting->track))
        emitting->track = nested_track(emitting, record->track);
    /* A tally stands for calls all over the tree. */
    bool has_parent = emitting->paths.count && record->kind != PF_TALLY;
    record->path =
        pf_pool_path(emitting->pool, has_parent ? PF_LAST(emitting->paths) : NULL, record->name);
    record->track = emitting->track;
    if (PF_UNLIKELY(emitting->held->facts.late))
        apply_late_facts(emitting, record);
    pf_put(emitting->out, record);
}

static void put_samples(struct emitting *emitting)
{
    for (struct pf_record counter; pf_samples_take(&emitting->samples, &counter);)
        put_within_paths(emitting, &counter);
}

PF_INLINE void put(struct emitting *emitting, const struct pf_visit *visit,
                   const struct pf_place *place)
{
    struct pf_file_facts *facts = &emitting->held->facts;
    struct pf_record record;
    pf_unpack(emitting->held->pack, visit->packed, &record);
    record.ts = visit->ts;
    emitting->paths.count = place->depth;
    if (PF_UNLIKELY(visit->is_usage)) {
        pf_samples_add(&emitting->samples, &record);
    } else if (record.kind > PF_BEGIN) {
        put_within_paths(emitting, &record);
    } else {
        record.kind = PF_SPAN;
        record.dur = visit->dur + place->dur;
        record.self = record.dur - place->covered;
        record.is_open |= visit->ending != PF_FINISHED;
        facts->spans++;
        facts->open_spans += record.is_open;
        if (PF_UNLIKELY(emitting->samples.list.count))
            pf_samples_give(&emitting->samples, &record);
        put_within_paths(emitting, &record);
        PF_PUSH(emitting->paths) = record.path;
    }
    tidy(emitting);
}

static void put_equal(struct emitting *emitting, struct pf_visit visit,
                      const struct pf_place *place)
{
    struct pf_buffer *packed = &emitting->packed_equals;
    PF_PUSH(emitting->equals) = (struct equal){*place, packed->size};
    pf_append(packed, visit.packed);
    if (place->flags & PF_PLACE_YIELDS)
        return;
    const struct equal *equals = emitting->equals.items;
    for (size_t i = 0, count = emitting->equals.count; i < count; i++) {
        visit.packed = pf_slice_from(pf_buffer_slice(packed), equals[count - 1 - i].offset);
        put(emitting, &visit, &equals[i].place);
    }
    emitting->equals.count = packed->size = 0;
}

PF_INLINE void next_place(struct emitting *emitting, struct pf_place *place)
{
    if (PF_UNLIKELY(emitting->places == emitting->places_end)) {
        struct pf_slice page = pf_sorter_next(emitting->held->places)->payload;
        emitting->places = page.bytes;
        emitting->places_end = page.bytes + page.size;
    }
    emitting->places = pf_get_place(emitting->places, place);
    if (PF_UNLIKELY(place->flags & PF_PLACE_IS_LATE))
        pf_get_place(pf_sorter_next(emitting->held->late_places)->payload.bytes, place);
}

static void put_events(struct emitting *emitting)
{
    struct pf_held *held = emitting->held;
    struct pf_walk walk = pf_walk_start(held, PF_READ_ONCE);
    pf_sorter_rewind(held->places, PF_READ_ONCE);
    pf_sorter_rewind(held->late_places, PF_READ_ONCE);
    uint64_t track = 0, done = 0;
    for (struct pf_visit visit; pf_walk_next(&walk, &visit); track = visit.track) {
        const struct pf_samples *samples = &emitting->samples;
        if (PF_UNLIKELY(samples->list.count) &&
            (visit.track != track || visit.ts != samples->list.items->record.ts ||
             samples->list.count == PF_SAMPLE_LIMIT))
            put_samples(emitting);
        if (PF_UNLIKELY(visit.track != track || !done)) {
            emitting->track = NULL;
            held->facts.tracks++;
        }
        struct pf_place place;
        next_place(emitting, &place);
        if (PF_UNLIKELY(place.flags & PF_PLACE_YIELDS || emitting->equals.count))
            put_equal(emitting, visit, &place);
        else
            put(emitting, &visit, &place);
        if (PF_UNLIKELY(++done % PROGRESS_STEP == 0))
            pf_progress("nested", done, held->measured);
    }
    put_samples(emitting);
}

static void put_metadata(struct emitting *emitting)
{
    struct pf_held *held = emitting->held;
    pf_sorter_rewind(held->metadata, PF_READ_ONCE);
    for (const struct pf_item *item; (item = pf_sorter_next(held->metadata)); tidy(emitting)) {
        struct pf_record record;
        pf_unpack(held->pack, item->payload, &record);
        record.track = nested_track(emitting, record.track);
        pf_put(emitting->out, &record);
    }
}

void pf_emit(struct pf_held *held, struct pf_consumer *out)
{
    const struct pf_file_facts *facts = &held->facts;
    struct emitting emitting = {
        .held = held, .out = out, .pool = pf_pool_new(), .pool_limit = POOL_BUDGET};
    int64_t first = facts->first <= facts->last ? facts->first : held->earliest;
    emitting.origin = first == INT64_MAX ? 0 : first + facts->clock_base;
    put_metadata(&emitting);
    put_events(&emitting);
    pf_pool_free(emitting.pool);
    pf_samples_release(&emitting.samples);
    free(emitting.paths.items);
    free(emitting.equals.items);
    free(emitting.packed_equals.bytes);
    free(emitting.rescaled.items);
}
