/* Holds back the first records to learn the columns and their widths, and streams the rest. */
#include "formats/text/tabular.h"

#include <assert.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/text/jsonl.h"
#include "formats/text/line_writer.h"
#include "formats/text/readable.h"
#include "io/lines.h"
#include "record/dialect_fields.h"
#include "record/field.h"
#include "record/link_fields.h"
#include "record/mark.h"

enum { HELD_RECORDS = 1024, HELD_BYTES = 1 << 20, WIDEST_PADDING = 60, GAP = 2 };

struct column {
    struct pf_field field;
    bool is_time, has_text;
    bool is_args; /* the JSON object of an event's fields that have no column */
    size_t width;
    struct pf_track_text track; /* for the file, rank, pid and tid */
};

struct tabular {
    struct pf_line_writer writer;
    enum pf_tabular_style style;
    char separator;
    PF_LIST(struct column) columns;
    struct pf_pool *names, *texts; /* of the columns, and of those that may become one */
    bool has_args, has_arg_columns, has_nested_columns, has_dialect_fields;
    bool expects_dialect_fields;
    char *linked_fields; /* those that pf-link has added, or NULL */

    struct pf_builder held; /* the first records, which decide the columns */
    bool has_header;
    struct pf_rows rows;

    uint64_t fitting_schema; /* the last one whose fields all had a column */
    size_t trailing;         /* the bytes that follow the last cell */
    struct pf_buffer cell, scratch;
    struct pf_escape_cache escapes;
    struct pf_json_writer json;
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

