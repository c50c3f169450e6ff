#include "nest/held.h"

#include "base/number.h"
#include "base/units.h"
#include "nest/nest.h"
#include "nest/walk.h"

/* Further tracks, and async ones, which come by the million, go by their hash. */
enum { NUMBERED_TRACKS = 128 * 1024 };

void pf_held_init(struct pf_held *held, struct pf_spool *spool, size_t atom_budget)
{
    *held = (struct pf_held){.pack = pf_pack_new(atom_budget, true),
                             .metadata = pf_sorter_new(spool, NULL),
                             .events = pf_sorter_new(spool, pf_compare_ties),
                             .edges = pf_sorter_new(spool, NULL),
                             .strays = pf_sorter_new(spool, NULL),
                             .moments = pf_sorter_new(spool, NULL),
                             .places = pf_sorter_new(spool, NULL),
                             .late_places = pf_sorter_new(spool, NULL),
                             .track_words = pf_pool_new()};
    pf_field_init_exact(&held->device, pf_slice_of(PF_DEVICE));
    pf_field_init_exact(&held->callers, pf_slice_of(PF_ARGS PF_CALLERS));
    pf_held_clear(held);
}

static void for_each_sorter(struct pf_held *held, void (*act)(struct pf_sorter *))
{
    struct pf_sorter *sorters[] = {held->metadata, held->events, held->edges,      held->strays,
                                   held->moments,  held->places, held->late_places};
    for (size_t i = 0; i < PF_COUNT(sorters); i++)
        act(sorters[i]);
}

void pf_held_clear(struct pf_held *held)
{
    for_each_sorter(held, pf_sorter_clear);
    pf_pack_clear(held->pack);
    pf_index_clear(&held->track_index);
    pf_pool_clear(held->track_words);
    held->tracks.count = held->last_track_serial = held->count = 0;
    held->facts = (struct pf_file_facts){.first = INT64_MAX, .last = INT64_MIN};
    held->earliest = INT64_MAX;
}

void pf_held_release(struct pf_held *held)
{
    for_each_sorter(held, pf_sorter_free);
    pf_pack_free(held->pack);
    pf_pool_free(held->track_words);
    pf_field_release(&held->device);
    pf_field_release(&held->callers);
    free(held->tracks.items);
    free(held->track_index.slots);
}

static uint64_t hash_id(uint64_t hash, struct pf_id id)
{
    hash = pf_hash_mix(hash, id.word ? id.word->atom.hash : (uint64_t)(id.number >> 64));
    return pf_hash_mix(hash, (uint64_t)id.number);
}

static struct pf_id keep_id(struct pf_held *held, struct pf_id id)
{
    return id.word ? (struct pf_id){.word = pf_adopt_text(held->track_words, id.word)} : id;
}

PF_APART uint64_t number_of(struct pf_held *held, const struct pf_track *track)
{
    /* The rank is only added, so that one that comes late leaves the tracks in their order. */
    uint64_t hash =
        hash_id(hash_id(2U * track->is_local + track->is_async, track->pid), track->tid) +
        (uint64_t)track->rank;
    for (struct pf_probe probe = pf_probe(&held->track_index, hash);
         !track->is_async && pf_probe_next(&probe);) {
        const struct pf_held_track *known = &held->tracks.items[probe.item];
        if (known->rank == track->rank && !pf_id_compare(known->pid, track->pid) &&
            !pf_id_compare(known->tid, track->tid))
            return probe.item;
    }
    if (track->is_async || held->tracks.count == NUMBERED_TRACKS)
        return hash | UINT64_C(1) << 63;
    pf_index_add(&held->track_index, hash, held->tracks.count);
    PF_PUSH(held->tracks) = (struct pf_held_track){keep_id(held, track->pid),
                                                   keep_id(held, track->tid),
                                                   track->rank,
                                                   INT64_MIN,
                                                   -PF_TIME_LIMIT,
                                                   true};
    return held->tracks.count - 1;
}

static void watch_order(struct pf_held_track *track, const struct pf_record *span)
{
    int64_t end = span->ts + span->dur,
            rounding = span->ts < track->last_start ? PF_ROUNDING_NS : 0;
    track->is_end_ordered &= end + rounding >= track->latest_end;
    track->latest_end = PF_MAX(track->latest_end, end);
    track->last_start = span->ts;
}

PF_INLINE bool is_device_work(struct pf_held *held, const struct pf_record *event)
{
    return event->shape->count && event->kind <= PF_END &&
           pf_field_get(&held->device, event).type != PF_NONE;
}

