#include "export/table.h"

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "export/jsonl.h"
#include "model/field.h"
#include "model/mark.h"
#include "stream/pack.h"

enum { HELD_RECORDS = 1024, HELD_BYTES = 1 << 20, WIDEST_PADDING = 60, GAP = 2 };

struct column {
    struct pf_field field;
    bool is_time, has_text;
    size_t width;
};

struct table {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    enum pf_table_style style;
    PF_LIST(struct column) columns;
    bool has_args;
    bool has_events; /* since the last file ended */

    struct pf_pack *pack; /* NULL once the header is out */
    struct pf_buffer held;
    size_t held_count;

    uint64_t fitting_shape; /* the last one whose fields all had a column */
    struct pf_buffer cell, scratch;
};

void pf_append_csv(struct pf_buffer *buffer, struct pf_slice text)
{
    double number;
    bool is_formula = text.size && text.bytes[0] && strchr("=+-@\t\r", text.bytes[0]) &&
                      !pf_parse_real(text, &number);
    bool needs_quotes = false;
    for (size_t i = 0; i < text.size && !needs_quotes; i++)
        needs_quotes = text.bytes[i] && strchr("\",;\n\r\t", text.bytes[i]);
    if (needs_quotes)
        pf_append_byte(buffer, '"');
    if (is_formula)
        pf_append_byte(buffer, '\'');
    for (struct pf_slice part; pf_slice_split(&text, '"', &part);) {
        pf_append(buffer, part);
        if (text.bytes)
            pf_append_string(buffer, "\"\"");
    }
    if (needs_quotes)
        pf_append_byte(buffer, '"');
}

static void append_text(const struct table *table, struct pf_buffer *out, struct pf_slice text)
{
    if (table->style == PF_TABLE_TSV)
        pf_append_tsv(out, text);
    else if (table->style == PF_TABLE_CSV && !table->sink->is_terminal)
        pf_append_csv(out, text);
    else if (table->style == PF_TABLE_ALIGNED)
        pf_append_printable(out, text);
    else {
        struct pf_buffer printable = {0};
        pf_append_printable(&printable, text);
        pf_append_csv(out, pf_buffer_slice(&printable));
        free(printable.bytes);
    }
}

static void append_value(struct table *table, struct pf_buffer *out, const struct column *column,
                         struct pf_value value)
{
    bool is_readable = table->style == PF_TABLE_ALIGNED;
    if (value.type >= PF_TEXT)
        append_text(table, out, pf_value_slice(value, &table->scratch));
    else if (is_readable && value.type == PF_NONE)
        pf_append_byte(out, '-');
    else if (is_readable && value.type == PF_REAL)
        pf_append_format(out, "%.6g", value.real);
    else if (is_readable && value.type == PF_TIME && column->field.builtin != PF_FIELD_TS)
        pf_append_duration(out, value.integer);
    else
        pf_append_value(out, value);
}

static struct pf_value value_of(struct column *column, const struct pf_record *record)
{
    if (column->field.builtin < PF_FIELD_OTHER && pf_is_event(record))
        return pf_builtin_get(column->field.builtin, record);
    return pf_field_get(&column->field, record);
}

static bool has_column(const void *context, const struct pf_text *name)
{
    const struct table *table = context;
    for (size_t i = 0; i < table->columns.count; i++)
        if (pf_text_is(name, table->columns.items[i].field.name))
            return true;
    return false;
}

static void add_column(struct table *table, const struct pf_text *name)
{
    if (has_column(table, name))
        return;
    struct column *column = &PF_PUSH(table->columns);
    *column = (struct column){0};
    pf_field_init_exact(&column->field, pf_text_slice(name));
}

static void add_columns(struct table *table, const struct pf_record *record)
{
    if (pf_is_event(record) && !table->has_args) {
        enum pf_builtin end = record->track->is_nested ? PF_FIELD_OTHER : PF_FIELD_DEPTH;
        for (enum pf_builtin builtin = 0; builtin < end; builtin++)
            add_column(table,
                       pf_pool_string(table->pack->decoder.spelled, pf_builtin_name(builtin)));
        table->has_args = true;
    }
    if (record->shape->atom.serial == table->fitting_shape)
        return;
    for (size_t i = 0; i < record->shape->count; i++) {
        struct pf_slice name = pf_text_slice(record->shape->names[i]);
        if (!pf_is_hidden(name) && !(pf_is_event(record) && pf_slice_starts(name, PF_ARGS)))
            add_column(table, record->shape->names[i]);
    }
    if (!pf_is_event(record))
        table->fitting_shape = record->shape->atom.serial;
}

static void measure(struct table *table, const struct pf_record *record)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        struct pf_value value = value_of(column, record);
        column->is_time |= value.type == PF_TIME ||
                           (value.type == PF_NONE && pf_builtin_is_time(column->field.builtin));
        column->has_text |= value.type >= PF_TEXT;
        table->cell.size = 0;
        append_value(table, &table->cell, column, value);
        size_t width = pf_text_width(pf_buffer_slice(&table->cell));
        column->width = PF_MAX(column->width, PF_MIN(width, WIDEST_PADDING));
    }
}

