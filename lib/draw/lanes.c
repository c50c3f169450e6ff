#include "draw/lanes.h"

#include "record/field.h"
#include "record/hidden_meta.h"

enum { MEMORY_SHARE = 16, MOST_MEMOS = 4000 };

static uint32_t group_of(struct pf_lanes *all, const struct pf_text *file, int64_t rank)
{
    uint64_t hash = pf_hash_mix(file->atom.hash, (uint64_t)rank);
    for (struct pf_probe probe = pf_probe(&all->group_index, hash); pf_probe_next(&probe);) {
        const struct pf_lane_group *group = &all->groups.items[probe.item];
        if (group->file == file && group->rank == rank)
            return probe.item;
    }
    pf_index_add(&all->group_index, hash, all->groups.count);
    PF_PUSH(all->groups) = (struct pf_lane_group){.file = file, .rank = rank};
    return (uint32_t)all->groups.count - 1;
}

/* A lane's number is that of its key in the pool, which therefore holds no other tracks. */
static uint32_t find_lane(struct pf_lanes *all, const struct pf_track *track, bool is_for_ranges)
{
    struct pf_track key = {.file = track->file,
                           .rank = track->rank,
                           .pid = track->pid,
                           .tid = track->tid,
                           .origin = is_for_ranges, /* only to tell the keys apart */
                           .is_async = track->is_async};
    if (track->is_async)
        key.tid = (struct pf_id){.word = pf_pool_string(all->pool, "async")};
    const struct pf_track *own = pf_pool_track(all->pool, &key);
    size_t number = pf_pool_number(all->pool, &own->atom);
    if (number == PF_LANE_LIMIT)
        pf_fail("there are more threads than the limit of %d; choose some with pf-where",
                PF_LANE_LIMIT);
    if (number == all->lanes.count)
        PF_PUSH(all->lanes) = (struct pf_lane){.track = own,
                                               .device = PF_HOST,
                                               .group = group_of(all, own->file, own->rank),
                                               .least_depth = UINT32_MAX,
                                               .first = PF_TIME_LIMIT,
                                               .last = -PF_TIME_LIMIT,
                                               .has_ranges = is_for_ranges};
    return (uint32_t)number;
}

uint32_t pf_lanes_show(struct pf_lanes *all, const struct pf_record *event)
{
    const struct pf_track *track = event->track;
    bool is_range = event->kind == PF_RANGE;
    uint32_t number;
    if (PF_LIKELY(pf_memo_get(&all->shown, track->atom.serial, is_range, &number)))
        return number;
    number = find_lane(all, track, is_range);
    struct pf_lane *lane = &all->lanes.items[number];
    struct pf_lane_group *group = &all->groups.items[lane->group];
    struct pf_value device = pf_record_get(event, PF_DEVICE);
    if (device.type == PF_INTEGER && device.integer >= 0)
        lane->device = (int64_t)device.integer;
    lane->is_shown = group->is_shown = true;
    group->rank_is_place = track->rank_is_place;
    group->origin = track->origin;
    if (all->shown.count == MOST_MEMOS)
        pf_memo_clear(&all->shown);
    return pf_memo_set(&all->shown, track->atom.serial, is_range, number);
}

static void enter_track(struct pf_lanes *all, const struct pf_track *track)
{
    if (all->stack_track != track->atom.hash)
        pf_stack_clear(&all->stack);
    all->stack_track = track->atom.hash;
}

/* A parent counts only if it is drawn too: a filter may have dropped or moved it. */
PF_INLINE pf_paint find_parent(struct pf_lanes *all, const struct pf_bar *bar)
{
    size_t level = all->paints.count =
        pf_stack_push_frame(&all->stack, (struct pf_stack_frame){bar->start, bar->end, bar->depth});
    pf_paint parent = level && !pf_stack_gap(&all->stack) ? PF_LAST(all->paints) : PF_NO_PARENT;
    PF_PUSH(all->paints) = bar->paint;
    return parent;
}

/* Ranges are not nested, so each takes the first row that is free, or else shares the last. */
static uint32_t place_range(struct pf_lanes *all, const struct pf_bar *bar)
{
    for (size_t i = 0; i < PF_RANGE_ROWS && all->range_lane != bar->lane; i++)
        all->range_ends[i] = INT64_MIN;
    all->range_lane = bar->lane;
    uint32_t row = 0;
    while (row + 1 < PF_RANGE_ROWS && all->range_ends[row] > bar->start)
        row++;
    all->range_ends[row] = bar->end;
    return row;
}

