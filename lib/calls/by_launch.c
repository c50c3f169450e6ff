/* A first pass finds each device's tracks, and on each the runs of work that stays. What else is on
 * such a track, like the end of an arrow, stays if it lies in a run. */
#include "calls/by_launch.h"

#include "record/dialect_fields.h"
#include "record/link_fields.h"
#include "record/mark.h"
#include "record/picker.h"

enum field { DEVICE, LAUNCHED };

struct stream {
    pf_windows runs;
    bool is_in_run;
};

struct launch_clipper {
    struct pf_consumer surveyor, router, *last_trimmer;
    const struct pf_launch_clip *clip;
    PF_LIST(struct stream) streams;
    struct pf_memo places; /* in that list, by a thread's key */
    struct pf_rows rows;
    struct pf_buffer entry;
    uint64_t track;        /* the serial of the last record's */
    struct stream *stream; /* and its stream, or NULL */
    int64_t origin, last_end;
    bool has_launches, has_own_windows;
};

static bool holds(const pf_windows *windows, int64_t time)
{
    size_t place = pf_window_after(windows, time);
    return place < windows->count && windows->items[place].start <= time;
}

/* Work with no launch was launched before anything else. */
static bool was_launched_inside(const struct launch_clipper *self, int64_t launched)
{
    bool is_known = pf_span_fits(launched, 0);
    return holds(self->clip->windows, is_known ? launched - self->origin : INT64_MIN);
}

static struct stream *stream_of(struct launch_clipper *self, struct pf_slice thread, bool adds)
{
    uint32_t place;
    if (pf_memo_get(&self->places, pf_hash(thread), 0, &place))
        return &self->streams.items[place];
    if (!adds)
        return NULL;
    pf_memo_set(&self->places, pf_hash(thread), 0, (uint32_t)self->streams.count);
    PF_PUSH(self->streams) = (struct stream){0};
    return &PF_LAST(self->streams);
}

static void survey_work(struct launch_clipper *self, const struct pf_batch *batch, size_t row,
                        int64_t launched)
{
    const struct pf_launch_clip *clip = self->clip;
    struct stream *stream = stream_of(self, pf_batch_entry(batch, PF_COLUMN_THREAD, row), true);
    int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, row),
            end = ts + pf_batch_cell(batch, PF_COLUMN_DUR, row);
    self->origin = pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, row)).origin;
    self->has_launches |= launched != INT64_MIN;
    self->has_own_windows |= clip->is_wanted(
        clip->context, pf_decode_label(pf_batch_entry(batch, PF_COLUMN_LABEL, row)).name);
    bool stays = was_launched_inside(self, launched);
    if (stays) {
        int64_t start = stream->is_in_run ? PF_LAST(stream->runs).start : ts;
        pf_windows_add(&stream->runs, (struct pf_window){start, PF_MAX(end, ts + 1)});
        self->last_end = PF_MAX(self->last_end, end);
    }
    stream->is_in_run = stays;
}

static void survey(struct pf_consumer *surveyor, struct pf_batch *batch)
{
    struct pf_picker picker = pf_picker(batch, (const char *[]){PF_DEVICE, PF_LAUNCHED}, 2);
    struct pf_picked fields;
    for (size_t row = 0; picker.steps.count && row < batch->count; row++)
        if ((pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS) == PF_SPAN &&
            pf_pick(&picker, row, &fields) && pf_picked_has(&fields, DEVICE))
            survey_work((struct launch_clipper *)surveyor, batch, row,
                        pf_picked_number(&fields, LAUNCHED, INT64_MIN));
    pf_picker_release(&picker);
}

static void skip_mark(struct pf_consumer *surveyor, const struct pf_record *mark)
{
    (void)surveyor, (void)mark;
}

/* A trimmer may hold a track back. It is flushed before the other is used, so that tracks stay
 * whole. */
static struct pf_consumer *switch_to(struct launch_clipper *self, struct pf_consumer *trimmer)
{
    if (trimmer != self->last_trimmer)
        pf_trimmer_flush(self->last_trimmer);
    return self->last_trimmer = trimmer;
}

static bool stays(const struct launch_clipper *self, const struct pf_record *event)
{
    /* A range that tells of a wait has the times of the host's call. */
    if (pf_record_get(event, PF_WAITER).type != PF_NONE)
        return holds(self->clip->windows, event->ts - self->origin);
    if (event->kind != PF_SPAN)
        return holds(&self->stream->runs, event->ts + event->dur / 2);
    struct pf_value launched = pf_record_get(event, PF_LAUNCHED);
    if (launched.type == PF_TIME)
        return was_launched_inside(self, (int64_t)launched.integer);
    bool is_inside = was_launched_inside(self, INT64_MIN);
    *self->clip->unlaunched += !is_inside && holds(self->clip->windows, event->ts - self->origin);
    return is_inside;
}

/* The file now ends when its windows do, or the work that was launched in them. */
static void end_file(struct launch_clipper *self, struct pf_file_facts *facts)
{
    const pf_windows *windows = self->clip->windows;
    pf_int start = (pf_int)self->origin + windows->items->start,
           end = (pf_int)self->origin + PF_LAST(*windows).end;
    facts->first = (int64_t)PF_MAX(facts->first, start);
    facts->last = PF_MAX((int64_t)PF_MIN(facts->last, end), self->last_end);
    pf_put_file_mark(switch_to(self, self->clip->device_trimmer), facts);
}

static void route(struct pf_consumer *router, const struct pf_record *record)
{
    struct launch_clipper *self = PF_OWNER(struct launch_clipper, router, router);
    struct pf_file_facts facts;
    if (pf_is_timed(record) && record->track->atom.serial != self->track) {
        self->track = record->track->atom.serial;
        self->stream =
            stream_of(self, pf_encode_thread(&self->entry, pf_thread_of(record->track)), false);
    }
    if (pf_read_file_mark(record, &facts))
        end_file(self, &facts);
    else if (!pf_is_timed(record) || !self->stream)
        pf_put(switch_to(self, self->clip->trimmer), record);
    else if (stays(self, record))
        pf_put(switch_to(self, self->clip->device_trimmer), record);
}

static void route_batch(struct pf_consumer *router, struct pf_batch *batch)
{
    struct launch_clipper *self = PF_OWNER(struct launch_clipper, router, router);
    const struct pf_entries *threads = &batch->dicts[PF_COLUMN_THREAD];
    bool has_stream = false;
    for (size_t id = 1; id < threads->count; id++)
        has_stream |= stream_of(self, pf_entry(threads, id), false) != NULL;
    if (has_stream)
        pf_put_rows(&self->rows, batch, router);
    else
        pf_put_batch(&self->rows, batch, switch_to(self, self->clip->trimmer));
}

bool pf_clip_by_launch(const struct pf_launch_clip *clip)
{
    struct launch_clipper self = {{.put = skip_mark, .put_batch = survey},
                                  {.put = route, .put_batch = route_batch},
                                  clip->trimmer,
                                  clip,
                                  .last_end = INT64_MIN};
    pf_backlog_replay(clip->held, &self.surveyor);
    bool applies = self.has_launches && !self.has_own_windows;
    if (applies) {
        pf_backlog_flush(clip->held, &self.router);
        switch_to(&self, clip->trimmer);
    }
    for (size_t i = 0; i < self.streams.count; i++)
        free(self.streams.items[i].runs.items);
    free(self.streams.items);
    free(self.places.slots);
    free(self.entry.bytes);
    pf_rows_release(&self.rows);
    return applies;
}
