/* The cache in front of yajl. Traces are written by machines, so thousands of events have the same
 * bytes between their values. Those bytes are learnt from an event that yajl accepted, and kept in
 * a tree; a later event that follows a path through the tree is sound too.
 *
 * Most producers write an event's name, category, pid and tid together, just before its ts. That
 * part is its head. Heads repeat, so each is remembered whole, and takes one search in place of
 * four steps. */
#pragma once

#include "formats/chrome/nested.h"

enum { PF_LAYOUT_VALUES = 256, PF_HEAD_LIMIT = 6 * 1024, PF_HEAD_SLOTS = 16 * 1024 };

/* A node of the tree: fixed bytes, which end with any opening quote or bracket, and a value. */
struct pf_layout_step {
    union {
        struct pf_layout_step *next;
        struct pf_event_layout *layout; /* at the end */
    };
    struct pf_layout_step *alternative;
    /* If a head may start at the value: the step for the ts that followed the latest such head. */
    struct pf_layout_step *after_head;
    uint32_t size;
    uint16_t place; /* of the value among the tokens */
    uint8_t slot;
    char bytes[];
};

enum { PF_SLOT_STRING, PF_SLOT_NUMBER, PF_SLOT_NESTED, PF_SLOT_END };

/* A leaf of the tree. */
struct pf_event_layout {
    struct pf_key_list *key_list;
    struct pf_layout_step *head_start, *after_head; /* NULL if its events have no head */
    size_t count;
    struct pf_layout_constant { /* a value that is among the fixed bytes */
        struct pf_token token;
        size_t place;
    } constants[];
};

/* Set the first two; the rest starts zeroed. */
struct pf_layouts {
    struct pf_json *json;   /* heads and nested values live in its arena, */
    struct pf_arena *arena; /* and the tree in this one */
    struct pf_layout_step *first_steps;
    struct pf_nested_values nested;
    size_t head_count;
    struct pf_head *heads[PF_HEAD_SLOTS]; /* by hash, or in the next free slot */
};

/* Learns from the event that `json` has just read. */
void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_event *event);

/* A head that is not among the known ones. */
struct pf_new_head {
    const struct pf_layout_step *first;
    struct pf_slice text;
    uint64_t hash;
};

/* Remembers it, once the event has matched a layout. NULL if it was no head after all. */
struct pf_head *pf_layouts_add_head(struct pf_layouts *layouts,
                                    const struct pf_event_layout *layout,
                                    const struct pf_token *tokens, struct pf_new_head found);

/* Reads up to `most` events from the start of `text`, for as long as they match, and returns their
 * count. There is room for PF_LAYOUT_VALUES tokens for each. */
typedef size_t pf_matcher(struct pf_layouts *layouts, struct pf_slice text, struct pf_event *events,
                          size_t most, struct pf_token *tokens);
pf_matcher pf_layouts_match, pf_layouts_match_avx2;

static inline bool pf_separates_events(char byte)
{
    return byte == ',' || pf_is_json_space(byte);
}

static inline const char *pf_skip_separators(const char *at)
{
    while (pf_separates_events(*at))
        at++;
    return at;
}
