/* Finds the spans that wait, and the calls that they hold up. Communication lasts until the other
 * ranks have come, and a host call that blocks on a device lasts until that has caught up. */
#pragma once

#include "calls/stack.h"
#include "record/field.h"

struct pf_waits {
    struct pf_field class, wait;
    struct pf_stack stack; /* clear it at the end of a file */
    size_t outer_level;    /* of the outermost wait on the stack, or SIZE_MAX */
};

void pf_waits_init(struct pf_waits *waits);
void pf_waits_release(struct pf_waits *waits);

/* Takes every span, and tells whether it waits. Only one that comes nested and in order
 * `has_callers`. */
bool pf_waits_take(struct pf_waits *waits, const struct pf_record *span, bool has_callers);

/* The part of a span that waits: as much as pf-link has found, or else all of it. */
struct pf_record pf_waiting_part(struct pf_waits *waits, const struct pf_record *span);

typedef void pf_wait_visitor(void *context, const struct pf_record *part);

/* After a wait with callers was taken: visits it again under the name and path of each, cut to that
 * caller's end. Leaves out callers that a filter has dropped, and all of a wait within a wait. */
void pf_waits_visit_callers(const struct pf_waits *waits, const struct pf_record *wait,
                            pf_wait_visitor *visit, void *context);
