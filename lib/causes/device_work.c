/* Links device work to its launch, and collectives to each other.
 *
 * While a host's track goes by, a stack tells what is around each launch. Work is then joined to
 * its launch. What lies on other threads takes two more joins, for the work that needs them: a
 * backward operator's module is that of its forward one, and a step holds for its whole process. */
#include "base/units.h"
#include "causes/cause.h"
#include "causes/collective_waits.h"
#include "causes/launch.h"
#include "record/dialect_fields.h"
#include "record/link_fields.h"
#include "record/message_fields.h"
#include "record/picker.h"
#include "record/thinned.h"
#include "table/payload.h"

#define NONE INT64_MIN

enum field {
    DEVICE,
    CLASS,
    BYTES,
    COLLECTIVE,
    GROUP_SIZE,
    CORRELATION,
    QUEUES,
    REGION,
    SHAPES,
    FORWARD,
    BACKWARD,
    COMM
};
static const char *const field_names[] = {PF_DEVICE,     PF_CLASS,       PF_BYTES,    PF_COLLECTIVE,
                                          PF_GROUP_SIZE, PF_CORRELATION, PF_QUEUES,   PF_REGION,
                                          PF_SHAPES,     PF_FORWARD,     PF_BACKWARD, PF_COMM};

/* Of a span that matters here. */
struct note {
    uint32_t row;
    uint8_t region, queues;
    bool is_work, communicates;
    int64_t correlation, forward, backward, bus_bytes;
    uint64_t name, shapes, path;
};

/* What is around a moment on a thread. */
struct context {
    uint64_t names[PF_REGIONS], shapes;
    int64_t backward;
    enum pf_collective queues;
};

struct around {
    struct context context;
    int64_t end, depth;
};

struct launch {
    struct context context;
    uint64_t path;
    int64_t start, end;
    int64_t thread; /* 0 if the trace lacks the launch */
};

/* In a payload, the matcher's description of a collective follows this. */
struct work {
    int64_t place, file, ts, dur;
};

/* A module or a step that work on another thread may ask for. */
struct answer {
    int64_t end;
    uint64_t name;
};

/* The last part of a key, where work looks something up. */
enum side { ANSWER, QUESTION };

struct device_work {
    struct pf_cause cause;
    struct pf_findings *findings;
    struct pf_launches *launches;
    struct pf_table *forwards, *steps;
    struct pf_call_matcher *matcher;
    struct pf_match_coverage coverage;
    struct pf_rows rows;
    struct pf_buffer payload;

    int64_t file, thread;
    PF_LIST(struct around) stack;
    bool has_modules, has_steps;
    char *thinned_by; /* a filter that may have dropped launches, or NULL */

    struct amount {
        int64_t count;
        pf_int time;
    } all, unlaunched;
};

/* By the id of a label. Release with free(). */
static bool *find_lone_mpi_calls(const struct pf_batch *batch)
{
    const struct pf_entries *labels = &batch->dicts[PF_COLUMN_LABEL];
    bool *is_lone = pf_allocate(labels->count, sizeof *is_lone);
    for (size_t id = 1; id < labels->count; id++)
        is_lone[id] = pf_is_lone_mpi_call(pf_decode_label(pf_entry(labels, id)).name);
    return is_lone;
}

