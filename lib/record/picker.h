/* Reads a few own fields, other than args, of a batch's rows in one pass, and decodes nothing else.
 * It may be used on any thread. For a single field, see batch_field.h. */
#pragma once

#include "record/batch.h"

enum { PF_MOST_PICKED = 16 };

/* A field is known by its place among the names that the picker was given. */
struct pf_picked {
    unsigned numbers, texts;        /* a bit for each field that is one */
    int64_t values[PF_MOST_PICKED]; /* a number, rounded if need be; or an id among the texts */
};

struct pf_picker {
    const struct pf_batch *batch;
    uint32_t *plans; /* by schema: the place of its first step, from 1; 0 if it has no such field */
    PF_LIST(struct pf_pick_step {
        uint32_t skipped; /* values before this one */
        uint16_t field;
        bool is_last;
    })
    steps;
};

struct pf_picker pf_picker(const struct pf_batch *batch, const char *const *names, size_t count);
void pf_picker_release(struct pf_picker *picker);

void pf_pick_by_plan(const struct pf_picker *picker, size_t row, uint32_t plan,
                     struct pf_picked *picked);

/* False if the row has none of the fields. */
PF_INLINE bool pf_pick(const struct pf_picker *picker, size_t row, struct pf_picked *picked)
{
    uint32_t plan = picker->plans[pf_batch_cell(picker->batch, PF_COLUMN_SCHEMA, row)];
    picked->numbers = picked->texts = 0;
    if (plan)
        pf_pick_by_plan(picker, row, plan, picked);
    return plan;
}

static inline bool pf_picked_has(const struct pf_picked *picked, unsigned field)
{
    return (picked->numbers | picked->texts) >> field & 1;
}

static inline int64_t pf_picked_number(const struct pf_picked *picked, unsigned field,
                                       int64_t otherwise)
{
    return picked->numbers >> field & 1 ? picked->values[field] : otherwise;
}

/* 0, which is the id of the empty text, if the field is no text. */
static inline uint32_t pf_picked_text_id(const struct pf_picked *picked, unsigned field)
{
    return picked->texts >> field & 1 ? (uint32_t)picked->values[field] : 0;
}

static inline struct pf_slice pf_picked_text(const struct pf_picker *picker,
                                             const struct pf_picked *picked, unsigned field)
{
    return pf_entry(&picker->batch->dicts[PF_COLUMN_TEXT], pf_picked_text_id(picked, field));
}
