#include "expr/lexer.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"

const char *pf_word_end(const char *at, bool with_dots)
{
    while (isalnum((unsigned char)*at) || *at == '_' || *at & 0x80 || (with_dots && *at == '.'))
        at++;
    return at;
}

/* What follows the [bracket expression] that opens at `at`; NULL if it never closes. */
static const char *bracket_end(const char *at)
{
    at += 1 + (at[1] == '^');
    at += *at == ']';
    for (; *at && *at != ']'; at++) {
        const char *class_end = at[0] == '[' && at[1] == ':' ? pf_word_end(at + 2, false) : NULL;
        if (class_end && class_end[0] == ':' && class_end[1] == ']')
            at = class_end + 1;
        else if (at[0] == '\\' && at[1])
            at++;
    }
    return *at ? at + 1 : NULL;
}

const char *pf_literal_end(const char *at)
{
    char quote = *at++;
    while (at && *at && *at != quote) {
        if (quote == '/' && *at == '[')
            at = bracket_end(at);
        else
            at += 1 + (at[0] == '\\' && at[1]);
    }
    return at && *at ? at + 1 : NULL;
}

void pf_append_unquoted(struct pf_buffer *buffer, struct pf_slice literal)
{
    static const char escapes[] = "tnr\\\"'/", meanings[] = "\t\n\r\\\"'/";
    for (size_t i = 1; i + 1 < literal.size; i++) {
        const char *escape =
            literal.bytes[i] == '\\' ? strchr(escapes, literal.bytes[i + 1]) : NULL;
        i += escape != NULL;
        pf_append_byte(buffer, *(escape ? &meanings[escape - escapes] : &literal.bytes[i]));
    }
}

void pf_syntax_error(const struct pf_lexer *lexer, const char *at, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    struct pf_slice before = pf_slice_between(lexer->source, at);
    pf_misuse("syntax error at column %zu of '%.*s': %s", pf_character_count(before) + 1,
              PF_SHOW(pf_slice_of(lexer->source)), cause);
}

void pf_unexpected_token(const struct pf_lexer *lexer, const char *wanted)
{
    static const char *const mistakes[][2] = {{"=", "=="},   {"&", "&&"},  {"|", "||"}, {"=~", "~"},
                                              {"and", "&&"}, {"or", "||"}, {"not", "!"}};
    const char *at = lexer->text.bytes;
    for (size_t i = 0; i < PF_COUNT(mistakes); i++)
        if (pf_slice_is(lexer->text, mistakes[i][0]))
            pf_syntax_error(lexer, at, "write %s for '%s'", mistakes[i][1], mistakes[i][0]);
    if (lexer->kind == PF_LEX_END)
        pf_syntax_error(lexer, at, "expected %s, but the expression ends", wanted);
    pf_syntax_error(lexer, at, "expected %s, not '%.*s'", wanted, PF_SHOW(lexer->text));
}

static void set_token(struct pf_lexer *lexer, enum pf_lexeme kind, const char *at, const char *end)
{
    lexer->kind = kind;
    lexer->text = pf_slice_between(at, end);
}

static struct pf_slice word_at(const char *at)
{
    return pf_slice_between(at, pf_word_end(at, true));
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

static void scan_number(struct pf_lexer *lexer, const char *at)
{
    const char *end = number_end(at);
    if (*end == ' ' && pf_time_unit(word_at(end + 1)))
        end++;
    set_token(lexer, PF_LEX_CONSTANT, at, pf_word_end(end, true));
    if (!read_number(lexer->text, &lexer->constant))
        pf_syntax_error(lexer, at,
                        "'%.*s' is no number that fits; the units are ns, us, ms, s, min and h, "
                        "and KiB, MiB and GiB",
                        PF_SHOW(lexer->text));
}

static void scan_literal(struct pf_lexer *lexer, const char *at)
{
    const char *end = pf_literal_end(at);
    if (!end)
        pf_syntax_error(lexer, at, "this %s never closes",
                        *at == '/' ? "regular expression" : "string");
    set_token(lexer, PF_LEX_CONSTANT, at, end);
}

void pf_lexer_read_regex(struct pf_lexer *lexer)
{
    scan_literal(lexer, lexer->text.bytes);
    struct pf_slice inside = {lexer->text.bytes + 1, lexer->text.size - 2};
    lexer->constant = pf_text(pf_pool_text(lexer->pool, inside));
}

static void scan_string(struct pf_lexer *lexer, const char *at)
{
    struct pf_buffer string = {0};
    scan_literal(lexer, at);
    pf_append_unquoted(&string, lexer->text);
    lexer->constant = pf_text(pf_pool_text(lexer->pool, pf_buffer_slice(&string)));
    free(string.bytes);
}

void pf_lexer_next(struct pf_lexer *lexer)
{
    const char *at = lexer->text.bytes + lexer->text.size;
    at += strspn(at, " \t\r\n");
    struct pf_slice word = word_at(at);
    bool is_reserved = pf_slice_is(word, "in") || pf_slice_is(word, "and") ||
                       pf_slice_is(word, "or") || pf_slice_is(word, "not");
    if (!*at)
        set_token(lexer, PF_LEX_END, at, at);
    else if (pf_is_digit(*at) || *at == '.')
        scan_number(lexer, at);
    else if (*at == '"' || *at == '\'')
        scan_string(lexer, at);
    else if (word.size)
        set_token(lexer, is_reserved ? PF_LEX_SYMBOL : PF_LEX_WORD, at, at + word.size);
    else
        set_token(lexer, PF_LEX_SYMBOL, at,
                  at + 1 + pf_is_listed((struct pf_slice){at, 2}, "== != <= >= && || !~ =~", ' '));
}

bool pf_lexer_take(struct pf_lexer *lexer, const char *text)
{
    if (!pf_slice_is(lexer->text, text))
        return false;
    pf_lexer_next(lexer);
    return true;
}

void pf_lexer_expect(struct pf_lexer *lexer, const char *text)
{
    char quoted[16];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    if (!pf_lexer_take(lexer, text))
        pf_unexpected_token(lexer, quoted);
}
