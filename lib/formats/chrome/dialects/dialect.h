/* What one producer means by its events. Each dialect has a file; a document has at most one.
 *
 * A dialect keeps no state. What it makes of an event follows from the event's label, so it is
 * worked out once for each label, and from the args that this meaning names. */
#pragma once

#include "formats/chrome/event.h"
#include "formats/chrome/own_fields.h"
#include "record/dialect_fields.h"
#include "record/entry.h"

/* Where an event lies, for producers whose categories do not tell. */
enum pf_lane_kind {
    PF_LANE_HOST,
    PF_LANE_DEVICE,
    PF_LANE_DERIVED, /* it repeats or sums up other lanes */
};

struct pf_site {
    enum pf_lane_kind lane;
    int64_t device;
};

/* The arg `key` gives `field`. An array of these ends with an empty one. */
struct pf_feed {
    const char *key;
    enum pf_own_field field;
};

struct pf_meaning {
    bool is_range;
    bool may_be_untimed; /* then its ts and dur are both 0 */
    bool has_file_ids;   /* its id means nothing in another file */
    const char *class, *collective, *queues;
    enum pf_region region;
    struct pf_slice group;
    struct pf_slice cut; /* a part of the label's name to leave out */
    const struct pf_feed *feeds;
    /* Optional. Sets the fields that take more than one arg, after the feeds. */
    void (*derive)(const struct pf_event *event, struct pf_own_fields *own);
};

struct pf_dialect {
    /* Optional. A document of that dialect may yet turn out to be of this one. */
    const struct pf_dialect *extends;
    /* Whether only this producer writes such an event. It may look at the label, or at the keys,
     * or at all of a metadata event: it is asked only when one of those is new. */
    bool (*recognises)(const struct pf_event *event);
    /* Optional. */
    struct pf_meaning (*interpret)(struct pf_label label, enum pf_lane_kind lane);
    /* Optional. Where the events of a process lie, by the name that metadata gives it. */
    struct pf_site (*locate_process)(struct pf_slice name);
    /* Optional. Where one event lies. */
    struct pf_site (*locate_event)(const struct pf_event *event);
};

extern const struct pf_dialect pf_plain_dialect; /* of an unknown producer */
extern const struct pf_dialect pf_ascend, pf_dftracer, pf_kineto, pf_perfflow, pf_tensorflow;

/* The dialect of a document that has this event, and seemed to be of `current` so far. */
const struct pf_dialect *pf_dialect_after(const struct pf_dialect *current,
                                          const struct pf_event *event);

/* The dialect's meaning, or else one that holds for every producer. */
struct pf_meaning pf_interpret(const struct pf_dialect *dialect, struct pf_label label,
                               enum pf_lane_kind lane);

/* Sets the fields that the meaning gives an event of this kind, and returns its kind after that. */
enum pf_kind pf_apply_meaning(const struct pf_meaning *meaning, struct pf_site site,
                              const struct pf_event *event, enum pf_kind kind, bool is_untimed,
                              struct pf_own_fields *own);

/* The operation that a name holds in any spelling, as PF_COLLECTIVE has it; or NULL. */
const char *pf_collective_in(struct pf_slice name);

/* For the dialects. Each list of words ends with NULL. */

#define PF_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool pf_is_any(struct pf_slice text, const char *const *words);
bool pf_starts_with_any(struct pf_slice text, const char *const *words);
bool pf_holds_any(struct pf_slice text, const char *const *words);
bool pf_has_any_arg(const struct pf_event *event, const char *const *keys);
/* Whether the event's first members are just these. */
bool pf_starts_with_members(const struct pf_event *event, const char *const *keys);
/* The name that a process_name event gives; empty for any other event. */
struct pf_slice pf_stated_process_name(const struct pf_event *event);
