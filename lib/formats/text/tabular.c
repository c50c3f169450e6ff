#include "formats/text/tabular.h"

#include <assert.h>

#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/text/jsonl.h"
#include "io/lines.h"
#include "record/dialect_fields.h"
#include "record/field.h"
#include "record/mark.h"
#include "record/rows.h"

enum { HELD_RECORDS = 1024, HELD_BYTES = 1 << 20, WIDEST_PADDING = 60, GAP = 2 };

struct column {
    struct pf_field field;
    bool is_time, has_text;
    bool is_args; /* the JSON object of an event's fields that have no column */
    size_t width;
};

struct table {
    struct pf_consumer consumer;
    struct pf_sink *sink;
    enum pf_tabular_style style;
    PF_LIST(struct column) columns;
    struct pf_pool *names; /* of the columns */
    bool has_args, has_arg_columns, has_nested_columns, has_dialect_fields;
    bool expects_dialect_fields;
    bool has_events; /* since the last file ended */

    struct pf_builder held; /* the first records, which decide the columns */
    bool has_header;
    struct pf_rows rows;

    uint64_t fitting_schema; /* the last one whose fields all had a column */
    size_t trailing;         /* the bytes that follow the last cell */
    struct pf_buffer cell, scratch;
    struct pf_escape_cache speller;
    struct pf_json_speller json;
};

void pf_append_csv(struct pf_buffer *buffer, struct pf_slice text)
{
    static const bool is_special[UINT8_MAX + 1] = {
        ['"'] = true, [','] = true, [';'] = true, ['\n'] = true, ['\r'] = true, ['\t'] = true};
    double number;
    bool is_formula = text.size && text.bytes[0] && strchr("=+-@\t\r", text.bytes[0]) &&
                      !pf_parse_real(text, &number);
    bool needs_quotes = pf_without_blanks(text).size < text.size; /* readers trim bare cells */
    for (size_t i = 0; i < text.size && !needs_quotes; i++)
        needs_quotes = is_special[(unsigned char)text.bytes[i]];

    /* Each mark is written, and then kept or not. */
    char *start = pf_buffer_room(buffer, 2 * text.size + 3), *at = start;
    *at = '"';
    at += needs_quotes;
    *at = '\'';
    at += is_formula;
    for (size_t i = 0; i < text.size; i++) {
        at[0] = at[1] = text.bytes[i];
        at += 1 + (text.bytes[i] == '"');
    }
    *at = '"';
    buffer->size += (size_t)(at - start) + needs_quotes;
}

static void append_printable_csv(struct pf_buffer *buffer, struct pf_slice text)
{
    struct pf_buffer printable = {0};
    pf_append_printable(&printable, text);
    pf_append_csv(buffer, pf_buffer_slice(&printable));
    free(printable.bytes);
}

static void append_readable(struct table *table, const struct column *column, struct pf_value value)
{
    struct pf_buffer *cell = &table->cell;
    if (value.type == PF_NONE)
        pf_append_byte(cell, '-');
    else if (value.type == PF_REAL)
        pf_append_format(cell, "%.6g", value.real);
    else if (value.type == PF_TIME && column->field.builtin != PF_FIELD_TS)
        pf_append_duration(cell, value.integer);
    else
        pf_spell(&table->speller, cell, &value);
}

PF_INLINE struct pf_value value_of(struct column *column, const struct pf_record *record)
{
    return column->field.builtin < PF_FIELD_OTHER && pf_is_event(record)
               ? pf_builtin_get(column->field.builtin, record)
               : pf_field_search(&column->field, record);
}

static bool has_column(const void *context, const struct pf_text *name)
{
    const struct table *table = context;
    return (table->has_arg_columns || !pf_is_arg(name)) && pf_pool_find(table->names, name);
}

static void add_column(struct table *table, const struct pf_text *name)
{
    if (has_column(table, name))
        return;
    pf_adopt_text(table->names, name);
    table->has_arg_columns |= pf_is_arg(name);
    struct column *column = &PF_PUSH(table->columns);
    *column = (struct column){0};
    pf_field_init_exact(&column->field, pf_text_slice(name));
}

static bool has_standard_columns(const struct table *table, const struct pf_record *event)
{
    assert(event->track);
    return event->track->is_nested ? table->has_nested_columns : table->has_args;
}

