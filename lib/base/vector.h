/* Many bytes at a time. The compiler's generic vectors do the comparing on any processor.
 *
 * On x86-64, the Makefile compiles the files of AVX2_SOURCES a second time, for processors that
 * have AVX2. Such a file defines one function, as PF_PER_PROCESSOR(name), and its callers use
 * PF_FOR_THIS_PROCESSOR(name). */
#pragma once

#include "base/core.h"

#if defined __AVX2__ && !defined PF_PORTABLE
#include <immintrin.h>
#define PF_USES_AVX2
enum { PF_VECTOR_SIZE = 32 };
#else
#if defined __SSE2__ && !defined PF_PORTABLE
#include <emmintrin.h>
#define PF_USES_SSE2
#endif
enum { PF_VECTOR_SIZE = 16 };
#endif

#ifdef PF_AVX2_COPY
#define PF_PER_PROCESSOR(name) name##_avx2
#else
#define PF_PER_PROCESSOR(name) name
#endif

#ifdef PF_HAVE_AVX2_COPIES
#define PF_FOR_THIS_PROCESSOR(name) \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? name##_avx2 : (name))
#else
#define PF_FOR_THIS_PROCESSOR(name) name
#endif

typedef unsigned char pf_vector __attribute__((vector_size(PF_VECTOR_SIZE)));
typedef signed char pf_comparison __attribute__((vector_size(PF_VECTOR_SIZE)));

PF_INLINE pf_vector pf_load_vector(const void *from)
{
    pf_vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

/* A bit for each byte of a comparison that came out true, the first in the lowest. */
PF_INLINE uint32_t pf_mask(pf_comparison comparison)
{
#if defined PF_USES_AVX2
    return (uint32_t)_mm256_movemask_epi8((__m256i)comparison);
#elif defined PF_USES_SSE2
    return (uint32_t)_mm_movemask_epi8((__m128i)comparison);
#else
    const uint64_t tops = 0x8080808080808080, gather = 0x0002040810204081;
    const char *bytes = (const char *)&comparison;
    return (uint32_t)((pf_load64(bytes) & tops) * gather >> 56 |
                      (pf_load64(bytes + 8) & tops) * gather >> 56 << 8);
#endif
}

/* The mask of a strip of 32 bytes, on any processor. `test` compares the vector at an address. */
enum { PF_STRIP_SIZE = 32 };
#define PF_STRIP_MASK(test, at) \
    (pf_mask(test(at)) | (PF_VECTOR_SIZE == 16 ? pf_mask(test((at) + 16)) << 16 : 0))

/* How many of the first 32 bytes are equal before one is not. */
PF_INLINE size_t pf_equal_prefix(const char *a, const char *b)
{
    uint64_t same = pf_mask(pf_load_vector(a) == pf_load_vector(b));
    if (PF_VECTOR_SIZE == 16)
        same |= pf_mask(pf_load_vector(a + 16) == pf_load_vector(b + 16)) << 16;
    return (unsigned)__builtin_ctzll(~same);
}

/* Like memcmp() == 0, but it reads whole strips, and none after one that differs. */
PF_INLINE bool pf_same_bytes(const char *a, const char *b, size_t size)
{
    for (; PF_UNLIKELY(size > PF_STRIP_SIZE);
         size -= PF_STRIP_SIZE, a += PF_STRIP_SIZE, b += PF_STRIP_SIZE)
        if (pf_equal_prefix(a, b) < PF_STRIP_SIZE)
            return false;
    return pf_equal_prefix(a, b) >= size;
}
