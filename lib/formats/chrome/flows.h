/* Writes flow events. A viewer joins equal ids across the whole export. That is right for a message
 * between ranks, and wrong where each file numbers its own flows, which shows in one id starting in
 * several files. So a flow whose scope is unknown waits in a table, sorted by id, until the end. */
#pragma once

#include "formats/chrome/encoder.h"
#include "table/table.h"

struct pf_flows {
    struct pf_event_encoder *encoder;
    struct pf_table *waiting;
    struct pf_buffer text;
    bool is_clipped; /* then all wait, and an arrow that lacks its start or its end is left out */
};

void pf_flows_put(struct pf_flows *flows, const struct pf_record *event);

/* Writes those that wait, and releases `flows`. */
void pf_flows_finish(struct pf_flows *flows);
