/* The texts and tracks of a file's events. Nearly every one has come shortly before, so each is
 * first sought in a small table by the bytes of its token. */
#pragma once

#include "formats/chrome/event.h"
#include "record/pool.h"

enum { PF_RECENT_TEXT_BITS = 11, PF_RECENT_TRACK_BITS = 8 };

struct pf_labels {
    struct pf_pool *pool;
    struct pf_track file_track;
    struct pf_buffer word;
    struct pf_recent_text {
        uint64_t ends;
        const struct pf_text *text;
    } texts[1 << PF_RECENT_TEXT_BITS];
    struct pf_recent_track {
        uint64_t pid, tid; /* as spelled */
        const struct pf_track *track;
    } tracks[1 << PF_RECENT_TRACK_BITS];
};

void pf_labels_release(struct pf_labels *labels);

/* Empties the pool, which ends the life of every label. */
void pf_labels_clear(struct pf_labels *labels);

/* Later tracks will be copies of this one, which is of the labels' pool, with ids of their own. */
void pf_labels_set_file(struct pf_labels *labels, struct pf_track file_track);

const struct pf_track *pf_async_track(struct pf_labels *labels, const struct pf_event *event);
const struct pf_track *pf_find_thread_track(struct pf_labels *labels, const struct pf_event *event);

/* Both have a buffer's slack. */
PF_INLINE bool pf_same_bytes(const char *a, const char *b, size_t size)
{
    if (PF_UNLIKELY(size > 2 * PF_VECTOR_SIZE))
        return memcmp(a, b, size) == 0;
    uint64_t same =
        pf_mask_of_two(pf_load_vector(a) == pf_load_vector(b),
                       pf_load_vector(a + PF_VECTOR_SIZE) == pf_load_vector(b + PF_VECTOR_SIZE));
    return (unsigned)__builtin_ctzll(~same) >= size;
}

PF_INLINE const struct pf_text *pf_label_text(struct pf_labels *labels, struct pf_slice bytes)
{
    /* What follows a short text gets into the hash, which only costs it a second slot. */
    uint64_t ends = pf_load64(bytes.bytes) * 5 +
                    pf_load64(bytes.bytes + PF_MAX(bytes.size, 8) - 8) + bytes.size;
    struct pf_recent_text *recent = &labels->texts[ends * PF_GOLDEN >> (64 - PF_RECENT_TEXT_BITS)];
    if (PF_UNLIKELY(recent->ends != ends || !recent->text || recent->text->size != bytes.size ||
                    !pf_same_bytes(recent->text->bytes, bytes.bytes, bytes.size)))
        *recent = (struct pf_recent_text){ends, pf_pool_text(labels->pool, bytes)};
    return recent->text;
}

/* Empty for null. */
PF_INLINE struct pf_slice pf_member_text(const struct pf_event *event, enum pf_role role)
{
    const struct pf_token *token = pf_event_member(event, role);
    return (struct pf_slice){token->bytes, PF_UNLIKELY(pf_token_is_null(token)) ? 0 : token->size};
}

PF_INLINE const struct pf_track *pf_thread_track(struct pf_labels *labels,
                                                 const struct pf_event *event)
{
    const struct pf_token *pid = pf_event_member(event, PF_ROLE_PID),
                          *tid = pf_event_member(event, PF_ROLE_TID);
    if (PF_UNLIKELY(((pid->size - 1) | (tid->size - 1)) >= 8))
        return pf_find_thread_track(labels, event);
    uint64_t pid_bytes = pf_load64(pid->bytes) << (64 - 8 * pid->size),
             tid_bytes = pf_load64(tid->bytes) << (64 - 8 * tid->size);
    struct pf_recent_track *recent =
        &labels->tracks[(2 * pid_bytes + tid_bytes) * PF_GOLDEN >> (64 - PF_RECENT_TRACK_BITS)];
    if (PF_UNLIKELY(recent->pid != pid_bytes || recent->tid != tid_bytes || !recent->track))
        *recent =
            (struct pf_recent_track){pid_bytes, tid_bytes, pf_find_thread_track(labels, event)};
    return recent->track;
}
