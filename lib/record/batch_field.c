#include "record/batch_field.h"

#include "record/entry.h"

static uint32_t place_in(struct pf_slice schema, const char *name)
{
    struct pf_cursor cursor = pf_cursor_on(schema);
    pf_read_number(&cursor);
    for (size_t place = 1, count = pf_schema_entry_count(schema); place <= count; place++)
        if (pf_slice_is(pf_read_sized(&cursor), name))
            return (uint32_t)place;
    return 0;
}

struct pf_batch_field pf_batch_field(const struct pf_batch *batch, const char *name)
{
    const struct pf_entries *schemas = &batch->dicts[PF_COLUMN_SCHEMA];
    struct pf_batch_field field = {batch, NULL};
    for (size_t id = 1; id < schemas->count; id++) {
        uint32_t place = place_in(pf_entry(schemas, id), name);
        if (place && !field.places)
            field.places = pf_allocate(schemas->count, sizeof *field.places);
        if (place)
            field.places[id] = place;
    }
    return field;
}

struct pf_value pf_batch_value_at(const struct pf_batch *batch, size_t row, size_t place,
                                  struct pf_slice *text)
{
    struct pf_value value;
    struct pf_cursor cursor = pf_values_of(batch, row);
    while (place--)
        pf_read_value(&cursor, &value);
    uint64_t id = pf_read_value(&cursor, &value);
    if (pf_is_text(value))
        *text = pf_batch_checked_entry(batch, PF_COLUMN_TEXT, id);
    return value;
}
