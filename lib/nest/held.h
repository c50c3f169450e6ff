/* One file's events while they are nested. They pass through four steps:
 *
 *     hold      sorts them by track and time
 *     pair      turns begins and ends into spans
 *     measure   finds each event's depth, and the time that each span's children cover
 *     emit      reads the events once more, and puts them with what was found
 */
#pragma once

#include "base/varint.h"
#include "model/mark.h"
#include "nest/paths.h"
#include "store/sorter.h"
#include "stream/pack.h"

#define PF_ROUNDING_NS 1000 /* an overhang of up to this much is the producer's rounding */

struct pf_held_track {
    uint64_t hash;
    int64_t last_start, latest_end;
    bool is_end_ordered;
};

/* Every key is a track's number, a time and an order within that time. */
struct pf_held {
    struct pf_pack *pack;
    struct pf_sorter *metadata;
    struct pf_sorter *events; /* all that have a time, but begins and ends */
    struct pf_sorter *edges;  /* begins and ends */
    struct pf_sorter *pairs;  /* made from those, in the order of their begins */
    struct pf_sorter *places; /* what measuring found: see place.h */
    struct pf_sorter *late_places;

    PF_LIST(struct pf_held_track) tracks;
    struct pf_index track_index;
    uint64_t last_track_serial, last_track_number;

    struct pf_file_facts facts;
    int64_t earliest; /* of any event, for a file that has no first time */
    uint64_t count, measured;
};

/* The order of the events of one track and time. Spans follow, longest first. */
enum { PF_ORDER_USAGE, PF_ORDER_OPEN };

static inline uint64_t pf_order_of_dur(int64_t dur)
{
    return ~(uint64_t)dur;
}

/* An edge is this header, and then the packed record, unless it is an end without args. */
struct pf_edge {
    uint32_t is_end : 1;
    uint32_t is_open : 1;
    uint32_t name : 30; /* of its hash; 0 if it has none */
};

void pf_held_init(struct pf_held *held, struct pf_spool *spool, size_t atom_budget);
void pf_held_clear(struct pf_held *held);
void pf_held_release(struct pf_held *held);

void pf_hold(struct pf_held *held, const struct pf_record *event);
void pf_pair(struct pf_held *held);
void pf_measure(struct pf_held *held);
void pf_emit(struct pf_held *held, struct pf_paths *paths, struct pf_consumer *out);

static inline bool pf_is_end_ordered(const struct pf_held *held, uint64_t track)
{
    return track < held->tracks.count && held->tracks.items[track].is_end_ordered;
}

/* A time of the file in true nanoseconds, where its unit came late. */
int64_t pf_rescale(const struct pf_file_facts *facts, int64_t time);
