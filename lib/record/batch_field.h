/* Reads one own field of a batch's rows, and decodes nothing else. It may be used on any thread. */
#pragma once

#include "record/batch.h"

/* Release with free(field.places). */
struct pf_batch_field {
    const struct pf_batch *batch;
    uint32_t *places; /* by schema, from 1; 0 where it lacks the field. NULL if all do. */
};

struct pf_batch_field pf_batch_field(const struct pf_batch *batch, const char *name);

struct pf_value pf_batch_value_at(const struct pf_batch *batch, size_t row, size_t place,
                                  struct pf_slice *text);

/* A text or a path has only its type. `text` gets the bytes of a text, and is otherwise empty. */
PF_INLINE struct pf_value pf_batch_field_get(const struct pf_batch_field *field, size_t row,
                                             struct pf_slice *text)
{
    uint32_t place =
        field->places ? field->places[pf_batch_cell(field->batch, PF_COLUMN_SCHEMA, row)] : 0;
    *text = (struct pf_slice){0};
    return place ? pf_batch_value_at(field->batch, row, place - 1, text) : pf_none();
}
