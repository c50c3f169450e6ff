/* Pictures and data in a page. */
#pragma once

#include "draw/canvas.h"
#include "record/pool.h"

enum { PF_REPORT_INCHES = 12, PF_REPORT_DPI = 100 };

/* Appends a PNG of the picture to `out`. */
typedef void pf_painter(void *subject, const struct pf_picture *picture, struct pf_buffer *out);

/* Appends an image, at the finest resolution that fits `budget`, else at the coarsest that can
 * still be read. `attributes` are markup. */
void pf_append_html_image(struct pf_buffer *out, pf_painter *paint, void *subject, double inches,
                          const char *attributes, size_t budget);

/* These surround the JSON that the page's script reads. */
#define PF_DATA_START "<script type=application/json>"
#define PF_DATA_END "</script>\n"

/* A label as a JSON string that cannot end the element which holds it. */
void pf_append_data_text(struct pf_buffer *out, struct pf_slice text);

/* Seven bits a byte, the lowest first, as the script's numbersIn() reads them. */
static inline void pf_append_data_number(struct pf_buffer *bytes, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        pf_append_byte(bytes, (char)(number | 0x80));
    pf_append_byte(bytes, (char)number);
}

/* Bytes as a JSON string in base 64. */
void pf_append_data_bytes(struct pf_buffer *out, struct pf_slice bytes);

static inline size_t pf_base64_size(size_t size)
{
    return (size + 2) / 3 * 4;
}

/* Ends a JSON array or object, in place of any comma after its last item. */
void pf_end_data_list(struct pf_buffer *out, char bracket);
