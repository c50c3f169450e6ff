#include "formats/csv/column.h"

#include <ctype.h>

#include "io/lines.h"
#include "record/table_fields.h"

/* Undoes the escape at the start of `text`, and returns its size; 0 if pf writes no such one. */
static size_t take_escape(struct pf_slice text, struct pf_buffer *to)
{
    static const char letters[] = "\\tnr", meanings[] = "\\\t\n\r";
    const char *letter = text.size >= 2 && text.bytes[1] ? strchr(letters, text.bytes[1]) : NULL;
    if (letter) {
        pf_append_byte(to, meanings[letter - letters]);
        return 2;
    }
    if (text.size < 4 || text.bytes[1] != 'x' || !isxdigit((unsigned char)text.bytes[2]) ||
        !isxdigit((unsigned char)text.bytes[3]))
        return 0;
    long code = strtol((char[]){text.bytes[2], text.bytes[3], '\0'}, NULL, 16);
    if (code >= 0xa0)
        return 0;
    if (code >= 0x80) /* a C1 control, which is two bytes of UTF-8 */
        pf_append_byte(to, '\xc2');
    pf_append_byte(to, (char)code);
    return 4;
}

/* Replaces the content of `to`. False if a backslash starts no escape, as in C:\data. */
static bool unescape(struct pf_slice text, struct pf_buffer *to)
{
    to->size = 0;
    for (const char *at; (at = memchr(text.bytes, '\\', text.size));) {
        size_t before = (size_t)(at - text.bytes);
        pf_append(to, (struct pf_slice){text.bytes, before});
        size_t size = take_escape(pf_slice_from(text, before), to);
        if (!size)
            return false;
        text = pf_slice_from(text, before + size);
    }
    pf_append(to, text);
    return true;
}

static bool uses_escapes(const struct pf_sample *sample, size_t first, struct pf_buffer *scratch)
{
    for (size_t i = first; i < sample->rows.count; i++)
        for (size_t j = 0; j < sample->rows.items[i].count; j++)
            if (!unescape(sample->rows.items[i].cells[j], scratch))
                return false;
    return true;
}

/* What the writer was given, before it made the text safe for a terminal or a spreadsheet. */
static struct pf_slice original_text(struct pf_csv_columns *columns, struct pf_slice cell)
{
    if (columns->has_escapes)
        return unescape(cell, &columns->scratch) ? pf_buffer_slice(&columns->scratch) : cell;
    bool is_guarded = cell.size > 1 && cell.bytes[0] == '\'' && cell.bytes[1] &&
                      strchr("=+-@\t\r", cell.bytes[1]);
    return pf_slice_from(cell, is_guarded);
}

/* Sets the column's type and number format from the sample. Returns how many rows fill it. */
static size_t infer_type(struct pf_csv_column *column, size_t place, const struct pf_sample *sample,
                         size_t body, struct pf_buffer *scratch)
{
    size_t filled = 0, numbers = 0;
    struct pf_decimal number;
    column->format.usual_mark = sample->syntax.separator == ';' ? ',' : '.';
    for (size_t i = body; i < sample->rows.count; i++) {
        const struct pf_sample_row *row = &sample->rows.items[i];
        if (place >= row->extent || !row->cells[place].size)
            continue;
        filled++;
        numbers += pf_read_formatted(&column->format, row->cells[place], scratch, &number) !=
                   PF_CELL_IS_TEXT;
    }
    column->holds_numbers = 2 * numbers >= filled;
    return filled;
}

/* Makes a name that is neither empty, hidden nor taken. `names` holds those taken, and no other
 * text. */
static const struct pf_text *field_name(struct pf_slice name, size_t place, struct pf_pool *names)
{
    struct pf_buffer unique = {0};
    if (!name.size)
        pf_append_format(&unique, PF_UNNAMED_COLUMN "%zu", place + 1);
    else if (pf_is_hidden(name))
        pf_append_byte(&unique, '_');
    pf_append(&unique, name);
    size_t taken = names->atoms[PF_ATOM_TEXT].count;
    const struct pf_text *text;
    while (pf_pool_number(names, &(text = pf_pool_text(names, pf_buffer_slice(&unique)))->atom) <
           taken)
        pf_append_format(&unique, "_%zu", place + 1);
    free(unique.bytes);
    return text;
}

struct pf_csv_columns pf_csv_columns_of(const struct pf_sample *sample, struct pf_csv_start start,
                                        struct pf_pool *pool)
{
    static const char *const cell_fields[PF_UNNAMED_WIDTH] = {"src", "dst", "value"};
    struct pf_csv_columns columns = {.count =
                                         start.header ? start.header->extent : PF_UNNAMED_WIDTH};
    columns.items = pf_allocate(columns.count, sizeof *columns.items);
    columns.has_escapes =
        sample->syntax.separator == '\t' && uses_escapes(sample, start.body, &columns.scratch);
    for (size_t i = 0; i < columns.count; i++) {
        struct pf_csv_column *column = &columns.items[i];
        size_t filled = infer_type(column, i, sample, start.body, &columns.scratch);
        struct pf_slice name = start.header
                                   ? original_text(&columns, pf_header_name(start.header, i))
                                   : pf_slice_of(cell_fields[i]);
        column->is_time =
            (pf_slice_ends(name, "_us") || pf_slice_ends(name, "_US")) && name.size > strlen("_us");
        name.size -= column->is_time ? strlen("_us") : 0;
        if (name.size || filled)
            column->name = field_name(name, i, pool);
    }
    return columns;
}

void pf_csv_columns_release(struct pf_csv_columns *columns)
{
    free(columns->items);
    free(columns->scratch.bytes);
}

/* Takes more than 64 bits if they are written as pf writes a sum of times, with three decimals. */
static bool to_time(struct pf_decimal microseconds, struct pf_value *value)
{
    const pf_int limit = (pf_int)1 << 100;
    int64_t ns;
    if (pf_decimal_scale(microseconds, 3, &ns))
        *value = pf_time(ns);
    else if (microseconds.exponent == -3 && microseconds.digits < limit &&
             microseconds.digits > -limit)
        *value = pf_time(microseconds.digits);
    else
        return false;
    return true;
}

/* In a column of texts, only a cell such as 7 becomes a number: 007 and 1e5 may be names. */
static bool is_plain_integer(struct pf_slice cell, struct pf_value *value)
{
    return pf_parse_number(cell, value) && value->type == PF_INTEGER && cell.bytes[0] != '+' &&
           (cell.bytes[0] != '0' || cell.size == 1);
}

bool pf_csv_read_cell(struct pf_csv_columns *columns, size_t place, struct pf_slice cell,
                      struct pf_pool *pool, struct pf_value *value)
{
    struct pf_csv_column *column = &columns->items[place];
    struct pf_slice bare = pf_without_blanks(cell);
    *value = pf_none();
    if (!bare.size)
        return true;
    if (column->holds_numbers || column->is_time) {
        struct pf_decimal number;
        if (!column->is_time && pf_parse_number(bare, value) &&
            (value->type == PF_INTEGER || column->format.proven_mark == '.'))
            return true;
        enum pf_cell_content reading =
            pf_read_formatted(&column->format, bare, &columns->scratch, &number);
        if (reading == PF_CELL_IS_AMBIGUOUS)
            return false;
        if (reading == PF_CELL_IS_NUMBER &&
            (column->is_time ? to_time(number, value)
                             : pf_parse_number(pf_buffer_slice(&columns->scratch), value)))
            return true;
    } else if (is_plain_integer(cell, value)) {
        return true;
    }
    *value = pf_text(pf_pool_text(pool, original_text(columns, cell)));
    return true;
}
