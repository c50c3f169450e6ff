/* awk's regular expressions, on top of POSIX's. */
#pragma once

#include <regex.h>

#include "base/buffer.h"

/* Characters, once each {count} is written out. Stated in docs/limits.md. */
/* Returns what is wrong with `source`, until the next call; or NULL, and then the caller owes
 * regfree(). */
const char *pf_pattern_compile(regex_t *pattern, const char *source);

bool pf_pattern_matches(const regex_t *pattern, struct pf_slice text);

/* Appends `text` with its first `count` matches replaced. An & in `replacement` is the match. It
 * stops once the result is too long to be a text. */
void pf_append_replaced(struct pf_buffer *buffer, const regex_t *pattern, struct pf_slice text,
                        struct pf_slice replacement, size_t count);
