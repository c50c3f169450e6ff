/* What a timeline shows of the dealings between ranks: messages as lines, and waiting as shade. */
#pragma once

#include "draw/lanes.h"

enum { PF_MOST_LINES = 4000 }; /* stated in docs/limits.md */

struct pf_message_line {
    struct pf_line_end {
        uint32_t lane;
        int64_t ts;
    } from, to;
    /* private */
    int64_t sender_rank, sender_thread;
    uint64_t lot;
};

/* Stands in front of the lanes. Set the first three, and then call pf_messages_start(). */
struct pf_messages {
    struct pf_lanes *lanes;
    bool draws_lines, shades_waits;
    struct pf_consumer input; /* closing it closes the lanes' */
    /* After closing: all that have both lanes, or as many as a picture can bear, chosen by lot. */
    PF_LIST(struct pf_message_line) lines;
    /* private */
    struct pf_fields fields;
    struct pf_memo senders; /* from a rank, and a thread's key or 0, to its lane */
    uint32_t last_sender;
    uint64_t count, greatest_lot;
    bool is_linked;
    struct pf_pool *pool;
    struct pf_buffer scratch;
};

void pf_messages_start(struct pf_messages *messages);
void pf_messages_release(struct pf_messages *messages);
