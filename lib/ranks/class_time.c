/* A host's thread has a stack of the spans that change its class or group; the rest cost only a
 * look at their times. Device work may overlap on one stream, so each piece is a stretch of its
 * own. */
#include "ranks/class_time.h"

#include "base/text.h"
#include "profile/reducer.h"
#include "record/link_fields.h"
#include "record/mark.h"
#include "record/picker.h"
#include "table/payload.h"

enum { REMEMBERED_GROUPS = 16 * 1024, CLASS_LIMIT = 1000 /* stated in docs/limits.md */ };

enum field { DEVICE, CLASS, BYTES, LAUNCHED };
static const char *const field_names[] = {PF_DEVICE, PF_CLASS, PF_BYTES, PF_LAUNCHED};

/* Of a span that has any of those. The last in `prepared` has no row. */
struct note {
    uint32_t row, class_text;
    int64_t device, bytes, launched;
};

static const struct pf_window nothing_covered = {INT64_MAX, INT64_MIN};
static const struct note no_note = {UINT32_MAX, 0, -1, -1, PF_UNKNOWN_LAUNCH};

/* A part of a span's time, or on the stack what is left of it. */
struct part {
    int64_t group, start;
    struct pf_class_stretch stretch;
};

struct frame {
    struct part part;
    bool is_counted; /* some part of it has been added */
    bool has_bytes;  /* it, or a caller of its class, tells of bytes */
};

struct timer {
    struct pf_consumer consumer;
    struct pf_class_times *times;
    struct pf_batcher batcher;
    struct pf_rows rows;
    struct pf_pool *pool;
    const struct pf_schema *heading;
    struct pf_value *keys;
    struct pf_memo groups; /* some that have a heading */
    bool is_by_track;      /* a span's track and device decide its group */
    bool is_by_launch;     /* a key is one that only device work has */
    struct pf_memo class_numbers;
    PF_LIST(struct hole {
        int64_t end;
        int64_t excluded; /* up to there */
    })
    holes;                    /* in the current file */
    struct pf_window covered; /* by its spans so far */
    pf_windows files;         /* the same of each earlier one */

    int64_t track, now, device, group; /* of the last span */
    int64_t first_device;
    bool is_async;
    PF_LIST(struct frame) stack;
    struct part pending; /* the next may continue it */
    bool has_pending;
};

static void prepare(const struct pf_consumer *consumer, struct pf_batch *batch)
{
    (void)consumer;
    struct pf_picker picker = pf_picker(batch, field_names, PF_COUNT(field_names));
    struct pf_picked fields;
    for (size_t row = 0; picker.steps.count && row < batch->count; row++) {
        if (!pf_pick(&picker, row, &fields))
            continue;
        struct note note = {(uint32_t)row, pf_picked_text_id(&fields, CLASS),
                            pf_picked_number(&fields, DEVICE, -1),
                            pf_picked_number(&fields, BYTES, -1),
                            pf_picked_number(&fields, LAUNCHED, PF_UNKNOWN_LAUNCH)};
        pf_append(&batch->prepared, PF_PAYLOAD_OF(note));
    }
    pf_append(&batch->prepared, PF_PAYLOAD_OF(no_note));
    pf_picker_release(&picker);
}

static int64_t excluded_before(const struct timer *timer, int64_t time)
{
    size_t low = 0;
    for (size_t high = timer->holes.count; low < high;)
        if (timer->holes.items[(low + high) / 2].end <= time)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low ? timer->holes.items[low - 1].excluded : 0;
}

static void flush_pending(struct timer *timer)
{
    struct part *part = &timer->pending;
    if (!timer->has_pending)
        return;
    bool has_launch = part->stretch.launched != PF_UNKNOWN_LAUNCH;
    part->stretch.excluded =
        excluded_before(timer, has_launch ? part->stretch.launched : part->start);
    pf_table_add(timer->times->stretches, (struct pf_table_key){part->group, .middle = part->start},
                 PF_PAYLOAD_OF(part->stretch), NULL);
    timer->has_pending = false;
}

