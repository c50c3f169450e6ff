/* For each new schema, works out which columns hold the source, destination and value: by their
 * names, then by what the header's words mean, and last by their places. */
#include "matrix/cell_source.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/number.h"
#include "record/batch_field.h"
#include "record/message_fields.h"
#include "record/table_fields.h"

static const char *const usual_names[PF_CELL_PARTS] = {"src", "dst", "value"};

#define NOWHERE SIZE_MAX

void pf_cell_source_init(struct pf_cell_source *source, const char *row, const char *column,
                         const char *value)
{
    const char *const names[PF_CELL_PARTS] = {row, column, value};
    *source = (struct pf_cell_source){
        .is_pivot = row || column, .has_fields = row || column || value, .schema = UINT64_MAX};
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (names[part])
            pf_field_init(&source->fields[part], pf_slice_of(names[part]));
    pf_field_init_exact(&source->dst, pf_slice_of(PF_DST));
    pf_field_init_exact(&source->bytes, pf_slice_of(PF_BYTES));
}

void pf_cell_source_release(struct pf_cell_source *source)
{
    for (size_t part = 0; part < PF_CELL_PARTS; part++) {
        pf_field_release(&source->fields[part]);
        free(source->names[part]);
    }
    pf_field_release(&source->dst);
    pf_field_release(&source->bytes);
    free(source->complaint.bytes);
    pf_rows_release(&source->rows);
}

static bool is_free(const struct pf_cell_source *source, const struct pf_schema *schema,
                    size_t place)
{
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (source->places[part] == place)
            return false;
    /* pandas and R number the rows in a first column with no name. */
    const struct pf_text *name = schema->names[place];
    return !pf_is_hidden(pf_text_slice(name)) &&
           !(pf_text_is(name, PF_UNNAMED_COLUMN "1") && schema->count > PF_CELL_PARTS + 1);
}

static size_t column_named(const struct pf_cell_source *source, const struct pf_schema *schema,
                           const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcasecmp(schema->names[i]->bytes, name) == 0 && is_free(source, schema, i))
            return i;
    return NOWHERE;
}

/* The first column that is free from `start` on, or else before it. */
static size_t next_column(const struct pf_cell_source *source, const struct pf_schema *schema,
                          size_t start)
{
    for (size_t i = start; i < start + schema->count; i++)
        if (is_free(source, schema, i % schema->count))
            return i % schema->count;
    pf_fail("a matrix takes three columns, a source, a destination and a value, and this table has "
            "fewer");
}

/* One usual name alone may be chance, so they count only where both axes are named. */
static void place_by_name(struct pf_cell_source *source, const struct pf_schema *schema)
{
    const struct pf_field *fields = source->fields;
    size_t *places = source->places;
    places[PF_CELL_SRC] = places[PF_CELL_DST] = places[PF_CELL_VALUE] = NOWHERE;
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (fields[part].name)
            places[part] = column_named(source, schema, fields[part].name);
    for (size_t axis = PF_CELL_SRC; axis <= PF_CELL_DST; axis++)
        if (!fields[axis].name && column_named(source, schema, usual_names[axis]) == NOWHERE)
            return;
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (!fields[part].name)
            places[part] = column_named(source, schema, usual_names[part]);
}

