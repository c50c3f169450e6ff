/* `prepared` holds, for each row, the number of its partial from 1; and then the partials. */
#include "profile/partial.h"

#include "record/batch_field.h"
#include "record/builder.h"
#include "record/entry.h"

enum {
    PLAIN_KINDS = 1U << PF_SPAN | 1U << PF_INSTANT | 1U << PF_COUNTER | 1U << PF_FLOW |
                  1U << PF_RANGE | 1U << PF_META,
};

static size_t owners_size(const struct pf_batch *batch)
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

/* Returns the count of the partials; 0 if there can be none. With `is_plain`, all rows are nested
 * spans of one track on the host. */
PF_INLINE size_t sum_up(const struct summing *summing, uint32_t *owners,
                        struct pf_partial *partials, bool is_plain)
{
    const struct pf_batch *batch = summing->batch;
    const struct pf_cells labels = batch->columns[PF_COLUMN_LABEL],
                          starts = batch->columns[PF_COLUMN_TS],
                          durs = batch->columns[PF_COLUMN_DUR],
                          selves = batch->columns[PF_COLUMN_SELF];
    const uint32_t *numbers = summing->numbers;
    uint32_t *latest = summing->latest, count = 0, before_track = 0;
    uint64_t track = pf_track_ids(batch, 0);
    int64_t now = INT64_MIN;
    for (size_t row = 0, rows = batch->count, at = 0; row < rows; row++, at += starts.stride) {
        int64_t kind = is_plain ? PF_HAS_PATH : pf_batch_cell(batch, PF_COLUMN_KIND, row),
                ts = pf_cell_at(&starts, at), dur = pf_cell_at(&durs, at);
        if (kind & PF_KIND_BITS) {
            owners[row] = 0;
            continue;
        }
        if (!is_plain && pf_track_ids(batch, row) != track) {
            if (count)
                partials[count - 1].track_now = PF_MAX(partials[count - 1].track_now, now);
            track = pf_track_ids(batch, row);
            before_track = count;
            now = INT64_MIN;
        }
        if (PF_UNLIKELY(ts < now || !(kind & PF_HAS_PATH)))
            return 0;
        now = ts;
        unsigned place = is_plain ? PF_ON_HOST : place_of(summing, row);
        uint32_t *number = &latest[2 * numbers[pf_cell_at(&labels, at)] +
                                   (summing->separates_devices && place != PF_ON_HOST)];
        if (PF_UNLIKELY(*number <= before_track)) {
            partials[count] =
                (struct pf_partial){(uint32_t)row, 0, place, INT64_MIN, dur, dur, 0, ts, 0, 0};
            *number = ++count;
        }
        struct pf_partial *partial = &partials[(owners[row] = *number) - 1];
        partial->count++;
        if (!is_plain)
            partial->flags |= place;
        partial->min = PF_MIN(partial->min, dur);
        partial->max = PF_MAX(partial->max, dur);
        partial->total += pf_cover(&partial->covered_until, ts, ts + dur);
        partial->sum += (uint64_t)dur;
        partial->self += (uint64_t)pf_cell_at(&selves, at);
    }
    if (count)
        partials[count - 1].track_now = PF_MAX(partials[count - 1].track_now, now);
    return count;
}

void pf_make_partials(struct pf_batch *batch, struct pf_partial_keys keys)
{
    struct pf_buffer *out = &batch->prepared;
    char *owners =
        pf_buffer_room(out, owners_size(batch) + batch->count * sizeof(struct pf_partial));
    out->size = owners_size(batch);
    if (pf_batch_kinds(batch) & ~(unsigned)PLAIN_KINDS)
        return;
    struct summing summing = {
        batch,
        pf_batch_field(batch, PF_DEVICE),
        pf_batch_field(batch, PF_CLASS),
        number_labels(batch, keys),
        pf_allocate(batch->dicts[PF_COLUMN_LABEL].count, 2 * sizeof *summing.latest),
        keys.device};
    struct pf_partial *partials = (struct pf_partial *)(owners + out->size);
    bool is_plain = pf_batch_is_plain(batch) && !summing.device.places;
    out->size +=
        sizeof *partials * (is_plain ? sum_up(&summing, (uint32_t *)owners, partials, true)
                                     : sum_up(&summing, (uint32_t *)owners, partials, false));
    free(summing.device.places);
    free(summing.class.places);
    free(summing.numbers);
    free(summing.latest);
}

struct pf_partials pf_partials_of(const struct pf_batch *batch)
{
    if (!batch->prepared.size)
        return (struct pf_partials){0};
    return (struct pf_partials){(const void *)(batch->prepared.bytes + owners_size(batch)),
                                (batch->prepared.size - owners_size(batch)) /
                                    sizeof(struct pf_partial)};
}

void pf_add_partial(struct pf_group *group, uint64_t track, const struct pf_batch *batch,
                    const struct pf_partial *partial)
{
    const uint32_t *owners = (const void *)batch->prepared.bytes;
    struct pf_stats stats = {partial->count,         (pf_int)partial->sum, partial->min,
                             partial->max,           partial->total,       (pf_int)partial->self,
                             .flags = partial->flags};
    if (group->track != track ||
        group->covered_until <= pf_batch_cell(batch, PF_COLUMN_TS, partial->first_row)) {
        group->track = track;
        group->covered_until = partial->covered_until;
    } else { /* a call from an earlier batch still runs, so the spans are taken one by one */
        stats.total = 0;
        for (size_t row = partial->first_row, left = partial->count; left; row++) {
            if (owners[row] != owners[partial->first_row])
                continue;
            int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row);
            pf_group_cover(group, track, ts, ts + pf_batch_cell(batch, PF_COLUMN_DUR, row));
            left--;
        }
    }
    pf_stats_merge(&group->figures, &stats);
}