static void prepare(const struct pf_batch *batch, struct pf_terms *terms, struct pf_buffer *notes)
{
    struct pf_picker picker = pf_picker(batch, field_names, PF_COUNT(field_names));
    struct pf_picked fields;
    bool *is_lone = find_lone_mpi_calls(batch);
    for (size_t row = 0; picker.steps.count && row < batch->count; row++) {
        if ((pf_batch_cell(batch, PF_COLUMN_KIND, row) & ~PF_IS_OPEN) != (PF_SPAN | PF_HAS_PATH) ||
            is_lone[pf_batch_cell(batch, PF_COLUMN_LABEL, row)] || !pf_pick(&picker, row, &fields))
            continue;
        uint64_t region = (uint64_t)pf_picked_number(&fields, REGION, PF_NO_REGION);
        struct note note = {(uint32_t)row,
                            region < PF_REGIONS ? (uint8_t)region : PF_NO_REGION,
                            .is_work = pf_picked_has(&fields, DEVICE),
                            .communicates =
                                pf_slice_is(pf_picked_text(&picker, &fields, CLASS), "comm"),
                            .correlation = pf_picked_number(&fields, CORRELATION, NONE),
                            .forward = pf_picked_number(&fields, FORWARD, NONE),
                            .backward = pf_picked_number(&fields, BACKWARD, NONE),
                            .shapes = pf_term_of_text(terms, pf_picked_text_id(&fields, SHAPES))};
        /* With a communicator, the wait comes from times and not durations: see mpi/run.h. */
        if (note.communicates && !note.is_work && pf_picked_has(&fields, COMM))
            continue;
        if (pf_picked_has(&fields, QUEUES))
            note.queues = pf_collective_named(pf_picked_text(&picker, &fields, QUEUES));
        if (note.region)
            note.name = pf_term_of_name(terms, row);
        if (note.is_work && note.communicates)
            note.bus_bytes = pf_bus_bytes(
                pf_collective_named(pf_picked_text(&picker, &fields, COLLECTIVE)),
                pf_picked_number(&fields, BYTES, 0), pf_picked_number(&fields, GROUP_SIZE, 0));
        if (!note.is_work && note.correlation != NONE)
            note.path = pf_term_of_path(terms, row);
        if (note.is_work || note.communicates || note.region || note.queues || note.path)
            pf_append(notes, PF_PAYLOAD_OF(note));
    }
    free(is_lone);
    pf_picker_release(&picker);
}

static int64_t process_of(int64_t file, int64_t thread)
{
    return (int64_t)pf_hash_mix((uint64_t)file, (uint64_t)pf_process_key(thread));
}

static struct pf_table_key forward_key(int64_t process, int64_t number, int64_t ts, enum side side)
{
    return (struct pf_table_key){(int64_t)pf_hash_mix((uint64_t)process, (uint64_t)number), ts,
                                 .minor = side};
}

static void enter_region(struct device_work *self, const struct note *note, int64_t ts,
                         struct around around)
{
    struct context *context = &around.context;
    int64_t process = process_of(self->file, self->thread);
    context->names[note->region] = note->name;
    if (note->queues)
        context->queues = note->queues;
    if (note->region == PF_REGION_OPERATOR)
        context->shapes = note->shapes;
    if (note->backward != NONE) {
        context->backward = note->backward;
        context->names[PF_REGION_MODULE] = 0;
    }
    PF_PUSH(self->stack) = around;

    self->has_modules |= note->region == PF_REGION_MODULE;
    self->has_steps |= note->region == PF_REGION_STEP;
    if (note->forward != NONE && self->has_modules)
        pf_table_add(self->forwards, forward_key(process, note->forward, ts, ANSWER),
                     PF_PAYLOAD_OF(((struct answer){INT64_MAX, context->names[PF_REGION_MODULE]})),
                     NULL);
    if (note->region == PF_REGION_STEP)
        pf_table_add(self->steps, (struct pf_table_key){process, ts, .minor = ANSWER},
                     PF_PAYLOAD_OF(((struct answer){around.end, note->name})), NULL);
}

static void take_host_span(struct device_work *self, const struct note *note,
                           const struct pf_batch *batch)
{
    int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, note->row);
    struct around around = {{.backward = NONE},
                            ts + pf_batch_cell(batch, PF_COLUMN_DUR, note->row),
                            pf_batch_cell(batch, PF_COLUMN_DEPTH, note->row)};
    while (self->stack.count &&
           (PF_LAST(self->stack).depth >= around.depth || PF_LAST(self->stack).end <= ts))
        self->stack.count--;
    if (self->stack.count)
        around.context = PF_LAST(self->stack).context;
    if (note->path) {
        struct launch launch = {around.context, note->path, ts, around.end, self->thread};
        pf_launches_add(self->launches, self->file, note->correlation, PF_PAYLOAD_OF(launch));
    }
    if (note->region || note->queues)
        enter_region(self, note, ts, around);
}

