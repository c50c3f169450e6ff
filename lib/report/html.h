/* The pieces of a report. Each keeps within the bytes that it is allowed. */
#pragma once

#include "draw/canvas.h"
#include "record/record.h"

/* Takes rows that all have the same fields, and keeps as many as fit, as markup. */
struct pf_html_table {
    struct pf_consumer input; /* it has no `close` */
    size_t budget;
    size_t most_rows;
    size_t shown;
    size_t problems; /* rows, shown or not, whose `problem` is not empty */
    bool is_cut;
    struct pf_buffer markup;
};

struct pf_html_table pf_html_table(size_t budget, size_t most_rows);

/* Appends the table, if it has rows, and releases it. If it was cut, a remark names `command` as
 * the way to all of it. */
void pf_html_table_finish(struct pf_html_table *table, const char *command, struct pf_buffer *out);

enum { PF_REPORT_INCHES = 12, PF_REPORT_DPI = 150 };

/* Appends a PNG of the picture to `out`. */
typedef void pf_painter(void *subject, const struct pf_picture *picture, struct pf_buffer *out);

/* Appends an image, at the finest resolution that fits `budget`, else at the coarsest that can
 * still be read. */
void pf_append_html_image(struct pf_buffer *out, pf_painter *paint, void *subject, double inches,
                          const char *description, size_t budget);
