/* Words, strings and regular expressions as awk spells them. */
#pragma once

#include "base/buffer.h"

/* The end of the letters, digits and underscores at `at`. `with_dots` takes in args.size too. */
const char *pf_word_end(const char *at, bool with_dots);

/* What follows the "string", 'string' or /regex/ that opens at `at`; NULL if it never closes. */
const char *pf_literal_end(const char *at);

/* Appends what a string stands for. `literal` has its quotes. */
void pf_append_unquoted(struct pf_buffer *buffer, struct pf_slice literal);

/* What follows the [bracket expression] that opens at `at`; NULL if it never closes. */
const char *pf_bracket_end(const char *at);