static bool names_axis(const struct pf_schema *schema, size_t place, size_t axis)
{
    static const char *const patterns[] = {"@(source|src|sender|from)?([ _]*)",
                                           "@(destination|dst|dest|receiver|to)?([ _]*)"};
    return fnmatch(patterns[axis], schema->names[place]->bytes, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Headers such as "Bytes,Source,Destination", with just one column for each axis. */
static void place_by_meaning(struct pf_cell_source *source, const struct pf_schema *schema)
{
    size_t places[] = {NOWHERE, NOWHERE}, counts[] = {0, 0};
    for (size_t axis = PF_CELL_SRC; axis <= PF_CELL_DST; axis++)
        for (size_t i = 0; i < schema->count; i++)
            if (is_free(source, schema, i) && names_axis(schema, i, axis)) {
                places[axis] = i;
                counts[axis]++;
            }
    if (counts[PF_CELL_SRC] == 1 && counts[PF_CELL_DST] == 1)
        memcpy(source->places, places, sizeof places);
}

/* Columns go by their places only where the header does not contradict that. */
static void check_header(const struct pf_cell_source *source, const struct pf_schema *schema)
{
    static const char *const roles[] = {"source", "destination"};
    for (size_t axis = PF_CELL_SRC; axis <= PF_CELL_DST; axis++) {
        size_t taken = source->places[axis];
        for (size_t i = 0; i < schema->count && !names_axis(schema, taken, axis); i++)
            if (names_axis(schema, i, axis))
                pf_fail("the %s may be the column '%s', by its place, or '%s', by its name; "
                        "choose with pf-matrix's --row, --col and --value",
                        roles[axis], schema->names[taken]->bytes, schema->names[i]->bytes);
    }
}

static void place_parts(struct pf_cell_source *source, const struct pf_schema *schema)
{
    size_t *places = source->places, after_axes = 0;
    source->schema = schema->atom.serial;
    place_by_name(source, schema);
    if (!source->is_pivot && places[PF_CELL_SRC] == NOWHERE)
        place_by_meaning(source, schema);
    source->coarsening_place = column_named(source, schema, PF_COARSENED_BY);
    source->saw_table |= source->coarsening_place == NOWHERE &&
                         pf_schema_find(schema, pf_slice_of(PF_LINE_FIELD)) >= 0;
    for (size_t part = 0; part < PF_CELL_PARTS; part++) {
        int64_t number;
        if (!source->fields[part].name && places[part] == NOWHERE) {
            places[part] = next_column(source, schema, part == PF_CELL_VALUE ? after_axes : 0);
            if (part == PF_CELL_DST &&
                pf_parse_integer(pf_text_slice(schema->names[places[part]]), &number))
                pf_fail("the table's columns are numbered, like a grid's; a matrix is read from "
                        "one row for each source, destination and value");
        }
        if (places[part] != NOWHERE)
            after_axes = PF_MAX(after_axes, places[part] + 1);
    }
    if (!source->is_pivot)
        check_header(source, schema);
}

static const char *name_of(const struct pf_cell_source *source, const struct pf_record *record,
                           size_t part)
{
    if (source->fields[part].name)
        return source->fields[part].name;
    if (!pf_is_event(record))
        return record->schema->names[source->places[part]]->bytes;
    return source->is_pivot ? "count" : part == PF_CELL_VALUE ? PF_BYTES : usual_names[part];
}

static bool reject(struct pf_cell_source *source, const struct pf_record *record, size_t part,
                   struct pf_value value)
{
    source->rejected++;
    if (source->unreported++)
        return false;
    struct pf_buffer *text = &source->complaint, scratch = {0};
    struct pf_value line = pf_record_get(record, PF_LINE_FIELD);
    struct pf_slice shown = pf_value_slice(value, &scratch);
    text->size = 0;
    if (line.type == PF_INTEGER)
        pf_append_format(text, "line %lld: ", (long long)line.integer);
    pf_append_format(text, "%s is '%.*s', not a %s", name_of(source, record, part), PF_SHOW(shown),
                     part == PF_CELL_VALUE ? "number" : "rank");
    free(scratch.bytes);
    return false;
}

/* A tally stands for many calls, so it gives their count, or the sum of their durations. */
static void weigh_tally(struct pf_field *field, const struct pf_record *tally,
                        struct pf_value *value)
{
    if (!field->name) {
        *value = pf_record_get(tally, "count");
    } else if (field->builtin == PF_FIELD_DUR) {
        *value = pf_record_get(tally, "sum");
        field->was_found = true;
    }
}

static int64_t coarsening_of(const struct pf_cell_source *source, const struct pf_record *record)
{
    if (pf_is_event(record) || source->coarsening_place == NOWHERE)
        return 0;
    struct pf_value size = record->values[source->coarsening_place];
    return pf_make_rank(&size) ? (int64_t)size.integer : 0;
}

bool pf_is_send(struct pf_cell_source *source, const struct pf_record *event)
{
    return !source->is_pivot && pf_field_get(&source->dst, event).type == PF_INTEGER;
}

static bool is_cell(struct pf_cell_source *source, const struct pf_record *event)
{
    const struct pf_field *fields = source->fields;
    if (!fields[PF_CELL_SRC].name || !fields[PF_CELL_DST].name)
        return pf_is_send(source, event);
    return event->kind != PF_META && (event->kind != PF_END || fields[PF_CELL_VALUE].name);
}

static struct pf_value unnamed_part(struct pf_cell_source *source, const struct pf_record *record,
                                    size_t part)
{
    if (!pf_is_event(record))
        return record->values[source->places[part]];
    if (source->is_pivot)
        return pf_integer(1);
    return part == PF_CELL_SRC
               ? pf_integer(record->track->rank)
               : pf_field_get(part == PF_CELL_DST ? &source->dst : &source->bytes, record);
}

bool pf_cell_source_read(struct pf_cell_source *source, const struct pf_record *record,
                         struct pf_matrix_cell *cell)
{
    struct pf_field *fields = source->fields;
    bool is_event = pf_is_event(record);
    source->saw_event |= is_event;
    if (is_event && !is_cell(source, record))
        return false;
    if (!is_event && record->schema->atom.serial != source->schema)
        place_parts(source, record->schema);
    source->coarsened_by = coarsening_of(source, record);

    struct pf_value parts[PF_CELL_PARTS];
    for (size_t part = 0; part < PF_CELL_PARTS; part++) {
        if (fields[part].name)
            parts[part] = pf_field_get(&fields[part], record);
        else
            parts[part] = unnamed_part(source, record, part);
    }
    if (PF_UNLIKELY(record->kind == PF_TALLY))
        weigh_tally(&fields[PF_CELL_VALUE], record, &parts[PF_CELL_VALUE]);
    *cell = (struct pf_matrix_cell){parts[PF_CELL_SRC], parts[PF_CELL_DST], pf_none()};
    if (parts[PF_CELL_VALUE].type == PF_NONE && fields[PF_CELL_VALUE].name)
        return false;
    if (!pf_to_number(parts[PF_CELL_VALUE], &cell->value))
        return reject(source, record, PF_CELL_VALUE, parts[PF_CELL_VALUE]);
    for (size_t part = 0; part < PF_CELL_PARTS && !source->names[part]; part++)
        source->names[part] = pf_copy_string(pf_slice_of(name_of(source, record, part)));
    source->accepted++;
    return true;
}

bool pf_make_rank(struct pf_value *value)
{
    struct pf_value number;
    bool is_padded =
        value->type == PF_TEXT && value->text->size > 1 && value->text->bytes[0] == '0';
    if (is_padded || !pf_to_number(*value, &number))
        return false;
    if (value->type == PF_REAL && number.real >= 0 && number.real <= PF_RANK_LIMIT &&
        number.real == (int32_t)number.real)
        number = pf_integer((int32_t)number.real);
    if (pf_is_rank(number))
        *value = number;
    return pf_is_rank(number);
}

bool pf_require_ranks(struct pf_cell_source *source, const struct pf_record *record,
                      struct pf_matrix_cell *cell)
{
    bool has_src = pf_make_rank(&cell->src);
    source->takes_sends |= pf_is_event(record) && !source->has_fields;
    if (has_src && pf_make_rank(&cell->dst))
        return true;
    source->accepted--;
    struct pf_value non_rank = has_src ? cell->dst : cell->src;
    if (non_rank.type == PF_NONE && pf_is_event(record)) /* such as a span with no peer */
        return false;
    return reject(source, record, has_src ? PF_CELL_DST : PF_CELL_SRC, non_rank);
}

bool pf_scan_sends(struct pf_cell_source *source, struct pf_batch *batch,
                   struct pf_consumer *consumer, void take(struct pf_consumer *, struct pf_traffic))
{
    if (!source->takes_sends || pf_batch_kinds(batch) >= 1U << PF_ROW)
        return false;
    struct pf_batch_field dsts = pf_batch_field(batch, PF_DST),
                          sizes = pf_batch_field(batch, PF_BYTES);
    source->rows.skips_paths = true;
    for (size_t row = 0; dsts.places && row < batch->count; row++) {
        struct pf_slice text;
        struct pf_value dst = pf_batch_field_get(&dsts, row, &text);
        if (dst.type == PF_NONE)
            continue;
        struct pf_value bytes = pf_batch_field_get(&sizes, row, &text);
        if (pf_is_rank(dst) && pf_is_number(bytes)) {
            int64_t src = pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, row)).rank;
            source->accepted++;
            take(consumer, (struct pf_traffic){(uint32_t)src, (uint32_t)dst.integer, &bytes});
        } else {
            struct pf_record record;
            pf_rows_read(&source->rows, batch, row, &record);
            pf_put(consumer, &record);
        }
    }
    free(dsts.places);
    free(sizes.places);
    return true;
}

