#include "causes/shifts.h"

#include "record/builder.h"
#include "record/entry.h"
#include "record/mark.h"

void pf_shifts_release(struct pf_shifts *shifts)
{
    free(shifts->places.slots);
    free(shifts->list.items);
}

void pf_shifts_set(struct pf_shifts *shifts, int64_t rank, int64_t shift)
{
    pf_memo_set(&shifts->places, (uint64_t)rank, 0, (uint32_t)shifts->list.count);
    PF_PUSH(shifts->list) = shift;
}

int64_t pf_shift_of(const struct pf_shifts *shifts, int64_t rank)
{
    uint32_t place;
    return pf_memo_get(&shifts->places, (uint64_t)rank, 0, &place) ? shifts->list.items[place] : 0;
}

static int64_t moved(int64_t ts, int64_t dur, int64_t shift)
{
    if (!pf_times_fit((pf_int)ts + shift, dur))
        pf_fail("the ranks' clocks are too far apart to be aligned");
    return ts + shift;
}

struct pf_batch *pf_shift_batch(const struct pf_shifts *shifts, const struct pf_batch *batch)
{
    struct pf_builder *builder = pf_scratch_builder();
    const struct pf_entries *parts = &batch->dicts[PF_COLUMN_PART];
    int64_t *by_part = pf_allocate(parts->count, sizeof *by_part);
    pf_builder_load(builder, batch);
    pf_dict_clear(&builder->dicts[PF_COLUMN_PART]);
    for (size_t id = 1; id < parts->count; id++) {
        struct pf_part part = pf_decode_part(pf_entry(parts, id));
        by_part[id] = pf_shift_of(shifts, part.rank);
        part.origin = moved(part.origin, 0, by_part[id]);
        pf_dict_append(&builder->dicts[PF_COLUMN_PART], pf_encode_part(&builder->entry, part));
    }
    int64_t *starts = pf_builder_column(builder, PF_COLUMN_TS);
    for (size_t row = 0; row < batch->count; row++)
        starts[row] = moved(starts[row], pf_batch_cell(batch, PF_COLUMN_DUR, row),
                            by_part[pf_batch_cell(batch, PF_COLUMN_PART, row)]);
    free(by_part);
    return pf_builder_seal(builder);
}

void pf_put_shifted_mark(const struct pf_shifts *shifts, const struct pf_record *mark,
                         struct pf_consumer *out)
{
    struct pf_file_facts facts;
    if (!shifts->list.count || !pf_read_file_mark(mark, &facts) || facts.first > facts.last) {
        pf_put(out, mark);
        return;
    }
    facts.first = moved(facts.first, 0, pf_shift_of(shifts, facts.rank));
    facts.last = moved(facts.last, 0, pf_shift_of(shifts, facts.rank));
    pf_put_file_mark(out, &facts);
}
