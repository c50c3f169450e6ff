#include "report/html.h"

#include <math.h>

#include "base/text.h"
#include "formats/text/readable.h"

enum { COARSEST_DPI = 40 };

static void append_base64(struct pf_buffer *out, struct pf_slice bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = PF_MIN(bytes.size - at, 3);
        unsigned char three[3] = {0};
        memcpy(three, bytes.bytes + at, count);
        unsigned bits = (unsigned)(three[0] << 16 | three[1] << 8 | three[2]);
        for (size_t i = 0; i <= count; i++)
            pf_append_byte(out, digits[bits >> (18 - 6 * i) & 63]);
        pf_append_repeated(out, '=', 3 - count);
    }
}

void pf_append_html_image(struct pf_buffer *out, pf_painter *paint, void *subject, double inches,
                          const char *attributes, size_t budget)
{
    struct pf_picture picture = {.format = PF_PNG, .width = inches, .dpi = PF_REPORT_DPI};
    struct pf_buffer png = {0};
    for (;;) {
        png.size = 0;
        paint(subject, &picture, &png);
        double excess = (double)png.size * 4 / 3 / (double)budget;
        if (excess <= 1 || picture.dpi == COARSEST_DPI)
            break;
        picture.dpi = fmax(floor(0.9 * picture.dpi / sqrt(excess)), COARSEST_DPI);
    }
    pf_append_format(out, "<img %s width=%.0f src=\"data:image/png;base64,", attributes,
                     inches * PF_DOTS_PER_INCH);
    append_base64(out, pf_buffer_slice(&png));
    pf_append_string(out, "\">\n");
    free(png.bytes);
}

void pf_append_data_text(struct pf_buffer *out, struct pf_slice text)
{
    struct pf_buffer label = {0}, json = {0};
    pf_append_label(&label, text);
    pf_append_json(&json, pf_buffer_slice(&label));
    for (size_t i = 0; i < json.size; i++) {
        if (json.bytes[i] == '<')
            pf_append_string(out, "\\u003c");
        else
            pf_append_byte(out, json.bytes[i]);
    }
    free(label.bytes);
    free(json.bytes);
}

void pf_append_data_bytes(struct pf_buffer *out, struct pf_slice bytes)
{
    pf_append_byte(out, '"');
    append_base64(out, bytes);
    pf_append_byte(out, '"');
}

void pf_end_data_list(struct pf_buffer *out, char bracket)
{
    out->size -= pf_slice_ends(pf_buffer_slice(out), ",");
    pf_append_byte(out, bracket);
}
