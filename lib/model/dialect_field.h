/* The own fields that dialects set on events. Text shows them last, in this order. */
#pragma once

#include "model/record.h"

static const char *const pf_dialect_fields[] = {PF_DEVICE, PF_CLASS, PF_BYTES};

static inline bool pf_is_dialect_field(const struct pf_text *name)
{
    for (size_t i = 0; i < PF_COUNT(pf_dialect_fields); i++)
        if (pf_text_is(name, pf_dialect_fields[i]))
            return true;
    return false;
}
