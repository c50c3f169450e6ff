/* The few types and macros that every file uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#define PF_LITTLE_ENDIAN(word) __builtin_bswap64(word)
#else
#define PF_LITTLE_ENDIAN(word) (word)
#endif

#define PF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PF_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* The struct of which `pointer` is the member. */
#define PF_OWNER(type, member, pointer) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PF_UNROLL _Pragma("GCC unroll 4") /* the loop that follows */
#define PF_INLINE static inline __attribute__((always_inline))
/* Keeps the seldom-run part of a hot function out of it, so that the rest needs few registers. */
#define PF_NOINLINE static __attribute__((noinline))

/* Wide enough that sums of 64-bit values cannot overflow. */
typedef __int128 pf_int __attribute__((aligned(8)));
typedef unsigned __int128 pf_uint __attribute__((aligned(8)));

/* Borrowed bytes, with no terminator. */
struct pf_slice {
    const char *bytes;
    size_t size;
};

/* For "%.*s". Cut short, so that a message stays readable. */
#define PF_SHOW(slice) (int)PF_MIN((slice).size, 200), (slice).bytes

static inline struct pf_slice pf_slice_of(const char *string)
{
    return (struct pf_slice){string, strlen(string)};
}

static inline struct pf_slice pf_slice_between(const char *start, const char *end)
{
    return (struct pf_slice){start, (size_t)(end - start)};
}

static inline bool pf_slice_equal(struct pf_slice a, struct pf_slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool pf_slice_is(struct pf_slice slice, const char *string)
{
    return pf_slice_equal(slice, pf_slice_of(string));
}

static inline bool pf_slice_starts(struct pf_slice slice, const char *prefix)
{
    return slice.size >= strlen(prefix) && memcmp(slice.bytes, prefix, strlen(prefix)) == 0;
}

static inline bool pf_slice_ends(struct pf_slice slice, const char *suffix)
{
    size_t size = strlen(suffix);
    return slice.size >= size && memcmp(slice.bytes + slice.size - size, suffix, size) == 0;
}

static inline struct pf_slice pf_slice_from(struct pf_slice slice, size_t offset)
{
    return (struct pf_slice){slice.bytes + offset, slice.size - offset};
}

/* Removes `prefix`, if the slice starts with it. */
static inline bool pf_slice_take(struct pf_slice *slice, const char *prefix)
{
    bool starts = pf_slice_starts(*slice, prefix);
    if (starts)
        *slice = pf_slice_from(*slice, strlen(prefix));
    return starts;
}

static inline struct pf_slice pf_without_suffix(struct pf_slice slice, const char *suffix)
{
    slice.size -= pf_slice_ends(slice, suffix) ? strlen(suffix) : 0;
    return slice;
}

/* The first place of `string` in the slice, or NULL. */
static inline const char *pf_slice_find(struct pf_slice slice, const char *string)
{
    return memmem(slice.bytes, slice.size, string, strlen(string));
}

static inline int pf_slice_compare(struct pf_slice a, struct pf_slice b)
{
    size_t shared = PF_MIN(a.size, b.size);
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : PF_COMPARE(a.size, b.size);
}

/* Takes what precedes the next separator off `rest`. False once all has been taken. */
static inline bool pf_slice_split(struct pf_slice *rest, char separator, struct pf_slice *part)
{
    if (!rest->bytes)
        return false;
    const char *end = memchr(rest->bytes, separator, rest->size);
    *part = (struct pf_slice){rest->bytes, end ? (size_t)(end - rest->bytes) : rest->size};
    *rest = end ? pf_slice_from(*rest, part->size + 1) : (struct pf_slice){0};
    return true;
}

static inline uint64_t pf_real_bits(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double pf_real_of_bits(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Eight bytes from any address, the first in the lowest bits. */
static inline uint64_t pf_load64(const void *from)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return PF_LITTLE_ENDIAN(word);
}

static inline uint32_t pf_load32(const void *from)
{
    const unsigned char *bytes = from;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void pf_store64(void *to, uint64_t word)
{
    word = PF_LITTLE_ENDIAN(word);
    memcpy(to, &word, sizeof word);
}
