/* A first pass goes by the columns, and gives each moment of a leg to the innermost span. A second
 * decodes the spans that got any, and a sort puts their stretches in order of time. */
#include "causes/cut.h"

#include "calls/clip.h"
#include "record/link_fields.h"
#include "record/mark.h"
#include "table/payload.h"

static const char *const gap_names[PF_GAPS] = {
    [PF_GAP_UNTRACED] = "(untraced)",
    [PF_GAP_QUEUED] = "(queued)",
    [PF_GAP_BETWEEN_KERNELS] = "(between kernels)",
    [PF_GAP_STREAM_WAIT] = "(stream wait)",
    [PF_GAP_NO_LAUNCH] = "(no launch)",
    [PF_GAP_HANDOVER] = "(thread handover)",
};

/* Its key is the place of its span in the stream; for a gap, of any span on its track. */
struct stretch {
    int64_t start, end;
    enum pf_gap gap; /* PF_GAPS if it is none */
    int32_t is_inferred;
};

struct cutter {
    struct pf_consumer divider, writer, *out;
    struct pf_table *legs, *stretches, *by_time;
    int64_t place; /* of the next batch's first row */

    struct pf_track_counter counter;
    int64_t track, anchor, now; /* `anchor` is the place of a span on the track */
    PF_LIST(struct running_span {
        int64_t place;
        int64_t end;
    })
    stack;
    pf_windows excluded; /* of the current file */

    struct pf_rows rows;
    struct pf_row_builder fields;
    bool joins_files;
    struct pf_backlog file_marks; /* which then follow all stretches */
};

bool pf_take_track(struct pf_track_counter *counter, struct pf_piece *rest, struct pf_piece *rows)
{
    const struct pf_batch *batch = rest->batch;
    size_t count = pf_batch_is_plain(batch) ? rest->count : 1;
    while (count < rest->count &&
           pf_track_ids(batch, rest->first + count) == pf_track_ids(batch, rest->first))
        count++;
    *rows = pf_piece_take(rest, count);
    struct pf_slice part = pf_batch_entry(batch, PF_COLUMN_PART, rows->first),
                    thread = pf_batch_entry(batch, PF_COLUMN_THREAD, rows->first);
    if (!part.size || pf_decode_thread(thread).is_async)
        return false;
    if (pf_file_key(part) != counter->part) {
        counter->part = pf_file_key(part);
        counter->file++;
        counter->thread = 0;
    }
    counter->tracks += pf_thread_key(thread) != counter->thread;
    counter->thread = pf_thread_key(thread);
    return true;
}

static void add_stretch(struct cutter *cutter, int64_t place, struct stretch stretch)
{
    if (stretch.start < stretch.end)
        pf_table_add(cutter->stretches, (struct pf_table_key){.major = place},
                     PF_PAYLOAD_OF(stretch), NULL);
}

/* The time that pf-clip left out is none. */
static void add_gap(struct cutter *cutter, struct stretch gap)
{
    const pf_windows *holes = &cutter->excluded;
    int64_t end = gap.end;
    for (size_t i = pf_window_after(holes, gap.start);
         i < holes->count && holes->items[i].start < end; i++) {
        gap.end = holes->items[i].start;
        add_stretch(cutter, cutter->anchor, gap);
        gap.start = holes->items[i].end;
    }
    gap.end = end;
    add_stretch(cutter, cutter->anchor, gap);
}

static const struct pf_table_row *next_leg(struct cutter *cutter)
{
    const struct pf_table_row *row = pf_table_peek(cutter->legs);
    return row && row->key.major == cutter->track ? row : NULL;
}

/* Gives what legs there are from `now` on to the innermost span, or else to gaps. */
static void divide_until(struct cutter *cutter, int64_t until)
{
    for (const struct pf_table_row *row;
         cutter->now < until && (row = next_leg(cutter)) && row->key.middle < until;) {
        struct pf_leg leg = PF_PAYLOAD_AS(struct pf_leg, row->payload);
        bool is_first = leg.start >= cutter->now;
        struct stretch stretch = {PF_MAX(leg.start, cutter->now), PF_MIN(leg.end, until),
                                  cutter->stack.count ? PF_GAPS
                                  : is_first          ? leg.gap
                                                      : PF_GAP_UNTRACED,
                                  leg.is_inferred && is_first};
        if (cutter->stack.count)
            add_stretch(cutter, PF_LAST(cutter->stack).place, stretch);
        else
            add_gap(cutter, stretch);
        if (leg.end > until)
            break;
        pf_table_next(cutter->legs);
    }
    cutter->now = PF_MAX(cutter->now, until);
}

static void advance(struct cutter *cutter, int64_t time)
{
    for (; cutter->stack.count && PF_LAST(cutter->stack).end <= time; cutter->stack.count--)
        divide_until(cutter, PF_LAST(cutter->stack).end);
    divide_until(cutter, time);
}

static void divide_batch(struct pf_consumer *divider, struct pf_batch *batch)
{
    struct cutter *cutter = (struct cutter *)divider;
    for (struct pf_piece rest = {batch, 0, (uint32_t)batch->count}, rows; rest.count;) {
        if (!pf_take_track(&cutter->counter, &rest, &rows))
            continue;
        if (cutter->counter.tracks != cutter->track) {
            advance(cutter, INT64_MAX);
            cutter->track = cutter->counter.tracks;
            cutter->now = INT64_MIN;
        }
        for (size_t row = rows.first; row < rows.first + rows.count && next_leg(cutter); row++) {
            if ((pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS) != PF_SPAN)
                continue;
            int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row),
                    dur = pf_batch_cell(batch, PF_COLUMN_DUR, row);
            cutter->anchor = cutter->place + (int64_t)row;
            if (!dur)
                continue;
            advance(cutter, ts);
            PF_PUSH(cutter->stack) = (struct running_span){cutter->anchor, ts + dur};
        }
    }
    cutter->place += (int64_t)batch->count;
}