static void report_rejected(struct pf_cell_source *source, struct pf_file_facts facts,
                            struct pf_consumer *out)
{
    pf_note("%s: %s; skipped %lld record%s like that", facts.file,
            pf_buffer_string(&source->complaint), (long long)source->unreported,
            pf_plural(source->unreported));
    facts.skipped += source->unreported;
    source->unreported = 0;
    if (out)
        pf_put_file_mark(out, &facts);
}

void pf_cell_source_pass_mark(struct pf_cell_source *source, const struct pf_record *mark,
                              struct pf_consumer *out)
{
    struct pf_file_facts facts;
    bool ends_file = pf_read_file_mark(mark, &facts);
    if (ends_file) {
        source->cancelled_sends += facts.cancelled_sends;
        source->one_sided += facts.one_sided;
        source->bare_exchanges += facts.bare_exchanges;
    }
    if (ends_file && source->unreported)
        report_rejected(source, facts, out);
    else if (out)
        pf_put(out, mark);
}

static void note_inexact_traffic(const struct pf_cell_source *source)
{
    if (source->one_sided)
        pf_note("the trace has %lld one-sided put%s or get%s, which the matrix leaves out",
                (long long)source->one_sided, pf_plural(source->one_sided),
                pf_plural(source->one_sided));
    if (source->bare_exchanges)
        pf_note(
            "the trace has no message for %lld call%s of MPI_Sendrecv, so the matrix may lack some",
            (long long)source->bare_exchanges, pf_plural(source->bare_exchanges));
    if (source->cancelled_sends)
        pf_note("the trace has %lld cancelled send%s, which the matrix counts as sent",
                (long long)source->cancelled_sends, pf_plural(source->cancelled_sends));
}

void pf_cell_source_finish(struct pf_cell_source *source, int *status, struct pf_consumer *out)
{
    if (source->saw_event && !source->is_pivot)
        note_inexact_traffic(source);
    if (source->unreported)
        report_rejected(source,
                        (struct pf_file_facts){.file = "the input", .format = "", .first = 1}, out);
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (source->fields[part].name)
            pf_field_require(&source->fields[part]);
    if (!source->accepted && source->rejected)
        pf_fail("no record holds a cell; pf-matrix's --row, --col and --value choose the fields");
    if (!source->accepted && source->saw_event && !source->fields[PF_CELL_SRC].was_found)
        pf_fail("the input holds events, not a matrix or messages; make one with pf-matrix "
                "--row FIELD --col FIELD");
    if (status && source->rejected)
        *status = PF_DAMAGED;
}