static void add_part(struct timer *timer, const struct part *part)
{
    struct part *last = &timer->pending;
    if (timer->has_pending && part->start == last->stretch.end && part->group == last->group &&
        part->stretch.class == last->stretch.class && part->stretch.bytes < 0 &&
        !part->stretch.is_on_device) {
        last->stretch.end = part->stretch.end;
        return;
    }
    flush_pending(timer);
    timer->pending = *part;
    timer->has_pending = true;
}

/* Gives the time from `now` on to the innermost frame. */
static void count_until(struct timer *timer, int64_t until)
{
    struct frame *top = &PF_LAST(timer->stack);
    struct part part = top->part;
    part.start = PF_MIN(timer->now, until);
    part.stretch.end = until;
    if (part.start < until || !top->is_counted)
        add_part(timer, &part);
    top->is_counted = true;
    top->part.stretch.bytes = -1;
    timer->now = PF_MAX(timer->now, until);
}

PF_INLINE void end_frames(struct timer *timer, int64_t time)
{
    for (; timer->stack.count && PF_LAST(timer->stack).part.stretch.end <= time;
         timer->stack.count--)
        count_until(timer, PF_LAST(timer->stack).part.stretch.end);
}

static void end_track(struct timer *timer)
{
    end_frames(timer, INT64_MAX);
    flush_pending(timer);
    timer->now = timer->device = INT64_MIN;
}

static void end_file(struct timer *timer)
{
    end_track(timer);
    if (timer->covered.start <= timer->covered.end)
        PF_PUSH(timer->files) = timer->covered;
    timer->covered = nothing_covered;
    timer->holes.count = 0;
}

static int by_start(const void *first, const void *second)
{
    const struct pf_window *a = first, *b = second;
    return PF_COMPARE(a->start, b->start);
}

static void find_recordings(struct timer *timer)
{
    if (timer->files.count)
        qsort(timer->files.items, timer->files.count, sizeof *timer->files.items, by_start);
    for (size_t i = 0; i < timer->files.count; i++)
        pf_windows_add(&timer->times->recordings, timer->files.items[i]);
    free(timer->files.items);
}

PF_NOINLINE int64_t find_group(struct timer *timer, struct pf_batch *batch, size_t row)
{
    struct pf_fields *keys = &timer->times->keys;
    struct pf_record span;
    uint64_t hash = 0;
    uint32_t unused;
    pf_rows_read(&timer->rows, batch, row, &span);
    for (size_t i = 0; i < keys->count; i++) {
        timer->keys[i] = pf_field_get(&keys->items[i], &span);
        hash = pf_hash_mix(hash + timer->keys[i].type, pf_value_hash(timer->keys[i]));
    }
    if (!pf_memo_get(&timer->groups, hash, 0, &unused)) {
        if (timer->groups.count == REMEMBERED_GROUPS)
            pf_memo_clear(&timer->groups);
        pf_memo_set(&timer->groups, hash, 0, 0);
        struct pf_record heading = pf_row(timer->heading, timer->keys);
        pf_table_add(timer->times->stretches,
                     (struct pf_table_key){(int64_t)hash, .middle = PF_GROUP_HEADING},
                     (struct pf_slice){0}, &heading);
    }
    return (int64_t)hash;
}

static uint32_t class_of(struct timer *timer, const struct pf_batch *batch, uint32_t text)
{
    uint32_t class;
    if (pf_memo_get(&timer->class_numbers, text, 0, &class))
        return class;
    struct pf_slice name = pf_entry(&batch->dicts[PF_COLUMN_TEXT], text);
    class =
        pf_slice_is(name, "other") ? PF_OTHER_CLASS : pf_dict_intern(&timer->times->classes, name);
    if (class > CLASS_LIMIT)
        pf_fail("the input has more classes than the limit of %d; to part time by so many values, "
                "use --by",
                CLASS_LIMIT);
    return pf_memo_set(&timer->class_numbers, text, 0, class);
}

