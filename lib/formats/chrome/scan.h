/* Text to events, through the layout cache or else through yajl. It knows nothing of the file, so
 * several scanners can work on parts of one at once. Every text has a buffer's slack, zeroed. */
#pragma once

#include "formats/chrome/layout.h"

struct pf_scanner {
    bool uses_cache;
    uint64_t hits, misses;
    struct pf_json json;
    /* private */
    struct pf_arena arena;
    struct pf_key_lists key_lists;
    struct pf_layouts layouts;
    PF_LIST(struct pf_token) tokens;
};

/* Events that follow each other with only commas and space between. */
struct pf_series {
    PF_LIST(struct pf_event) events;
    PF_LIST(struct pf_token) tokens;
    struct pf_slice text;
};

struct pf_scanner *pf_scanner_new(bool uses_cache);
void pf_scanner_free(struct pf_scanner *scanner);
/* Bounds the memory, and may end the life of every event that was scanned. */
void pf_scanner_tidy(struct pf_scanner *scanner);

/* Reads the event at the start of `text`. It lasts until the next call. */
enum pf_verdict pf_scan(struct pf_scanner *scanner, struct pf_slice text, struct pf_event *event);

/* Guesses where an event starts in text from the middle of a file, and reads on from there. The
 * series may be empty. Only the text before it can tell whether the guess was right. */
void pf_scan_series(struct pf_scanner *scanner, struct pf_slice text, struct pf_series *series);