    /* To spare branches, each quote is written, and then kept or overwritten. */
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

PF_INLINE struct pf_value value_of(struct column *column, const struct pf_record *record)
{
    return column->field.builtin < PF_FIELD_OTHER && pf_is_event(record)
               ? pf_builtin_get(column->field.builtin, record)
               : pf_field_search(&column->field, record);
}

static bool has_column(const void *context, const struct pf_text *name)
{
    const struct tabular *tabular = context;
    return (tabular->has_arg_columns || !pf_is_arg(name)) && pf_pool_find(tabular->names, name);
}

static void add_column(struct tabular *tabular, const struct pf_text *name)
{
    if (has_column(tabular, name))
        return;
    pf_adopt_text(tabular->names, name);
    tabular->has_arg_columns |= pf_is_arg(name);
    struct column *column = &PF_PUSH(tabular->columns);
    *column = (struct column){0};
    pf_field_init_exact(&column->field, pf_text_slice(name));
}

static bool is_linked_field(const struct tabular *tabular, const struct pf_text *name)
{
    return tabular->linked_fields && pf_is_listed(pf_text_slice(name), tabular->linked_fields, ' ');
}

static bool has_standard_columns(const struct tabular *tabular, const struct pf_record *event)
{
    assert(event->track);
    return event->track->is_nested ? tabular->has_nested_columns : tabular->has_args;
}

static void add_columns(struct tabular *tabular, const struct pf_record *record)
{
    if (pf_is_event(record) && !has_standard_columns(tabular, record)) {
        enum pf_builtin end = record->track->is_nested ? PF_FIELD_OTHER : PF_FIELD_DEPTH;
        for (enum pf_builtin builtin = 0; builtin < end; builtin++)
            add_column(tabular, pf_pool_string(tabular->texts, pf_builtin_name(builtin)));
        tabular->has_args = true;
        tabular->has_nested_columns |= record->track->is_nested;
    }
    if (record->schema->atom.serial == tabular->fitting_schema)
        return;
    for (size_t i = 0; i < record->schema->count; i++) {
        const struct pf_text *name = record->schema->names[i];
        if (pf_is_event(record) && pf_is_dialect_field(name))
            tabular->has_dialect_fields = true;
        else if (!pf_is_hidden(pf_text_slice(name)) &&
                 !(pf_is_event(record) && (pf_is_arg(name) || is_linked_field(tabular, name))))
            add_column(tabular, name);
    }
    if (!pf_is_event(record))
        tabular->fitting_schema = record->schema->atom.serial;
}

static void add_last_columns(struct tabular *tabular, bool may_be_more)
{
    /* Device work often starts after the records that decide the columns. */
    tabular->has_dialect_fields |= may_be_more && tabular->expects_dialect_fields;
    struct column *args = &PF_PUSH(tabular->columns);
    *args = (struct column){.is_args = true, .has_text = true};
    pf_field_init_exact(&args->field, pf_slice_of("args"));
    for (size_t i = 0; tabular->has_dialect_fields && i < PF_COUNT(pf_dialect_fields); i++)
        add_column(tabular, pf_pool_string(tabular->texts, pf_dialect_fields[i]));
    if (!tabular->linked_fields)
        return;
    for (struct pf_slice rest = pf_slice_of(tabular->linked_fields), name;
         pf_slice_split(&rest, ' ', &name);)
        add_column(tabular, pf_pool_text(tabular->texts, name));
}

static void append_args(struct tabular *tabular, struct pf_buffer *out,
                        const struct pf_record *record)
{
    tabular->scratch.size = 0;
    pf_append_args(&tabular->json, &tabular->scratch, "", record, has_column, tabular);
    if (tabular->scratch.size)
        tabular->escapes.escape(out, pf_buffer_slice(&tabular->scratch));
}

/* Puts the column's text in `cell`, as the aligned style shows it. */
static void fill_cell(struct tabular *tabular, struct column *column,
                      const struct pf_record *record)
{
    struct pf_value value = column->is_args ? pf_none() : value_of(column, record);
    tabular->cell.size = 0;
    if (column->is_args)
        append_args(tabular, &tabular->cell, record);
    else if (value.type == PF_NONE)
        pf_append_byte(&tabular->cell, '-');
    else if (value.type == PF_INTEGER &&
             pf_slice_ends(pf_slice_of(column->field.name), "bandwidth"))
        pf_append_with_unit(&tabular->cell, pf_to_real(value), "B/s");
    else if (pf_is_number(value) && column->field.builtin != PF_FIELD_TS)
        pf_append_readable(&tabular->cell, value);
    else
        pf_escape_value(&tabular->escapes, &tabular->cell, &value);
}

static void measure(struct tabular *tabular, const struct pf_record *record)
{
    for (size_t i = 0; i < tabular->columns.count; i++) {
        struct column *column = &tabular->columns.items[i];
        struct pf_value value = column->is_args ? pf_none() : value_of(column, record);
        column->is_time |= value.type == PF_TIME ||
                           (value.type == PF_NONE && pf_builtin_is_time(column->field.builtin));
        column->has_text |= value.type >= PF_TEXT;
        if (tabular->style != PF_TABULAR_ALIGNED)
            continue;
        fill_cell(tabular, column, record);
        size_t width = pf_display_width(pf_buffer_slice(&tabular->cell));
        column->width = PF_MAX(column->width, PF_MIN(width, WIDEST_PADDING));
    }
}

/* Copies `cell` to the output, with what separates it from the next. */
static void write_cell(struct tabular *tabular, const struct column *column)
{
    struct pf_buffer *out = &tabular->writer.sink->buffer;
    struct pf_slice cell = pf_buffer_slice(&tabular->cell);
    bool is_aligned = tabular->style == PF_TABULAR_ALIGNED;
    size_t padding = is_aligned ? column->width - PF_MIN(column->width, pf_display_width(cell)) : 0;
    pf_append_repeated(out, ' ', column->has_text ? 0 : padding);
    pf_append(out, cell);
    size_t gap = is_aligned ? GAP + (column->has_text ? padding : 0) : 1;
    pf_append_repeated(out, tabular->separator, gap);
    tabular->trailing = gap + (column->is_args && !cell.size ? tabular->trailing : 0);
}

PF_INLINE void end_line(struct tabular *tabular, const char *ending)
{
    struct pf_buffer *out = &tabular->writer.sink->buffer;
    out->size -= tabular->trailing;
    pf_append_string(out, ending);
    pf_sink_wrote(tabular->writer.sink);
}

static void write_header(struct tabular *tabular)
{
    bool is_bold =
        tabular->style == PF_TABULAR_ALIGNED && pf_sink_takes_colour(tabular->writer.sink);
    pf_append_string(&tabular->writer.sink->buffer, is_bold ? "\033[1m" : "");
    for (size_t i = 0; i < tabular->columns.count; i++) {
        struct column *column = &tabular->columns.items[i];
        tabular->cell.size = tabular->scratch.size = 0;
        pf_append_string(&tabular->scratch, column->field.name);
        /* Three digits of a time of day would say nothing, so ts is always exact. */
        if (column->is_time &&
            (tabular->style != PF_TABULAR_ALIGNED || column->field.builtin == PF_FIELD_TS))
            pf_append_string(&tabular->scratch, "_us");
        tabular->escapes.escape(&tabular->cell, pf_buffer_slice(&tabular->scratch));
        column->width = PF_MAX(column->width, pf_display_width(pf_buffer_slice(&tabular->cell)));
        write_cell(tabular, column);
    }
    end_line(tabular, is_bold ? "\033[0m\n" : "\n");
}

static _Noreturn void fail_unplaced(const char *field)
{
    pf_fail("the field '%s' turns up after the header was written; pick the columns with pf-cat "
            "--fields, or use --to jsonl",
            field);
}

PF_INLINE void require_columns(struct tabular *tabular, const struct pf_record *record)
{
    if (pf_is_event(record) && !has_standard_columns(tabular, record))
        fail_unplaced(tabular->has_args ? "depth" : "kind");
    if (tabular->has_args || record->schema->atom.serial == tabular->fitting_schema)
        return;
    for (size_t i = 0; i < record->schema->count; i++) {
        const struct pf_text *name = record->schema->names[i];
        if (!pf_is_hidden(pf_text_slice(name)) && !has_column(tabular, name))
            fail_unplaced(name->bytes);
    }
    tabular->fitting_schema = record->schema->atom.serial;
}

PF_INLINE void append_plain(struct tabular *tabular, struct pf_buffer *out, struct column *column,
                            const struct pf_record *record)
{
    struct pf_value value = value_of(column, record);
    pf_escape_value(&tabular->escapes, out, &value);
    pf_append_byte(out, tabular->separator);
}

static void write_row(struct tabular *tabular, const struct pf_record *record)
{
    struct pf_buffer *out = &tabular->writer.sink->buffer;
    struct column *column = tabular->columns.items;
    require_columns(tabular, record);
    for (size_t left = tabular->columns.count; left; left--, column++) {
        if (tabular->style == PF_TABULAR_ALIGNED) {
            fill_cell(tabular, column, record);
            write_cell(tabular, column);
        } else if (column->is_args) {
            append_args(tabular, out, record);
            pf_append_byte(out, tabular->separator);
        } else if (pf_is_of_track(&column->field) && pf_is_event(record)) {
            if (pf_track_text_is_stale(&column->track, record->track))
                append_plain(tabular, &column->track.text, column, record);
            pf_append_short(out, pf_buffer_slice(&column->track.text));
        } else {
            append_plain(tabular, out, column, record);
        }
    }
    end_line(tabular, "\n");
}

static void for_each(struct tabular *tabular, struct pf_batch *batch,
                     void visit(struct tabular *, const struct pf_record *))
{
    struct pf_record record;
    for (size_t row = 0; row < batch->count; row++) {
        pf_rows_read(&tabular->rows, batch, row, &record);
        visit(tabular, &record);
    }
}

static struct pf_line_writer *copy(const struct pf_line_writer *writer, struct pf_sink *sink)
{
    const struct tabular *original = (const struct tabular *)writer;
    struct tabular *tabular = (struct tabular *)pf_tabular_open(sink, original->style);
    for (size_t i = 0; i < original->columns.count; i++) {
        const struct column *column = &original->columns.items[i];
        if (column->is_args)
            add_last_columns(tabular, false);
        else
            add_column(tabular, pf_pool_string(tabular->texts, column->field.name));
    }
    tabular->has_args = original->has_args;
    tabular->has_nested_columns = original->has_nested_columns;
    tabular->has_header = true;
    tabular->trailing = 1;
    return &tabular->writer;
}

static void write_held(struct tabular *tabular, bool may_be_more)
{
    struct pf_batch *held = pf_builder_seal(&tabular->held);
    for_each(tabular, held, add_columns);
    if (tabular->has_args)
        add_last_columns(tabular, may_be_more);
    for_each(tabular, held, measure);
    write_header(tabular);
    for_each(tabular, held, write_row);
    pf_batch_release(held);
    tabular->has_header = true;
    if (tabular->style != PF_TABULAR_ALIGNED && !tabular->writer.sink->is_terminal)
        tabular->writer.copy = copy;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct tabular *tabular = (struct tabular *)consumer;
    if (!pf_admit_to_text(&tabular->writer, record)) {
        tabular->expects_dialect_fields |= pf_is_mark(record, PF_MARK_DIALECT);
        if (pf_is_mark(record, PF_MARK_LINKED) && !tabular->linked_fields)
            tabular->linked_fields = pf_linked_fields(record);
        return;
    }
    if (tabular->has_header) {
        write_row(tabular, record);
        return;
    }
    pf_builder_add_record(&tabular->held, record, false);
    if (tabular->held.count == HELD_RECORDS || pf_builder_size(&tabular->held) > HELD_BYTES)
        write_held(tabular, true);
}

static void close_tabular(struct pf_consumer *consumer)
{
    struct tabular *tabular = (struct tabular *)consumer;
    if (tabular->held.count)
        write_held(tabular, false);
    for (size_t i = 0; i < tabular->columns.count; i++) {
        pf_field_release(&tabular->columns.items[i].field);
        free(tabular->columns.items[i].track.text.bytes);
    }
    pf_escape_cache_release(&tabular->escapes);
    pf_json_writer_release(&tabular->json);
    pf_pool_free(tabular->names);
    pf_pool_free(tabular->texts);
    free(tabular->columns.items);
    pf_builder_release(&tabular->held);
    pf_rows_release(&tabular->rows);
    free(tabular->cell.bytes);
    free(tabular->scratch.bytes);
    pf_line_writer_release(&tabular->writer);
    free(tabular->linked_fields);
    free(tabular);
}

struct pf_consumer *pf_tabular_open(struct pf_sink *sink, enum pf_tabular_style style)
{
    struct tabular *tabular = PF_NEW(struct tabular);
    tabular->writer.consumer = (struct pf_consumer){.put = put, .close = close_tabular};
    pf_line_writer_init(&tabular->writer, sink);
    tabular->style = style;
    tabular->separator = (char)(style == PF_TABULAR_TSV   ? '\t'
                                : style == PF_TABULAR_CSV ? ','
                                                          : ' ');
    tabular->names = pf_pool_new();
    tabular->texts = pf_pool_new();
    if (style == PF_TABULAR_CSV)
        tabular->escapes.escape = sink->is_terminal ? append_printable_csv : pf_append_csv;
    else
        tabular->escapes.escape = style == PF_TABULAR_TSV ? pf_append_tsv : pf_append_printable;
    pf_json_writer_init(&tabular->json);
    return &tabular->writer.consumer;
}