PF_NOINLINE void push(struct timer *timer, struct part part)
{
    struct frame frame = {part, .has_bytes = part.stretch.bytes >= 0};
    if (timer->stack.count) {
        count_until(timer, part.start);
        const struct frame *top = &PF_LAST(timer->stack);
        const struct pf_class_stretch *outer = &top->part.stretch;
        if (outer->class && !part.stretch.class) { /* the caller's class holds while that lasts */
            part.start = outer->end;
            part.stretch.bytes = -1;
            if (part.start < part.stretch.end)
                add_part(timer, &part);
            frame.part.group = top->part.group;
            frame.part.stretch.class = outer->class;
            frame.part.stretch.end = PF_MIN(part.stretch.end, outer->end);
        }
        /* The callees of a write move the same bytes again. */
        if (top->has_bytes && outer->class == frame.part.stretch.class) {
            frame.part.stretch.bytes = -1;
            frame.has_bytes = true;
        }
    }
    timer->now = frame.part.start;
    PF_PUSH(timer->stack) = frame;
}

static void see_device(struct timer *timer, const struct pf_batch *batch, size_t row,
                       int64_t device)
{
    int64_t key = (int64_t)pf_hash_mix(
        (uint64_t)pf_file_key(pf_batch_entry(batch, PF_COLUMN_PART, row)), (uint64_t)device);
    timer->times->has_several_devices |= timer->first_device && timer->first_device != key;
    timer->first_device = key;
}

PF_INLINE void take_span(struct timer *timer, struct pf_batch *batch, size_t row, int64_t ts,
                         int64_t end, const struct note *note)
{
    bool is_work = note->device >= 0;
    timer->covered.start = PF_MIN(timer->covered.start, ts);
    timer->covered.end = PF_MAX(timer->covered.end, end);
    if (!is_work && (timer->is_by_launch || (timer->is_async && !note->class_text)))
        return;
    if (PF_UNLIKELY(ts < timer->now)) /* the same file has come again */
        end_track(timer);
    if (PF_UNLIKELY(note->device != timer->device) && is_work)
        see_device(timer, batch, row, note->device);
    if (!timer->is_by_track || note->device != timer->device)
        timer->group = find_group(timer, batch, row);
    timer->device = note->device;

    end_frames(timer, ts);
    if (timer->stack.count && !is_work && !note->class_text && note->bytes < 0) {
        const struct part *top = &PF_LAST(timer->stack).part;
        if (end <= top->stretch.end && (top->stretch.class || top->group == timer->group))
            return;
    }
    struct part part = {
        timer->group,
        ts,
        {end, note->launched, note->bytes, 0,
         note->class_text ? class_of(timer, batch, note->class_text) : PF_OTHER_CLASS, is_work}};
    if (is_work)
        add_part(timer, &part);
    else
        push(timer, part);
}

PF_NOINLINE void enter_track(struct timer *timer, const struct pf_batch *batch, size_t row)
{
    struct pf_slice thread = pf_batch_entry(batch, PF_COLUMN_THREAD, row);
    int64_t track =
        (int64_t)pf_hash_mix(pf_hash(pf_batch_entry(batch, PF_COLUMN_PART, row)), pf_hash(thread));
    if (track != timer->track)
        end_track(timer);
    timer->track = track;
    timer->is_async = pf_decode_thread(thread).is_async;
}

static void take_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    struct timer *timer = (struct timer *)consumer;
    if (!batch->prepared.size)
        prepare(consumer, batch);
    const struct note *next = (const void *)batch->prepared.bytes;
    uint64_t track = UINT64_MAX;
    timer->times->has_tallies |= pf_batch_kinds(batch) & 1U << PF_TALLY;
    pf_memo_clear(&timer->class_numbers);
    for (size_t row = 0; row < batch->count; row++) {
        const struct note *note = next->row == row ? next++ : &no_note;
        if ((pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS) != PF_SPAN)
            continue;
        int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row),
                dur = pf_batch_cell(batch, PF_COLUMN_DUR, row);
        if (PF_UNLIKELY(pf_track_ids(batch, row) != track))
            enter_track(timer, batch, row);
        track = pf_track_ids(batch, row);
        if (ts || dur) /* else it was given no time */
            take_span(timer, batch, row, ts, ts + dur, note);
        else if (!timer->rows.skips_paths)
            pf_rows_read(&timer->rows, batch, row, &(struct pf_record){0});
    }
    pf_batch_unprepare(batch);
}

