#include "nest/place.h"
#include "nest/walk.h"

enum { PAGE_PLACES = 4096 };

/* A span that may yet get children. Each is the parent of the one above it. */
struct frame {
    int64_t ts, end;
    int64_t covered_until;
    size_t pair_height;
    bool is_finished;
    uint64_t number;
    struct pf_place place;
};

struct measuring {
    struct pf_held *held;
    PF_LIST(struct frame) stack;
    uint64_t count, page_start;
    struct pf_place page[PAGE_PLACES];
};

static void store_page(struct measuring *measuring)
{
    struct pf_sorter *places = measuring->held->places;
    for (size_t i = 0; i < measuring->count - measuring->page_start; i++)
        pf_append_place(pf_sorter_begin(places), &measuring->page[i]);
    pf_sorter_add(places, (struct pf_key){.middle = measuring->page_start});
    measuring->page_start = measuring->count;
}

static void store_late(struct pf_sorter *late_places, const struct frame *frame)
{
    pf_append_place(pf_sorter_begin(late_places), &frame->place);
    pf_sorter_add(late_places, (struct pf_key){.middle = frame->number});
}

PF_INLINE void pop(struct measuring *measuring)
{
    const struct frame *frame = &measuring->stack.items[--measuring->stack.count];
    if (PF_LIKELY(frame->number >= measuring->page_start))
        measuring->page[frame->number - measuring->page_start] = frame->place;
    else
        store_late(measuring->held->late_places, frame);
}

PF_INLINE bool holds(const struct frame *frame, const struct pf_visit *visit)
{
    int64_t overhang = visit->ts + visit->dur - frame->end, inside = frame->end - visit->ts;
    if (visit->pair_height && frame->pair_height)
        return frame->pair_height < visit->pair_height && overhang <= 0;
    if (PF_LIKELY(overhang <= 0))
        return inside > 0 || visit->is_usage; /* which precedes the pairs that still belong here */
    return overhang <= PF_ROUNDING_NS && overhang < inside && visit->ts > frame->ts;
}

/* A span that does not hold this one ends before it does, so it will hold no later one either that
 * this one does not. That is why a stack is enough even where spans overlap. */
PF_INLINE struct frame *find_parent(struct measuring *measuring, const struct pf_visit *visit)
{
    bool overlaps = false;
    for (; measuring->stack.count && !holds(&PF_LAST(measuring->stack), visit); pop(measuring))
        overlaps |= PF_LAST(measuring->stack).end > visit->ts;
    measuring->held->facts.overlaps += overlaps && visit->dur;
    return measuring->stack.count ? &PF_LAST(measuring->stack) : NULL;
}

PF_INLINE void add_child(const struct pf_held *held, struct frame *parent,
                         const struct pf_visit *child)
{
    int64_t from = PF_MAX(child->ts, parent->covered_until), end = child->ts + child->dur;
    parent->covered_until = PF_MAX(from, PF_MIN(end, parent->end));
    parent->place.covered += parent->covered_until - from;
    if (PF_UNLIKELY(child->ts == parent->ts && end == parent->end) &&
        child->ending == PF_FINISHED && parent->is_finished && !child->pair_height &&
        !parent->pair_height && pf_is_end_ordered(held, child->track))
        parent->place.flags |= PF_PLACE_YIELDS;
}

PF_INLINE void measure(struct measuring *measuring, struct pf_visit *visit)
{
    const struct pf_held *held = measuring->held;
    struct frame *parent = find_parent(measuring, visit);
    struct pf_place place = {.depth = (uint32_t)measuring->stack.count};
    if (PF_UNLIKELY(visit->ending == PF_ENDLESS)) {
        place.flags = PF_PLACE_HAS_DUR;
        place.dur = visit->dur =
            (parent ? parent->end : PF_MAX(held->facts.last, visit->ts)) - visit->ts;
    }
    if (parent)
        add_child(held, parent, visit);
    if (visit->dur || visit->pair_height) {
        if (PF_UNLIKELY(place.depth == PF_DEPTH_LIMIT))
            pf_fail_too_deep();
        PF_PUSH(measuring->stack) = (struct frame){.ts = visit->ts,
                                                   .end = visit->ts + visit->dur,
                                                   .covered_until = visit->ts,
                                                   .pair_height = visit->pair_height,
                                                   .is_finished = visit->ending == PF_FINISHED,
                                                   .number = measuring->count,
                                                   .place = place};
        place.flags = PF_PLACE_IS_LATE; /* unless it is popped in time */
    }
    measuring->page[measuring->count++ - measuring->page_start] = place;
    if (PF_UNLIKELY(measuring->count - measuring->page_start == PAGE_PLACES))
        store_page(measuring);
}

static void end_track(struct measuring *measuring)
{
    while (measuring->stack.count)
        pop(measuring);
}

void pf_measure(struct pf_held *held)
{
    struct measuring *measuring = pf_reallocate(NULL, 1, sizeof *measuring);
    memset(measuring, 0, offsetof(struct measuring, page));
    measuring->held = held;
    struct pf_walk walk = pf_walk_start(held, PF_READ_AGAIN_LATER);
    uint64_t track = 0;
    for (struct pf_visit visit; pf_walk_next(&walk, &visit); track = visit.track) {
        if (PF_UNLIKELY(visit.track != track))
            end_track(measuring);
        measure(measuring, &visit);
    }
    end_track(measuring);
    store_page(measuring);
    held->measured = measuring->count;
    free(measuring->stack.items);
    free(measuring);
}