/* Widens the lane. False if the bar lies past the limit. */
PF_INLINE bool reach_bar(struct pf_lanes *all, struct pf_lane *lane, const struct pf_bar *bar)
{
    lane->first = PF_MIN(lane->first, bar->start);
    lane->last = PF_MAX(lane->last, bar->end);
    all->span_count += !lane->has_ranges;
    return !all->options.limit || lane->has_ranges || bar->start - lane->first < all->options.limit;
}

PF_INLINE void keep_bar(struct pf_lanes *all, struct pf_lane *lane, struct pf_bar *bar)
{
    lane->least_depth = PF_MIN(lane->least_depth, bar->depth);
    lane->greatest_depth = PF_MAX(lane->greatest_depth, bar->depth);
    if (all->options.expand > 1) {
        lane->roots += bar->depth == lane->least_depth;
        bar->strip = (lane->roots - 1) % (uint32_t)all->options.expand;
    }
    /* Any picture of this lane shows at least this much time, which bounds the time in a pixel. */
    int64_t least_shown = all->options.limit ? all->options.limit : lane->last - lane->first;
    bool is_exact = lane->has_ranges || all->span_count <= all->options.exact_spans;
    pf_bars_add(&all->bars, bar, lane->track->rank,
                is_exact ? 0 : (uint64_t)((double)least_shown * all->pixel_share));
}

static struct pf_bar bar_in(uint32_t lane, int64_t ts, int64_t dur)
{
    return (struct pf_bar){
        .lane = lane, .parent = PF_NO_PARENT, .start = ts, .end = ts + dur, .busy = (uint64_t)dur};
}

static void take_bar(struct pf_lanes *all, const struct pf_record *span)
{
    struct pf_bar bar = bar_in(pf_lanes_show(all, span), span->ts, span->dur);
    struct pf_lane *lane = &all->lanes.items[bar.lane];
    struct pf_lane_group *group = &all->groups.items[lane->group];
    group->is_unnested |= !span->track->is_nested;
    if (!reach_bar(all, lane, &bar))
        return;
    if (all->options.colour) {
        bar.paint = pf_names_find(&all->names, pf_field_get(&all->colour, span));
        bar.name = pf_names_find(&all->own_names, pf_text(span->name));
    } else {
        bar.paint = bar.name = pf_names_find(&all->names, pf_text(span->name));
    }
    if (lane->has_ranges)
        bar.depth = place_range(all, &bar);
    else
        pf_names_add_time(&all->names, bar.paint, span->dur, span->self);
    if (!lane->has_ranges && span->path && !group->has_step) {
        enter_track(all, span->track);
        bar.depth = (uint32_t)span->path->depth;
        bar.parent = find_parent(all, &bar);
    }
    keep_bar(all, lane, &bar);
}

/* Of nested spans of one track, only the first with each name is decoded. */
static void take_plain_batch(struct pf_lanes *all, struct pf_batch *batch)
{
    struct pf_record span;
    pf_rows_read(&all->label_rows, batch, 0, &span);
    uint32_t number = pf_lanes_show(all, &span);
    struct pf_lane *lane = &all->lanes.items[number];
    bool has_step = all->groups.items[lane->group].has_step;
    pf_paint *paints =
        pf_allocate(batch->dicts[PF_COLUMN_LABEL].count, sizeof *paints); /* plus 1 */
    enter_track(all, span.track);
    for (size_t row = 0; row < batch->count; row++) {
        struct pf_bar bar = bar_in(number, pf_batch_cell(batch, PF_COLUMN_TS, row),
                                   pf_batch_cell(batch, PF_COLUMN_DUR, row));
        if ((!bar.start && !bar.end) || !reach_bar(all, lane, &bar))
            continue;
        pf_paint *paint = &paints[pf_batch_cell(batch, PF_COLUMN_LABEL, row)];
        if (PF_UNLIKELY(!*paint)) {
            pf_rows_read(&all->label_rows, batch, row, &span);
            *paint = pf_names_find(&all->names, pf_text(span.name)) + 1;
        }
        bar.paint = bar.name = *paint - 1;
        pf_names_add_time(&all->names, bar.paint, bar.end - bar.start,
                          pf_batch_cell(batch, PF_COLUMN_SELF, row));
        if (!has_step) {
            bar.depth = (uint32_t)pf_batch_cell(batch, PF_COLUMN_DEPTH, row);
            bar.parent = find_parent(all, &bar);
        }
        keep_bar(all, lane, &bar);
    }
    free(paints);
}

