/* Follows the call stack through nested spans. A span's depth and path do not say which earlier
 * span is its caller, because a filter may have dropped that call and kept another of its path.
 *
 *     size_t level = pf_stack_push(&stack, span);
 *     own.count = level;  // a list that runs parallel to `stack.frames`
 *     PF_PUSH(own) = ...;
 */
#pragma once

#include "record/record.h"

/* A child may end this many nanoseconds after its parent, as clocks are rounded. */
enum { PF_OVERHANG = 1000 };

struct pf_stack_frame {
    int64_t start, end;
    size_t depth;
};

/* Zeroed is empty. */
struct pf_stack {
    PF_LIST(struct pf_stack_frame) frames; /* the last span and its callers, outermost first */
    /* private */
    uint64_t track_hash;
    PF_LIST(uint64_t) path_hashes; /* of the last path and its ancestors, by depth */
};

/* Pops the spans that are not callers of `span`, which has a path, and pushes it. Returns its
 * level: the number of its callers that were pushed, which is its depth unless some were dropped.
 */
size_t pf_stack_push(struct pf_stack *stack, const struct pf_record *span);

/* The same for a span whose path is not at hand, so that only depths and times count. The caller
 * clears the stack for each track. */
size_t pf_stack_push_frame(struct pf_stack *stack, struct pf_stack_frame frame);

/* How many callers are missing just above the last span pushed. 0 if its parent was pushed too. */
static inline size_t pf_stack_gap(const struct pf_stack *stack)
{
    const struct pf_stack_frame *top = &PF_LAST(stack->frames);
    return stack->frames.count > 1 ? top->depth - top[-1].depth - 1 : top->depth;
}

/* Call at the end of a file, since the same file may come again. A new track clears it too. */
static inline void pf_stack_clear(struct pf_stack *stack)
{
    stack->frames.count = 0;
}

void pf_stack_release(struct pf_stack *stack);
