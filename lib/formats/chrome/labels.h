/* Gives an event's label and thread their ids in a batch. Nearly every one has come shortly before,
 * and is found by the bytes of its tokens. */
#pragma once

#include "formats/chrome/dialects/dialect.h"
#include "record/builder.h"

/* A name and category as the file has them. It is kept from batch to batch, as working out its
 * meaning is slow. */
struct pf_known_label {
    uint64_t batch; /* the number of the one in which it has this id */
    uint32_t id, hash;
    bool is_plain;                    /* its meaning changes nothing */
    enum pf_lane_kind lane;           /* that meaning holds for this lane, */
    const struct pf_dialect *dialect; /* and this dialect; NULL until it has one */
    struct pf_label label;
    struct pf_meaning meaning;
};

/* Zeroed is empty. */
struct pf_labels {
    uint64_t batch;
    struct pf_arena arena;
    PF_LIST(struct pf_known_label *) known;
    struct pf_index index;
    struct pf_memo threads;
    struct pf_buffer word;
};

/* May end the life of every known label. */
void pf_labels_start_batch(struct pf_labels *labels);

struct pf_known_label *pf_labels_add(struct pf_labels *labels, struct pf_label label,
                                     uint64_t hash);

/* Gives it a meaning, and so perhaps another name. */
void pf_label_interpret(struct pf_known_label *known, const struct pf_dialect *dialect,
                        enum pf_lane_kind lane, bool is_raw);

uint32_t pf_label_add_to_batch(struct pf_labels *labels, struct pf_known_label *known,
                               struct pf_builder *builder);
uint32_t pf_async_thread_id(struct pf_labels *labels, const struct pf_event *event,
                            struct pf_builder *builder);
uint32_t pf_find_thread_id(const struct pf_event *event, struct pf_builder *builder);

/* The rest reads whole words, past a text's end into its buffer's slack. So it need not branch on
 * the sizes of short texts, which the processor could not predict. */

PF_INLINE bool pf_is_same_text(struct pf_slice a, struct pf_slice b)
{
    return a.size == b.size && pf_same_bytes(a.bytes, b.bytes, a.size);
}

PF_INLINE uint64_t pf_quick_hash(struct pf_slice text)
{
    if (PF_UNLIKELY(text.size - 1 >= PF_STRIP_SIZE))
        return pf_hash(text);
    size_t size = PF_MAX(text.size, 8), last = size - 8, step = PF_MIN(last, 8);
    uint64_t words = pf_load64(text.bytes) + 3 * pf_load64(text.bytes + step) +
                     5 * pf_load64(text.bytes + last - step) + 9 * pf_load64(text.bytes + last);
    return words << 8 * (size - text.size) ^ text.size;
}

PF_INLINE struct pf_known_label *pf_label_of(struct pf_labels *labels, const struct pf_event *event)
{
    struct pf_label label = {pf_member_text(event, PF_ROLE_NAME),
                             pf_member_text(event, PF_ROLE_CAT)};
    uint64_t hash = pf_hash_mix(pf_quick_hash(label.name), pf_quick_hash(label.cat));
    for (struct pf_probe probe = pf_probe(&labels->index, hash); pf_probe_next(&probe);) {
        struct pf_known_label *known = labels->known.items[probe.item];
        if (PF_LIKELY(pf_is_same_text(label.name, known->label.name) &&
                      pf_is_same_text(label.cat, known->label.cat)))
            return known;
    }
    return pf_labels_add(labels, label, hash);
}

/* A number that only equal tokens share; 0 for a long word. */
PF_INLINE uint64_t pf_id_key(const struct pf_token *id)
{
    uint64_t count;
    if (PF_LIKELY(id->size - 1 < 8))
        return (pf_load64(id->bytes) & pf_varint_masks[id->size - 1]) | UINT64_C(1) << 63;
    return pf_token_count(id, &count) && count <= INT64_MAX ? count : 0;
}

PF_INLINE uint32_t pf_thread_id(struct pf_labels *labels, const struct pf_event *event,
                                struct pf_builder *builder)
{
    uint32_t id;
    uint64_t pid = pf_id_key(pf_event_member(event, PF_ROLE_PID)),
             tid = pf_id_key(pf_event_member(event, PF_ROLE_TID));
    if (PF_LIKELY(pf_memo_get(&labels->threads, pid, tid, &id)))
        return id;
    id = pf_find_thread_id(event, builder);
    return pid && tid ? pf_memo_set(&labels->threads, pid, tid, id) : id;
}
