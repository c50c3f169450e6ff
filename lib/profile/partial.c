/* `prepared` holds, for each row, the next row of its partial; and then the partials. */
#include "profile/partial.h"

#include "record/batch_field.h"
#include "record/builder.h"
#include "record/entry.h"

enum {
    PLAIN_KINDS = 1U << PF_SPAN | 1U << PF_INSTANT | 1U << PF_COUNTER | 1U << PF_FLOW |
                  1U << PF_RANGE | 1U << PF_META,
};

static size_t links_size(const struct pf_batch *batch)
{
    return (batch->count / 2 + 1) * sizeof(uint64_t);
}

/* By label, a number that those of one group share. */
static uint32_t *number_labels(const struct pf_batch *batch, struct pf_partial_keys keys)
{
    const struct pf_entries *labels = &batch->dicts[PF_COLUMN_LABEL];
    struct pf_dict *distinct = &pf_scratch_builder()->dicts[PF_COLUMN_LABEL];
    uint32_t *numbers = pf_allocate(labels->count, sizeof *numbers);
    for (size_t id = 0; id < labels->count && (keys.name || keys.cat); id++) {
        struct pf_slice entry = pf_entry(labels, id);
        struct pf_label label = pf_decode_label(entry);
        numbers[id] = pf_dict_intern(distinct, !keys.cat    ? label.name
                                               : !keys.name ? label.cat
                                                            : entry);
    }
    return numbers;
}

struct summing {
    const struct pf_batch *batch;
    struct pf_batch_field device, class;
    uint32_t *numbers;
    uint32_t *latest; /* by twice the number, plus 1 on a device: its last partial, from 1 */
    bool separates_devices;
};

PF_INLINE unsigned place_of(const struct summing *summing, size_t row)
{
    struct pf_slice text;
    struct pf_value device = pf_batch_field_get(&summing->device, row, &text);
    if (PF_LIKELY(device.type == PF_NONE))
        return PF_ON_HOST;
    pf_batch_field_get(&summing->class, row, &text);
    return pf_device_flags(device, text);
}

/* Returns the count of the partials; 0 if there can be none. */
static size_t sum_up(const struct summing *summing, uint32_t *links, struct pf_partial *partials)
{
    const struct pf_batch *batch = summing->batch;
    uint32_t count = 0, before_track = 0;
    uint64_t track = UINT64_MAX;
    int64_t now = 0;
    for (uint32_t row = 0; row < batch->count; row++) {
        int64_t kind = pf_batch_cell(batch, PF_COLUMN_KIND, row),
                ts = pf_batch_cell(batch, PF_COLUMN_TS, row),
                dur = pf_batch_cell(batch, PF_COLUMN_DUR, row);
        if (kind & PF_KIND_BITS)
            continue;
        if (PF_UNLIKELY(pf_track_ids(batch, row) != track)) {
            if (count)
                partials[count - 1].track_now = now;
            track = pf_track_ids(batch, row);
            before_track = count;
            now = ts;
        }
        if (PF_UNLIKELY(ts < now || !(kind & PF_HAS_PATH)))
            return 0;
        now = ts;
        unsigned place = place_of(summing, row);
        uint32_t *latest =
            &summing->latest[2 * summing->numbers[pf_batch_cell(batch, PF_COLUMN_LABEL, row)] +
                             (summing->separates_devices && place != PF_ON_HOST)];
        if (PF_UNLIKELY(*latest <= before_track)) {
            partials[count] = (struct pf_partial){row, row, INT64_MIN, {.figures = PF_NO_FIGURES}};
            *latest = ++count;
        }
        struct pf_partial *partial = &partials[*latest - 1];
        partial->last_row = links[partial->last_row] = row;
        partial->group.figures.flags |= place;
        pf_group_cover(&partial->group, 1, ts, ts + dur);
        pf_stats_add_span(&partial->group.figures, dur, pf_batch_cell(batch, PF_COLUMN_SELF, row));
    }
    if (count)
        partials[count - 1].track_now = now;
    return count;
}

void pf_make_partials(struct pf_batch *batch, struct pf_partial_keys keys)
{
    struct pf_buffer *out = &batch->prepared;
    char *links = pf_buffer_room(out, links_size(batch) + batch->count * sizeof(struct pf_partial));
    out->size = links_size(batch);
    if (pf_batch_kinds(batch) & ~(unsigned)PLAIN_KINDS)
        return;
    struct summing summing = {
        batch,
        pf_batch_field(batch, PF_DEVICE),
        pf_batch_field(batch, PF_CLASS),
        number_labels(batch, keys),
        pf_allocate(batch->dicts[PF_COLUMN_LABEL].count, 2 * sizeof *summing.latest),
        keys.device};
    out->size += sizeof(struct pf_partial) *
                 sum_up(&summing, (uint32_t *)links, (struct pf_partial *)(links + out->size));
    free(summing.device.places);
    free(summing.class.places);
    free(summing.numbers);
    free(summing.latest);
}

struct pf_partials pf_partials_of(const struct pf_batch *batch)
{
    if (!batch->prepared.size)
        return (struct pf_partials){0};
    return (struct pf_partials){(const void *)(batch->prepared.bytes + links_size(batch)),
                                (batch->prepared.size - links_size(batch)) /
                                    sizeof(struct pf_partial)};
}

void pf_add_partial(struct pf_group *group, uint64_t track, const struct pf_batch *batch,
                    const struct pf_partial *partial)
{
    const uint32_t *links = (const void *)batch->prepared.bytes;
    struct pf_stats stats = partial->group.figures;
    if (group->track != track ||
        group->covered_until <= pf_batch_cell(batch, PF_COLUMN_TS, partial->first_row)) {
        group->track = track;
        group->covered_until = partial->group.covered_until;
    } else { /* a call from an earlier batch still runs, so the spans are taken one by one */
        stats.total = 0;
        for (size_t row = partial->first_row, left = (size_t)stats.count; left--;
             row = links[row]) {
            int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row);
            pf_group_cover(group, track, ts, ts + pf_batch_cell(batch, PF_COLUMN_DUR, row));
        }
    }
    pf_stats_merge(&group->figures, &stats);
}
