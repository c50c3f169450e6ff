/* Goes through the sorted events with a stack of the spans that may yet get children. */
#include "calls/nest/late_unit.h"
#include "calls/nest/nest.h"
#include "calls/nest/stretch.h"
#include "record/batch_field.h"
#include "record/entry.h"

/* A span on the stack. Each is the parent of the one above it. */
struct frame {
    int64_t ts, end;
    int64_t covered_until, self; /* by the children so far */
    int64_t id;
    uint32_t kind, row;
    struct pf_stretch *stretch; /* once that is submitted */
    int64_t unused;             /* pads it to 64 bytes, so that a depth takes no division */
};

/* An event, as the walk sees it. */
struct visit {
    int64_t ts, end, id;
    uint32_t kind;
    const struct pf_batch *batch;
    size_t row;
};

struct walk {
    struct pf_held *held;
    struct pf_stretches stretches;
    struct pf_stretch *stretch;
    size_t stretch_size; /* at which it is full */
    uint64_t done;

    /* The first frame is the ground: it holds everything, and is no span. */
    struct frame *frames, *top, *last_frame;
    size_t submitted;  /* how many spans on the stack are in earlier stretches */
    size_t root_depth; /* the number of callers that the root names */
    /* The path of those callers and spans. Each batch starts with it, as it cannot refer back. */
    struct pf_dict path;

    int64_t track, device_end;
    bool is_end_ordered;
};

/* The cells of the stretch that the walk sets. */
struct columns {
    int64_t *kinds, *starts, *durs, *selves, *depths;
};

PF_INLINE void pop(struct walk *walk, int64_t *selves)
{
    const struct frame *frame = walk->top--;
    if (PF_LIKELY(!frame->stretch)) {
        selves[frame->row] = frame->self;
    } else {
        pf_stretch_close_span(frame->stretch, frame->row, frame->self);
        walk->submitted--;
    }
}

static void pop_all(struct walk *walk)
{
    while (walk->top > walk->frames)
        pop(walk, pf_builder_column(&walk->stretch->builder, PF_COLUMN_SELF));
}

PF_INLINE bool holds(const struct frame *frame, const struct visit *visit)
{
    if (visit->ts >= frame->end)
        return PF_UNLIKELY(visit->end == frame->end && frame->id) &&
               pf_batch_cell(visit->batch, PF_HELD_CALLER_ID, visit->row) == frame->id;
    if (PF_LIKELY(visit->end <= frame->end))
        return true;
    int64_t overhang = visit->end - frame->end;
    return overhang <= PF_OVERHANG && overhang < frame->end - visit->ts && visit->ts > frame->ts;
}

/* True if it passed over a span that is still running, and does not hold this one. */
PF_INLINE bool pop_to_parent(struct walk *walk, const struct visit *visit, int64_t *selves)
{
    for (bool overlaps = false;; pop(walk, selves))
        if (!holds(walk->top, visit))
            overlaps = PF_UNLIKELY(walk->top->end > visit->ts) || overlaps;
        else if (!(visit->kind & walk->top->kind & PF_IS_DEVICE_WORK))
            return overlaps;
}

PF_INLINE void add_child(struct frame *parent, const struct visit *child)
{
    int64_t from = PF_MAX(child->ts, parent->covered_until);
    parent->covered_until = PF_MAX(from, PF_MIN(child->end, parent->end));
    parent->self -= parent->covered_until - from;
}

PF_NOINLINE void grow_stack(struct walk *walk)
{
    size_t count = (size_t)(walk->top - walk->frames) + 1,
           room = PF_MIN(2 * count, PF_DEPTH_LIMIT + 1);
    if (count == room)
        pf_fail_too_deep();
    walk->frames = pf_reallocate(walk->frames, room, sizeof *walk->frames);
    walk->top = walk->frames + count - 1;
    walk->last_frame = walk->frames + room - 1;
}

/* Of two plain spans with one interval, on a track in end order, the later is the parent. */
PF_INLINE bool swaps_with_top(const struct walk *walk, const struct visit *visit)
{
    const struct frame *top = walk->top;
    return PF_UNLIKELY(visit->end == top->end && visit->ts == top->ts) && walk->is_end_ordered &&
           !((visit->kind | top->kind) & ~(uint32_t)PF_NAMES_CALLERS) && visit->end > visit->ts;
}

