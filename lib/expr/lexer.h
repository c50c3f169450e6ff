/* The tokens of an expression, and the errors that point at them. */
#pragma once

#include "record/value.h"

enum pf_token_kind { PF_TOKEN_END, PF_TOKEN_SYMBOL, PF_TOKEN_WORD, PF_TOKEN_CONSTANT };

struct pf_tokens {
    const char *source;
    struct pf_pool *pool; /* for the texts of constants */

    /* The token in hand. */
    enum pf_token_kind kind;
    struct pf_slice text;
    struct pf_value constant;
};

/* Moves to the token that follows `text`. */
void pf_next_token(struct pf_tokens *tokens);

/* Moves past the token in hand, if it is this symbol or word. */
bool pf_take_token(struct pf_tokens *tokens, const char *text);
void pf_expect_token(struct pf_tokens *tokens, const char *text);

/* Only the parser knows that a slash in hand opens a regular expression. This widens it to that. */
void pf_widen_to_regex(struct pf_tokens *tokens);

/* `at` points into the source. */
PF_PRINTF(3, 4)
_Noreturn void pf_syntax_error(const struct pf_tokens *tokens, const char *at, const char *format,
                               ...);

/* "expected WANTED, not" the token in hand. */
_Noreturn void pf_unexpected_token(const struct pf_tokens *tokens, const char *wanted);
