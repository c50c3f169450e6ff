#include "matrix/cell_source.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/number.h"
#include "record/table_fields.h"

static const char *const usual_names[PF_CELL_PARTS] = {"src", "dst", "value"};

#define NOWHERE SIZE_MAX

void pf_picker_init(struct pf_picker *picker, const char *row, const char *column,
                    const char *value)
{
    const char *const names[PF_CELL_PARTS] = {row, column, value};
    *picker = (struct pf_picker){
        .is_pivot = row || column, .has_fields = row || column || value, .schema = UINT64_MAX};
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (names[part])
            pf_field_init(&picker->fields[part], pf_slice_of(names[part]));
}

void pf_picker_release(struct pf_picker *picker)
{
    for (size_t part = 0; part < PF_CELL_PARTS; part++) {
        pf_field_release(&picker->fields[part]);
        free(picker->names[part]);
    }
    free(picker->complaint.bytes);
}

static bool is_free(const struct pf_picker *picker, const struct pf_schema *schema, size_t place)
{
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (picker->places[part] == place)
            return false;
    /* pandas and R number the rows in a first column with no name. */
    const struct pf_text *name = schema->names[place];
    return !pf_is_hidden(pf_text_slice(name)) &&
           !(pf_text_is(name, PF_UNNAMED_COLUMN "1") && schema->count > PF_CELL_PARTS + 1);
}

static size_t column_named(const struct pf_picker *picker, const struct pf_schema *schema,
                           const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcasecmp(schema->names[i]->bytes, name) == 0 && is_free(picker, schema, i))
            return i;
    return NOWHERE;
}

/* The first that is free from `start` on, or else before it. */
static size_t next_column(const struct pf_picker *picker, const struct pf_schema *schema,
                          size_t start)
{
    for (size_t i = start; i < start + schema->count; i++)
        if (is_free(picker, schema, i % schema->count))
            return i % schema->count;
    pf_fail("a matrix takes three columns, a source, a destination and a value, and this table has "
            "fewer");
}

/* One usual name alone may be chance, so they count only where both axes are named. */
static void place_by_name(struct pf_picker *picker, const struct pf_schema *schema)
{
    const struct pf_field *fields = picker->fields;
    size_t *places = picker->places;
    places[PF_CELL_SRC] = places[PF_CELL_DST] = places[PF_CELL_VALUE] = NOWHERE;
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (fields[part].name)
            places[part] = column_named(picker, schema, fields[part].name);
    for (size_t axis = PF_CELL_SRC; axis <= PF_CELL_DST; axis++)
        if (!fields[axis].name && column_named(picker, schema, usual_names[axis]) == NOWHERE)
            return;
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (!fields[part].name)
            places[part] = column_named(picker, schema, usual_names[part]);
}

