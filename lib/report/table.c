#include "report/table.h"

#include <time.h>

#include "base/text.h"
#include "base/units.h"
#include "draw/colour.h"
#include "formats/text/readable.h"

enum { SHORT_TABLE = 20 }; /* rows that need no scrolling */
enum { SHORT_TEXT = 20 };  /* bytes that fit any screen */

static void add_column(struct pf_html_table *table, size_t place)
{
    for (size_t i = 0; i < table->order.count; i++)
        if (table->order.items[i] == place)
            return;
    PF_PUSH(table->order) = place;
}

/* What names a row comes first. A file does so only where it is the subject, as it is long. */
static void order_columns(struct pf_html_table *table, const struct pf_schema *schema)
{
    static const char *const keys[] = {"name",   "operator",  "annotation", "rank",      "src",
                                       "dst",    "waits_for", "cause",      "processor", "on",
                                       "device", "class",     "problem"};
    for (size_t i = 0; i < PF_COUNT(keys); i++) {
        ptrdiff_t place = pf_schema_find(schema, pf_slice_of(keys[i]));
        if (place >= 0)
            add_column(table, (size_t)place);
    }
    bool repeats_processor = pf_schema_find(schema, pf_slice_of("processor")) >= 0;
    for (size_t place = 0; place < schema->count; place++)
        if (!pf_is_hidden(pf_text_slice(schema->names[place])))
            add_column(table, place);
    size_t kept = 0;
    for (size_t i = 0; i < table->order.count; i++)
        if (!repeats_processor || !pf_text_is(schema->names[table->order.items[i]], PF_DEVICE))
            table->order.items[kept++] = table->order.items[i];
    table->order.count = kept;
}

static struct pf_slice meaning_of(const char *glossary, const struct pf_text *column)
{
    struct pf_slice rest = pf_slice_of(glossary), line;
    while (pf_slice_split(&rest, '\n', &line))
        if (pf_slice_take(&line, column->bytes) && pf_slice_take(&line, ": "))
            return line;
    return pf_slice_of("");
}

static void append_head(struct pf_html_table *table, const struct pf_record *row)
{
    struct pf_buffer *out = &table->markup, name = {0};
    pf_append_string(out, "<thead><tr>");
    for (size_t i = 0; i < table->order.count; i++) {
        size_t place = table->order.items[i];
        struct pf_slice meaning = meaning_of(table->glossary, row->schema->names[place]);
        name.size = 0;
        pf_append_markup(&name, pf_text_slice(row->schema->names[place]));
        pf_append_format(out, "<th%s title=\"%.*s\"><button>%s</button>",
                         row->values[place].type >= PF_TEXT ? " class=text" : "", PF_SHOW(meaning),
                         pf_buffer_string(&name));
        pf_append_format(&table->meanings, "<dt>%s<dd>%.*s\n", pf_buffer_string(&name),
                         PF_SHOW(meaning));
    }
    pf_append_string(out, "\n<tbody>");
    free(name.bytes);
}

void pf_append_percent(struct pf_buffer *out, double share)
{
    if (share > 0 && share < 0.0005)
        pf_append_string(out, "<0.1%");
    else
        pf_append_format(out, "%.1f%%", 100 * share);
}

/* A clock that has run for over twenty years counts from 1970. */
static void append_moment(struct pf_buffer *out, struct pf_value ts)
{
    time_t seconds = (time_t)(ts.integer / PF_SECOND);
    struct tm date;
    if (seconds < 20 * 365 * 86400 || !gmtime_r(&seconds, &date)) {
        pf_append_readable(out, ts);
        return;
    }
    out->size += strftime(pf_buffer_room(out, 32), 32, "%F %T", &date);
    pf_append_format(out, ".%03d", (int)(ts.integer % PF_SECOND / PF_MILLISECOND));
}

static void append_number(struct pf_buffer *out, struct pf_slice column, struct pf_value number)
{
    const char *unit = pf_unit_of_field(column);
    if (number.type == PF_TIME && pf_slice_is(column, "ts"))
        append_moment(out, number);
    else if (number.type == PF_REAL && pf_is_listed(column, "share idle", ' '))
        pf_append_percent(out, number.real);
    else if (unit)
        pf_append_with_unit(out, pf_to_real(number), unit);
    else
        pf_append_readable(out, number);
}

