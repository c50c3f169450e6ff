#include "base/varint.h"

const uint8_t pf_varint_sizes[64] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2,
                                     2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5,
                                     5, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7};

const uint64_t pf_varint_masks[8] = {
    0xff,         0xffff,         0xffffff,         0xffffffff,
    0xffffffffff, 0xffffffffffff, 0xffffffffffffff, 0xffffffffffffffff};

char *pf_put_wide_varint(char *to, pf_uint number)
{
    *to++ = 0;
    for (; number >= 0x80 || number == '\n'; number >>= 7)
        *to++ = (char)(number | 0x80);
    *to++ = (char)number;
    return to;
}

const char *pf_get_wide_varint(const char *from, pf_uint *number)
{
    if (*from) {
        *number = pf_get_varint(&from);
        return from;
    }
    from++;
    *number = 0;
    for (unsigned shift = 0; shift < 128; shift += 7) {
        unsigned char byte = (unsigned char)*from++;
        *number |= (pf_uint)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return from;
}
