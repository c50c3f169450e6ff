#include "nest/walk.h"

enum { NAME_BUCKETS = 16 * 1024 };

struct begin {
    struct pf_key key;
    size_t offset; /* of its packed record */
    uint32_t name;
    uint32_t previous; /* the height of the begin below it in its bucket, or 0 */
};

struct pairing {
    struct pf_held *held;
    PF_LIST(struct begin) stack;
    struct pf_buffer records;
    struct pf_draft draft;
    /* So that an end that matches nothing need not search a deep stack. */
    uint32_t heights[NAME_BUCKETS];
};

static uint32_t *bucket_of(struct pairing *pairing, uint32_t name)
{
    return &pairing->heights[name / 2 % NAME_BUCKETS];
}

static void push(struct pairing *pairing, struct pf_key key, uint32_t name, struct pf_slice record)
{
    if (pairing->stack.count == PF_DEPTH_LIMIT)
        pf_fail_too_deep();
    uint32_t *bucket = bucket_of(pairing, name);
    PF_PUSH(pairing->stack) = (struct begin){key, pairing->records.size, name, *bucket};
    *bucket = (uint32_t)pairing->stack.count;
    pf_copy_with_slack(pf_buffer_room(&pairing->records, record.size), record);
    pairing->records.size += record.size;
}

static void merge_args(struct pairing *pairing, struct pf_slice begin, struct pf_slice end,
                       struct pf_buffer *out)
{
    struct pf_pack *pack = pairing->held->pack;
    struct pf_record first, last;
    pf_draft_start(&pairing->draft);
    pf_unpack(pack, begin, &first);
    pf_draft_merge(&pairing->draft, &first);
    pf_unpack(pack, end, &last);
    pf_draft_merge(&pairing->draft, &last);
    pf_draft_finish(&pairing->draft, &first);
    pf_pack(pack, &first, out);
    pf_pack_tidy(pack);
}

/* `end` is NULL at the end of the track. `end_record` is empty unless it has args. */
PF_INLINE void pop(struct pairing *pairing, const struct pf_key *end, enum pf_ending ending,
                   struct pf_slice end_record)
{
    const struct begin *begin = &pairing->stack.items[--pairing->stack.count];
    struct pf_slice record = pf_slice_from(pf_buffer_slice(&pairing->records), begin->offset);
    struct pf_buffer *payload = pf_sorter_begin(pairing->held->pairs);
    char *start = pf_buffer_room(payload, 2 * PF_VARINT_MAX + record.size);
    char *at =
        pf_put_pair(start, pairing->stack.count, ending, end ? end->middle - begin->key.middle : 0);
    payload->size += (size_t)(at - start);
    if (PF_UNLIKELY(end_record.size)) {
        merge_args(pairing, record, end_record, payload);
    } else {
        pf_copy_with_slack(at, record);
        payload->size += record.size;
    }
    pf_sorter_add(pairing->held->pairs, begin->key);
    *bucket_of(pairing, begin->name) = begin->previous;
    pairing->records.size = begin->offset;
}

static void close_by(struct pairing *pairing, const struct pf_key *end, struct pf_edge edge,
                     struct pf_slice record)
{
    uint32_t name = edge.name;
    size_t height = name ? *bucket_of(pairing, name) : pairing->stack.count;
    while (name && height && pairing->stack.items[height - 1].name != name)
        height = pairing->stack.items[height - 1].previous;
    if (!height) {
        pairing->held->facts.unmatched_ends++;
        return;
    }
    while (PF_UNLIKELY(pairing->stack.count > height))
        pop(pairing, end, PF_CUT_OFF, (struct pf_slice){0});
    pop(pairing, end, edge.is_open ? PF_CUT_OFF : PF_FINISHED, record);
}

static void end_track(struct pairing *pairing)
{
    while (pairing->stack.count)
        pop(pairing, NULL, PF_ENDLESS, (struct pf_slice){0});
}

void pf_pair(struct pf_held *held)
{
    pf_sorter_rewind(held->edges, PF_READ_ONCE);
    const struct pf_item *item = pf_sorter_next(held->edges);
    if (!item)
        return;
    struct pairing *pairing = PF_NEW(struct pairing);
    pairing->held = held;
    for (uint64_t track = 0, begins = 0; item; item = pf_sorter_next(held->edges)) {
        struct pf_edge edge;
        struct pf_slice record = pf_slice_from(item->payload, sizeof edge);
        memcpy(&edge, item->payload.bytes, sizeof edge);
        if (item->key.major != track)
            end_track(pairing);
        track = item->key.major;
        if (edge.is_end)
            close_by(pairing, &item->key, edge, record);
        else
            push(pairing, (struct pf_key){track, item->key.middle, begins++}, edge.name, record);
    }
    end_track(pairing);
    pf_draft_release(&pairing->draft);
    free(pairing->stack.items);
    free(pairing->records.bytes);
    free(pairing);
}
