#include "profile/waits.h"

#include "record/link_fields.h"

/* Stated in docs/limits.md. Each caller takes a step, so a deep stack would take the square of its
 * depth. */
enum { CALLER_LEVELS = 1000 };

void pf_waits_init(struct pf_waits *waits)
{
    *waits = (struct pf_waits){.outer_level = SIZE_MAX};
    pf_field_init_exact(&waits->class, pf_slice_of(PF_CLASS));
    pf_field_init_exact(&waits->wait, pf_slice_of(PF_WAIT));
    /* They may be absent, so no near name need be sought. */
    waits->class.was_found = waits->wait.was_found = true;
}

void pf_waits_release(struct pf_waits *waits)
{
    pf_field_release(&waits->class);
    pf_field_release(&waits->wait);
    pf_stack_release(&waits->stack);
}

bool pf_waits_take(struct pf_waits *waits, const struct pf_record *span, bool has_callers)
{
    struct pf_value class = pf_field_get(&waits->class, span);
    bool is_wait =
        class.type == PF_TEXT && (pf_text_is(class.text, "comm") || pf_text_is(class.text, "sync"));
    size_t level = has_callers ? pf_stack_push(&waits->stack, span) : 0;
    if (level <= waits->outer_level)
        waits->outer_level = is_wait ? level : SIZE_MAX;
    return is_wait;
}

struct pf_record pf_waiting_part(struct pf_waits *waits, const struct pf_record *span)
{
    struct pf_record part = *span;
    struct pf_value wait = pf_field_get(&waits->wait, span);
    if (wait.type == PF_TIME && wait.integer >= 0 && wait.integer < span->dur)
        part.dur = (int64_t)wait.integer;
    return part;
}

void pf_waits_visit_callers(const struct pf_waits *waits, const struct pf_record *wait,
                            pf_wait_visitor *visit, void *context)
{
    struct pf_record part = *wait;
    size_t level = waits->stack.frames.count - 1;
    if (level != waits->outer_level)
        return;
    while (level--) {
        const struct pf_stack_frame *caller = &waits->stack.frames.items[level];
        if (wait->path->depth - caller->depth > CALLER_LEVELS)
            break;
        while (part.path->depth > caller->depth)
            part.path = part.path->parent;
        part.name = part.path->name;
        part.dur = PF_MAX(PF_MIN(wait->dur, caller->end - wait->ts), 0);
        visit(context, &part);
    }
}
