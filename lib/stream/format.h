/* The constants of the record stream. docs/stream.md specifies it. */
#pragma once

#include "record/record.h"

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
    PF_TRACK_IS_LOCAL = 8,

    PF_LINE_LABEL_SIZE = 3,
};

/* The number of each kind in the stream, and the kind of each number. */
static const uint8_t pf_kind_numbers[PF_KINDS] = {0, 1, 2, 3, 4, 5, 6, 10, 7, 8, 9};
static const uint8_t pf_numbered_kinds[PF_ITEM_KIND + 1] = {
    PF_SPAN, PF_BEGIN, PF_END,   PF_INSTANT, PF_COUNTER, PF_FLOW,  PF_TALLY, PF_META,
    PF_ROW,  PF_MARK,  PF_RANGE, PF_KINDS,   PF_KINDS,   PF_KINDS, PF_KINDS, PF_KINDS};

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