/* A number that is rounded keeps its exact value, to sort by. A name gets the colour that it has in
 * pictures. */
static void append_cell(struct pf_html_table *table, const struct pf_text *column,
                        struct pf_value value, bool is_first)
{
    struct pf_buffer *out = &table->markup, text = {0}, scratch = {0};
    struct pf_slice exact = pf_value_slice(value, &scratch);
    if (value.type >= PF_TEXT) {
        if (pf_slice_ends(pf_text_slice(column), "file") && exact.size > table->folder.size &&
            pf_slice_equal((struct pf_slice){exact.bytes, table->folder.size}, table->folder))
            exact = pf_slice_from(exact, table->folder.size);
        pf_append_string(out, exact.size > SHORT_TEXT ? "<td class=text><div>" : "<td class=text>");
        if (value.type == PF_TEXT && pf_text_is(column, "name"))
            pf_append_format(out, "<i style=\"background:#%06x\"></i>",
                             pf_colour_of_name(value.text));
        pf_append_markup(out, exact);
        pf_append_string(out, exact.size > SHORT_TEXT ? "</div>" : "");
    } else {
        if (value.type == PF_NONE && is_first)
            pf_append_string(&text, PF_NO_VALUE);
        else if (value.type != PF_NONE)
            append_number(&text, pf_text_slice(column), value);
        if (value.type == PF_NONE || pf_slice_equal(exact, pf_buffer_slice(&text)))
            pf_append_string(out, value.type == PF_NONE && is_first ? "<td class=text>" : "<td>");
        else
            pf_append_format(out, "<td title=\"%.*s%s\">", PF_SHOW(exact),
                             value.type == PF_TIME ? " µs" : "");
        pf_append_markup(out, pf_buffer_slice(&text));
    }
    free(text.bytes);
    free(scratch.bytes);
}

static void take_row(struct pf_consumer *input, const struct pf_record *row)
{
    struct pf_html_table *table = (struct pf_html_table *)input;
    struct pf_buffer *out = &table->markup;
    if (row->kind != PF_ROW)
        return;
    if (table->look)
        table->look(table->reader, row);
    table->is_cut |= table->shown == PF_REPORT_ROWS;
    if (table->is_cut)
        return;

    size_t before = out->size;
    if (!table->shown) {
        order_columns(table, row->schema);
        append_head(table, row);
    }
    struct pf_value problem = pf_record_get(row, "problem");
    pf_append_string(out, problem.type == PF_TEXT && problem.text->size ? "\n<tr class=problem>"
                                                                        : "\n<tr>");
    for (size_t i = 0; i < table->order.count && table->order.items[i] < row->schema->count; i++)
        append_cell(table, row->schema->names[table->order.items[i]],
                    row->values[table->order.items[i]], !i);
    table->is_cut = out->size > table->budget;
    if (table->is_cut)
        out->size = before;
    else
        table->shown++;
}

struct pf_html_table pf_html_table(size_t budget, const char *glossary)
{
    return (struct pf_html_table){{.put = take_row}, budget, .glossary = glossary};
}

void pf_html_table_release(struct pf_html_table *table)
{
    free(table->markup.bytes);
    free(table->meanings.bytes);
    free(table->order.items);
    *table = (struct pf_html_table){0};
}

void pf_html_table_finish(struct pf_html_table *table, const char *command, struct pf_buffer *out)
{
    if (table->shown)
        pf_append_format(out,
                         "<div class=\"table%s\" tabindex=0><table>%s\n</table></div>\n"
                         "<details class=remark><summary>What the columns "
                         "mean</summary><dl>\n%s</dl></details>\n",
                         table->shown > SHORT_TABLE ? " long" : "",
                         pf_buffer_string(&table->markup), pf_buffer_string(&table->meanings));
    if (table->is_cut)
        pf_append_format(
            out,
            "<p class=remark>Only the first %zu rows fit; <code>%s</code> prints them all.</p>\n",
            table->shown, command);
    pf_html_table_release(table);
}