static void take_batch(struct pf_consumer *input, struct pf_batch *batch)
{
    struct pf_lanes *all = (struct pf_lanes *)input;
    if (pf_batch_is_plain(batch) && !all->options.colour && pf_batch_cell(batch, PF_COLUMN_DUR, 0))
        take_plain_batch(all, batch);
    else
        pf_put_rows(&all->rows, batch, input);
}

/* A thread with a step is shown even if it was idle, but not if a filter dropped the step. */
static void take_metadata(struct pf_lanes *all, const struct pf_record *metadata, bool was_dropped)
{
    struct pf_step step;
    struct pf_value name = pf_record_get(metadata, PF_ARGS "name");
    if (pf_read_step(metadata, &step)) {
        uint32_t number =
            was_dropped ? find_lane(all, metadata->track, false) : pf_lanes_show(all, metadata);
        struct pf_lane_group *group = &all->groups.items[all->lanes.items[number].group];
        group->has_step = true;
        group->step = step;
    } else if (pf_text_is(metadata->name, "thread_name") && name.type == PF_TEXT) {
        uint32_t number = find_lane(all, metadata->track, false);
        all->lanes.items[number].name = pf_adopt_text(all->pool, name.text);
    }
}

/* Spans need no nesting if they have steps, and those may come at the end of their file. */
static void check_nesting(struct pf_lanes *all)
{
    for (; all->checked_groups < all->groups.count; all->checked_groups++) {
        const struct pf_lane_group *group = &all->groups.items[all->checked_groups];
        if (group->is_unnested && !group->has_step)
            pf_fail_unnested("a timeline");
    }
}

/* A rank whose file is empty still gets its picture. */
static void take_file(struct pf_lanes *all, const struct pf_file_facts *facts)
{
    if (facts->is_nested && !facts->spans && facts->holds == PF_HOLDS_CALLS) {
        uint32_t group = group_of(all, pf_pool_string(all->pool, facts->file), facts->rank);
        all->groups.items[group].is_shown = true;
    }
    check_nesting(all);
    pf_stack_clear(&all->stack);
}

static void take_mark(struct pf_lanes *all, const struct pf_record *mark)
{
    struct pf_file_facts facts;
    struct pf_record metadata;
    struct pf_pool *pool = pf_pool_new(); /* not `all->pool`: see find_lane() */
    if (pf_read_file_mark(mark, &facts))
        take_file(all, &facts);
    else if (pf_read_hidden_meta(mark, pool, &metadata))
        take_metadata(all, &metadata, true);
    pf_pool_free(pool);
}

static void take(struct pf_consumer *input, const struct pf_record *record)
{
    struct pf_lanes *all = (struct pf_lanes *)input;
    if (pf_is_unpaired(record))
        pf_fail_unnested("a timeline");
    else if (pf_has_dur(record->kind) && (record->ts || record->dur))
        take_bar(all, record);
    else if (record->kind == PF_META)
        take_metadata(all, record, false);
    else if (record->kind == PF_MARK)
        take_mark(all, record);
}

static int compare_lanes(const void *a, const void *b, void *lanes)
{
    const struct pf_lane *x = (struct pf_lane *)lanes + *(const uint32_t *)a;
    const struct pf_lane *y = (struct pf_lane *)lanes + *(const uint32_t *)b;
    int order = PF_COMPARE(x->group, y->group);
    order = order ? order : PF_COMPARE(x->device, y->device);
    order = order ? order : pf_id_compare(x->track->pid, y->track->pid);
    order = order ? order : pf_id_compare(x->track->tid, y->track->tid);
    order = order ? order : y->has_ranges - x->has_ranges;
    return order ? order : PF_COMPARE(x, y);
}

static int by_rank(const void *a, const void *b)
{
    const struct pf_lane_group *x = a, *y = b;
    return x->rank != y->rank ? PF_COMPARE(x->rank, y->rank)
                              : strverscmp(x->file->bytes, y->file->bytes);
}

static int by_step_and_rank(const void *a, const void *b)
{
    const struct pf_lane_group *x = a, *y = b;
    if (x->has_step != y->has_step)
        return x->has_step - y->has_step;
    return x->has_step && x->file != y->file ? strverscmp(x->file->bytes, y->file->bytes)
                                             : by_rank(a, b);
}

void pf_lanes_sort_by_rank(struct pf_lanes *all)
{
    qsort(all->groups.items, all->groups.count, sizeof *all->groups.items, by_rank);
}

struct pf_lane_subset pf_take_next_rank(struct pf_lane_subset *rest)
{
    struct pf_lane_subset taken = {rest->begin, rest->begin};
    while (taken.end < rest->end && taken.end->rank == taken.begin->rank)
        taken.end++;
    rest->begin = taken.end;
    return taken;
}

