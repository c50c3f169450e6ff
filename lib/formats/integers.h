/* Lines of whole numbers, parted by blanks. */
#pragma once

#include "base/core.h"

/* Stores the first `room` numbers of a line that pf_lines_next() gave, and returns how many it has:
 * 0 if it holds anything else. */
size_t pf_read_integers(int64_t *numbers, size_t room, struct pf_slice line);
