/* Sixteen bytes at a time. The compiler's generic vectors do the comparing on any processor. */
#pragma once

#include "base/core.h"

#if defined __SSE2__ && !defined PF_PORTABLE
#include <emmintrin.h>
#endif

enum { PF_VECTOR_SIZE = 16, PF_EVERY_BYTE = 0xffff };

typedef unsigned char pf_vector __attribute__((vector_size(PF_VECTOR_SIZE)));
typedef signed char pf_comparison __attribute__((vector_size(PF_VECTOR_SIZE)));

PF_INLINE pf_vector pf_load_vector(const void *from)
{
    pf_vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

/* A bit for each byte of a comparison that came out true, the first in the lowest. */
PF_INLINE unsigned pf_mask(pf_comparison verdicts)
{
#if defined __SSE2__ && !defined PF_PORTABLE
    return (unsigned)_mm_movemask_epi8((__m128i)verdicts);
#else
    const uint64_t tops = 0x8080808080808080, gather = 0x0002040810204081;
    const char *bytes = (const char *)&verdicts;
    return (unsigned)((pf_load64(bytes) & tops) * gather >> 56 |
                      (pf_load64(bytes + 8) & tops) * gather >> 56 << 8);
#endif
}

/* Two comparisons as 32 bits. */
PF_INLINE uint32_t pf_mask_of_two(pf_comparison first, pf_comparison second)
{
    return pf_mask(first) | pf_mask(second) << PF_VECTOR_SIZE;
}
