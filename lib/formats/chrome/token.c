#include "formats/chrome/token.h"

static const char *after_digits(const char *at)
{
    while (pf_is_digit(*at))
        at++;
    return at;
}

uint32_t pf_number_size(const char *start)
{
    const char *at = start + (*start == '-');
    if (!pf_is_digit(*at))
        return 0;
    at = *at == '0' ? at + 1 : after_digits(at);
    if (*at == '.' && pf_is_digit(at[1]))
        at = after_digits(at + 1);
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        at = pf_is_digit(*exponent) ? after_digits(exponent) : at;
    }
    return (uint32_t)(at - start);
}

unsigned pf_quoted_whole(const struct pf_token *token)
{
    struct pf_token unquoted = pf_number_token(token->bytes);
    return unquoted.size == token->size ? unquoted.whole : 0;
}
