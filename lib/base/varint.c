#include "base/varint.h"

char *pf_put_wide_varint(char *to, pf_uint number)
{
    for (; number >= 0x80 || number == '\n'; number >>= 7)
        *to++ = (char)(number | 0x80);
    *to++ = (char)number;
    return to;
}

const char *pf_get_wide_varint(const char *from, pf_uint *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 7 * PF_VARINT_MAX; shift += 7) {
        unsigned char byte = (unsigned char)*from++;
        if (shift < 128)
            *number |= (pf_uint)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return from;
}
