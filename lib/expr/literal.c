#include "expr/literal.h"

#include <ctype.h>

const char *pf_word_end(const char *at, bool with_dots)
{
    while (isalnum((unsigned char)*at) || *at == '_' || *at & 0x80 || (with_dots && *at == '.'))
        at++;
    return at;
}

const char *pf_bracket_end(const char *at)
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
            at = pf_bracket_end(at);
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
