/* Writes each message between ranks as a flow from its send to its receive. The ends wait in
 * tables until all have come, so that no arrow lacks one. */
#pragma once

#include "formats/chrome/encoder.h"
#include "record/field.h"
#include "table/table.h"

struct pf_arrows {
    bool is_thinned; /* some ends may be missing, so only those that pf-link matched are joined */
    /* private */
    struct pf_event_encoder *encoder;
    struct pf_table *sends, *receives;
    struct pf_fields fields;
    struct pf_pool *pool;
    struct pf_buffer payload;
};

void pf_arrows_init(struct pf_arrows *arrows, struct pf_event_encoder *encoder,
                    struct pf_store *store);

/* Takes any event, and keeps it if it is the end of a message. */
void pf_arrows_take(struct pf_arrows *arrows, const struct pf_record *event);

/* Writes them, and releases `arrows`. */
void pf_arrows_finish(struct pf_arrows *arrows);