static void add_columns(struct table *table, const struct pf_record *record)
{
    if (pf_is_event(record) && !has_standard_columns(table, record)) {
        enum pf_builtin end = record->track->is_nested ? PF_FIELD_OTHER : PF_FIELD_DEPTH;
        for (enum pf_builtin builtin = 0; builtin < end; builtin++)
            add_column(table, pf_pool_string(table->rows.pool, pf_builtin_name(builtin)));
        table->has_args = true;
        table->has_nested_columns |= record->track->is_nested;
    }
    if (record->schema->atom.serial == table->fitting_schema)
        return;
    for (size_t i = 0; i < record->schema->count; i++) {
        const struct pf_text *name = record->schema->names[i];
        if (pf_is_event(record) && pf_is_dialect_field(name))
            table->has_dialect_fields = true;
        else if (!pf_is_hidden(pf_text_slice(name)) && !(pf_is_event(record) && pf_is_arg(name)))
            add_column(table, name);
    }
    if (!pf_is_event(record))
        table->fitting_schema = record->schema->atom.serial;
}

static void add_last_columns(struct table *table, bool may_be_more)
{
    /* Device work often starts after the records that decide the columns. */
    table->has_dialect_fields |= may_be_more && table->expects_dialect_fields;
    struct column *args = &PF_PUSH(table->columns);
    *args = (struct column){.is_args = true, .has_text = true};
    pf_field_init_exact(&args->field, pf_slice_of("args"));
    for (size_t i = 0; table->has_dialect_fields && i < PF_COUNT(pf_dialect_fields); i++)
        add_column(table, pf_pool_string(table->rows.pool, pf_dialect_fields[i]));
}

static void append_args(struct table *table, struct pf_buffer *out, const struct pf_record *record)
{
    table->scratch.size = 0;
    pf_append_args(&table->json, &table->scratch, "", record, has_column, table);
    if (table->scratch.size)
        table->speller.escape(out, pf_buffer_slice(&table->scratch));
}

/* Makes `cell` that of an aligned table. */
static void fill_cell(struct table *table, struct column *column, const struct pf_record *record)
{
    table->cell.size = 0;
    if (column->is_args)
        append_args(table, &table->cell, record);
    else
        append_readable(table, column, value_of(column, record));
}

static void measure(struct table *table, const struct pf_record *record)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        struct pf_value value = column->is_args ? pf_none() : value_of(column, record);
        column->is_time |= value.type == PF_TIME ||
                           (value.type == PF_NONE && pf_builtin_is_time(column->field.builtin));
        column->has_text |= value.type >= PF_TEXT;
        if (table->style != PF_TABULAR_ALIGNED)
            continue;
        fill_cell(table, column, record);
        size_t width = pf_display_width(pf_buffer_slice(&table->cell));
        column->width = PF_MAX(column->width, PF_MIN(width, WIDEST_PADDING));
    }
}

static char separator_of(const struct table *table)
{
    return (char)(table->style == PF_TABULAR_TSV   ? '\t'
                  : table->style == PF_TABULAR_CSV ? ','
                                                   : ' ');
}

/* Copies `cell` to the output, with what separates it from the next. */
static void write_cell(struct table *table, const struct column *column)
{
    struct pf_buffer *out = &table->sink->buffer;
    struct pf_slice cell = pf_buffer_slice(&table->cell);
    bool is_aligned = table->style == PF_TABULAR_ALIGNED;
    size_t padding = is_aligned ? column->width - PF_MIN(column->width, pf_display_width(cell)) : 0;
    pf_append_repeated(out, ' ', column->has_text ? 0 : padding);
    pf_append(out, cell);
    size_t gap = is_aligned ? GAP + (column->has_text ? padding : 0) : 1;
    pf_append_repeated(out, separator_of(table), gap);
    table->trailing = gap + (column->is_args && !cell.size ? table->trailing : 0);
}

static void end_line(struct table *table, const char *ending)
{
    struct pf_buffer *out = &table->sink->buffer;
    out->size -= table->trailing;
    for (; *ending; ending++)
        pf_append_byte(out, *ending);
    pf_sink_wrote(table->sink);
}

