/* Records to bytes. An atom is written as its number, or spelled out if it has none. */
#pragma once

#include "model/record.h"

struct pf_encoder {
    struct pf_buffer *out;

    /* In a stream, spelling an atom gives it the block's next number. */
    uint64_t base;
    size_t counts[PF_ATOM_KINDS];
    size_t spelled; /* about the memory that a reader needs for the block's atoms */
    int64_t last_ts;

    /* In a pack, an atom's number is that of its copy in `keeper`, while the budget lasts. */
    struct pf_pool *keeper;
    size_t budget;
    bool omits_times;

    size_t room; /* that the record in hand may need, besides what it spells */
};

void pf_encoder_start_block(struct pf_encoder *encoder);

/* Each appends one record item to `out`. */
void pf_encode_for_stream(struct pf_encoder *encoder, const struct pf_record *record);
void pf_encode_for_pack(struct pf_encoder *encoder, const struct pf_record *record);
