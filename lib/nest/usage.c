#include "nest/usage.h"

#define CPU PF_ARGS "cpu_usage"
#define MEMORY PF_ARGS "memory_usage"

bool pf_is_usage(const struct pf_record *record)
{
    const struct pf_shape *shape = record->shape;
    if (record->kind != PF_COUNTER || !shape->count || shape->count > 2)
        return false;
    for (size_t i = 0; i < shape->count; i++)
        if (!pf_is_number(record->values[i]) ||
            !(pf_text_is(shape->names[i], CPU) || pf_text_is(shape->names[i], MEMORY)))
            return false;
    return true;
}

static bool is_zero(const struct pf_record *usage)
{
    return pf_to_real(usage->values[0]) == 0 &&
           pf_to_real(usage->values[usage->shape->count - 1]) == 0;
}

/* A call may use no processor time, but it always uses memory. */
bool pf_is_closing_usage(const struct pf_record *usage)
{
    return is_zero(usage) && pf_shape_find(usage->shape, pf_slice_of(MEMORY)) >= 0;
}

void pf_samples_release(struct pf_samples *samples)
{
    free(samples->list.items);
    pf_draft_release(&samples->draft);
}

void pf_samples_add(struct pf_samples *samples, const struct pf_record *usage)
{
    struct pf_sample *sample = &PF_PUSH(samples->list);
    sample->record = *usage;
    memcpy(sample->values, usage->values, usage->shape->count * sizeof *usage->values);
}

static const struct pf_record *record_of(struct pf_sample *sample)
{
    sample->record.values = sample->values;
    return &sample->record;
}

/* Spans come outermost first, and that call's sample was written last. */
void pf_samples_give(struct pf_samples *samples, struct pf_record *span)
{
    for (size_t i = samples->list.count; i-- > 0;) {
        struct pf_sample *sample = &samples->list.items[i];
        if (!pf_text_equal(sample->record.name, span->name))
            continue;
        pf_draft_start(&samples->draft);
        pf_draft_merge(&samples->draft, span);
        pf_draft_merge(&samples->draft, record_of(sample));
        pf_draft_finish(&samples->draft, span);
        memmove(sample, sample + 1, (--samples->list.count - i) * sizeof *sample);
        return;
    }
}

bool pf_samples_take(struct pf_samples *samples, struct pf_record *counter)
{
    while (samples->list.count) {
        *counter = *record_of(&samples->list.items[--samples->list.count]);
        if (!is_zero(counter))
            return true;
    }
    return false;
}
