#include "calls/nest/late_unit.h"

#include "base/number.h"
#include "base/units.h"

struct rescaler {
    struct pf_consumer consumer, *out;
    const struct pf_file_facts *facts;
};

int64_t pf_rescale(const struct pf_file_facts *facts, int64_t time)
{
    pf_int scaled = pf_divide_rounded((pf_int)time * facts->unit, PF_MICROSECOND);
    if (!pf_times_fit(scaled, 0))
        pf_fail("%s: its times are impossible in the unit that it states; give pf-parse --unit",
                facts->file);
    return (int64_t)scaled;
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    const struct rescaler *rescaler = (struct rescaler *)consumer;
    struct pf_record rescaled = *record;
    struct pf_value *values = NULL;
    if (record->kind == PF_TALLY)
        rescaled.values = values = pf_allocate(record->schema->count, sizeof *values);
    for (size_t i = 0; values && i < record->schema->count; i++) {
        values[i] = record->values[i];
        if (values[i].type == PF_TIME)
            values[i].integer = pf_rescale(rescaler->facts, (int64_t)values[i].integer);
    }
    pf_put(rescaler->out, &rescaled);
    free(values);
}

struct pf_consumer *pf_tally_rescaler_open(const struct pf_file_facts *facts,
                                           struct pf_consumer *out)
{
    struct rescaler *rescaler = PF_NEW(struct rescaler);
    *rescaler = (struct rescaler){{.put = put, .close = pf_free_consumer}, out, facts};
    return &rescaler->consumer;
}