/* Only some rows are read here, so their paths are not known. */
static struct pf_record read_span(struct device_work *self, struct pf_batch *batch, size_t row)
{
    struct pf_record span;
    pf_rows_read(&self->rows, batch, row, &span);
    span.path = NULL;
    return span;
}

static void take_work(struct device_work *self, const struct note *note, struct pf_batch *batch,
                      int64_t place)
{
    struct work work = {place, self->file, pf_batch_cell(batch, PF_COLUMN_TS, note->row),
                        pf_batch_cell(batch, PF_COLUMN_DUR, note->row)};
    self->payload.size = 0;
    pf_append(&self->payload, PF_PAYLOAD_OF(work));
    if (note->communicates) {
        struct pf_record kernel = read_span(self, batch, note->row);
        struct pf_finding alone = {0}; /* it stands unless the kernel is matched */
        pf_append(&self->payload,
                  pf_call_matcher_describe(self->matcher, &kernel,
                                           (struct pf_call_tag){place, note->bus_bytes}));
        pf_find_bandwidth(&alone, note->bus_bytes, work.dur);
        pf_findings_add(self->findings, place, &alone);
    }
    /* No launch has the largest id, and work without one must not seem older than the trace. */
    pf_launches_add_work(self->launches, self->file,
                         note->correlation == NONE ? INT64_MAX : note->correlation,
                         pf_buffer_slice(&self->payload));
}

static void enter_track(struct device_work *self, const struct pf_batch *batch, size_t row)
{
    int64_t file = pf_file_key(pf_batch_entry(batch, PF_COLUMN_PART, row)),
            thread = pf_thread_key(pf_batch_entry(batch, PF_COLUMN_THREAD, row));
    if (file != self->file || thread != self->thread)
        self->stack.count = 0;
    self->file = file;
    self->thread = thread;
}

static void take(struct pf_cause *cause, struct pf_batch *batch, int64_t first,
                 struct pf_slice notes)
{
    struct device_work *self = (struct device_work *)cause;
    const struct note *note = (const void *)notes.bytes, *end = note + notes.size / sizeof *note;
    for (uint64_t track = UINT64_MAX; note < end; note++) {
        if (pf_track_ids(batch, note->row) != track)
            enter_track(self, batch, note->row);
        track = pf_track_ids(batch, note->row);
        if (note->is_work) {
            take_work(self, note, batch, first + note->row);
            continue;
        }
        take_host_span(self, note, batch);
        if (note->communicates) {
            struct pf_record call = read_span(self, batch, note->row);
            pf_call_matcher_take(self->matcher, &call, (struct pf_call_tag){first + note->row, 0});
        }
    }
}

static void take_mark(struct pf_cause *cause, const struct pf_record *mark)
{
    struct device_work *self = (struct device_work *)cause;
    pf_call_matcher_take_mark(self->matcher, mark);
    if (pf_is_mark(mark, PF_MARK_THINNED) && !self->thinned_by)
        self->thinned_by = pf_copy_string(pf_slice_of(pf_loose_cause(mark)));
}

static void find_launch(struct device_work *self, const struct work *work,
                        const struct launch *launch)
{
    const struct context *context = &launch->context;
    struct pf_finding finding = {0};
    pf_finding_set_term(&finding, PF_FOUND_LAUNCH_PATH, launch->path);
    pf_finding_set_term(&finding, PF_FOUND_OPERATOR, context->names[PF_REGION_OPERATOR]);
    pf_finding_set_term(&finding, PF_FOUND_SHAPES, context->shapes);
    pf_finding_set_term(&finding, PF_FOUND_MODULE, context->names[PF_REGION_MODULE]);
    pf_finding_set_term(&finding, PF_FOUND_ANNOTATION, context->names[PF_REGION_ANNOTATION]);
    pf_finding_set_term(&finding, PF_FOUND_STEP, context->names[PF_REGION_STEP]);
    if (launch->thread) {
        pf_finding_set(&finding, PF_FOUND_LAUNCH_DELAY, PF_MAX(work->ts - launch->end, 0));
        pf_finding_set(&finding, PF_FOUND_LAUNCHED, launch->start);
        pf_finding_set(&finding, PF_FOUND_LAUNCHER, launch->thread);
    }
    pf_findings_add(self->findings, work->place, &finding);

    int64_t process = process_of(work->file, launch->thread);
    if (self->has_modules && context->backward != NONE && !context->names[PF_REGION_MODULE])
        pf_table_add(self->forwards,
                     forward_key(process, context->backward, launch->start, QUESTION),
                     PF_PAYLOAD_OF(work->place), NULL);
    if (self->has_steps && launch->thread && !context->names[PF_REGION_STEP])
        pf_table_add(self->steps, (struct pf_table_key){process, launch->start, .minor = QUESTION},
                     PF_PAYLOAD_OF(work->place), NULL);
}

