/* Which files to read, and in which order. */
#pragma once

#include <sys/types.h>

#include "import/import.h"

struct pf_listed_input {
    struct pf_input input;
    uint64_t size;    /* 0 for a pipe */
    bool is_stranger; /* it seems to be no input, but a note or script that lies in the folder */
    /* private */
    dev_t device;
    ino_t inode;
    bool has_hard_links, is_repeat;
};

struct pf_inputs {
    struct pf_listed_input *items;
    size_t count, capacity;
    size_t total; /* the count before a shard took its share */
};

/* Adds a file, "-", or the files under a folder. */
void pf_inputs_add(struct pf_inputs *inputs, const char *path,
                   const struct pf_import_options *options);

/* Adds each name in the file `list`, where they end in newlines or in zero bytes. */
void pf_inputs_add_listed(struct pf_inputs *inputs, const char *list,
                          const struct pf_import_options *options);

/* Ends adding: leaves out repeats, and puts the rest in the natural order of their names. */
void pf_inputs_settle(struct pf_inputs *inputs);

void pf_inputs_release(struct pf_inputs *inputs);

/* The path less a final .gz or .zst. */
struct pf_slice pf_unpacked_name(const char *path);
