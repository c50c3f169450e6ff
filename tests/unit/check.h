/* What a unit test needs. A test is a program that ends with status 0. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/hash.h"

#define CHECK(condition)                                                            \
    do {                                                                            \
        if (!(condition)) {                                                         \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                                \
        }                                                                           \
    } while (0)

/* Checks a buffer's content, and empties it. */
#define CHECK_TEXT(buffer, expected) check_text(buffer, expected, __FILE__, __LINE__)

static inline void check_text(struct pf_buffer *buffer, const char *expected, const char *file,
                              int line)
{
    if (!pf_slice_is(pf_buffer_slice(buffer), expected)) {
        fprintf(stderr, "%s:%d: expected '%s', got '%s'\n", file, line, expected,
                pf_buffer_string(buffer));
        exit(1);
    }
    buffer->size = 0;
}

/* The next number below `bound` of a seeded sequence. */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    ++*seed;
    return pf_hash_mix(pf_hash_mix(*seed, 1), *seed) % bound;
}