static void join_launches(struct device_work *self)
{
    uint64_t no_launch = pf_glossary_root(&self->findings->glossary, "(no launch)");
    for (struct pf_launched_work joined; pf_launches_next_work(self->launches, &joined);) {
        struct work work = PF_PAYLOAD_AS(struct work, joined.work);
        struct launch launch = {.context.backward = NONE, .path = no_launch};
        self->all = (struct amount){self->all.count + 1, self->all.time + work.dur};
        if (joined.launch.size)
            launch = PF_PAYLOAD_AS(struct launch, joined.launch);
        else
            self->unlaunched =
                (struct amount){self->unlaunched.count + 1, self->unlaunched.time + work.dur};
        find_launch(self, &work, &launch);
        if (joined.work.size > sizeof work)
            pf_call_matcher_take_kernel(self->matcher, pf_slice_from(joined.work, sizeof work),
                                        launch.context.queues, joined.precedes_trace);
    }
}

/* Gives each question the latest answer before it, unless that has ended. */
static void answer(struct device_work *self, struct pf_table *table, enum pf_found_field field)
{
    struct answer latest = {0};
    pf_table_rewind(table, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(table));) {
        if (!row->shared)
            latest.end = INT64_MIN;
        if (row->key.minor == ANSWER) {
            latest = PF_PAYLOAD_AS(struct answer, row->payload);
        } else if (row->key.middle < latest.end) {
            struct pf_finding finding = {0};
            pf_finding_set_term(&finding, field, latest.name);
            pf_findings_add(self->findings, PF_PAYLOAD_AS(int64_t, row->payload), &finding);
        }
    }
    pf_table_free(table);
}

static void note_unlaunched(const struct device_work *self)
{
    struct pf_buffer times = {0};
    pf_append_duration(&times, self->unlaunched.time);
    pf_append_string(&times, " of ");
    pf_append_duration(&times, self->all.time);
    pf_note("%lld of %lld device events (%s) have no launch in the trace, and so no operator or "
            "step; their launch_path starts with (no launch)",
            (long long)self->unlaunched.count, (long long)self->all.count,
            pf_buffer_string(&times));
    if (self->thinned_by)
        pf_note("%s may have dropped those launches; put pf-link in front of it", self->thinned_by);
    free(times.bytes);
}

static bool close_device_work(struct pf_cause *cause)
{
    struct device_work *self = (struct device_work *)cause;
    join_launches(self);
    pf_launches_free(self->launches);
    answer(self, self->forwards, PF_FOUND_MODULE);
    answer(self, self->steps, PF_FOUND_STEP);
    if (self->unlaunched.count)
        note_unlaunched(self);
    pf_find_collective_waits(self->matcher, &self->coverage, self->findings);
    bool has_any = self->all.count || self->coverage.picked || self->coverage.left_out;

    pf_call_matcher_free(self->matcher);
    pf_rows_release(&self->rows);
    free(self->coverage.longest_name.bytes);
    free(self->thinned_by);
    free(self->payload.bytes);
    free(self->stack.items);
    free(self);
    return has_any;
}

struct pf_cause *pf_device_work_open(struct pf_linkage *linkage)
{
    struct device_work *self = PF_NEW(struct device_work);
    *self = (struct device_work){{prepare, take, take_mark, close_device_work},
                                 &linkage->findings,
                                 pf_launches_new(linkage->store),
                                 pf_table_new(linkage->store),
                                 pf_table_new(linkage->store),
                                 .rows.skips_paths = true};
    self->matcher = pf_call_matcher_new(NULL, &self->coverage, linkage->store);
    return &self->cause;
}
