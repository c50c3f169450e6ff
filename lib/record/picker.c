#include "record/picker.h"

#include <math.h>

#include "record/entry.h"

struct pf_picker pf_picker(const struct pf_batch *batch, const char *const *names, size_t count)
{
    const struct pf_entries *schemas = &batch->dicts[PF_COLUMN_SCHEMA];
    struct pf_picker picker = {batch, .plans = pf_allocate(schemas->count, sizeof *picker.plans)};
    for (size_t id = 1; id < schemas->count; id++) {
        struct pf_cursor cursor = pf_cursor_on(pf_entry(schemas, id));
        size_t first = picker.steps.count;
        pf_read_number(&cursor);
        for (uint32_t skipped = 0; cursor.at < cursor.end;) {
            struct pf_slice name = pf_read_sized(&cursor);
            size_t field = pf_slice_starts(name, PF_ARGS) ? count : 0;
            while (field < count && !pf_slice_is(name, names[field]))
                field++;
            if (field < count)
                PF_PUSH(picker.steps) = (struct pf_pick_step){skipped, (uint16_t)field, false};
            skipped = field < count ? 0 : skipped + 1;
        }
        if (picker.steps.count > first) {
            PF_LAST(picker.steps).is_last = true;
            picker.plans[id] = (uint32_t)first + 1;
        }
    }
    return picker;
}

void pf_picker_release(struct pf_picker *picker)
{
    free(picker->plans);
    free(picker->steps.items);
}

void pf_pick_by_plan(const struct pf_picker *picker, size_t row, uint32_t plan,
                     struct pf_picked *picked)
{
    struct pf_cursor cursor = pf_values_of(picker->batch, row);
    for (const struct pf_pick_step *step = &picker->steps.items[plan - 1];; step++) {
        struct pf_value value;
        for (uint32_t left = step->skipped; left; left--)
            pf_read_number(&cursor);
        uint64_t id = pf_read_value(&cursor, &value);
        if (pf_is_text(value)) {
            pf_batch_checked_entry(picker->batch, PF_COLUMN_TEXT, id);
            picked->texts |= 1U << step->field;
            picked->values[step->field] = (int64_t)id;
        } else if (pf_is_number(value)) {
            bool is_real = value.type == PF_REAL;
            bool fits =
                is_real ? fabs(value.real) < 0x1p63 : value.integer == (int64_t)value.integer;
            picked->numbers |= (unsigned)fits << step->field;
            picked->values[step->field] = is_real ? llround(value.real) : (int64_t)value.integer;
        }
        if (step->is_last)
            return;
    }
}
