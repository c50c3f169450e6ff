#include "nest/place.h"
#include "nest/walk.h"

enum { PAGE_PLACES = 4000 };

/* A span that may yet get children. Each is the parent of the one above it. */
struct frame {
    int64_t ts, end;
    int64_t covered_until;
    uint64_t number;
    uint64_t id;
    bool is_device, may_yield;
    struct pf_place place;
};

/* The first frame is the ground: it holds everything, and is no span. */
struct measuring {
    struct pf_held *held;
    struct frame *frames, *top, *last_frame;
    uint64_t *page;
    uint64_t count, page_start;
    int64_t device_end; /* the latest so far on this track */
    bool is_end_ordered;
};

PF_APART void store_page(struct pf_sorter *places, const uint64_t *page, uint64_t start,
                         uint64_t end)
{
    struct pf_buffer *payload = pf_sorter_begin(places);
    char *at = pf_buffer_room(payload, PAGE_PLACES * PF_VARINT_MAX);
    for (size_t i = 0; i < end - start; i++)
        at = pf_put_private_varint(at, page[i]);
    payload->size = (size_t)(at - payload->bytes);
    pf_sorter_add(places, (struct pf_key){.middle = start});
}

PF_APART void store_late(struct pf_sorter *late_places, const struct frame *frame)
{
    pf_append(pf_sorter_begin(late_places),
              (struct pf_slice){(const char *)&frame->place, sizeof frame->place});
    pf_sorter_add(late_places, (struct pf_key){.middle = frame->number});
}

PF_INLINE void pop(struct measuring *measuring)
{
    const struct frame *frame = measuring->top--;
    if (PF_LIKELY(frame->number >= measuring->page_start && pf_place_fits_word(&frame->place)))
        measuring->page[frame->number - measuring->page_start] = pf_place_word(&frame->place);
    else
        store_late(measuring->held->late_places, frame);
}

PF_INLINE bool holds(const struct frame *frame, const struct pf_visit *visit)
{
    int64_t end = visit->ts + visit->dur;
    if (visit->ts >= frame->end)
        return end == frame->end && visit->parent_id && visit->parent_id == frame->id;
    return PF_LIKELY(end <= frame->end) ||
           (end - frame->end <= PF_ROUNDING_NS && end - frame->end < frame->end - visit->ts &&
            visit->ts > frame->ts);
}

/* True if it passed over a span that is still running, and does not hold this one. */
PF_INLINE bool pop_to_parent(struct measuring *measuring, const struct pf_visit *visit)
{
    for (bool overlaps = false;; pop(measuring))
        if (!holds(measuring->top, visit))
            overlaps |= measuring->top->end > visit->ts;
        else if (!(visit->traits.is_device && measuring->top->is_device))
            return overlaps;
}

PF_INLINE void add_child(struct frame *parent, const struct pf_visit *child)
{
    int64_t from = PF_MAX(child->ts, parent->covered_until);
    parent->covered_until = PF_MAX(from, PF_MIN(child->ts + child->dur, parent->end));
    parent->place.covered += parent->covered_until - from;
}

PF_INLINE void grow_stack(struct measuring *measuring)
{
    size_t count = (size_t)(measuring->top - measuring->frames) + 1,
           room = PF_MIN(2 * count, PF_DEPTH_LIMIT + 1);
    if (count == room)
        pf_fail_too_deep();
    measuring->frames = pf_reallocate(measuring->frames, room, sizeof *measuring->frames);
    measuring->top = measuring->frames + count - 1;
    measuring->last_frame = measuring->frames + room - 1;
}

/* Returns the word of its place so far. */
PF_INLINE uint64_t measure(struct measuring *measuring, struct pf_visit visit)
{
    struct pf_file_facts *facts = &measuring->held->facts;
    if (PF_UNLIKELY(visit.traits.is_range))
        return pf_place_word(&(struct pf_place){0});
    bool overlaps = pop_to_parent(measuring, &visit);
    struct frame *parent = measuring->top;
    struct pf_place place = {.depth = parent->place.depth + 1};
    int64_t end = visit.ts + visit.dur;
    if (PF_UNLIKELY(visit.traits.ending == PF_ENDLESS)) {
        place.added_dur = PF_MAX(place.depth ? parent->end : facts->last, end) - end;
        visit.dur += place.added_dur;
        end += place.added_dur;
    }
    facts->overlaps += overlaps && visit.dur;
    if (visit.traits.is_device && visit.dur) {
        facts->device_overlaps += end <= measuring->device_end;
        measuring->device_end = PF_MAX(measuring->device_end, end);
    }
    add_child(parent, &visit);
    if (!visit.dur && !visit.id)
        return pf_place_word(&place);

    bool may_yield = !visit.traits.has_details && !visit.traits.is_device;
    if (PF_UNLIKELY(end == parent->end && visit.ts == parent->ts) && may_yield)
        parent->place.yields = parent->may_yield && measuring->is_end_ordered;
    if (PF_UNLIKELY(parent == measuring->last_frame))
        grow_stack(measuring);
    *++measuring->top = (struct frame){visit.ts,         end,      visit.ts,
                                       measuring->count, visit.id, visit.traits.is_device,
                                       may_yield,        place};
    return PF_LATE_PLACE; /* unless it is popped in time */
}

PF_INLINE void end_track(struct measuring *measuring)
{
    while (measuring->top > measuring->frames)
        pop(measuring);
    *measuring->top = (struct frame){INT64_MIN, INT64_MAX, INT64_MIN, .place.depth = UINT32_MAX};
    measuring->device_end = INT64_MIN;
}

void pf_measure(struct pf_held *held)
{
    uint64_t page[PAGE_PLACES];
    struct frame *ground = PF_NEW(struct frame);
    struct measuring measuring = {
        .held = held, .frames = ground, .top = ground, .last_frame = ground, .page = page};
    struct pf_walk walk;
    for (pf_walk_start(&walk, held, PF_READ_AGAIN_LATER); pf_walk_on(&walk);) {
        if (walk.starts_track) {
            end_track(&measuring);
            measuring.is_end_ordered = pf_is_end_ordered(held, walk.track);
        }
        for (const struct pf_visit *visit = walk.visits, *end = walk.end; visit < end;
             visit++, measuring.count++)
            page[measuring.count - measuring.page_start] = measure(&measuring, *visit);
        if (measuring.count - measuring.page_start > PAGE_PLACES - PF_READY_ITEMS) {
            store_page(held->places, page, measuring.page_start, measuring.count);
            measuring.page_start = measuring.count;
        }
    }
    end_track(&measuring);
    store_page(held->places, page, measuring.page_start, measuring.count);
    held->measured = measuring.count;
    free(measuring.frames);
}
