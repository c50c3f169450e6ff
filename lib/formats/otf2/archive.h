/* The global definitions of an OTF2 archive. They are read once, and then shared by the threads
 * that read its ranks. */
#pragma once

#include <otf2/otf2.h>

#include "base/memo.h"
#include "record/entry.h"

/* libotf2 fixes the parameters of its callbacks. That of every event starts with these. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PF_OTF2_EVENT                                                              \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *data, \
        OTF2_AttributeList *attributes

/* The kinds of definition, each with ids of its own. Those may be sparse and out of order. */
enum pf_otf2_kind {
    PF_OTF2_STRING,
    PF_OTF2_NODE,
    PF_OTF2_LOCATION_GROUP,
    PF_OTF2_LOCATION,
    PF_OTF2_REGION,
    PF_OTF2_GROUP,
    PF_OTF2_COMM,
    PF_OTF2_METRIC_MEMBER,
    PF_OTF2_METRIC,
    PF_OTF2_ATTRIBUTE,
    PF_OTF2_PARAMETER,
};

/* In all of these, a name is an id in the archive's `texts`. */

struct pf_otf2_location {
    OTF2_LocationRef id;
    uint32_t name;
    OTF2_LocationGroupRef group;
    int64_t rank, device; /* the device is -1 on the host */
    bool has_events;
};

struct pf_otf2_region {
    uint32_t name;
    bool is_mpi;
    bool exchanges; /* it is an MPI_Sendrecv */
    bool blocks;    /* the host may wait for a device in it */
    struct pf_label label;
    struct pf_slice class, class_on_device;
};

/* A group of MPI ranks. */
struct pf_otf2_group {
    uint32_t first, size;  /* of its members, in the archive's list */
    bool is_self;          /* each rank is its only member */
    bool uses_world_ranks; /* in events */
};

struct pf_otf2_comm {
    OTF2_CommRef id;
    uint32_t name;
    uint32_t group, other_group; /* their places, which differ only in an intercommunicator */
};

struct pf_otf2_metric_member {
    uint32_t name;
    uint32_t self_name; /* of the part of a span's share that is not its callees' */
    bool accumulates;
    double scale;
};

/* What one event holds the readings of. */
struct pf_otf2_metric {
    uint32_t first, size; /* of its members, in the archive's list */
    bool is_synchronous;  /* it is read just before each enter and leave */
};

struct pf_otf2_archive {
    char *anchor;
    struct pf_dict texts;
    struct pf_memo places; /* from an id and its kind to a place in that kind's list, or a name */

    /* A tick is `whole` and `fraction` / 2^64 nanoseconds. */
    uint64_t first_tick, whole, fraction;

    PF_LIST(struct pf_otf2_location) locations; /* by rank; `places` does not hold for these */
    size_t *first_locations;                    /* by rank, and one more for the end */
    size_t ranks;
    bool has_local_definitions;

    PF_LIST(struct pf_otf2_region) regions;
    PF_LIST(struct pf_otf2_group) groups;
    PF_LIST(struct pf_otf2_comm) comms;
    PF_LIST(struct pf_otf2_metric_member) metric_members;
    PF_LIST(struct pf_otf2_metric) metrics;
    PF_LIST(uint32_t) members;
};

/* NULL, with the reason in `problem`, if the definitions cannot be read. */
struct pf_otf2_archive *pf_otf2_archive_open(const char *anchor, struct pf_buffer *problem);
void pf_otf2_archive_free(struct pf_otf2_archive *archive);

PF_INLINE bool pf_otf2_find(const struct pf_otf2_archive *archive, enum pf_otf2_kind kind,
                            uint64_t id, uint32_t *place)
{
    return pf_memo_get(&archive->places, id, kind, place);
}

/* Of a string, node, attribute or parameter. 0, the empty text, if there is no such. */
static inline uint32_t pf_otf2_name(const struct pf_otf2_archive *archive, enum pf_otf2_kind kind,
                                    uint64_t id)
{
    uint32_t name = 0;
    pf_otf2_find(archive, kind, id, &name);
    return name;
}

static inline struct pf_slice pf_otf2_text(const struct pf_otf2_archive *archive, uint32_t name)
{
    struct pf_entries texts = pf_dict_entries(&archive->texts);
    return pf_entry(&texts, name);
}

/* Rounded to the nearest, with no division. An event may come before the first tick. */
PF_INLINE pf_int pf_otf2_nanoseconds(const struct pf_otf2_archive *archive, OTF2_TimeStamp time)
{
    pf_int ticks = (int64_t)(time - archive->first_tick);
    return ticks * (int64_t)archive->whole +
           ((ticks * archive->fraction + ((pf_int)1 << 63)) >> 64);
}
