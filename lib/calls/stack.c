/* An earlier span is a caller if its path is a prefix of the new span's, and it contains that span
 * in time. Paths are compared by hash, as their atoms are only borrowed. */
#include "calls/stack.h"

/* Makes `path` the current one. Returns how many of its ancestors the previous path had too. */
static size_t enter_path(struct pf_stack *stack, const struct pf_path *path)
{
    size_t known = PF_MIN(stack->path_hashes.count, path->depth);
    while (stack->path_hashes.count <= path->depth)
        PF_PUSH(stack->path_hashes) = 0;
    stack->path_hashes.count = path->depth + 1;
    uint64_t *hashes = stack->path_hashes.items;
    for (; path; path = path->parent) {
        if (path->depth < known && hashes[path->depth] == path->atom.hash)
            return path->depth + 1;
        hashes[path->depth] = path->atom.hash;
    }
    return 0;
}

static bool contains(const struct pf_stack_frame *outer, const struct pf_stack_frame *inner)
{
    int64_t overhang = inner->end - outer->end, levels = (int64_t)(inner->depth - outer->depth);
    return inner->start >= outer->start &&
           (overhang <= 0 || (inner->start < outer->end && overhang <= levels * PF_OVERHANG));
}

/* Only a frame whose depth is below `shared` can be a caller. */
PF_INLINE size_t push(struct pf_stack *stack, struct pf_stack_frame frame, size_t shared)
{
    while (stack->frames.count &&
           (PF_LAST(stack->frames).depth >= shared || !contains(&PF_LAST(stack->frames), &frame)))
        stack->frames.count--;
    PF_PUSH(stack->frames) = frame;
    return stack->frames.count - 1;
}

size_t pf_stack_push_frame(struct pf_stack *stack, struct pf_stack_frame frame)
{
    return push(stack, frame, frame.depth);
}

size_t pf_stack_push(struct pf_stack *stack, const struct pf_record *span)
{
    struct pf_stack_frame frame = {span->ts, span->ts + span->dur, span->path->depth};
    size_t shared = enter_path(stack, span->path);
    if (span->track->atom.hash != stack->track_hash)
        pf_stack_clear(stack);
    stack->track_hash = span->track->atom.hash;
    return push(stack, frame, shared);
}

void pf_stack_release(struct pf_stack *stack)
{
    free(stack->frames.items);
    free(stack->path_hashes.items);
}
