/* The cache in front of yajl. Traces are written by machines, so thousands of events have the same
 * bytes between their values. Those bytes are learnt from an event that yajl accepted, and kept in
 * a tree; a later event that follows a path through the tree is sound too. */
#pragma once

#include "import/trace/json.h"

enum { PF_LAYOUT_VALUES = 256, PF_LIFTED_VALUES = 2048 };

/* Zeroed is empty. All else lives in the arena of the pf_json. */
struct pf_layouts {
    struct pf_step *first_steps;
    /* Values with brackets or escapes, which yajl has read before. */
    struct pf_lifted *lifted[PF_LIFTED_VALUES];
};

/* Learns from the event at `start`, which `json` has just read. */
void pf_layouts_learn(struct pf_layouts *layouts, const struct pf_json *json, const char *start,
                      struct pf_outline *outline);

/* Matches the start of `text`, after which come zeros. `tokens` has room for PF_LAYOUT_VALUES. */
bool pf_layouts_match(struct pf_layouts *layouts, struct pf_json *json, struct pf_slice text,
                      struct pf_token *tokens, struct pf_event *event);