PF_INLINE void hold_edge(struct pf_held *held, const struct pf_record *event, struct pf_key key)
{
    const struct pf_track *track = event->track;
    struct pf_buffer *payload = pf_sorter_begin(held->edges);
    struct pf_edge edge = {event->kind == PF_END, event->is_open, is_device_work(held, event),
                           (event->name->size ? event->name->atom.hash | 1 : 0) %
                               (UINT64_C(1) << 61),
                           track->is_async && !track->is_local ? hash_id(0, track->tid) | 1 : 0};
    pf_append(payload, (struct pf_slice){(const char *)&edge, sizeof edge});
    if (!edge.is_end || event->shape->count)
        pf_pack(held->pack, event, payload);
    key.minor = held->count;
    pf_sorter_add(held->edges, key);
}

static uint64_t id_of_path(const struct pf_path *path)
{
    return path ? path->atom.hash >> 8 | 1 : 0;
}

/* Times alone cannot settle the ties again: the old order does, or else the old depth. */
PF_APART void hold_nested(struct pf_held *held, const struct pf_record *event, struct pf_key key,
                          struct pf_traits traits)
{
    struct pf_buffer *payload = pf_sorter_begin(held->events);
    struct pf_details details = {.number = event->path->depth, .dur = event->dur};
    struct pf_record bare = *event;
    bare.path = NULL;
    if (event->kind == PF_SPAN) {
        traits.tie = PF_TIE_NUMBERED;
        details.id = id_of_path(event->path);
        details.parent_id = event->dur ? 0 : id_of_path(event->path->parent);
    }
    if (!held->is_loose) {
        traits.tie = PF_TIE_PLAIN;
        key.minor = PF_ORDER_FIRST;
    }
    pf_append_header(payload, traits, &details);
    pf_pack(held->pack, &bare, payload);
    pf_sorter_add(held->events, key);
}

PF_INLINE void hold_event(struct pf_held *held, const struct pf_record *event, struct pf_key key)
{
    struct pf_buffer *payload = pf_sorter_begin(held->events);
    struct pf_traits traits = {.is_device = is_device_work(held, event),
                               .is_range = event->kind == PF_RANGE};
    traits.tie = traits.is_range ? PF_TIE_RANGE : traits.is_device ? PF_TIE_DEVICE : PF_TIE_PLAIN;
    traits.ending = !traits.is_range && pf_is_unpaired(event) ? PF_ENDLESS : PF_FINISHED;
    bool goes_first = traits.is_range || traits.ending == PF_ENDLESS;
    key.minor = goes_first ? PF_ORDER_FIRST : pf_order_of_dur(event->dur);
    if (PF_UNLIKELY(event->path)) {
        hold_nested(held, event, key, traits);
        return;
    }
    if (event->kind == PF_SPAN && !goes_first && key.major < held->tracks.count)
        watch_order(&held->tracks.items[key.major], event);
    pf_append_header(payload, traits, goes_first ? &(struct pf_details){.dur = event->dur} : NULL);
    pf_pack(held->pack, event, payload);
    pf_sorter_add(held->events, key);
}

void pf_hold(struct pf_held *held, const struct pf_record *event)
{
    held->count++;
    if (PF_UNLIKELY(event->kind == PF_META)) {
        pf_pack(held->pack, event, pf_sorter_begin(held->metadata));
        pf_sorter_add(held->metadata, (struct pf_key){.middle = held->count});
        return;
    }
    if (event->track->atom.serial != held->last_track_serial) {
        held->last_track_serial = event->track->atom.serial;
        held->last_track_number = number_of(held, event->track);
    }
    struct pf_key key = {held->last_track_number, pf_key_word(event->ts), 0};
    pf_file_cover(&held->facts, event);
    held->earliest = PF_MIN(held->earliest, event->ts);
    if (event->kind == PF_BEGIN || event->kind == PF_END)
        hold_edge(held, event, key);
    else
        hold_event(held, event, key);
}

int64_t pf_rescale(const struct pf_file_facts *facts, int64_t time)
{
    pf_int scaled = pf_divide_rounded((pf_int)time * facts->unit, PF_MICROSECOND);
    if (!pf_times_fit(scaled, 0))
        pf_fail("%s: its times are impossible in the unit that it states; give pf-parse --unit",
                facts->file);
    return (int64_t)scaled;
}
