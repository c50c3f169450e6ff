/* Which files to read, in which order, and the rank that each has unless it states one. */
#pragma once

#include "import/import.h"

struct pf_inputs {
    struct pf_input *items;
    size_t count, capacity;
    size_t total; /* the count before a shard took its share */
};

/* Adds a file, "-", or the files under a folder. */
void pf_inputs_add(struct pf_inputs *inputs, const char *path,
                   const struct pf_import_options *options);

/* Puts the inputs in the natural order of their names, and ranks them. `rank_from` may be NULL. */
void pf_inputs_rank(struct pf_inputs *inputs, const char *rank_from);

void pf_inputs_release(struct pf_inputs *inputs);