static void write_header(struct table *table)
{
    bool is_bold = table->style == PF_TABULAR_ALIGNED && pf_sink_takes_colour(table->sink);
    pf_append_string(&table->sink->buffer, is_bold ? "\033[1m" : "");
    for (size_t i = 0; i < table->columns.count; i++) {
        struct column *column = &table->columns.items[i];
        table->cell.size = table->scratch.size = 0;
        pf_append_string(&table->scratch, column->field.name);
        /* Three digits of a time of day would say nothing, so ts is always exact. */
        if (column->is_time &&
            (table->style != PF_TABULAR_ALIGNED || column->field.builtin == PF_FIELD_TS))
            pf_append_string(&table->scratch, "_us");
        table->speller.escape(&table->cell, pf_buffer_slice(&table->scratch));
        column->width = PF_MAX(column->width, pf_display_width(pf_buffer_slice(&table->cell)));
        write_cell(table, column);
    }
    end_line(table, is_bold ? "\033[0m\n" : "\n");
}

static _Noreturn void fail_unplaced(const char *field)
{
    pf_fail("the field '%s' turns up after the header was written; pick the columns with pf-cat "
            "--fields, or use --to jsonl",
            field);
}

PF_INLINE void require_columns(struct table *table, const struct pf_record *record)
{
    if (pf_is_event(record) && !has_standard_columns(table, record))
        fail_unplaced(table->has_args ? "depth" : "kind");
    if (table->has_args || record->schema->atom.serial == table->fitting_schema)
        return;
    for (size_t i = 0; i < record->schema->count; i++) {
        const struct pf_text *name = record->schema->names[i];
        if (!pf_is_hidden(pf_text_slice(name)) && !has_column(table, name))
            fail_unplaced(name->bytes);
    }
    table->fitting_schema = record->schema->atom.serial;
}

static void write_row(struct table *table, const struct pf_record *record)
{
    struct pf_buffer *out = &table->sink->buffer;
    struct column *column = table->columns.items;
    char separator = separator_of(table);
    require_columns(table, record);
    for (size_t left = table->columns.count; left; left--, column++) {
        if (table->style == PF_TABULAR_ALIGNED) {
            fill_cell(table, column, record);
            write_cell(table, column);
        } else if (column->is_args) {
            append_args(table, out, record);
            pf_append_byte(out, separator);
        } else {
            struct pf_value value = value_of(column, record);
            pf_spell(&table->speller, out, &value);
            pf_append_byte(out, separator);
        }
    }
    end_line(table, "\n");
}

static void for_each(struct table *table, struct pf_batch *batch,
                     void visit(struct table *, const struct pf_record *))
{
    struct pf_record record;
    for (size_t row = 0; row < batch->count; row++) {
        pf_rows_read(&table->rows, batch, row, &record);
        visit(table, &record);
    }
}

static void write_held(struct table *table, bool may_be_more)
{
    struct pf_batch *held = pf_builder_seal(&table->held);
    for_each(table, held, add_columns);
    if (table->has_args)
        add_last_columns(table, may_be_more);
    for_each(table, held, measure);
    write_header(table);
    for_each(table, held, write_row);
    pf_batch_release(held);
    table->has_header = true;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct table *table = (struct table *)consumer;
    if (!pf_admit_to_text(record, &table->has_events)) {
        table->expects_dialect_fields |= pf_is_mark(record, PF_MARK_DIALECT);
        return;
    }
    if (table->has_header) {
        write_row(table, record);
        return;
    }
    pf_builder_add_record(&table->held, record, false);
    if (table->held.count == HELD_RECORDS || pf_builder_size(&table->held) > HELD_BYTES)
        write_held(table, true);
}

static void close_table(struct pf_consumer *consumer)
{
    struct table *table = (struct table *)consumer;
    if (table->held.count)
        write_held(table, false);
    for (size_t i = 0; i < table->columns.count; i++)
        pf_field_release(&table->columns.items[i].field);
    pf_escape_cache_release(&table->speller);
    pf_json_speller_release(&table->json);
    pf_pool_free(table->names);
    free(table->columns.items);
    pf_builder_release(&table->held);
    pf_rows_release(&table->rows);
    free(table->cell.bytes);
    free(table->scratch.bytes);
    free(table);
}

struct pf_consumer *pf_tabular_open(struct pf_sink *sink, enum pf_tabular_style style)
{
    struct table *table = PF_NEW(struct table);
    table->consumer = (struct pf_consumer){.put = put, .close = close_table};
    table->sink = sink;
    table->style = style;
    table->names = pf_pool_new();
    if (style == PF_TABULAR_CSV)
        table->speller.escape = sink->is_terminal ? append_printable_csv : pf_append_csv;
    else
        table->speller.escape = style == PF_TABULAR_TSV ? pf_append_tsv : pf_append_printable;
    pf_json_speller_init(&table->json);
    return &table->consumer;
}