PF_NOINLINE void start_track(struct walk *walk, int64_t track)
{
    const struct pf_held *held = walk->held;
    pop_all(walk);
    walk->track = track;
    walk->device_end = INT64_MIN;
    walk->is_end_ordered = track < 0 && !held->tracks.items[track - PF_FIRST_TRACK].is_broken;
    walk->held->facts.tracks++;
}

PF_NOINLINE struct visit rescaled(const struct pf_file_facts *facts, struct visit visit)
{
    if ((visit.kind & PF_KIND_BITS) != PF_META) {
        visit.ts = pf_rescale(facts, visit.ts);
        visit.end = pf_rescale(facts, visit.end);
    }
    return visit;
}

PF_INLINE struct visit visit_of(const struct walk *walk, const struct pf_batch *batch, size_t row)
{
    int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row);
    struct visit visit = {ts,
                          ts + pf_batch_cell(batch, PF_COLUMN_DUR, row),
                          pf_batch_cell(batch, PF_HELD_ID, row),
                          (uint32_t)pf_batch_cell(batch, PF_COLUMN_KIND, row),
                          batch,
                          row};
    return PF_UNLIKELY(walk->held->facts.late & PF_LATE_UNIT) ? rescaled(&walk->held->facts, visit)
                                                              : visit;
}

static void extend_path(struct walk *walk, struct pf_slice name)
{
    uint32_t depth = pf_dict_entries(&walk->path).count - 1;
    pf_dict_append(&walk->path, pf_encode_path(&walk->held->name, depth, name));
}

/* Gives the root in row `to` the callers that it names in its arg, as PF_CALLERS specifies. */
PF_NOINLINE void start_path(struct walk *walk, struct visit root, uint32_t to)
{
    struct pf_builder *builder = &walk->stretch->builder;
    struct pf_batch_field field = {0};
    struct pf_slice names;
    struct pf_buffer name = {0};
    uint32_t caller = 0;
    pf_dict_clear(&walk->path);
    if (root.kind & PF_NAMES_CALLERS)
        field = pf_batch_field(root.batch, PF_ARGS PF_CALLERS);
    if (pf_batch_field_get(&field, root.row, &names).type == PF_TEXT) {
        for (const char *at = names.bytes, *end = at + names.size; at <= end; at++) {
            for (name.size = 0; at < end && *at != ';'; at++) {
                at += *at == '\\' && at + 1 < end;
                pf_append_byte(&name, *at);
            }
            extend_path(walk, pf_buffer_slice(&name));
            caller =
                pf_dict_intern(&builder->dicts[PF_COLUMN_CALLER],
                               pf_encode_path(&builder->entry, caller, pf_buffer_slice(&name)));
        }
    }
    pf_builder_column(builder, PF_COLUMN_CALLER)[to] = caller;
    walk->root_depth = pf_dict_entries(&walk->path).count - 1;
    free(field.places);
    free(name.bytes);
}

/* Makes the span in row `to` the parent of the equal spans before it, and perhaps the root. */
PF_NOINLINE void swap(struct walk *walk, struct visit span, uint32_t to)
{
    struct pf_stretch *stretch = walk->stretch;
    if (walk->top->stretch || walk->top->row != to - 1)
        return; /* only a late unit's rounding has made them equal */
    if (!stretch->reversals.count || PF_LAST(stretch->reversals).last != to - 1)
        PF_PUSH(stretch->reversals).first = to - 1;
    PF_LAST(stretch->reversals).last = to;
    uint32_t first = PF_LAST(stretch->reversals).first;
    size_t old_depth = walk->root_depth;
    if (walk->top - walk->frames == to - first && (span.kind & PF_NAMES_CALLERS || old_depth))
        start_path(walk, span, first);
    int64_t *depths = pf_builder_column(&stretch->builder, PF_COLUMN_DEPTH);
    for (uint32_t row = first; walk->root_depth != old_depth && row <= to; row++)
        depths[row] = (int64_t)(walk->root_depth + row - first);
}

/* Deals with an event that is open or on a device, and returns its end. */
PF_NOINLINE int64_t place_special(struct walk *walk, uint32_t kind, int64_t ts, int64_t end)
{
    struct pf_file_facts *facts = &walk->held->facts;
    if (kind & PF_IS_ENDLESS)
        end = PF_MAX(walk->top > walk->frames ? walk->top->end : facts->last, end);
    if (kind & PF_IS_DEVICE_WORK && end > ts) {
        facts->device_overlaps += end <= walk->device_end;
        walk->device_end = PF_MAX(walk->device_end, end);
    }
    facts->open_spans += !!(kind & PF_IS_OPEN);
    return end;
}

