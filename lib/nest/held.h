/* One file's events while they are nested. They pass through four steps:
 *
 *     hold      sorts them by track and time
 *     pair      turns begins and ends into spans
 *     measure   finds each event's depth, and the time that each span's children cover
 *     emit      reads the events once more, and puts them with what was found
 */
#pragma once

#include "base/varint.h"
#include "model/field.h"
#include "model/mark.h"
#include "nest/paths.h"
#include "store/sorter.h"
#include "stream/pack.h"

#define PF_ROUNDING_NS 1000 /* an overhang of up to this much is the producer's rounding */

struct pf_held_track {
    struct pf_id pid, tid;
    int64_t rank;
    int64_t last_start, latest_end;
    bool is_end_ordered;
};

/* A key is a track's number, a time and an order within that time. */
struct pf_held {
    struct pf_pack *pack;
    struct pf_sorter *metadata;
    struct pf_sorter *events;  /* all that have a time, with pairs in place of edges: see walk.h */
    struct pf_sorter *edges;   /* begins and ends */
    struct pf_sorter *strays;  /* async edges that found no partner in their own process */
    struct pf_sorter *moments; /* pairs of no length, until their order is known */
    struct pf_sorter *places;  /* what measuring found: see place.h */
    struct pf_sorter *late_places;

    PF_LIST(struct pf_held_track) tracks;
    struct pf_index track_index;
    struct pf_pool *track_words;
    uint64_t last_track_serial, last_track_number;

    struct pf_field device, callers;
    struct pf_file_facts facts;
    int64_t earliest; /* of any event, for a file that has no first time */
    uint64_t count, measured;
    bool is_loose; /* nested input is no longer in the order of pf-nest */
};

/* An edge is this header, and then the packed record, unless it is an end without args. The last
 * word of its key is its number in the file. */
struct pf_edge {
    uint64_t is_end : 1, is_open : 1, is_device : 1;
    uint64_t name : 61; /* of its hash; 0 if it has none */
    uint64_t shared_id; /* the hash of an async id that holds across processes; else 0 */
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
