/* Records as bytes that can be read back in any order, for tools that hold or sort them. Atoms
 * stay in a pool of bounded size; those that do not fit are spelled out in each record. */
#pragma once

#include "stream/decode.h"
#include "stream/encode.h"

struct pf_pack {
    struct pf_encoder encoder;
    struct pf_decoder decoder;
};

/* With `omits_times`, the caller keeps ts, dur and self, and gets them back as 0. */
struct pf_pack *pf_pack_new(size_t budget, bool omits_times);
void pf_pack_free(struct pf_pack *pack);
/* After this, nothing that was packed can be unpacked. */
void pf_pack_clear(struct pf_pack *pack);

/* Appends the record to `out`. */
PF_INLINE void pf_pack(struct pf_pack *pack, const struct pf_record *record, struct pf_buffer *out)
{
    pack->encoder.out = out;
    pf_encode(&pack->encoder, true, pf_buffer_room(out, PF_HEAD_ROOM), record);
}

/* Returns what follows the record in `bytes`, which have a buffer's slack. The record's values
 * last until the next call, and its atoms until pf_pack_tidy(). */
PF_INLINE struct pf_slice pf_unpack(struct pf_pack *pack, struct pf_slice bytes,
                                    struct pf_record *record)
{
    pack->decoder.end = bytes.bytes + bytes.size;
    pack->decoder.last_ts = 0;
    const char *end = pf_decode(&pack->decoder, !pack->encoder.omits_times, bytes.bytes, record);
    return pf_slice_from(bytes, (size_t)(end - bytes.bytes));
}

/* Call between records, to bound the memory of unpacked atoms. */
static inline void pf_pack_tidy(struct pf_pack *pack)
{
    if (PF_UNLIKELY(pf_pool_size(pack->decoder.spelled) > 1 << 19))
        pf_pool_clear(pack->decoder.spelled);
}
