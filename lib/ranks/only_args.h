/* No analysis of ranks reads args, or what a span is to a framework, so most rows can be judged by
 * their columns alone. */
#pragma once

#include "base/text.h"
#include "record/dialect_fields.h"

static inline bool pf_has_only_args(const struct pf_schema *schema)
{
    for (size_t i = schema->count; i--;) {
        struct pf_slice name = pf_text_slice(schema->names[i]);
        if (!pf_slice_starts(name, PF_ARGS) &&
            !pf_is_listed(name, PF_REGION " " PF_SHAPES " " PF_FORWARD " " PF_BACKWARD, ' '))
            return false;
    }
    return true;
}
