/* The constants of the record stream. docs/stream.md specifies it. */
#pragma once

#include "base/core.h"

#define PF_STREAM_MAGIC "\x7fPF"

enum {
    PF_STREAM_VERSION = 1,
    PF_BLOCK_STANDALONE = 1,

    /* An item's first byte. A record's holds its kind and these flags. */
    PF_ITEM_END = '$',
    PF_ITEM_PAD = '.',
    PF_ITEM_RECORD = 0x40,
    PF_ITEM_KIND = 0x0f,
    PF_ITEM_HAS_PATH = 0x10,
    PF_ITEM_IS_OPEN = 0x20,
    PF_ITEM_HAS_FIELDS = 0x80,

    PF_TYPE_BITS = 3,
    PF_SPELLED = 0,              /* in place of a reference: the atom follows */
    PF_NEWLINE_IN_TEXT = '\xff', /* a byte that UTF-8 never uses */

    PF_TRACK_IS_NESTED = 1,
    PF_TRACK_IS_ASYNC = 2,
    PF_TRACK_RANK_IS_PLACE = 4,

    PF_LINE_LABEL_SIZE = 3,
};

/* The three bytes that start a line inside a block: 21 bits of its number. */
static inline uint32_t pf_line_label(uint64_t line)
{
    return (line & 0x7f) | (line << 1 & 0x7f00) | (line << 2 & 0x7f0000) | 0x808080;
}

/* The set bits carry the count from one byte into the next. */
static inline uint32_t pf_next_line_label(uint32_t label)
{
    return ((label + 1) | 0x808080) & 0xffffff;
}
