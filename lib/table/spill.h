/* What --mem and --tmp say: how much memory to fill, and where to put the rest. */
#pragma once

#include <stddef.h>

struct pf_spill {
    size_t memory;
    const char *folder;
};

/* One part in `parts` of the memory. */
static inline struct pf_spill pf_spill_share(struct pf_spill spill, size_t parts)
{
    return (struct pf_spill){spill.memory / parts, spill.folder};
}
