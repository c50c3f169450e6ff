#include "nest/held.h"

#include "base/number.h"
#include "base/units.h"
#include "nest/usage.h"

/* Further tracks, and async ones, which come by the million, go by their hash. */
enum { NUMBERED_TRACKS = 128 * 1024 };

void pf_held_init(struct pf_held *held, struct pf_spool *spool, size_t atom_budget)
{
    *held = (struct pf_held){.pack = pf_pack_new(atom_budget, true),
                             .metadata = pf_sorter_new(spool, NULL),
                             .events = pf_sorter_new(spool, NULL),
                             .edges = pf_sorter_new(spool, NULL),
                             .pairs = pf_sorter_new(spool, NULL),
                             .places = pf_sorter_new(spool, NULL),
                             .late_places = pf_sorter_new(spool, NULL)};
    pf_held_clear(held);
}

static void for_each_sorter(struct pf_held *held, void (*act)(struct pf_sorter *))
{
    struct pf_sorter *sorters[] = {held->metadata, held->events, held->edges,
                                   held->pairs,    held->places, held->late_places};
    for (size_t i = 0; i < PF_COUNT(sorters); i++)
        act(sorters[i]);
}

void pf_held_clear(struct pf_held *held)
{
    for_each_sorter(held, pf_sorter_clear);
    pf_pack_clear(held->pack);
    pf_index_clear(&held->track_index);
    held->tracks.count = held->last_track_serial = held->count = 0;
    held->facts = (struct pf_file_facts){.first = INT64_MAX, .last = INT64_MIN};
    held->earliest = INT64_MAX;
}

void pf_held_release(struct pf_held *held)
{
    for_each_sorter(held, pf_sorter_free);
    pf_pack_free(held->pack);
    free(held->tracks.items);
    free(held->track_index.slots);
}

PF_APART uint64_t number_of(struct pf_held *held, const struct pf_track *track)
{
    uint64_t hash = track->atom.hash;
    for (struct pf_probe probe = pf_probe(&held->track_index, hash); pf_probe_next(&probe);)
        if (held->tracks.items[probe.item].hash == hash)
            return probe.item;
    if (track->is_async || held->tracks.count == NUMBERED_TRACKS)
        return hash | UINT64_C(1) << 63;
    pf_index_add(&held->track_index, hash, held->tracks.count);
    PF_PUSH(held->tracks) = (struct pf_held_track){hash, INT64_MIN, -PF_TIME_LIMIT, true};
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

PF_INLINE void hold_edge(struct pf_held *held, const struct pf_record *event, struct pf_key key)
{
    struct pf_buffer *payload = pf_sorter_begin(held->edges);
    struct pf_edge edge = {event->kind == PF_END, event->is_open,
                           event->name->size ? (event->name->atom.hash | 1) % (1 << 30) : 0};
    pf_append(payload, (struct pf_slice){(const char *)&edge, sizeof edge});
    if (!edge.is_end || event->shape->count)
        pf_pack(held->pack, event, payload);
    pf_sorter_add(held->edges, key);
}

PF_INLINE void hold_in(struct pf_held *held, struct pf_sorter *sorter,
                       const struct pf_record *event, struct pf_key key)
{
    struct pf_record bare;
    if (PF_UNLIKELY(event->path)) { /* it was nested before */
        bare = *event;
        bare.path = NULL;
        event = &bare;
    }
    pf_pack(held->pack, event, pf_sorter_begin(sorter));
    pf_sorter_add(sorter, key);
}

void pf_hold(struct pf_held *held, const struct pf_record *event)
{
    held->count++;
    if (PF_UNLIKELY(event->kind == PF_META)) {
        hold_in(held, held->metadata, event, (struct pf_key){.middle = held->count});
        return;
    }
    if (event->track->atom.serial != held->last_track_serial) {
        held->last_track_serial = event->track->atom.serial;
        held->last_track_number = number_of(held, event->track);
    }
    struct pf_key key = {held->last_track_number, pf_key_word(event->ts), 0};
    pf_file_cover(&held->facts, event);
    held->earliest = PF_MIN(held->earliest, event->ts);
    if (event->kind == PF_BEGIN || event->kind == PF_END) {
        hold_edge(held, event, key);
        return;
    }
    key.minor = pf_order_of_dur(event->dur);
    if (PF_UNLIKELY(pf_is_unpaired(event))) {
        key.minor = PF_ORDER_OPEN;
    } else if (event->kind == PF_SPAN) {
        if (key.major < held->tracks.count)
            watch_order(&held->tracks.items[key.major], event);
    } else if (pf_is_usage(event)) {
        if (pf_is_closing_usage(event))
            return;
        key.minor = PF_ORDER_USAGE;
    }
    hold_in(held, held->events, event, key);
}

int64_t pf_rescale(const struct pf_file_facts *facts, int64_t time)
{
    pf_int scaled = pf_divide_rounded((pf_int)time * facts->unit, PF_MICROSECOND);
    if (!pf_times_fit(scaled, 0))
        pf_fail("%s: its times are impossible in the unit that it states; give pf-parse --unit",
                facts->file);
    return (int64_t)scaled;
}
