/* Text to events, through the layout cache or else through yajl. It knows nothing of the file, so
 * several scanners can work on parts of one at once. Every text has a buffer's slack, zeroed. */
#pragma once

#include "formats/chrome/layout.h"

/* Events are scanned this many at a time, so that their tokens stay in the first-level cache. */
enum { PF_SCANNED_EVENTS = 32 };

/* Zeroed is empty. */
struct pf_scanner {
    bool uses_cache;
    struct pf_json json;
    struct pf_arena arena, values; /* for what is learnt, and for the tokens that are copies */
    struct pf_key_lists key_lists;
    struct pf_layouts layouts;
    PF_LIST(struct pf_token) tokens;
};

/* Call before each chunk. To bound the memory, it may end the life of every event and key list. */
void pf_scanner_start(struct pf_scanner *scanner, bool uses_cache);

/* Reads the event at the start of `text`. It lasts until the next call. */
enum pf_verdict pf_scan(struct pf_scanner *scanner, struct pf_slice text, struct pf_event *event);

/* Takes a few sound events that have a ph off `text`, with the commas and space after each. Returns
 * their count. */
size_t pf_scan_series(struct pf_scanner *scanner, struct pf_slice *text,
                      struct pf_event events[PF_SCANNED_EVENTS]);
