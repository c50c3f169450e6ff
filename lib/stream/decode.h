/* Bytes to records. Every record is checked here, once, so that no tool needs to. */
#pragma once

#include "model/record.h"

struct pf_decoder {
    const struct pf_pool *numbered; /* where references lead */
    struct pf_pool *spelled;        /* where spelled atoms go: in a stream, the same pool */
    const char *name;               /* of the input, for messages */
    const char *end;                /* of the input; PF_SLACK readable bytes follow it */
    int64_t last_ts;
    bool omits_times; /* as the encoder did */
    PF_LIST(struct pf_value) values;
    PF_LIST(const struct pf_text *) names;
    struct pf_buffer text;
};

void pf_decoder_release(struct pf_decoder *decoder);

/* Reads one record item and returns its end. The record's values last until the next call. */
const char *pf_decode(struct pf_decoder *decoder, const char *at, struct pf_record *record);

_Noreturn void pf_fail_corrupt(const struct pf_decoder *decoder);
