/* Streaming decompression: zstd and gzip, with any number of frames or members. */
#pragma once

#include "base/core.h"

/* The path without a .gz or .zst. */
struct pf_slice pf_decompressed_name(const char *path);

struct pf_decompressor;

/* Chooses by a file's first ten bytes. NULL for plain bytes, and for a compression that cannot be
 * read, which sets `problem`. */
struct pf_decompressor *pf_decompressor_open(struct pf_slice start, const char **problem);
void pf_decompressor_close(struct pf_decompressor *decompressor);

struct pf_decompression {
    struct pf_slice from;
    char *to;
    size_t room;
    size_t used, made; /* results: bytes of `from` and of `to`; both 0 when more input is needed */
};

/* Returns what is wrong with the data, or NULL. */
const char *pf_decompress_some(struct pf_decompressor *decompressor, struct pf_decompression *step);

/* Whether the data may end here. */
bool pf_decompressor_is_whole(const struct pf_decompressor *decompressor);