static bool names_axis(const struct pf_schema *schema, size_t place, size_t axis)
{
    static const char *const patterns[] = {"@(source|src|sender|from)?([ _]*)",
                                           "@(destination|dst|dest|receiver|to)?([ _]*)"};
    return fnmatch(patterns[axis], schema->names[place]->bytes, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Headers such as "Bytes,Source,Destination", with just one column for each axis. */
static void place_by_meaning(struct pf_picker *picker, const struct pf_schema *schema)
{
    size_t places[] = {NOWHERE, NOWHERE}, counts[] = {0, 0};
    for (size_t axis = PF_CELL_SRC; axis <= PF_CELL_DST; axis++)
        for (size_t i = 0; i < schema->count; i++)
            if (is_free(picker, schema, i) && names_axis(schema, i, axis)) {
                places[axis] = i;
                counts[axis]++;
            }
    if (counts[PF_CELL_SRC] == 1 && counts[PF_CELL_DST] == 1)
        memcpy(picker->places, places, sizeof places);
}

/* Columns go by their places only where the header does not contradict that. */
static void check_header(const struct pf_picker *picker, const struct pf_schema *schema)
{
    static const char *const roles[] = {"source", "destination"};
    for (size_t axis = PF_CELL_SRC; axis <= PF_CELL_DST; axis++) {
        size_t taken = picker->places[axis];
        for (size_t i = 0; i < schema->count && !names_axis(schema, taken, axis); i++)
            if (names_axis(schema, i, axis))
                pf_fail("the %s may be the column '%s', by its place, or '%s', by its name; "
                        "choose with pf-matrix's --row, --col and --value",
                        roles[axis], schema->names[taken]->bytes, schema->names[i]->bytes);
    }
}

static void place_parts(struct pf_picker *picker, const struct pf_schema *schema)
{
    size_t *places = picker->places, after_axes = 0;
    picker->schema = schema->atom.serial;
    place_by_name(picker, schema);
    if (!picker->is_pivot && places[PF_CELL_SRC] == NOWHERE)
        place_by_meaning(picker, schema);
    picker->coarsening_place = column_named(picker, schema, PF_COARSENED_BY);
    picker->saw_table |= picker->coarsening_place == NOWHERE &&
                         pf_schema_find(schema, pf_slice_of(PF_LINE_FIELD)) >= 0;
    for (size_t part = 0; part < PF_CELL_PARTS; part++) {
        int64_t number;
        if (!picker->fields[part].name && places[part] == NOWHERE) {
            places[part] = next_column(picker, schema, part == PF_CELL_VALUE ? after_axes : 0);
            if (part == PF_CELL_DST &&
                pf_parse_integer(pf_text_slice(schema->names[places[part]]), &number))
                pf_fail("the table's columns are numbered, like a grid's; a matrix is read from "
                        "one row for each source, destination and value");
        }
        if (places[part] != NOWHERE)
            after_axes = PF_MAX(after_axes, places[part] + 1);
    }
    if (!picker->is_pivot)
        check_header(picker, schema);
}

static const char *name_of(const struct pf_picker *picker, const struct pf_record *record,
                           size_t part)
{
    if (picker->fields[part].name)
        return picker->fields[part].name;
    return pf_is_event(record) ? "count" : record->schema->names[picker->places[part]]->bytes;
}

static bool reject(struct pf_picker *picker, const struct pf_record *record, size_t part,
                   struct pf_value value)
{
    picker->rejected++;
    if (picker->untold++)
        return false;
    struct pf_buffer *text = &picker->complaint, scratch = {0};
    struct pf_value line = pf_record_get(record, PF_LINE_FIELD);
    struct pf_slice shown = pf_value_slice(value, &scratch);
    text->size = 0;
    if (line.type == PF_INTEGER)
        pf_append_format(text, "line %lld: ", (long long)line.integer);
    pf_append_format(text, "%s is '%.*s', not a %s", name_of(picker, record, part), PF_SHOW(shown),
                     part == PF_CELL_VALUE ? "number" : "rank");
    free(scratch.bytes);
    return false;
}

/* It stands for many calls. */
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

static int64_t coarsening_of(const struct pf_picker *picker, const struct pf_record *record)
{
    if (pf_is_event(record) || picker->coarsening_place == NOWHERE)
        return 0;
    struct pf_value size = record->values[picker->coarsening_place];
    return pf_make_rank(&size) ? (int64_t)size.integer : 0;
}

bool pf_pick(struct pf_picker *picker, const struct pf_record *record, struct pf_cell *cell)
{
    struct pf_field *fields = picker->fields;
    bool is_event = pf_is_event(record);
    picker->saw_event |= is_event;
    if (is_event &&
        (!fields[PF_CELL_SRC].name || !fields[PF_CELL_DST].name || record->kind == PF_META ||
         (record->kind == PF_END && !fields[PF_CELL_VALUE].name)))
        return false;
    if (!is_event && record->schema->atom.serial != picker->schema)
        place_parts(picker, record->schema);
    picker->coarsened_by = coarsening_of(picker, record);

    struct pf_value parts[PF_CELL_PARTS];
    for (size_t part = 0; part < PF_CELL_PARTS; part++) {
        if (fields[part].name)
            parts[part] = pf_field_get(&fields[part], record);
        else
            parts[part] = is_event ? pf_integer(1) : record->values[picker->places[part]];
    }
    if (PF_UNLIKELY(record->kind == PF_TALLY))
        weigh_tally(&fields[PF_CELL_VALUE], record, &parts[PF_CELL_VALUE]);
    *cell = (struct pf_cell){parts[PF_CELL_SRC], parts[PF_CELL_DST], pf_none()};
    if (parts[PF_CELL_VALUE].type == PF_NONE && fields[PF_CELL_VALUE].name)
        return false;
    if (!pf_to_number(parts[PF_CELL_VALUE], &cell->value))
        return reject(picker, record, PF_CELL_VALUE, parts[PF_CELL_VALUE]);
    for (size_t part = 0; part < PF_CELL_PARTS && !picker->names[part]; part++)
        picker->names[part] = pf_copy_string(pf_slice_of(name_of(picker, record, part)));
    picker->picked++;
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

bool pf_require_ranks(struct pf_picker *picker, const struct pf_record *record,
                      struct pf_cell *cell)
{
    bool has_src = pf_make_rank(&cell->src);
    if (has_src && pf_make_rank(&cell->dst))
        return true;
    picker->picked--;
    struct pf_value stranger = has_src ? cell->dst : cell->src;
    if (stranger.type == PF_NONE && pf_is_event(record)) /* such as a span with no peer */
        return false;
    return reject(picker, record, has_src ? PF_CELL_DST : PF_CELL_SRC, stranger);
}

static void tell(struct pf_picker *picker, struct pf_file_facts facts, struct pf_consumer *out)
{
    pf_note("%s: %s; skipped %lld record%s like that", facts.file,
            pf_buffer_string(&picker->complaint), (long long)picker->untold,
            pf_plural(picker->untold));
    facts.skipped += picker->untold;
    picker->untold = 0;
    if (out)
        pf_put_file_mark(out, &facts);
}

void pf_picker_pass_mark(struct pf_picker *picker, const struct pf_record *mark,
                         struct pf_consumer *out)
{
    struct pf_file_facts facts;
    if (picker->untold && pf_read_file_mark(mark, &facts))
        tell(picker, facts, out);
    else if (out)
        pf_put(out, mark);
}

void pf_picker_finish(struct pf_picker *picker, int *status, struct pf_consumer *out)
{
    if (picker->untold)
        tell(picker, (struct pf_file_facts){.file = "the input", .format = "", .first = 1}, out);
    for (size_t part = 0; part < PF_CELL_PARTS; part++)
        if (picker->fields[part].name)
            pf_field_require(&picker->fields[part]);
    if (!picker->picked && picker->rejected)
        pf_fail("no record holds a cell; pf-matrix's --row, --col and --value choose the fields");
    if (!picker->picked && picker->saw_event && !picker->fields[PF_CELL_SRC].was_found)
        pf_fail("the input holds events, not a matrix; make one with pf-matrix --row FIELD --col "
                "FIELD");
    if (status && picker->rejected)
        *status = PF_DAMAGED;
}