/* A lane of ranges goes with the lane of its track's spans. */
static void label_range_lanes(struct pf_lanes *all)
{
    for (size_t i = 0; i < all->lanes.count; i++) {
        if (!all->lanes.items[i].has_ranges)
            continue;
        uint32_t number = find_lane(all, all->lanes.items[i].track, false);
        struct pf_lane *lane = &all->lanes.items[i], *work = &all->lanes.items[number];
        lane->name = work->name;
        lane->device = PF_MAX(lane->device, work->device);
    }
}

/* Each step has a file of its own, and the same threads. */
static void count_lane(struct pf_lanes *all, const struct pf_lane *lane,
                       struct pf_memo *step_threads)
{
    uint64_t rank = (uint64_t)lane->track->rank, tid = (uint64_t)lane->track->tid.number;
    uint32_t unused;
    all->has_async |= lane->track->is_async && !lane->has_ranges;
    if (lane->has_ranges || lane->track->is_async)
        return;
    if (all->groups.items[lane->group].has_step) {
        if (pf_memo_get(step_threads, rank, tid, &unused))
            return;
        pf_memo_set(step_threads, rank, tid, 0);
    }
    *(lane->device == PF_HOST ? &all->thread_count : &all->stream_count) += 1;
}

static void arrange(struct pf_consumer *input)
{
    struct pf_lanes *all = (struct pf_lanes *)input;
    check_nesting(all);
    pf_field_require(&all->colour);
    if (all->options.colour)
        pf_names_spread_colours(&all->names);
    else
        pf_names_hatch_similar(&all->names, 0.05);
    label_range_lanes(all);
    size_t count = 0;
    all->order = pf_allocate(all->lanes.count + 1, sizeof *all->order);
    for (uint32_t i = 0; i < all->lanes.count; i++)
        if (all->lanes.items[i].is_shown)
            all->order[count++] = i;
    all->shown_count = count;
    qsort_r(all->order, count, sizeof *all->order, compare_lanes, all->lanes.items);

    struct pf_memo step_threads = {0};
    for (size_t i = 0; i < count; i++) {
        const struct pf_lane *lane = &all->lanes.items[all->order[i]];
        struct pf_lane_group *group = &all->groups.items[lane->group];
        if (!group->lane_count++) {
            group->lanes = &all->order[i];
            group->first = group->has_step ? group->step.start : PF_TIME_LIMIT;
            group->last = group->has_step ? group->step.end : -PF_TIME_LIMIT;
        }
        count_lane(all, lane, &step_threads);
        if (!lane->has_ranges || !all->span_count) {
            group->first = PF_MIN(group->first, lane->first);
            group->last = PF_MAX(group->last, lane->last);
        }
    }
    free(step_threads.slots);

    size_t kept = 0;
    for (size_t i = 0; i < all->groups.count; i++)
        if (all->groups.items[i].is_shown)
            all->groups.items[kept++] = all->groups.items[i];
    all->groups.count = kept;
    if (kept)
        qsort(all->groups.items, kept, sizeof *all->groups.items, by_step_and_rank);
}

struct pf_lanes *pf_lanes_new(const struct pf_lanes_options *options)
{
    struct pf_lanes *all = PF_NEW(struct pf_lanes);
    all->input = (struct pf_consumer){.put = take, .close = arrange, .put_batch = take_batch};
    all->label_rows.skips_paths = true;
    all->pixel_share = 1 / (double)options->columns;
    all->options = *options;
    all->range_lane = UINT32_MAX;
    all->pool = pf_pool_new();
    all->names = (struct pf_names){pf_pool_new(), .field = options->colour};
    all->own_names.pool = pf_pool_new();
    pf_field_init(&all->colour, pf_slice_of(options->colour ? options->colour : "name"));
    all->bars.store = pf_store_new(pf_spill_share(options->spill, MEMORY_SHARE));
    return all;
}

void pf_lanes_free(struct pf_lanes *all)
{
    pf_names_release(&all->names);
    pf_names_release(&all->own_names);
    pf_field_release(&all->colour);
    pf_bars_release(&all->bars);
    pf_pool_free(all->pool);
    free(all->lanes.items);
    free(all->groups.items);
    free(all->group_index.slots);
    free(all->shown.slots);
    free(all->order);
    pf_stack_release(&all->stack);
    pf_rows_release(&all->rows);
    pf_rows_release(&all->label_rows);
    free(all->paints.items);
    free(all);
}
