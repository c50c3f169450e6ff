/* Users' regular expressions, on PCRE2. A build may lack it, so pf's own rules do not come here.
 * Any number of threads may share a regex. A search that exceeds a limit is a failure. */
#pragma once

#include "base/buffer.h"

struct pf_regex;

/* Returns NULL and sets `compiled`; or what is wrong with `source`, which lasts until the next
 * call. Fails in a build without PCRE2. */
const char *pf_regex_compile(struct pf_regex **compiled, const char *source);
/* Takes NULL too. */
void pf_regex_free(struct pf_regex *regex);

/* `text` is valid UTF-8. */
bool pf_regex_matches(const struct pf_regex *regex, struct pf_slice text);

/* Replaces the content of `capture` by what the first group matches, or the whole regex if it has
 * no group. `text` may be any bytes, as a file's name is. */
bool pf_regex_capture(const struct pf_regex *regex, struct pf_slice text,
                      struct pf_buffer *capture);

/* Appends `text`, which is valid UTF-8, with its first `count` matches replaced. As in awk, each is
 * the longest that starts there, and an & in `replacement` is the match. It stops once the result
 * is too long to be a text. */
void pf_append_replaced(struct pf_buffer *buffer, const struct pf_regex *regex,
                        struct pf_slice text, struct pf_slice replacement, size_t count);
