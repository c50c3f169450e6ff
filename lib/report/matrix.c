/* A matrix as data for the script, as a picture for print, and as a table of its heaviest pairs.
 * The data have three numbers for each cell that is not 0: its place, row after row, less that of
 * the cell before; its value; and the number of its colour. */
#include <math.h>

#include "draw/heatmap.h"
#include "draw/shading.h"
#include "formats/text/readable.h"
#include "matrix/matrix.h"
#include "report/html.h"
#include "report/sections.h"
#include "table/order.h"

enum { INCHES = 8, MOST_BINS = 1024, HEAVIEST_PAIRS = 20, LONGEST_HEADING = 100 };

static void append_side(struct pf_buffer *out, const char *key, const struct pf_side *side,
                        struct pf_binning bins)
{
    struct pf_buffer text = {0};
    pf_append_format(out, "\"%s\":{\"count\":%zu,\"binSize\":%zu,\"name\":", key, side->count,
                     bins.size);
    pf_append_data_text(out, pf_slice_of(side->name));
    pf_append_string(out, side->headings.places ? ",\"headings\":[" : ",\"headings\":null},");
    for (size_t bin = 0; side->headings.places && bin < bins.count; bin++) {
        text.size = 0;
        pf_append_heading(&text, side, bin * bins.size);
        pf_append_data_text(out, pf_text_start(pf_buffer_slice(&text), LONGEST_HEADING));
        pf_append_string(out, bin + 1 < bins.count ? "," : "]},");
    }
    free(text.bytes);
}

static void append_key(struct pf_buffer *out, const struct pf_shading *shading, bool of_times)
{
    struct pf_quantity quantity = {.unit = "", .is_time = of_times};
    double high = pow(10, shading->high);
    pf_append_string(out, "<p class=remark>");
    pf_append_quantity(out, &quantity, shading->diverges ? -high : pow(10, shading->low));
    pf_append_string(out, "<span class=key style=\"background:linear-gradient(to right");
    for (size_t i = 0; i <= PF_SHADES; i += PF_SHADES / 8)
        pf_append_format(out, ",#%06x", shading->shades[i]);
    pf_append_string(out, ")\"></span>");
    pf_append_quantity(out, &quantity, high);
    pf_append_string(out, "</p>\n");
}

static void append_data(struct pf_buffer *out, struct pf_bins *cells, size_t most_bins)
{
    struct pf_binning rows = pf_binning_of(&cells->rows, most_bins),
                      columns = pf_binning_of(&cells->columns, most_bins);
    double *sums = pf_bins_sum(cells, rows, columns);
    struct pf_shading shading;
    pf_shading_fit(&shading, sums, rows.count * columns.count, cells->facts.is_difference);
    pf_append_string(out, PF_DATA_START "{");
    append_side(out, "rows", &cells->rows, rows);
    append_side(out, "columns", &cells->columns, columns);
    pf_append_format(out,
                     "\"holdsTimes\":%s,\"valueName\":", cells->holds_times ? "true" : "false");
    pf_append_data_text(out, pf_slice_of(cells->value_name));
    pf_append_string(out, ",\"colours\":[");
    for (size_t i = 0; i <= PF_SHADES; i++)
        pf_append_format(out, "\"#%06x\"%s", shading.shades[i],
                         i < PF_SHADES ? "," : "],\"cells\":[");
    for (size_t place = 0, last = 0;
         place < rows.count * columns.count && out->size <= PF_CELLS_BYTES; place++) {
        if (fabs(sums[place]) > 0) {
            pf_append_format(out, "%zu,%.15g,%zu,", place - last,
                             fmax(fmin(sums[place], 1e308), -1e308),
                             pf_shade_number(&shading, sums[place]));
            last = place;
        }
    }
    pf_end_data_list(out, ']');
    pf_append_string(out, "}" PF_DATA_END);
    if (!shading.is_empty)
        append_key(out, &shading, cells->holds_times);
    if (rows.size > 1 || columns.size > 1)
        pf_append_format(out,
                         "<p class=remark>Each cell is the sum of %zu × %zu pairs, as the page has "
                         "no room for all.</p>\n",
                         rows.size, columns.size);
    free(sums);
}

