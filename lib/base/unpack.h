/* Streaming decompression: zstd and gzip, with any number of frames or members. */
#pragma once

#include "base/core.h"

struct pf_unpacker;

/* Chooses by a file's first ten bytes. NULL for plain bytes, and for a compression that cannot be
 * read, which sets `problem`. */
struct pf_unpacker *pf_unpacker_open(struct pf_slice start, const char **problem);
void pf_unpacker_close(struct pf_unpacker *unpacker);

struct pf_unpacking {
    struct pf_slice from;
    char *to;
    size_t room;
    size_t used, made; /* results: bytes of `from` and of `to`; both 0 when more input is needed */
};

/* Returns what is wrong with the data, or NULL. */
const char *pf_unpack_some(struct pf_unpacker *unpacker, struct pf_unpacking *step);

/* Whether the data may end here. */
bool pf_unpacker_is_whole(const struct pf_unpacker *unpacker);

/* Whether it looks back over megabytes, so that a move to another processor is costly. */
bool pf_unpacker_has_large_window(const struct pf_unpacker *unpacker);
