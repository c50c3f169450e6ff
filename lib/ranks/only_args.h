/* No analysis of ranks reads args, so most rows can be judged by their columns alone. */
#pragma once

#include "record/record.h"

static inline bool pf_has_only_args(const struct pf_schema *schema)
{
    for (size_t i = schema->count; i--;)
        if (!pf_slice_starts(pf_text_slice(schema->names[i]), PF_ARGS))
            return false;
    return true;
}
