#include "formats/chrome/nested.h"

#include "formats/chrome/skip.h"

enum { SIZE_LIMIT = 16 * 1024 };

void pf_nested_values_forget(struct pf_nested_values *values)
{
    pf_dict_clear(&values->spellings);
    pf_dict_clear(&values->patterns);
    values->tokens.count = 0;
}

/* Cuts each run of digits to a 1; or to 0 or 00 if it starts with a 0, as JSON allows only the
 * first. Empty if the value has an escape, in which the count of digits matters. */
static struct pf_slice pattern_of(struct pf_buffer *pattern, struct pf_slice value)
{
    char *to = pf_buffer_room(pattern, value.size);
    unsigned digits = 0, kept = 0;
    for (size_t i = 0; i < value.size; i++) {
        char byte = value.bytes[i];
        digits = pf_is_digit(byte) ? digits + 1 : 0;
        kept = digits == 1 ? 1 + (byte == '0') : kept;
        *to = (char)(digits ? '2' - (int)kept : byte);
        to += digits <= kept;
    }
    bool has_escape = memchr(value.bytes, '\\', value.size);
    return (struct pf_slice){pattern->bytes, has_escape ? 0 : (size_t)(to - pattern->bytes)};
}

static bool read_new(struct pf_nested_values *values, struct pf_json *json, struct pf_slice value,
                     struct pf_token *token)
{
    struct pf_slice pattern = pattern_of(&values->pattern, value);
    if (*value.bytes != '"' && pf_dict_find(&values->patterns, pattern)) {
        *token = pf_json_token(json, value);
        return true;
    }
    if (!pf_json_value(json, pf_arena_copy(json->arena, value), token))
        return false;
    pf_dict_intern(&values->patterns, pattern);
    return true;
}

const char *pf_read_nested(struct pf_nested_values *values, struct pf_json *json,
                           struct pf_slice text, struct pf_token *token)
{
    const char *end = pf_skip(&(struct pf_skipper){0},
                              (struct pf_slice){text.bytes, PF_MIN(text.size, SIZE_LIMIT)});
    if (!end)
        return NULL;
    struct pf_slice value = {text.bytes, (size_t)(end - text.bytes)};
    uint32_t id = pf_dict_find(&values->spellings, value);
    if (PF_LIKELY(id)) {
        *token = values->tokens.items[id - 1];
        return end;
    }
    if (!read_new(values, json, value, token))
        return NULL;
    pf_dict_intern(&values->spellings, value);
    PF_PUSH(values->tokens) = *token;
    return end;
}
