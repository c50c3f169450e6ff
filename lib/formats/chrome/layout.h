/* The cache in front of yajl. Traces are written by machines, so thousands of events have the same
 * bytes between their values. Those bytes are learnt from an event that yajl accepted, and kept in
 * a tree; a later event that follows a path through the tree is sound too. */
#pragma once

#include "formats/chrome/json.h"

enum { PF_LAYOUT_VALUES = 256, PF_LIFTED_VALUES = 2048 };

/* Set `json`, in whose arena all else lives; the rest starts zeroed. */
struct pf_layouts {
    struct pf_json *json;
    struct pf_step *first_steps;
    /* While a file shows just one thread, its ids count among the fixed bytes. */
    uint64_t thread;
    bool threads_vary;
    /* Values with brackets or escapes, which yajl has read before. */
    struct pf_lifted *lifted[PF_LIFTED_VALUES];
};

/* Learns from the event that `json` has just read. */
void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_event *event);

/* Where to read, and where to put what is read. */
struct pf_scan_cursor {
    const char *at, *end; /* zeros follow the end */
    struct pf_event *event;
    struct pf_token *token; /* there is room for PF_LAYOUT_VALUES more than the text can hold */
};

/* Reads up to `most` events, with the commas and space after each, for as long as they match. */
void pf_layouts_match(struct pf_layouts *layouts, struct pf_scan_cursor *cursor, size_t most);

static inline bool pf_parts_events(char byte)
{
    return byte == ',' || pf_is_json_space(byte);
}