/* Moves `cell` to the output as column `i`. */
static void write_cell(struct table *table, size_t i)
{
    struct pf_buffer *out = &table->sink->buffer;
    struct pf_slice cell = pf_buffer_slice(&table->cell);
    size_t before = 0, after = 0;
    if (table->style == PF_TABLE_ALIGNED && i < table->columns.count) {
        const struct column *column = &table->columns.items[i];
        size_t padding = column->width - PF_MIN(column->width, pf_text_width(cell));
        before = column->has_text ? 0 : padding;
        after = i + 1 < table->columns.count + table->has_args ? padding - before : 0;
    }
    if (table->style == PF_TABLE_ALIGNED)
        pf_append_repeated(out, ' ', (i ? GAP : 0) + before);
    else if (i)
        pf_append_byte(out, table->style == PF_TABLE_TSV ? '\t' : ',');
    pf_append(out, cell);
    if (after)
        pf_append_repeated(out, ' ', after);
    table->cell.size = 0;
}

static void write_header(struct table *table)
{
    bool is_bold = table->style == PF_TABLE_ALIGNED && pf_sink_takes_colour(table->sink);
    pf_append_string(&table->sink->buffer, is_bold ? "\033[1m" : "");
    table->cell.size = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        table->scratch.size = 0;
        pf_append_string(&table->scratch, column->field.name);
        /* Three digits of a time of day would say nothing, so ts is always exact. */
        if (column->is_time &&
            (table->style != PF_TABLE_ALIGNED || column->field.builtin == PF_FIELD_TS))
            pf_append_string(&table->scratch, "_us");
        append_text(table, &table->cell, pf_buffer_slice(&table->scratch));
        column->width = PF_MAX(column->width, pf_text_width(pf_buffer_slice(&table->cell)));
        write_cell(table, i);
    }
    if (table->has_args) {
        pf_append_string(&table->cell, "args");
        write_cell(table, table->columns.count);
    }
    pf_append_string(&table->sink->buffer, is_bold ? "\033[0m\n" : "\n");
}

static void require_columns(struct table *table, const struct pf_record *record)
{
    const char *unplaced = pf_is_event(record) ? "kind" : NULL;
    if (!unplaced && record->shape->atom.serial == table->fitting_shape)
        return;
    for (size_t i = 0; i < record->shape->count && !unplaced; i++) {
        const struct pf_text *name = record->shape->names[i];
        if (!pf_is_hidden(pf_text_slice(name)) && !has_column(table, name))
            unplaced = name->bytes;
    }
    if (unplaced)
        pf_fail("the field '%s' turns up after the header was written; pick the columns with "
                "pf-cat --fields, or use --to jsonl",
                unplaced);
    table->fitting_shape = record->shape->atom.serial;
}

static void write_row(struct table *table, const struct pf_record *record)
{
    if (!table->has_args)
        require_columns(table, record);
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        append_value(table, &table->cell, column, value_of(column, record));
        write_cell(table, i);
    }
    if (table->has_args) {
        table->scratch.size = 0;
        pf_append_args(&table->scratch, record, has_column, table);
        if (table->scratch.size > strlen("{}"))
            append_text(table, &table->cell, pf_buffer_slice(&table->scratch));
        write_cell(table, table->columns.count);
    }
    pf_append_byte(&table->sink->buffer, '\n');
    pf_sink_wrote(table->sink);
}

static void for_each_held(struct table *table, void visit(struct table *, const struct pf_record *))
{
    struct pf_record record;
    for (struct pf_slice rest = pf_buffer_slice(&table->held); rest.size;
         pf_pack_tidy(table->pack)) {
        rest = pf_unpack(table->pack, rest, &record);
        visit(table, &record);
    }
}

static void write_held(struct table *table)
{
    for_each_held(table, add_columns);
    for_each_held(table, measure);
    if (table->held_count)
        write_header(table);
    for_each_held(table, write_row);
    pf_pack_free(table->pack);
    table->pack = NULL;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct table *table = (struct table *)consumer;
    if (!pf_admit_to_text(record, &table->has_events))
        return;
    if (!table->pack) {
        write_row(table, record);
        return;
    }
    pf_pack(table->pack, record, &table->held);
    if (++table->held_count == HELD_RECORDS || table->held.size > HELD_BYTES)
        write_held(table);
}

static void close_table(struct pf_consumer *consumer)
{
    struct table *table = (struct table *)consumer;
    if (table->pack)
        write_held(table);
    for (size_t i = 0; i < table->columns.count; i++)
        pf_field_release(&table->columns.items[i].field);
    free(table->columns.items);
    free(table->held.bytes);
    free(table->cell.bytes);
    free(table->scratch.bytes);
    free(table);
}

struct pf_consumer *pf_table_open(struct pf_sink *sink, enum pf_table_style style)
{
    struct table *table = PF_NEW(struct table);
    *table = (struct table){.consumer = {put, close_table},
                            .sink = sink,
                            .style = style,
                            .pack = pf_pack_new(4 * (size_t)HELD_BYTES, false)};
    return &table->consumer;
}
