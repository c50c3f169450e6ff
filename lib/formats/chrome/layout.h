/* The cache in front of yajl. Traces are written by machines, so thousands of events have the same
 * bytes between their values. Those bytes are learnt from an event that yajl accepted, and kept in
 * a tree; a later event that follows a path through the tree is sound too. */
#pragma once

#include "formats/chrome/nested.h"

enum { PF_LAYOUT_VALUES = 256 };

/* Set the first two; the rest starts zeroed. */
struct pf_layouts {
    struct pf_json *json;
    struct pf_arena *arena; /* for the tree */
    struct pf_layout_step *first_steps;
    /* While a file shows just one thread, its ids count among the fixed bytes. */
    uint64_t thread;
    bool threads_vary;
    struct pf_nested_values nested;
};

/* Learns from the event that `json` has just read. */
void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_event *event);

/* Reads up to `most` events from the start of `text`, for as long as they match, and returns their
 * count. There is room for PF_LAYOUT_VALUES tokens for each. */
size_t pf_layouts_match(struct pf_layouts *layouts, struct pf_slice text, struct pf_event *events,
                        size_t most, struct pf_token *tokens);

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
