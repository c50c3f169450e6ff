/* Splits an expression into tokens, one at a time, and reports errors by their column. The scanner
 * of awk programs shares the rules for words, strings and regular expressions. */
#pragma once

#include "record/value.h"

/* The end of the letters, digits and underscores at `at`. `with_dots` takes in args.size too. */
const char *pf_word_end(const char *at, bool with_dots);

/* What follows the "string", 'string' or /regex/ that opens at `at`; NULL if it never closes. */
const char *pf_literal_end(const char *at);

/* Appends what a string stands for. `literal` has its quotes. */
void pf_append_unquoted(struct pf_buffer *buffer, struct pf_slice literal);

enum pf_lexeme { PF_LEX_END, PF_LEX_SYMBOL, PF_LEX_WORD, PF_LEX_CONSTANT };

struct pf_lexer {
    const char *source;
    struct pf_pool *pool; /* for the texts of constants */

    /* The current token. */
    enum pf_lexeme kind;
    struct pf_slice text;
    struct pf_value constant;
};

/* Moves to the token that follows `text`. */
void pf_lexer_next(struct pf_lexer *lexer);

/* Moves past the current token, if it is this symbol or word. */
bool pf_lexer_take(struct pf_lexer *lexer, const char *text);
void pf_lexer_expect(struct pf_lexer *lexer, const char *text);

/* Extends the current token, a slash, to a regular expression. Only the parser can tell that the
 * slash does not divide. */
void pf_lexer_read_regex(struct pf_lexer *lexer);

/* `at` points into the source. */
PF_PRINTF(3, 4)
_Noreturn void pf_syntax_error(const struct pf_lexer *lexer, const char *at, const char *format,
                               ...);

/* Fails with "expected WANTED, not TOKEN". */
_Noreturn void pf_unexpected_token(const struct pf_lexer *lexer, const char *wanted);
