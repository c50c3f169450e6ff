/* Follows events through the tree of layouts. Nearly every byte of a trace passes through here. */
#include "formats/chrome/layout.h"

enum { HEAD_SIZE_LIMIT = 2048 };

PF_INLINE pf_comparison ends_string(const char *at)
{
    /* XOR with 2 turns the quote into a space, so one comparison finds it and all control bytes. */
    pf_vector bytes = pf_load_vector(at);
    return ((bytes ^ 2) <= ' ') | (bytes == '\\');
}

/* Returns its end; NULL unless it is free of escapes. */
PF_INLINE const char *read_plain_string(const char *start, struct pf_token *token)
{
    size_t size = 0;
    uint32_t ends;
    while (!(ends = PF_STRIP_MASK(ends_string, start + size)))
        size += PF_STRIP_SIZE;
    size += (unsigned)__builtin_ctz(ends);
    *token = (struct pf_token){start, (uint32_t)size, PF_TOKEN_STRING, 0};
    return PF_LIKELY(start[size] == '"') ? start + size + 1 : NULL;
}

PF_INLINE pf_comparison starts_ts(const char *at)
{
    return (pf_load_vector(at) == '"') & (pf_load_vector(at + 1) == 't') &
           (pf_load_vector(at + 2) == 's');
}

/* Hashes the bytes from `start` to the value of ts, and sets `size` to their count. Returns 0 if no
 * ts comes soon. */
PF_INLINE uint64_t hash_of_head(const char *start, const char *limit, size_t *size)
{
    typedef uint64_t words __attribute__((vector_size(PF_VECTOR_SIZE)));
    const char *at = start;
    words sums = {0};
    uint32_t found;
    for (limit = PF_MIN(limit, start + HEAD_SIZE_LIMIT); !(found = PF_STRIP_MASK(starts_ts, at));) {
        for (size_t i = 0; i < PF_STRIP_SIZE; i += PF_VECTOR_SIZE, at += PF_VECTOR_SIZE)
            sums += (sums << 5) + (sums >> 27) + (words)pf_load_vector(at);
        if (PF_UNLIKELY(at >= limit))
            return 0;
    }
    at += __builtin_ctz(found);
    *size = (size_t)(at - start) + strlen("\"ts\":") + (at[strlen("\"ts\":")] == ' ');
    if (PF_UNLIKELY(at - start < PF_STRIP_SIZE))
        return pf_hash(pf_slice_between(start, at)) | 1;
    for (size_t i = PF_STRIP_SIZE; i; i -= PF_VECTOR_SIZE)
        sums += (sums << 5) + (words)pf_load_vector(at - i);
    uint64_t hash = pf_hash_mix(sums[0], sums[1]);
    if (PF_VECTOR_SIZE == 32)
        hash += pf_hash_mix(sums[PF_VECTOR_SIZE / 8 - 2], sums[PF_VECTOR_SIZE / 8 - 1]);
    return hash | UINT64_C(1) << 63;
}

/* Takes the head that starts at `*at`, if it is known. Then that is the start of the ts. */
PF_INLINE struct pf_head *match_head(struct pf_layouts *layouts, struct pf_layout_step *first,
                                     const char **at, const char *limit,
                                     struct pf_new_head *new_head)
{
    const char *start = *at;
    size_t size = 0;
    uint64_t hash = hash_of_head(start, limit, &size);
    for (size_t slot = hash; layouts->heads[slot % PF_HEAD_SLOTS]; slot++) {
        struct pf_head *head = layouts->heads[slot % PF_HEAD_SLOTS];
        if (PF_LIKELY(head->first == first && head->size == size &&
                      pf_same_bytes(start, head->bytes, size))) {
            if (PF_UNLIKELY(first->after_head != head->next))
                first->after_head = head->next;
            *at = start + size;
            return head;
        }
    }
    if (hash && layouts->head_count < PF_HEAD_LIMIT)
        *new_head = (struct pf_new_head){first, {start, size}, hash};
    return NULL;
}

/* False if the event at `start` matches no layout. */
PF_INLINE bool match(struct pf_layouts *layouts, const char *start, const char *limit,
                     struct pf_token *tokens, struct pf_event *event)
{
    struct pf_layout_step *step = layouts->first_steps;
    const char *at = start;
    struct pf_head *head = NULL;
    struct pf_new_head new_head;
    new_head.first = NULL;
    for (;;) {
        if (PF_UNLIKELY(!step))
            return false;
        if (PF_UNLIKELY(!pf_same_bytes(at, step->bytes, step->size))) {
            step = step->alternative;
            continue;
        }
        const char *value = at + step->size, *end = NULL;
        if (step->after_head && (head = match_head(layouts, step, &value, limit, &new_head))) {
            memcpy(&tokens[step->place], head->tokens, sizeof head->tokens);
            /* This equals head->next. But the head is seldom in the processor's cache, and the
             * volatile read lets it go on without waiting for that. */
            step = *(struct pf_layout_step *volatile *)&step->after_head;
            at = value - step->size;
        }
        struct pf_token *token = &tokens[step->place];
        if (PF_LIKELY(step->slot == PF_SLOT_NUMBER)) {
            *token = pf_number_token(value);
            if (PF_UNLIKELY(!token->size)) {
                step = step->alternative;
                continue;
            }
            end = value + token->size;
        } else if (step->slot == PF_SLOT_END) {
            at = value;
            break;
        } else if ((step->slot == PF_SLOT_NESTED ||
                    PF_UNLIKELY(!(end = read_plain_string(value, token)))) &&
                   !(end = pf_read_nested(&layouts->nested, layouts->json,
                                          pf_slice_between(value - 1, limit), token))) {
            step = step->alternative;
            continue;
        }
        at = end;
        step = step->next;
    }

    const struct pf_event_layout *layout = step->layout;
    tokens[0] = pf_null_token;
    const struct pf_layout_constant *constant = layout->constants;
    for (const struct pf_layout_constant *end = constant + layout->count; constant < end;
         constant++)
        tokens[constant->place] = constant->token;
    if (PF_UNLIKELY(!head || head->first != layout->head_start))
        head = new_head.first && new_head.first == layout->head_start
                   ? pf_layouts_add_head(layouts, layout, tokens, new_head)
                   : NULL;
    *event = (struct pf_event){layout->key_list, tokens, pf_slice_between(start, at), head};
    return true;
}

size_t PF_PER_PROCESSOR(pf_layouts_match)(struct pf_layouts *layouts, struct pf_slice text,
                                          struct pf_event *events, size_t most,
                                          struct pf_token *tokens)
{
    struct pf_event *event = events;
    for (const char *at = text.bytes;
         event < events + most && match(layouts, at, text.bytes + text.size, tokens, event);
         event++) {
        tokens += event->key_list->count;
        at = pf_skip_separators(event->text.bytes + event->text.size);
    }
    return (size_t)(event - events);
}