/* Sets the cells of row `to`. `root_depth` is the walk's, or a constant where that is known. */
PF_INLINE void place(struct walk *walk, struct visit visit, const struct columns *out, uint32_t to,
                     size_t root_depth)
{
    enum pf_kind kind = visit.kind & PF_KIND_BITS;
    size_t depth = 0;
    if (PF_LIKELY(kind < PF_RANGE)) {
        bool overlaps = pop_to_parent(walk, &visit, out->selves);
        if (PF_UNLIKELY(visit.kind & PF_NAMES_CALLERS || root_depth) && walk->top == walk->frames) {
            start_path(walk, visit, to);
            root_depth = walk->root_depth;
        }
        if (PF_UNLIKELY(visit.kind > PF_KIND_BITS))
            visit.end = place_special(walk, visit.kind, visit.ts, visit.end);
        if (PF_UNLIKELY(overlaps))
            walk->held->facts.overlaps += visit.end > visit.ts;
        add_child(walk->top, &visit);
        /* A tally stands for calls all over the tree. */
        depth = kind == PF_TALLY ? 0 : root_depth + (size_t)(walk->top - walk->frames);
    }
    out->depths[to] = (int64_t)depth;
    if (PF_LIKELY(kind <= PF_BEGIN)) {
        if (swaps_with_top(walk, &visit))
            swap(walk, visit, to);
        if (PF_UNLIKELY(walk->top == walk->last_frame))
            grow_stack(walk);
        *++walk->top = (struct frame){
            visit.ts, visit.end, visit.ts, visit.end - visit.ts, visit.id, visit.kind, to, NULL, 0};
        kind = PF_SPAN;
    } else {
        walk->held->facts.spans--;
    }
    out->kinds[to] = kind | (visit.kind & PF_IS_OPEN) | (kind == PF_META ? 0 : PF_HAS_PATH);
    out->starts[to] = visit.ts;
    out->durs[to] = visit.end - visit.ts;
}

/* Up to its first span, the rows of a batch must name their callers. A root has done so, and the
 * others lie on the path that the batch starts with, in which an id is a depth. */
static void name_callers(struct pf_builder *builder)
{
    const int64_t *kinds = pf_builder_column(builder, PF_COLUMN_KIND),
                  *depths = pf_builder_column(builder, PF_COLUMN_DEPTH);
    for (size_t row = 0; row < builder->count; row++) {
        if (!pf_builder_uses(builder, PF_COLUMN_CALLER) || !builder->columns[PF_COLUMN_CALLER][row])
            pf_builder_set(builder, PF_COLUMN_CALLER, row, depths[row]);
        if ((kinds[row] & PF_KIND_BITS) == PF_SPAN)
            break;
    }
}

static void submit_stretch(struct walk *walk)
{
    struct pf_stretch *stretch = walk->stretch;
    struct frame *open = walk->frames + 1 + walk->submitted;
    size_t count = (size_t)(walk->top + 1 - open);
    uint32_t *rows = pf_allocate(count, sizeof *rows);
    struct pf_slice *names = pf_allocate(count, sizeof *names);
    name_callers(&stretch->builder);
    for (size_t i = 0; i < count; i++) {
        rows[i] = open[i].row;
        open[i].stretch = stretch;
        pf_stretch_leave_open(stretch, open[i].end - open[i].ts);
    }
    pf_stretch_list_names(stretch, rows, count, names);
    pf_dict_truncate(&walk->path, walk->root_depth + walk->submitted);
    for (size_t i = 0; i < count; i++)
        extend_path(walk, names[i]);
    walk->submitted += count;
    pf_progress("nested", walk->done += stretch->rows.count, walk->held->count);
    walk->stretch = NULL;
    pf_stretch_submit(stretch);
    free(rows);
    free(names);
}

/* Most pieces are spans of one track with no flags, and need little of place(). */
static bool is_plain(const struct walk *walk, struct pf_piece piece)
{
    const struct pf_cells *kinds = &piece.batch->columns[PF_COLUMN_KIND];
    return piece.count > 1 && !kinds->mask && kinds->base <= PF_BEGIN && !walk->root_depth &&
           !(walk->held->facts.late & PF_LATE_UNIT) &&
           pf_batch_cell(piece.batch, PF_HELD_TRACK, piece.first + piece.count - 1) == walk->track;
}