static void divide_at_mark(struct pf_consumer *divider, const struct pf_record *mark)
{
    struct cutter *cutter = (struct cutter *)divider;
    struct pf_exclusion exclusion;
    if (pf_is_mark(mark, PF_MARK_FILE)) {
        advance(cutter, INT64_MAX);
        pf_count_file_end(&cutter->counter);
        cutter->excluded.count = 0;
    } else if (pf_read_exclusion(mark, &exclusion)) {
        pf_windows_add(&cutter->excluded, exclusion.window);
    }
}

static void sort_stretch(struct cutter *cutter, const struct pf_record *span,
                         struct stretch stretch)
{
    struct pf_row_builder *fields = &cutter->fields;
    struct pf_record record = *span;
    record.ts = stretch.start;
    record.dur = record.self = stretch.end - stretch.start;
    pf_row_builder_start(fields);
    if (stretch.gap == PF_GAPS) {
        pf_row_builder_merge(fields, span);
        if (record.dur != span->dur)
            pf_row_builder_set(fields, PF_TRIMMED, pf_integer(1));
    } else {
        struct pf_value device = pf_record_get(span, PF_DEVICE);
        record.name = pf_pool_string(fields->pool, gap_names[stretch.gap]);
        record.cat = pf_pool_string(fields->pool, "gap");
        record.path = pf_pool_path(fields->pool, NULL, record.name);
        record.is_open = false;
        if (device.type != PF_NONE)
            pf_row_builder_set(fields, PF_DEVICE, device);
    }
    pf_row_builder_set(fields, "inferred", pf_integer(stretch.is_inferred));
    pf_row_builder_finish(fields, &record);
    pf_table_add(cutter->by_time, (struct pf_table_key){.major = record.ts}, (struct pf_slice){0},
                 &record);
}

/* Whether the paths of the rows after it can be read without it. */
static bool is_leaf(const struct pf_batch *batch, size_t row)
{
    int64_t kind = pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS;
    if (kind != PF_SPAN)
        return kind != PF_META;
    return row + 1 < batch->count && !pf_batch_cell(batch, PF_COLUMN_CALLER, row) &&
           (pf_batch_cell(batch, PF_COLUMN_KIND, row + 1) & PF_KIND_BITS) == PF_SPAN &&
           pf_batch_cell(batch, PF_COLUMN_DEPTH, row + 1) <=
               pf_batch_cell(batch, PF_COLUMN_DEPTH, row);
}

static void write_batch(struct pf_consumer *writer, struct pf_batch *batch)
{
    struct cutter *cutter = PF_OWNER(struct cutter, writer, writer);
    const struct pf_table_row *next = pf_table_peek(cutter->stretches);
    int64_t first = cutter->place;
    cutter->place += (int64_t)batch->count;
    if (!(next && next->key.major < cutter->place) && !(pf_batch_kinds(batch) & 1U << PF_META))
        return;
    for (size_t row = 0; row < batch->count; row++) {
        struct pf_record record;
        if (!(next && next->key.major == first + (int64_t)row) && is_leaf(batch, row))
            continue;
        pf_rows_read(&cutter->rows, batch, row, &record);
        if (record.kind == PF_META)
            pf_put(cutter->out, &record);
        while ((next = pf_table_peek(cutter->stretches)) && next->key.major == first + (int64_t)row)
            sort_stretch(cutter, &record,
                         PF_PAYLOAD_AS(struct stretch, pf_table_next(cutter->stretches)->payload));
    }
}

static void write_stretches(struct cutter *cutter)
{
    pf_table_put_records(cutter->by_time, cutter->out);
    pf_table_clear(cutter->by_time);
}

static void write_mark(struct pf_consumer *writer, const struct pf_record *mark)
{
    struct cutter *cutter = PF_OWNER(struct cutter, writer, writer);
    bool ends_file = pf_is_mark(mark, PF_MARK_FILE);
    if (ends_file && !cutter->joins_files)
        write_stretches(cutter);
    pf_put(ends_file && cutter->joins_files ? &cutter->file_marks.consumer : cutter->out, mark);
}

void pf_cut_legs(struct pf_backlog *backlog, struct pf_table *legs, bool joins_files,
                 struct pf_store *store, struct pf_consumer *out)
{
    struct cutter cutter = {{.put = divide_at_mark, .put_batch = divide_batch},
                            {.put = write_mark, .put_batch = write_batch},
                            out,
                            legs,
                            pf_table_new(store),
                            .by_time = pf_table_new(store),
                            .joins_files = joins_files};
    pf_backlog_init(&cutter.file_marks, store, NULL);
    pf_table_rewind(legs, PF_TABLE_READ_ONCE);
    pf_backlog_replay(backlog, &cutter.divider);
    advance(&cutter, INT64_MAX);

    cutter.place = 0;
    pf_table_rewind(cutter.stretches, PF_TABLE_READ_ONCE);
    pf_backlog_flush(backlog, &cutter.writer);
    write_stretches(&cutter);
    pf_backlog_flush(&cutter.file_marks, out);

    pf_backlog_release(&cutter.file_marks);
    pf_table_free(cutter.stretches);
    pf_table_free(cutter.by_time);
    pf_rows_release(&cutter.rows);
    pf_row_builder_release(&cutter.fields);
    free(cutter.stack.items);
    free(cutter.excluded.items);
}
