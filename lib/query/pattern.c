#include "query/pattern.h"

#include "base/number.h"
#include "model/atom.h"
#include "query/extent.h"
#include "query/literal.h"

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* The character that awk means by a backslash and `letter`. */
static char unescaped(char letter)
{
    return (char)(letter == 't' ? '\t' : letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter);
}

/* In POSIX a backslash escapes nothing here. A collating symbol, [.x.], can stand anywhere. */
static void append_bracket(struct pf_buffer *posix, const char *at, const char *end)
{
    for (; at < end; at++) {
        if (*at != '\\')
            pf_append_byte(posix, *at);
        else if (*++at == 'd' || *at == 's' || *at == 'w')
            pf_append_string(posix, *at == 'd' ? "0-9" : *at == 's' ? "[:space:]" : "_[:alnum:]");
        else if (is_one_of(*at, "[]^-"))
            pf_append_format(posix, "[.%c.]", *at);
        else
            pf_append_byte(posix, unescaped(*at));
    }
}

static void append_escape(struct pf_buffer *posix, char letter)
{
    if (letter == 'd' || letter == 'D')
        pf_append_string(posix, letter == 'd' ? "[0-9]" : "[^0-9]");
    else if (is_one_of(letter, "tnr/\"'"))
        pf_append_byte(posix, unescaped(letter));
    else
        pf_append_format(posix, "\\%c", letter);
}

static const char *translate(struct pf_buffer *posix, const char *at)
{
    struct pf_extent extent = {0};
    for (const char *end; *at; at = end) {
        const char *problem = pf_extend(&extent, at);
        if (problem)
            return problem;
        if (*at == '[' && (end = pf_bracket_end(at))) {
            append_bracket(posix, at, end);
        } else if (*at == '\\' && at[1]) {
            if (pf_is_digit(at[1]))
                return "awk has no back-references";
            append_escape(posix, at[1]);
            end = at + 2;
        } else {
            end = at + 1 + (*at == '{' ? strspn(at + 1, "0123456789,") : 0);
            end += *at == '{' && *end == '}';
            pf_append(posix, (struct pf_slice){at, (size_t)(end - at)});
        }
    }
    return NULL;
}

const char *pf_pattern_compile(regex_t *pattern, const char *source)
{
    static char message[128];
    struct pf_buffer posix = {0};
    const char *problem = translate(&posix, source);
    int code = problem ? 0 : regcomp(pattern, pf_buffer_string(&posix), REG_EXTENDED);
    free(posix.bytes);
    if (code)
        regerror(code, pattern, message, sizeof message);
    return code ? message : problem;
}

/* By offsets, as a text may hold a zero byte. */
static bool find(const regex_t *pattern, struct pf_slice text, size_t from, regmatch_t *match,
                 size_t match_count)
{
    *match = (regmatch_t){(regoff_t)from, (regoff_t)text.size};
    return regexec(pattern, text.bytes, match_count, match, REG_STARTEND) == 0;
}

bool pf_pattern_matches(const regex_t *pattern, struct pf_slice text)
{
    regmatch_t range;
    return find(pattern, text, 0, &range, 0);
}

static void append_replacement(struct pf_buffer *buffer, struct pf_slice replacement,
                               struct pf_slice matched)
{
    for (size_t i = 0; i < replacement.size && buffer->size <= PF_TEXT_LIMIT; i++) {
        if (replacement.bytes[i] == '&') {
            pf_append(buffer, matched);
            continue;
        }
        i += pf_slice_starts(pf_slice_from(replacement, i), "\\&");
        pf_append_byte(buffer, replacement.bytes[i]);
    }
}

void pf_append_replaced(struct pf_buffer *buffer, const regex_t *pattern, struct pf_slice text,
                        struct pf_slice replacement, size_t count)
{
    size_t copied = 0, from = 0;
    bool has_matched = false;
    for (regmatch_t match; count && from <= text.size && find(pattern, text, from, &match, 1);) {
        size_t start = (size_t)match.rm_so, end = (size_t)match.rm_eo;
        /* An empty match does not count right after another match. */
        if (end > start || !has_matched || start > copied) {
            pf_append(buffer, (struct pf_slice){text.bytes + copied, start - copied});
            append_replacement(buffer, replacement,
                               (struct pf_slice){text.bytes + start, end - start});
            copied = end;
            has_matched = true;
            count--;
        }
        if (buffer->size > PF_TEXT_LIMIT)
            break;
        from = end + (end == start);
        while (from < text.size && (text.bytes[from] & 0xc0) == 0x80)
            from++;
    }
    pf_append(buffer, pf_slice_from(text, copied));
}
