/* `prepared` holds, for each span, the row of the next span of its partial; and then the partials.
 */
#include "profile/partial.h"

#include "calls/stack.h"
#include "profile/numbered.h"
#include "record/batch_field.h"
#include "record/batch_paths.h"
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
    struct pf_builder *scratch = pf_scratch_builder();
    uint32_t *numbers = pf_allocate(labels->count, sizeof *numbers);
    for (size_t id = 0; id < labels->count; id++) {
        struct pf_label label = pf_decode_label(pf_entry(labels, id));
        struct pf_slice stem = keys.merges_numbered ? pf_unnumbered(label.name) : label.name;
        pf_encode_label(&scratch->entry,
                        (struct pf_label){{stem.bytes, keys.name ? stem.size : 0},
                                          {label.cat.bytes, keys.cat ? label.cat.size : 0}});
        if (keys.name && stem.size < label.name.size)
            pf_append_byte(&scratch->entry, 'N');
        numbers[id] =
            pf_dict_intern(&scratch->dicts[PF_COLUMN_LABEL], pf_buffer_slice(&scratch->entry));
    }
    return numbers;
}

struct summing {
    const struct pf_batch *batch;
    struct pf_partial_keys keys;
    struct pf_batch_field device, class;
    uint32_t *numbers;
    struct pf_batch_paths paths; /* their nodes take the place of those numbers */
    uint32_t *latest; /* by twice the number, plus 1 on a device: its last partial, from 1 */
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

/* Whether the spans of the path's caller, on the host, last until `end`. */
PF_INLINE bool is_called(const struct summing *summing, const struct pf_partial *partials,
                         uint32_t before_track, uint32_t caller, int64_t end)
{
    uint32_t number = summing->latest[2 * caller];
    return number > before_track && partials[number - 1].covered_until >= end;
}

/* Returns the count of the partials; 0 if there can be none. With `is_plain`, all rows are nested
 * spans of one track on the host. */
PF_INLINE size_t sum_up(const struct summing *summing, uint32_t *next_rows,
                        struct pf_partial *partials, bool is_plain, bool by_path)
{
    const struct pf_batch *batch = summing->batch;
    const struct pf_cells labels = batch->columns[PF_COLUMN_LABEL],
                          starts = batch->columns[PF_COLUMN_TS],
                          durs = batch->columns[PF_COLUMN_DUR],
                          selves = batch->columns[PF_COLUMN_SELF];
    const uint32_t *numbers = by_path ? summing->paths.of_row : summing->numbers;
    uint32_t *latest = summing->latest, count = 0, before_track = 0, least_length = UINT32_MAX;
    uint64_t track = pf_track_ids(batch, 0);
    int64_t now = INT64_MIN;
    for (size_t row = 0, rows = batch->count, at = 0; row < rows; row++, at += starts.stride) {
        int64_t kind = is_plain ? PF_HAS_PATH : pf_batch_cell(batch, PF_COLUMN_KIND, row),
                ts = pf_cell_at(&starts, at), dur = pf_cell_at(&durs, at);
        if (kind & PF_KIND_BITS)
            continue;
        if (!is_plain && pf_track_ids(batch, row) != track) {
            if (count)
                partials[count - 1].track_now = PF_MAX(partials[count - 1].track_now, now);
            track = pf_track_ids(batch, row);
            before_track = count;
            least_length =
                count ? 1 : least_length; /* only the first track can have begun earlier */
            now = INT64_MIN;
        }
        if (PF_UNLIKELY(ts < now || !(kind & PF_HAS_PATH)))
            return 0;
        now = ts;
        unsigned place = is_plain ? PF_ON_HOST : place_of(summing, row);
        uint32_t key = numbers[by_path ? row : (size_t)pf_cell_at(&labels, at)];
        uint32_t *number = &latest[2 * key + (summing->keys.device && place != PF_ON_HOST)];
        if (PF_UNLIKELY(*number <= before_track)) {
            partials[count] =
                (struct pf_partial){(uint32_t)row, (uint32_t)row, 0, place, INT64_MIN, INT64_MIN,
                                    dur,           dur,           0, ts,    0,         0};
            *number = ++count;
        }
        struct pf_partial *partial = &partials[*number - 1];
        next_rows[partial->last_row] = (uint32_t)row;
        partial->last_row = (uint32_t)row;
        if (by_path && summing->keys.needs_callers) {
            const struct pf_path_node *path = &summing->paths.nodes.items[key];
            int64_t until = PF_MAX(ts + dur - PF_OVERHANG, ts + (dur > 0));
            if (path->length <= least_length) {
                least_length = path->length;
                partial->caller_until =
                    path->parent ? PF_MAX(partial->caller_until, until) : INT64_MIN;
            } else if (!is_called(summing, partials, before_track, path->parent, until)) {
                return 0;
            }
        }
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

static void sum_by_path(struct summing *summing, struct pf_batch *batch, uint32_t *next_rows,
                        struct pf_partials *partials, bool is_plain)
{
    summing->paths = pf_batch_paths(batch);
    summing->latest = pf_allocate(summing->paths.nodes.count, 2 * sizeof *summing->latest);
    partials->count = is_plain ? sum_up(summing, next_rows, partials->items, true, true)
                               : sum_up(summing, next_rows, partials->items, false, true);
    uint32_t *rows = pf_allocate(partials->count, sizeof *rows);
    for (size_t i = 0; i < partials->count; i++)
        rows[i] = partials->items[i].first_row;
    if (partials->count)
        batch->prepared_rows = pf_batch_subset(batch, &summing->paths, rows, partials->count);
    pf_batch_paths_release(&summing->paths);
    free(rows);
}

void pf_make_partials(struct pf_batch *batch, struct pf_partial_keys keys)
{
    struct pf_buffer *out = &batch->prepared;
    size_t labels = batch->dicts[PF_COLUMN_LABEL].count;
    bool may = 2 * labels < batch->count && !(pf_batch_kinds(batch) & ~(unsigned)PLAIN_KINDS);
    void *next_rows = pf_buffer_room(out, links_size(batch) + sizeof(struct pf_partials) +
                                              (may ? batch->count * sizeof(struct pf_partial) : 0));
    struct pf_partials *partials = (void *)(out->bytes + links_size(batch));
    *partials = (struct pf_partials){0};
    if (may) {
        struct summing summing = {batch, keys, pf_batch_field(batch, PF_DEVICE),
                                  .class = pf_batch_field(batch, PF_CLASS)};
        bool is_plain = pf_batch_is_plain(batch) && !summing.device.places;
        if (keys.path) {
            sum_by_path(&summing, batch, next_rows, partials, is_plain);
        } else {
            summing.numbers = number_labels(batch, keys);
            summing.latest = pf_allocate(labels + 1, 2 * sizeof *summing.latest);
            partials->count = is_plain ? sum_up(&summing, next_rows, partials->items, true, false)
                                       : sum_up(&summing, next_rows, partials->items, false, false);
        }
        free(summing.device.places);
        free(summing.class.places);
        free(summing.numbers);
        free(summing.latest);
    }
    out->size = (size_t)((char *)&partials->items[partials->count] - out->bytes);
}

const struct pf_partials *pf_partials_of(const struct pf_batch *batch)
{
    return (const void *)(batch->prepared.bytes + links_size(batch));
}

void pf_add_partial(struct pf_group *group, uint64_t track, const struct pf_batch *batch,
                    const struct pf_partial *partial)
{
    struct pf_stats stats = {partial->count,         (pf_int)partial->sum, partial->min,
                             partial->max,           partial->total,       (pf_int)partial->self,
                             .flags = partial->flags};
    if (group->track != track ||
        group->covered_until <= pf_batch_cell(batch, PF_COLUMN_TS, partial->first_row)) {
        group->track = track;
        group->covered_until = partial->covered_until;
    } else { /* a call from an earlier batch still runs, so the spans are taken one by one */
        stats.total = 0;
        for (size_t row = partial->first_row, left = partial->count; left--;
             row = pf_next_in_partial(batch, row)) {
            int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row);
            pf_group_cover(group, track, ts, ts + pf_batch_cell(batch, PF_COLUMN_DUR, row));
        }
    }
    pf_stats_merge(&group->figures, &stats);
}
