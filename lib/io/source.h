/* Bytes from a file or standard input, unpacked on the fly when they start as zstd or gzip. */
#pragma once

#include "base/buffer.h"

struct pf_source;

/* "-" is standard input. Never fails: what cannot be read gives no bytes and a problem. */
struct pf_source *pf_source_open(const char *path);
/* The same, for a list, map or program that the user named. It is a misuse if -o names it too. */
struct pf_source *pf_source_open_protected(const char *path);
/* Reads `bytes`, which must outlive the source. */
struct pf_source *pf_source_open_memory(const char *name, struct pf_slice bytes);
void pf_source_close(struct pf_source *source);

/* The path, or "standard input". */
const char *pf_source_name(const struct pf_source *source);

/* Why the bytes ended early, such as a cut in compressed data; NULL if they did not. Check it
 * after the last read. */
const char *pf_source_problem(const struct pf_source *source);

/* Up to `size` bytes, as soon as there are any; 0 at the end. */
size_t pf_source_read(struct pf_source *source, char *to, size_t size);

/* `size` bytes, or all that are left. */
size_t pf_source_fill(struct pf_source *source, char *to, size_t size);

/* Appends `size` bytes, or all that are left, and returns their count. */
size_t pf_source_append(struct pf_source *source, struct pf_buffer *buffer, size_t size);

/* At least the next `size` bytes, or all that are left, without taking them. */
struct pf_slice pf_source_peek(struct pf_source *source, size_t size);
/* Takes `size` bytes that were peeked at. */
void pf_source_skip(struct pf_source *source, size_t size);
/* Puts bytes back, to be read next. */
void pf_source_unread(struct pf_source *source, struct pf_slice bytes);

/* A part of a plain file, which any thread may read while the source is open. Zeroed is empty. */
struct pf_extent {
    int fd;
    uint64_t offset;
    size_t size;
    int error; /* after the read: an errno, or 0 */
};

/* Takes `size` bytes without reading them; the extent has `overlap` more. False, having done
 * nothing, unless the source is a plain file with that many left. */
bool pf_source_take_extent(struct pf_source *source, size_t size, size_t overlap,
                           struct pf_extent *extent);
/* Appends its bytes, or as many as can be read. */
void pf_extent_read(struct pf_extent *extent, struct pf_buffer *buffer);
/* Makes a failure of that the source's problem. */
void pf_source_check_extent(struct pf_source *source, const struct pf_extent *extent);

/* The size of a plain file; 0 for any other source. */
uint64_t pf_source_plain_size(const struct pf_source *source);
