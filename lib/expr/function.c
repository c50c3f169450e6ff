#include "expr/function.h"

#include <math.h>

#include "base/text.h"
#include "expr/arithmetic.h"

static struct pf_slice text_argument(const struct pf_function_call *call, size_t i)
{
    return pf_text_slice(call->arguments[i].text);
}

static struct pf_value scratch_text(const struct pf_function_call *call)
{
    return pf_text(pf_pool_text(call->pool, pf_buffer_slice(call->scratch)));
}

static struct pf_value matches(const struct pf_function_call *call)
{
    return pf_integer(pf_regex_matches(call->regex, text_argument(call, 0)));
}

static struct pf_value misses(const struct pf_function_call *call)
{
    return pf_integer(!pf_regex_matches(call->regex, text_argument(call, 0)));
}

static struct pf_value join(const struct pf_function_call *call)
{
    pf_append(call->scratch, text_argument(call, 0));
    pf_append(call->scratch, text_argument(call, 1));
    return scratch_text(call);
}

static struct pf_value replace(const struct pf_function_call *call)
{
    size_t count = strcmp(call->function->name, "sub") == 0 ? 1 : SIZE_MAX;
    pf_append_replaced(call->scratch, call->regex, text_argument(call, 2), text_argument(call, 1),
                       count);
    return scratch_text(call);
}

static struct pf_value length(const struct pf_function_call *call)
{
    return pf_integer(pf_character_count(text_argument(call, 0)));
}

static struct pf_value place_in(const struct pf_function_call *call)
{
    struct pf_slice text = text_argument(call, 0), part = text_argument(call, 1);
    const char *found = memmem(text.bytes, text.size, part.bytes, part.size);
    text.size = found ? (size_t)(found - text.bytes) : 0;
    return pf_integer(found ? pf_character_count(text) + 1 : 0);
}

static struct pf_value substring(const struct pf_function_call *call)
{
    struct pf_slice text = text_argument(call, 0);
    double first = round(pf_plain_real(call->arguments[1]));
    double count = call->arguments[2].type ? round(pf_plain_real(call->arguments[2])) : INFINITY;
    for (size_t i = 0, place = 0; i < text.size; i++) {
        place += (text.bytes[i] & 0xc0) != 0x80;
        if ((double)place >= first && (double)place < first + count)
            pf_append_byte(call->scratch, text.bytes[i]);
    }
    return scratch_text(call);
}

/* Gives the ASCII letters from `first` on the other case. */
static struct pf_value flip_case(const struct pf_function_call *call, char first)
{
    pf_append(call->scratch, text_argument(call, 0));
    char *bytes = call->scratch->bytes;
    for (size_t i = 0; i < call->scratch->size; i++)
        if (bytes[i] >= first && bytes[i] <= first + 'z' - 'a')
            bytes[i] ^= 'a' - 'A';
    return scratch_text(call);
}

static struct pf_value lower(const struct pf_function_call *call)
{
    return flip_case(call, 'A');
}

static struct pf_value upper(const struct pf_function_call *call)
{
    return flip_case(call, 'a');
}

static struct pf_value whole(const struct pf_function_call *call)
{
    return pf_whole_part(call->arguments[0]);
}

static struct pf_value magnitude(const struct pf_function_call *call)
{
    struct pf_value number = call->arguments[0];
    return pf_to_real(number) < 0 ? pf_calculate('-', pf_integer(0), number) : number;
}

static struct pf_value of_real(const struct pf_function_call *call)
{
    return pf_finite_real(call->function->of_real(pf_plain_real(call->arguments[0])));
}

const struct pf_function *pf_function_named(struct pf_slice name)
{
    static const struct pf_function functions[] = {
        {"~", "tp", matches, NULL},      {"!~", "tp", misses, NULL},
        {"", "tt", join, NULL},          {"sub", "ptt", replace, NULL},
        {"gsub", "ptt", replace, NULL},  {"length", "t", length, NULL},
        {"index", "tt", place_in, NULL}, {"substr", "tnN", substring, NULL},
        {"tolower", "t", lower, NULL},   {"toupper", "t", upper, NULL},
        {"int", "n", whole, NULL},       {"abs", "n", magnitude, NULL},
        {"sqrt", "n", of_real, sqrt},    {"exp", "n", of_real, exp},
        {"log", "n", of_real, log},      {"log2", "n", of_real, log2},
        {"log10", "n", of_real, log10},
    };
    for (size_t i = 0; i < PF_COUNT(functions); i++)
        if (pf_slice_is(name, functions[i].name))
            return &functions[i];
    return NULL;
}