PF_NOINLINE void place_plain(struct walk *walk, struct pf_piece piece, struct columns out,
                             uint32_t to)
{
    const struct pf_batch *batch = piece.batch;
    const struct pf_cells starts = batch->columns[PF_COLUMN_TS],
                          durs = batch->columns[PF_COLUMN_DUR], ids = batch->columns[PF_HELD_ID];
    uint32_t kind = batch->columns[PF_COLUMN_KIND].base & PF_BEGIN;
    for (size_t row = piece.first, end = row + piece.count, at = row * starts.stride; row < end;
         row++, at += starts.stride) {
        int64_t ts = pf_cell_at(&starts, at);
        place(
            walk,
            (struct visit){ts, ts + pf_cell_at(&durs, at), pf_cell_at(&ids, at), kind, batch, row},
            &out, to++, 0);
    }
}

static void walk_rows(struct walk *walk, struct pf_piece piece)
{
    struct pf_builder *builder = &walk->stretch->builder;
    uint32_t first = (uint32_t)pf_builder_add_rows(builder, piece.count);
    struct columns out = {
        pf_builder_column(builder, PF_COLUMN_KIND), pf_builder_column(builder, PF_COLUMN_TS),
        pf_builder_column(builder, PF_COLUMN_DUR), pf_builder_column(builder, PF_COLUMN_SELF),
        pf_builder_column(builder, PF_COLUMN_DEPTH)};
    for (uint32_t i = 0; i < piece.count; i++) {
        int64_t track = pf_batch_cell(piece.batch, PF_HELD_TRACK, piece.first + i);
        if (PF_UNLIKELY(track != walk->track))
            start_track(walk, track);
        if (!i && is_plain(walk, piece)) {
            place_plain(walk, piece, out, first);
            break;
        }
        place(walk, visit_of(walk, piece.batch, piece.first + i), &out, first + i,
              walk->root_depth);
    }
    walk->held->facts.spans += piece.count;
    pf_select(&walk->stretch->rows, piece);
}

/* How many of the piece's rows go in the current stretch. Spans that swap are never parted. */
static size_t room_for(const struct walk *walk, struct pf_piece piece)
{
    size_t room = pf_selection_room(&walk->stretch->rows, piece, walk->stretch_size);
    if (room)
        return room;
    struct visit next = visit_of(walk, piece.batch, piece.first);
    return swaps_with_top(walk, &next) &&
           pf_batch_cell(piece.batch, PF_HELD_TRACK, piece.first) == walk->track;
}

static void start_stretch(struct walk *walk)
{
    struct pf_entries callers = pf_dict_entries(&walk->path);
    walk->stretch = pf_stretch_new(&walk->stretches);
    /* A batch is larger than the path that it starts with, or deep stacks would be quadratic. */
    walk->stretch_size = PF_MAX(PF_BATCH_BYTES, 2 * (walk->path.bytes.size + walk->path.ends.size));
    pf_dict_load(&walk->stretch->builder.dicts[PF_COLUMN_CALLER], &callers);
    pf_builder_reserve(&walk->stretch->builder,
                       PF_MIN(walk->held->count - walk->done, PF_BATCH_ROWS));
}

void pf_walk(struct pf_held *held, struct pf_consumer *out)
{
    const struct pf_file_facts *facts = &held->facts;
    int64_t first = facts->first <= facts->last ? facts->first : held->earliest;
    struct frame *ground = PF_NEW(struct frame);
    *ground = (struct frame){.ts = INT64_MIN, .end = INT64_MAX, .covered_until = INT64_MAX};
    struct walk walk = {
        .held = held,
        .stretches = {held, out, .origin = first == INT64_MAX ? 0 : first + facts->clock_base},
        .frames = ground,
        .top = ground,
        .last_frame = ground,
        .track = PF_METADATA_TRACK};
    pf_table_rewind(held->events, PF_TABLE_READ_ONCE);
    for (struct pf_piece piece = {0}; piece.count || pf_table_next_piece(held->events, &piece);) {
        if (!walk.stretch)
            start_stretch(&walk);
        size_t room = room_for(&walk, piece);
        if (room)
            walk_rows(&walk, pf_piece_take(&piece, room));
        else
            submit_stretch(&walk);
    }
    if (walk.stretch) { /* else there were no events */
        pop_all(&walk);
        submit_stretch(&walk);
    }
    pf_stretches_finish(&walk.stretches);
    pf_dict_release(&walk.path);
    free(walk.frames);
}
