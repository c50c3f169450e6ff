#include "expr/lexer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "expr/literal.h"

#define SPACES " \t\r\n"

void pf_syntax_error(const struct pf_tokens *tokens, const char *at, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct pf_slice before = {tokens->source, (size_t)(at - tokens->source)};
    pf_misuse("syntax error at column %zu of '%.*s': %s", pf_character_count(before) + 1,
              PF_SHOW(pf_slice_of(tokens->source)), cause);
}

void pf_unexpected_token(const struct pf_tokens *tokens, const char *wanted)
{
    static const char *const mistakes[][2] = {{"=", "=="},   {"&", "&&"},  {"|", "||"}, {"=~", "~"},
                                              {"and", "&&"}, {"or", "||"}, {"not", "!"}};
    const char *at = tokens->text.bytes;
    for (size_t i = 0; i < PF_COUNT(mistakes); i++)
        if (pf_slice_is(tokens->text, mistakes[i][0]))
            pf_syntax_error(tokens, at, "write %s for '%s'", mistakes[i][1], mistakes[i][0]);
    if (tokens->kind == PF_TOKEN_END)
        pf_syntax_error(tokens, at, "expected %s, but the expression ends", wanted);
    pf_syntax_error(tokens, at, "expected %s, not '%.*s'", wanted, PF_SHOW(tokens->text));
}

static void hold(struct pf_tokens *tokens, enum pf_token_kind kind, const char *at, const char *end)
{
    tokens->kind = kind;
    tokens->text = (struct pf_slice){at, (size_t)(end - at)};
}

static struct pf_slice word_at(const char *at)
{
    return (struct pf_slice){at, (size_t)(pf_word_end(at, true) - at)};
}

static const char *number_end(const char *at)
{
    at += strspn(at, "0123456789.");
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
    return pf_is_digit(*exponent) ? exponent + strspn(exponent, "0123456789") : at;
}

static bool read_number(struct pf_slice text, struct pf_value *number)
{
    int64_t whole;
    size_t bytes;
    if (pf_parse_number(text, number)) {
        /* A time of day in microseconds has more digits than a double holds. */
        if (number->type == PF_REAL && number->real >= 1e12 && memchr(text.bytes, '.', text.size) &&
            pf_parse_duration(text, PF_MICROSECOND, &whole))
            *number = pf_time(whole);
    } else if (pf_parse_duration(text, 0, &whole)) {
        *number = pf_time(whole);
    } else if (pf_slice_ends(text, "iB") && pf_parse_size(text, &bytes)) {
        *number = pf_integer(bytes);
    } else {
        return false;
    }
    return true;
}

static void scan_number(struct pf_tokens *tokens, const char *at)
{
    const char *end = number_end(at);
    if (*end == ' ' && pf_time_unit(word_at(end + 1)))
        end++;
    hold(tokens, PF_TOKEN_CONSTANT, at, pf_word_end(end, true));
    if (!read_number(tokens->text, &tokens->constant))
        pf_syntax_error(tokens, at,
                        "'%.*s' is no number that fits; the units are ns, us, ms, s, min and h, "
                        "and KiB, MiB and GiB",
                        PF_SHOW(tokens->text));
}

static void scan_literal(struct pf_tokens *tokens, const char *at)
{
    const char *end = pf_literal_end(at);
    if (!end)
        pf_syntax_error(tokens, at, "this %s never closes",
                        *at == '/' ? "regular expression" : "string");
    hold(tokens, PF_TOKEN_CONSTANT, at, end);
}

void pf_widen_to_regex(struct pf_tokens *tokens)
{
    scan_literal(tokens, tokens->text.bytes);
    struct pf_slice inside = {tokens->text.bytes + 1, tokens->text.size - 2};
    tokens->constant = pf_text(pf_pool_text(tokens->pool, inside));
}

static void scan_string(struct pf_tokens *tokens, const char *at)
{
    struct pf_buffer string = {0};
    scan_literal(tokens, at);
    pf_append_unquoted(&string, tokens->text);
    tokens->constant = pf_text(pf_pool_text(tokens->pool, pf_buffer_slice(&string)));
    free(string.bytes);
}

static size_t symbol_size(const char *at)
{
    static const char *const pairs[] = {"==", "!=", "<=", ">=", "&&", "||", "!~", "=~"};
    for (size_t i = 0; i < PF_COUNT(pairs); i++)
        if (strncmp(at, pairs[i], 2) == 0)
            return 2;
    return 1;
}

void pf_next_token(struct pf_tokens *tokens)
{
    const char *at = tokens->text.bytes + tokens->text.size;
    at += strspn(at, SPACES);
    struct pf_slice word = word_at(at);
    bool is_reserved = pf_slice_is(word, "in") || pf_slice_is(word, "and") ||
                       pf_slice_is(word, "or") || pf_slice_is(word, "not");
    if (!*at)
        hold(tokens, PF_TOKEN_END, at, at);
    else if (pf_is_digit(*at) || *at == '.')
        scan_number(tokens, at);
    else if (*at == '"' || *at == '\'')
        scan_string(tokens, at);
    else if (word.size)
        hold(tokens, is_reserved ? PF_TOKEN_SYMBOL : PF_TOKEN_WORD, at, at + word.size);
    else
        hold(tokens, PF_TOKEN_SYMBOL, at, at + symbol_size(at));
}

bool pf_take_token(struct pf_tokens *tokens, const char *text)
{
    if (!pf_slice_is(tokens->text, text))
        return false;
    pf_next_token(tokens);
    return true;
}

void pf_expect_token(struct pf_tokens *tokens, const char *text)
{
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    if (!pf_take_token(tokens, text))
        pf_unexpected_token(tokens, quoted);
}
