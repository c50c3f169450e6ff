#include "formats/integers.h"

#include "base/digits.h"
#include "io/lines.h"

size_t pf_read_integers(int64_t *numbers, size_t room, struct pf_slice line)
{
    const char *at = line.bytes, *end = at + line.size;
    size_t count = 0;
    for (;; at++) {
        /* Most are one digit, and a branch on that is quicker than measuring them. */
        if (count < room && at < end && pf_is_digit(at[0]) && at[1] == ' ') {
            numbers[count++] = *at++ - '0';
            continue;
        }
        while (PF_UNLIKELY(at < end && pf_is_blank(*at)))
            at++;
        if (at >= end)
            return count;
        bool is_negative = *at == '-';
        uint64_t number;
        at += is_negative;
        if (!pf_take_decimal(&at, &number) || number > INT64_MAX || (at < end && !pf_is_blank(*at)))
            return 0;
        if (count < room)
            numbers[count] = is_negative ? -(int64_t)number : (int64_t)number;
        count++;
    }
}
