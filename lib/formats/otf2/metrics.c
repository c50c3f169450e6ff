#include "formats/otf2/rank.h"

static struct pf_value value_of(OTF2_Type type, OTF2_MetricValue value, double scale)
{
    struct pf_value number = type == OTF2_TYPE_DOUBLE  ? pf_real(value.floating_point)
                             : type == OTF2_TYPE_INT64 ? pf_integer(value.signed_int)
                                                       : pf_integer(value.unsigned_int);
    return scale == 1 ? number : pf_real(pf_to_real(number) * scale);
}

/* a + sign * b */
static struct pf_value combine(struct pf_value a, int sign, struct pf_value b)
{
    return a.type == PF_INTEGER && b.type == PF_INTEGER
               ? pf_integer(a.integer + sign * b.integer)
               : pf_real(pf_to_real(a) + sign * pf_to_real(b));
}

static OTF2_CallbackCode on_metric(PF_OTF2_EVENT, OTF2_MetricRef id, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct pf_otf2_rank *rank = data;
    const struct pf_otf2_archive *archive = rank->archive;
    int64_t before = rank->now;
    uint32_t place;
    if (!pf_otf2_find(archive, PF_OTF2_METRIC, id, &place) ||
        archive->metrics.items[place].size != count)
        return pf_otf2_interrupt(rank, "a metric that is not defined");
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    if (rank->now != before)
        rank->readings.count = 0;
    const struct pf_otf2_metric *metric = &archive->metrics.items[place];
    for (size_t i = 0; i < count; i++) {
        const struct pf_otf2_metric_member *member =
            &archive->metric_members.items[archive->members.items[metric->first + i]];
        struct pf_otf2_arg arg = {.key = pf_slice_of("value"),
                                  .value = value_of(types[i], values[i], member->scale)};
        struct pf_label label = {pf_otf2_text(archive, member->name), pf_slice_of("metric")};
        pf_otf2_rows_add(&rank->rows, &(struct pf_otf2_row){PF_COUNTER, label, rank->now,
                                                            .args = &arg, .arg_count = 1});
        /* A sampled one is never taken: Score-P calls even readings of power accumulated. */
        if (metric->is_synchronous && member->accumulates && rank->readings.count <= UINT8_MAX)
            PF_PUSH(rank->readings) = (struct pf_otf2_reading){member, arg.value};
    }
    return OTF2_CALLBACK_SUCCESS;
}

void pf_otf2_follow_metrics(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
}

void pf_otf2_start_shares(struct pf_otf2_rank *rank)
{
    for (size_t i = 0; i < rank->readings.count; i++)
        PF_PUSH(rank->shares) = (struct pf_otf2_share){
            rank->readings.items[i].member, rank->readings.items[i].value, pf_integer(0)};
    rank->readings.count = 0;
}

static void end_share(struct pf_otf2_rank *rank, const struct pf_otf2_share *share,
                      struct pf_value reading)
{
    const struct pf_otf2_frame *frame = &PF_LAST(rank->frames), *caller = frame - 1;
    struct pf_value total = combine(reading, -1, share->start);
    pf_otf2_set_arg(rank, (struct pf_otf2_arg){pf_otf2_text(rank->archive, share->member->name),
                                               .value = total});
    pf_otf2_set_arg(rank,
                    (struct pf_otf2_arg){pf_otf2_text(rank->archive, share->member->self_name),
                                         .value = combine(total, -1, share->of_callees)});
    for (struct pf_otf2_share *outer = rank->shares.items + caller->first_share;
         outer < rank->shares.items + frame->first_share; outer++)
        if (outer->member == share->member)
            outer->of_callees = combine(outer->of_callees, 1, total);
}

void pf_otf2_end_shares(struct pf_otf2_rank *rank)
{
    size_t first = PF_LAST(rank->frames).first_share;
    for (size_t i = first; i < rank->shares.count; i++)
        for (size_t j = 0; j < rank->readings.count; j++)
            if (rank->readings.items[j].member == rank->shares.items[i].member)
                end_share(rank, &rank->shares.items[i], rank->readings.items[j].value);
    rank->shares.count = first;
}
