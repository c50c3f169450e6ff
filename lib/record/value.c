#include "record/value.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

bool pf_parse_number(struct pf_slice text, struct pf_value *number)
{
    struct pf_decimal decimal;
    if (!pf_parse_decimal(text, &decimal))
        return false;
    /* Past 64 bits, sums of integers could overflow. */
    if (decimal.is_integer && decimal.digits <= UINT64_MAX && decimal.digits >= INT64_MIN) {
        *number = pf_integer(decimal.digits);
        return true;
    }
    *number = pf_real(pf_decimal_real(decimal, text));
    return isfinite(number->real);
}

bool pf_to_number(struct pf_value value, struct pf_value *number)
{
    *number = value;
    return value.type == PF_TEXT ? pf_parse_number(pf_text_slice(value.text), number)
                                 : pf_is_number(value);
}

void pf_append_value(struct pf_buffer *buffer, struct pf_value value)
{
    switch (value.type) {
    case PF_NONE:
        break;
    case PF_INTEGER:
        pf_append_integer(buffer, value.integer);
        break;
    case PF_TIME:
        pf_append_microseconds(buffer, value.integer);
        break;
    case PF_REAL:
        pf_append_real(buffer, value.real);
        break;
    case PF_TEXT:
    case PF_JSON:
        pf_append(buffer, pf_text_slice(value.text));
        break;
    case PF_PATH:
        pf_append_path(buffer, value.path);
        break;
    }
}

struct pf_slice pf_value_slice(struct pf_value value, struct pf_buffer *scratch)
{
    if (pf_is_text(value))
        return pf_text_slice(value.text);
    scratch->size = 0;
    pf_append_value(scratch, value);
    return pf_buffer_slice(scratch);
}

void pf_append_json_value(struct pf_buffer *buffer, struct pf_value value)
{
    if (value.type == PF_NONE || (value.type == PF_REAL && !isfinite(value.real))) {
        pf_append_string(buffer, "null");
    } else if (value.type == PF_TEXT || value.type == PF_PATH) {
        struct pf_buffer scratch = {0};
        pf_append_json(buffer, pf_value_slice(value, &scratch));
        free(scratch.bytes);
    } else {
        pf_append_value(buffer, value);
    }
}
