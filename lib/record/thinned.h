/* The mark of a filter that may have dropped some calls of a name and kept others. After it, the
 * Nth call on one rank need not be the Nth on another. */
#pragma once

#include "record/mark.h"

/* Its field `cause` names the filter. It may come after spans that were kept. */
#define PF_MARK_THINNED "thinned"

static inline bool pf_is_call(const struct pf_record *record)
{
    return record->kind == PF_SPAN || record->kind == PF_BEGIN;
}

static inline void pf_put_thinned_mark(struct pf_consumer *out, const char *cause)
{
    pf_put_simple_mark(out, PF_MARK_THINNED, cause);
}
