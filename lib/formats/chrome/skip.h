/* Finds where a string, array or object ends, by its quotes and brackets alone. */
#pragma once

#include "base/core.h"

/* Zeroed before the value's first byte. */
struct pf_skipper {
    size_t depth;
    bool in_string, is_escaped;
};

/* Just past the value, or NULL if it goes on in the next text. `text` has a buffer's slack. */
const char *pf_skip(struct pf_skipper *skipper, struct pf_slice text);