static void put_batch(struct pf_consumer *consumer, struct pf_batch *batch)
{
    pf_batcher_flush(&((struct timer *)consumer)->batcher);
    take_batch(consumer, batch);
}

static void take_mark(struct timer *timer, const struct pf_record *mark)
{
    const struct pf_fields *keys = &timer->times->keys;
    struct pf_exclusion exclusion;
    if (pf_is_mark(mark, PF_MARK_LOOSE))
        pf_fail("dividing time needs each track in order, but the records were %s; leave that out",
                pf_loose_cause(mark));
    if (pf_is_mark(mark, PF_MARK_FILE)) {
        end_file(timer);
    } else if (pf_read_exclusion(mark, &exclusion)) {
        struct pf_window hole = exclusion.window;
        int64_t before = excluded_before(timer, hole.end);
        if (!timer->holes.count || PF_LAST(timer->holes).end <= hole.start)
            PF_PUSH(timer->holes) = (struct hole){hole.end, before + (hole.end - hole.start)};
    } else if (pf_is_mark(mark, PF_MARK_LINKED)) {
        timer->times->is_linked = true;
        for (size_t i = 0; i < keys->count; i++)
            timer->is_by_launch |=
                pf_is_listed(pf_slice_of(keys->items[i].name), PF_LAUNCH_FIELDS, ' ');
    }
}

static void put(struct pf_consumer *consumer, const struct pf_record *record)
{
    struct timer *timer = (struct timer *)consumer;
    if (record->kind == PF_MARK) {
        pf_batcher_flush(&timer->batcher);
        take_mark(timer, record);
    } else {
        pf_batcher_put(&timer->batcher, record);
    }
}

static void close_timer(struct pf_consumer *consumer)
{
    struct timer *timer = (struct timer *)consumer;
    pf_batcher_flush(&timer->batcher);
    end_file(timer);
    find_recordings(timer);
    pf_builder_release(&timer->batcher.builder);
    pf_rows_release(&timer->rows);
    pf_pool_free(timer->pool);
    free(timer->keys);
    free(timer->groups.slots);
    free(timer->class_numbers.slots);
    free(timer->holes.items);
    free(timer->stack.items);
    free(timer);
}

struct pf_consumer *pf_class_times_open(struct pf_class_times *times)
{
    static const char *const known[] = {"compute", "comm", "memory", "io"};
    for (size_t i = 0; i < PF_COUNT(known); i++)
        pf_dict_intern(&times->classes, pf_slice_of(known[i]));
    struct timer *timer = PF_NEW(struct timer);
    *timer = (struct timer){
        {.put = put, .close = close_timer, .put_batch = put_batch, .prepare = prepare},
        times,
        {.take = take_batch, .owner = &timer->consumer},
        .rows.skips_paths = true,
        .pool = pf_pool_new(),
        .keys = pf_allocate(times->keys.count, sizeof *timer->keys),
        .is_by_track = true,
        .covered = nothing_covered,
        .now = INT64_MIN,
        .device = INT64_MIN};
    const struct pf_text **names = pf_allocate(times->keys.count, sizeof *names);
    for (size_t i = 0; i < times->keys.count; i++) {
        struct pf_field *key = &times->keys.items[i];
        bool is_device = strcmp(key->name, PF_DEVICE) == 0;
        key->was_found |= is_device; /* the host has none */
        timer->is_by_track &= is_device || pf_is_of_track(key);
        timer->rows.skips_paths &= key->builtin < PF_FIELD_DEPTH || key->builtin > PF_FIELD_PATH;
        names[i] = pf_pool_string(timer->pool, key->name);
    }
    timer->heading = pf_pool_schema(timer->pool, names, times->keys.count);
    free(names);
    return &timer->consumer;
}
