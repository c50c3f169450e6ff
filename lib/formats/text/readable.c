#include "formats/text/readable.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

struct pf_slice pf_text_start(struct pf_slice text, size_t size)
{
    if (size >= text.size)
        return text;
    while (size && (text.bytes[size] & 0xc0) == 0x80)
        size--;
    return (struct pf_slice){text.bytes, size};
}

struct pf_slice pf_text_end(struct pf_slice text, size_t size)
{
    size_t start = text.size - PF_MIN(size, text.size);
    while (start < text.size && (text.bytes[start] & 0xc0) == 0x80)
        start++;
    return pf_slice_from(text, start);
}

/* Turns U+FDD0 to U+FDEF, and the last two code points of each plane, into question marks. */
static void replace_noncharacters(unsigned char *at, size_t left)
{
    for (; left >= 3; left--, at++) {
        bool in_block = at[0] == 0xef && at[1] == 0xb7 && at[2] >= 0x90 && at[2] <= 0xaf;
        bool ends_first_plane = at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe;
        bool ends_later_plane =
            left >= 4 && at[0] >= 0xf0 && (at[1] & 0xf) == 0xf && at[2] == 0xbf && at[3] >= 0xbe;
        if (in_block || ends_first_plane || ends_later_plane)
            memset(at, '?', ends_later_plane ? 4 : 3);
    }
}

void pf_append_label(struct pf_buffer *buffer, struct pf_slice text)
{
    struct pf_buffer valid = {0};
    struct pf_slice start = pf_text_start(text, PF_LABEL_LIMIT);
    pf_append_utf8(&valid, start);
    replace_noncharacters((unsigned char *)valid.bytes, valid.size);
    pf_append_printable(buffer, pf_buffer_slice(&valid));
    if (start.size < text.size)
        pf_append_string(buffer, PF_ELLIPSIS);
    free(valid.bytes);
}

void pf_append_markup(struct pf_buffer *buffer, struct pf_slice text)
{
    struct pf_buffer label = {0};
    pf_append_label(&label, text);
    for (size_t i = 0; i < label.size; i++) {
        if (strchr("<>&\"'", label.bytes[i]))
            pf_append_format(buffer, "&#%d;", label.bytes[i]);
        else
            pf_append_byte(buffer, label.bytes[i]);
    }
    free(label.bytes);
}

const char *pf_unit_of_field(struct pf_slice name)
{
    return pf_slice_ends(name, "bytes") || pf_slice_ends(name, "Bytes") ? "B"
           : pf_slice_ends(name, "bandwidth")                           ? "B/s"
                                                                        : NULL;
}

const char *pf_unit_prefix(int power)
{
    return (const char *[PF_PREFIXES]){"", "k", "M", "G", "T", "P", "E"}[power];
}

void pf_append_with_unit(struct pf_buffer *buffer, double number, const char *unit)
{
    int power = 0;
    for (; fabs(number) >= 999.5 && power + 1 < PF_PREFIXES; power++)
        number /= 1000;
    pf_append_format(buffer, "%.3g %s%s", number, pf_unit_prefix(power), unit);
}

void pf_append_readable(struct pf_buffer *buffer, struct pf_value value)
{
    if (value.type == PF_TIME)
        pf_append_duration(buffer, value.integer);
    else if (value.type == PF_REAL)
        pf_append_format(buffer, "%.6g", value.real);
    else
        pf_append_value(buffer, value);
}
