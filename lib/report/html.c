#include "report/html.h"

#include <math.h>

#include "formats/text/readable.h"

enum { COARSEST_DPI = 40 };

/* The place of the field that comes `nth`. A problem comes first, where it is seen. */
static size_t field_at(const struct pf_record *row, size_t nth)
{
    size_t count = row->schema->count;
    return pf_text_is(row->schema->names[count - 1], "problem") ? (nth + count - 1) % count : nth;
}

static void append_head(struct pf_buffer *out, const struct pf_record *row)
{
    pf_append_string(out, "<thead><tr>");
    for (size_t i = 0; i < row->schema->count; i++) {
        size_t field = field_at(row, i);
        pf_append_format(out, "<th%s><button>",
                         row->values[field].type >= PF_TEXT ? " class=text" : "");
        pf_append_markup(out, pf_text_slice(row->schema->names[field]));
        pf_append_string(out, "</button>");
    }
    pf_append_string(out, "\n<tbody>");
}

/* A time keeps its exact value, to sort by. A name gets the colour that it has in pictures. */
static void append_cell(struct pf_buffer *out, const struct pf_text *column, struct pf_value value)
{
    struct pf_buffer scratch = {0};
    if (value.type == PF_TEXT && pf_text_is(column, "name"))
        pf_append_format(out, "<td class=text><i style=\"background:#%06x\"></i>",
                         pf_colour_of_name(value.text));
    else if (value.type == PF_TIME)
        pf_append_format(out, "<td title=\"%.*s µs\">", PF_SHOW(pf_value_slice(value, &scratch)));
    else
        pf_append_string(out, value.type >= PF_TEXT ? "<td class=text>" : "<td>");
    scratch.size = 0;
    if (pf_text_is(column, "ts"))
        pf_append_value(&scratch, value);
    else
        pf_append_readable(&scratch, value);
    pf_append_markup(out, pf_buffer_slice(&scratch));
    free(scratch.bytes);
}

static void take_row(struct pf_consumer *input, const struct pf_record *row)
{
    struct pf_html_table *table = (struct pf_html_table *)input;
    struct pf_buffer *out = &table->markup;
    if (row->kind != PF_ROW)
        return;
    struct pf_value problem = pf_record_get(row, "problem");
    bool has_problem = problem.type == PF_TEXT && problem.text->size;
    table->problems += has_problem;
    table->is_cut |= table->shown == table->most_rows;
    if (table->is_cut)
        return;

    size_t before = out->size;
    if (!table->shown)
        append_head(out, row);
    pf_append_string(out, has_problem ? "\n<tr class=problem>" : "\n<tr>");
    for (size_t i = 0; i < row->schema->count; i++)
        append_cell(out, row->schema->names[field_at(row, i)], row->values[field_at(row, i)]);
    table->is_cut = out->size > table->budget;
    if (table->is_cut)
        out->size = before;
    else
        table->shown++;
}

struct pf_html_table pf_html_table(size_t budget, size_t most_rows)
{
    return (struct pf_html_table){{.put = take_row}, budget, .most_rows = most_rows};
}

void pf_html_table_finish(struct pf_html_table *table, const char *command, struct pf_buffer *out)
{
    if (table->shown) {
        pf_append_string(out, "<div class=table><table>");
        pf_append(out, pf_buffer_slice(&table->markup));
        pf_append_string(out, "\n</table></div>\n");
    }
    if (table->is_cut)
        pf_append_format(out,
                         "<p class=remark>Only the first %zu rows fit; <code>%s</code> prints "
                         "them all.</p>\n",
                         table->shown, command);
    free(table->markup.bytes);
    table->markup = (struct pf_buffer){0};
}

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
                          const char *description, size_t budget)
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
    pf_append_format(out, "<img alt=\"%s\" width=%.0f src=\"data:image/png;base64,", description,
                     inches * PF_DOTS_PER_INCH);
    append_base64(out, pf_buffer_slice(&png));
    pf_append_string(out, "\">\n");
    free(png.bytes);
}