static void paint(void *cells, const struct pf_picture *picture, struct pf_buffer *out)
{
    pf_heatmap_draw(cells, picture, 0, out);
}

static void append_figure(struct pf_buffer *out, struct pf_bins *cells)
{
    struct pf_buffer data = {0};
    size_t most_bins = MOST_BINS;
    do {
        data.size = 0;
        append_data(&data, cells, most_bins);
        most_bins /= 2;
    } while (data.size > PF_CELLS_BYTES);
    pf_append_string(out, "<figure class=matrix>\n");
    pf_append_html_image(out, paint, cells, INCHES, "alt=\"The matrix as a heat map\"",
                         PF_PICTURE_BYTES);
    pf_append_format(out, "%s</figure>\n<h3>The heaviest pairs</h3>\n", pf_buffer_string(&data));
    free(data.bytes);
}

struct pairs {
    struct pf_consumer input, *ordering;
    double sum, count;
    struct pf_buffer src, dst; /* of the heaviest */
    double heaviest;
};

static void add_pair(struct pf_consumer *input, const struct pf_record *cell)
{
    struct pairs *pairs = (struct pairs *)input;
    double value = pf_figure(cell, "value");
    pairs->sum += value;
    if (!pairs->count++ || value > pairs->heaviest) {
        pairs->heaviest = value;
        pairs->src.size = pairs->dst.size = 0;
        pf_append_readable(&pairs->src, pf_cell_of(cell).src);
        pf_append_readable(&pairs->dst, pf_cell_of(cell).dst);
    }
    pf_put(pairs->ordering, cell);
}

static void add_section(struct pf_report *report, struct pf_bins *cells)
{
    struct pf_buffer *out = &report->page.sections[PF_SECTION_MATRIX];
    if (!cells->rows.count)
        return;
    if (!report->is_text)
        append_figure(out, cells);
    struct pf_html_table table =
        pf_report_table(report, PF_TABLE_BYTES,
                        "src: The row: the rank or node that sends\n"
                        "dst: The column: the one that receives\n"
                        "value: The sum for the pair; of messages, their bytes\n"
                        "coarsened_by: The ranks in a node\n",
                        NULL, NULL);
    struct pf_order order = {.top = HEAVIEST_PAIRS};
    pf_order_add(&order, pf_slice_of("value"), true);
    struct pairs pairs = {{.put = add_pair},
                          .ordering = pf_ordering_open(&order, report->spill, &table.input)};
    pf_backlog_replay(&cells->cells, &pairs.input);
    pf_close(pairs.ordering);
    pf_order_release(&order);
    pf_html_table_finish(&table, "pf-sort -k -value", out);

    if (cells->facts.size && !cells->facts.is_difference && pairs.count > 1 && pairs.heaviest > 0 &&
        pairs.heaviest <= pairs.sum) {
        pf_verdict_add(&report->findings, PF_SECTION_MATRIX, "pf-matrix | pf-sort -k -value");
        pf_say(&report->findings,
               "There is traffic between {} of {}. The heaviest, from {} {} to {}, has {} of it, "
               "where an even share would be {}.",
               PF_SAY_COUNT(pairs.count, "pair"),
               PF_SAY_TEXT(cells->facts.ranks_per_node ? "nodes" : "ranks"),
               PF_SAY_TEXT(cells->facts.ranks_per_node ? "node" : "rank"),
               PF_SAY_TEXT(pf_buffer_string(&pairs.src)), PF_SAY_TEXT(pf_buffer_string(&pairs.dst)),
               PF_SAY_SHARE(pairs.heaviest, pairs.sum), PF_SAY_SHARE(1, pairs.count));
    }
    free(pairs.src.bytes);
    free(pairs.dst.bytes);
}

void pf_report_matrix(struct pf_report *report, struct pf_bins *cells)
{
    if (!cells && report->has_messages) {
        cells = pf_bins_new(report->spill);
        pf_report_feed(report, pf_matrix_open(&(struct pf_matrix_options){.spill = report->spill},
                                              &cells->input));
        pf_close(&cells->input);
    }
    if (cells) {
        add_section(report, cells);
        pf_bins_free(cells);
    }
}
