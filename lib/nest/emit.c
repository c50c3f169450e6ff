#include <assert.h>

#include "nest/place.h"
#include "nest/walk.h"

/* One of several spans with the same interval, which wait to be put in reverse. */
struct equal {
    struct pf_place place;
    size_t offset;
};

struct emitting {
    struct pf_held *held;
    struct pf_consumer *out;
    int64_t origin;

    struct pf_paths *paths;
    size_t depth;                 /* the number of spans on the stack */
    const struct pf_track *track; /* NULL until the track's first event */

    const char *places, *places_end;
    PF_LIST(struct equal) equals;
    struct pf_buffer packed_equals;
    PF_LIST(struct pf_value) rescaled;
};

static const struct pf_track *nested_track(struct emitting *emitting,
                                           const struct pf_track *original)
{
    const struct pf_file_facts *facts = &emitting->held->facts;
    assert(original); /* only events are held */
    struct pf_track track = *original;
    track.is_nested = true;
    track.origin = emitting->origin;
    if (facts->late & PF_LATE_RANK)
        track.rank = facts->rank;
    if (facts->format && track.rank == facts->rank) /* there is a format only if the mark came */
        track.rank_is_place = facts->rank_is_place;
    return pf_pool_track(emitting->paths->pool, &track);
}

static void tidy(struct emitting *emitting)
{
    if (PF_UNLIKELY(pf_paths_tidy(emitting->paths, emitting->depth)))
        emitting->track = NULL;
    pf_pack_tidy(emitting->held->pack);
}

PF_APART void apply_late_facts(struct emitting *emitting, struct pf_record *record)
{
    const struct pf_file_facts *facts = &emitting->held->facts;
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

static const struct pf_path *callers_of(struct emitting *emitting, const struct pf_record *root)
{
    struct pf_value names = pf_field_get(&emitting->held->callers, root);
    return names.type == PF_TEXT ? pf_paths_parse(emitting->paths, names.text) : NULL;
}

PF_INLINE void put(struct emitting *emitting, const struct pf_visit *visit,
                   const struct pf_place *place)
{
    struct pf_held *held = emitting->held;
    struct pf_paths *paths = emitting->paths;
    struct pf_record record;
    pf_unpack(held->pack, visit->packed, &record);
    assert(record.name);
    record.ts = visit->ts;
    record.dur = visit->dur + place->added_dur;
    if (record.kind <= PF_BEGIN) {
        record.kind = PF_SPAN;
        record.self = record.dur - place->covered;
        record.is_open |= visit->traits.ending != PF_FINISHED;
        held->facts.spans++;
        held->facts.open_spans += record.is_open;
    }
    /* A range is outside the tree, and a tally stands for calls all over it. */
    const struct pf_path *parent = NULL;
    if (record.kind != PF_RANGE && record.kind != PF_TALLY) {
        emitting->depth = place->depth;
        parent =
            place->depth ? paths->stack.items[place->depth - 1] : callers_of(emitting, &record);
    }
    record.path = pf_paths_extend(paths, parent, record.name);
    if (record.kind == PF_SPAN)
        pf_paths_enter(paths, emitting->depth++, record.path);
    if (PF_UNLIKELY(!emitting->track))
        emitting->track = nested_track(emitting, record.track);
    record.track = emitting->track;
    if (PF_UNLIKELY(held->facts.late))
        apply_late_facts(emitting, &record);
    pf_put(emitting->out, &record);
}

PF_APART void put_equal(struct emitting *emitting, struct pf_visit visit, struct pf_place place)
{
    struct pf_buffer *packed = &emitting->packed_equals;
    PF_PUSH(emitting->equals) = (struct equal){place, packed->size};
    pf_append(packed, visit.packed);
    if (place.yields)
        return;
    const struct equal *equals = emitting->equals.items;
    for (size_t i = 0, count = emitting->equals.count; i < count; i++) {
        visit.packed = pf_slice_from(pf_buffer_slice(packed), equals[count - 1 - i].offset);
        put(emitting, &visit, &equals[i].place);
    }
    emitting->equals.count = packed->size = 0;
}

PF_INLINE struct pf_place next_place(struct emitting *emitting)
{
    if (PF_UNLIKELY(emitting->places == emitting->places_end)) {
        struct pf_slice page = pf_sorter_next(emitting->held->places)->payload;
        emitting->places = page.bytes;
        emitting->places_end = page.bytes + page.size;
    }
    uint64_t word = pf_get_varint(&emitting->places);
    if (PF_LIKELY(word != PF_LATE_PLACE))
        return pf_place_of_word(word);
    struct pf_place place;
    memcpy(&place, pf_sorter_next(emitting->held->late_places)->payload.bytes, sizeof place);
    return place;
}

static void put_stretch(struct emitting *emitting, const struct pf_walk *walk)
{
    for (const struct pf_visit *visit = walk->visits, *end = walk->end; visit < end; visit++) {
        struct pf_place place = next_place(emitting);
        if (PF_UNLIKELY(place.yields || emitting->equals.count))
            put_equal(emitting, *visit, place);
        else
            put(emitting, visit, &place);
    }
}

static void put_events(struct emitting *emitting)
{
    struct pf_held *held = emitting->held;
    struct pf_walk walk;
    uint64_t done = 0;
    pf_sorter_rewind(held->places, PF_READ_ONCE);
    pf_sorter_rewind(held->late_places, PF_READ_ONCE);
    for (pf_walk_start(&walk, held, PF_READ_ONCE); pf_walk_on(&walk); tidy(emitting)) {
        if (walk.starts_track) {
            emitting->track = NULL;
            held->facts.tracks++;
        }
        put_stretch(emitting, &walk);
        pf_progress("nested", done += (size_t)(walk.end - walk.visits), held->measured);
    }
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

void pf_emit(struct pf_held *held, struct pf_paths *paths, struct pf_consumer *out)
{
    const struct pf_file_facts *facts = &held->facts;
    struct emitting emitting = {.held = held, .out = out, .paths = paths};
    int64_t first = facts->first <= facts->last ? facts->first : held->earliest;
    emitting.origin = first == INT64_MAX ? 0 : first + facts->clock_base;
    put_metadata(&emitting);
    put_events(&emitting);
    free(emitting.equals.items);
    free(emitting.packed_equals.bytes);
    free(emitting.rescaled.items);
}
