/* Which files to read, and in which order. */
#pragma once

#include <sys/types.h>

#include "formats/import.h"

struct pf_listed_input {
    struct pf_input input;
    uint64_t size; /* 0 for a pipe */
    size_t folder; /* which of the named folders it was found in, from 1; 0 if it was named */
    bool is_pipe, is_left_out;
    struct pf_survey survey;
    /* private */
    dev_t device;
    ino_t inode;
    bool has_hard_links;
};

struct pf_inputs {
    struct pf_listed_input *items;
    size_t count, capacity;
    size_t total; /* the count before a shard took its share */
    size_t folders;
    PF_LIST(struct pf_listed_input) archives; /* those that were divided into their members */
};

/* Adds a file, "-", or the files under a folder. */
void pf_inputs_add(struct pf_inputs *inputs, const char *path,
                   const struct pf_import_options *options);

/* Adds each name in the file `list`, where they end in newlines or in zero bytes. */
void pf_inputs_add_listed(struct pf_inputs *inputs, const char *list,
                          const struct pf_import_options *options);

/* Ends adding: leaves out repeats, and puts the rest in the natural order of their names. */
void pf_inputs_settle(struct pf_inputs *inputs);

/* Removes the files that are marked as left out, with a note "left out 2 files WHY" unless
 * `why` is NULL. */
void pf_inputs_leave_out(struct pf_inputs *inputs, const char *why);

void pf_inputs_release(struct pf_inputs *inputs);
