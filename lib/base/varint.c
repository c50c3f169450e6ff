#include "base/varint.h"

const uint8_t pf_varint_sizes[64] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2,
                                     2, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 5, 5,
                                     5, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6, 7, 7, 7, 7, 7, 7, 7};

const uint64_t pf_varint_masks[8] = {
    0xff,         0xffff,         0xffffff,         0xffffffff,
    0xffffffffff, 0xffffffffffff, 0xffffffffffffff, 0xffffffffffffffff};

/* Most reals are wide, so their first eight bytes of LEB128 are done at once. */
#define MORE_FOLLOWS UINT64_C(0x8080808080808080)

static uint64_t spread_by_sevens(uint64_t bits)
{
    bits = (bits & 0x000000000fffffff) | (bits & 0x00fffffff0000000) << 4;
    bits = (bits & 0x00003fff00003fff) | (bits & 0x0fffc0000fffc000) << 2;
    return (bits & 0x007f007f007f007f) | (bits & 0x3f803f803f803f80) << 1;
}

static uint64_t gather_sevens(uint64_t word)
{
    word = (word & 0x007f007f007f007f) | (word >> 1 & 0x3f803f803f803f80);
    word = (word & 0x00003fff00003fff) | (word >> 2 & 0x0fffc0000fffc000);
    return (word & 0x000000000fffffff) | (word >> 4 & 0x00fffffff0000000);
}

char *pf_put_wide_varint(char *to, pf_uint number)
{
    *to++ = 0;
    if (number >> 56) {
        pf_store64(to, spread_by_sevens((uint64_t)number) | MORE_FOLLOWS);
        to += 8;
        number >>= 56;
    }
    for (; number >= 0x80; number >>= 7)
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
    uint64_t word = pf_load64(++from);
    bool is_long = (word & MORE_FOLLOWS) == MORE_FOLLOWS;
    if (is_long && from[8] & 0x80 && !(from[9] & 0x80)) { /* as most reals are */
        uint64_t high = (uint64_t)(from[8] & 0x7f) | (uint64_t)from[9] << 7;
        *number = (pf_uint)high << 56 | gather_sevens(word);
        return from + 10;
    }
    pf_uint sum = is_long ? gather_sevens(word) : 0;
    from += is_long ? 8 : 0;
    for (unsigned shift = is_long ? 56 : 0; shift < 128; shift += 7) {
        unsigned char byte = (unsigned char)*from++;
        sum |= (pf_uint)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    *number = sum;
    return from;
}
