/* Whole numbers in text. */
#pragma once

#include "base/number.h"
#include "record/atom.h"

/* Stores the first `room` numbers of a blank-separated line that pf_lines_next() gave, and returns
 * how many it has: 0 if it holds anything else. */
size_t pf_read_integers(int64_t *numbers, size_t room, struct pf_slice line);

/* Leaves `rank` as it is unless all of `text` is a rank. */
static inline bool pf_parse_rank(struct pf_slice text, int64_t *rank)
{
    int64_t number;
    if (!pf_parse_integer(text, &number) || number < 0 || number > PF_RANK_LIMIT)
        return false;
    *rank = number;
    return true;
}
