/* What waits for what in a run on a GPU:
 *
 * - Work waits for its launch, for the work before it on its stream, and for other streams.
 * - A blocking call waits for work.
 * - A thread that calls backward() waits for the thread that runs the backward operators, and that
 *   one waits for the call.
 * - Any other thread that is long in no span waits for a thread that drives the device meanwhile.
 *
 * Ranges may tell which streams are awaited. Otherwise it is inferred from the times. */
#include "base/units.h"
#include "causes/dependence.h"
#include "record/dialect_fields.h"
#include "record/link_fields.h"
#include "record/picker.h"
#include "table/payload.h"

#define NONE INT64_MIN

/* Stated in docs/gpu.md. A shorter pause is no sign of a wait, as a launch can take this long; and
 * work that was held up starts within the second of these. */
#define LEAST_WAIT (20 * PF_MICROSECOND)
#define LONGEST_RELEASE (50 * PF_MICROSECOND)
#define LEAST_SLEEP                                                              \
    PF_MILLISECOND /* an interpreter can take nearly this long between two calls \
                    */

enum { MOST_PENDING_WAITS = 64 * 1024 }; /* a driver's queue is far shorter */

enum field {
    DEVICE,
    CLASS,
    CORRELATION,
    REGION,
    FORWARD,
    BACKWARD,
    WAITER,
    AWAITED_STREAM,
    AWAITED_EVENT,
    LAUNCHED,
    LAUNCHER,
    LAUNCH_DELAY
};
static const char *const field_names[] = {
    PF_DEVICE, PF_CLASS,          PF_CORRELATION,   PF_REGION,   PF_FORWARD,  PF_BACKWARD,
    PF_WAITER, PF_AWAITED_STREAM, PF_AWAITED_EVENT, PF_LAUNCHED, PF_LAUNCHER, PF_LAUNCH_DELAY};

enum channel {
    WORK_ENDS,     /* its order is the work's correlation */
    BACKWARD_ENDS, /* the operator's start */
    CALLER_PAUSES, /* the pause's end */
    DRIVER_RETURNS /* from a launch or a blocking call; it has no order */
};

/* What a blocking call is joined to, and the call. The last of the others counts. */
enum side { OWN_COPY, TOLD, CALL };

/* What a range tells. */
struct told {
    int64_t correlation, stream, event;
};

struct call {
    struct pf_path_track track;
    int64_t start, end;
};

/* What is known of the current track. */
struct state {
    int64_t busy_until; /* by device work, or by a host's outermost spans */
    int64_t last_edge;  /* the latest start or end of a span */
    int64_t backward_until;
    enum { UNKNOWN, CALLS_BACKWARD, RUNS_BACKWARD } role;
    bool has_steps;
    size_t first_pending;
};

struct device_waits {
    struct pf_dependence dependence;
    struct pf_walk *walk;
    struct pf_table *calls;
    struct pf_path_track track;
    struct state state;
    struct pf_picker picker;
    uint64_t picked_batch;        /* the serial of its batch */
    PF_LIST(int64_t) ends;        /* of the spans that are running, the innermost last */
    PF_LIST(struct told) pending; /* this stream's waits, which hold up its next work */
    int64_t told_file;            /* the latest that has told of a stream's wait */
};

static int64_t key_of(const struct pf_path_track *track)
{
    return pf_track_key(track->file, track->thread);
}

static struct pf_awaited anything_on(const struct pf_path_track *track, enum channel channel,
                                     int64_t thread)
{
    return (struct pf_awaited){pf_track_key(track->file, channel),
                               pf_process_key(thread),
                               PF_ANY_STREAM,
                               INT64_MIN,
                               INT64_MAX,
                               INT64_MIN,
                               .is_inferred = true};
}

static void narrow(struct pf_awaited *awaited, struct told told)
{
    awaited->stream = told.stream;
    awaited->most = told.event == NONE ? told.correlation : told.event;
    awaited->is_inferred = false;
}

static void add_signal(struct device_waits *self, enum channel channel, int64_t thread,
                       int64_t time, int64_t order)
{
    const struct pf_path_track *track = &self->track;
    pf_walk_add_signal(self->walk, track->path,
                       &(struct pf_signal){key_of(track), time, pf_track_key(track->file, channel),
                                           pf_process_key(thread), track->stream, order,
                                           channel == CALLER_PAUSES});
}

static void add_return(struct device_waits *self, int64_t thread, int64_t time)
{
    int64_t file = self->track.file;
    pf_walk_add_signal(self->walk, self->track.path,
                       &(struct pf_signal){pf_track_key(file, thread), time,
                                           pf_track_key(file, DRIVER_RETURNS),
                                           pf_process_key(thread), .follows_wait = true});
}

static void add_to_calls(struct device_waits *self, int64_t correlation, enum side side,
                         struct pf_slice payload)
{
    pf_table_add(self->calls, (struct pf_table_key){self->track.file, correlation, .minor = side},
                 payload, NULL);
}

/* What holds up work that starts on an idle stream, other streams aside: whichever came last. */
static struct pf_wait wait_of_work(const struct device_waits *self, const struct pf_picked *fields,
                                   int64_t ts)
{
    int64_t own = key_of(&self->track), free_at = self->state.busy_until;
    int64_t launched = pf_picked_number(fields, LAUNCHED, NONE),
            delay = pf_picked_number(fields, LAUNCH_DELAY, 0);
    struct pf_wait wait = {own, ts, .start = free_at, {own, free_at, PF_GAP_NO_LAUNCH}};
    if (launched == NONE || delay < 0 || delay > PF_TIME_LIMIT)
        return wait;
    /* Work may start before its launch has returned. */
    int64_t ready = delay ? ts - delay : PF_MIN(launched, ts);
    wait.otherwise.gap = PF_GAP_BETWEEN_KERNELS;
    if (ready > free_at) {
        int64_t launcher = pf_track_key(self->track.file, pf_picked_number(fields, LAUNCHER, 0));
        wait.start = ready;
        wait.otherwise = (struct pf_jump){launcher, ts - delay, PF_GAP_QUEUED};
    }
    return wait;
}

static void take_work(struct device_waits *self, const struct pf_picked *fields, int64_t ts,
                      int64_t end)
{
    struct state *state = &self->state;
    int64_t correlation = pf_picked_number(fields, CORRELATION, NONE),
            launcher = pf_picked_number(fields, LAUNCHER, 0);
    bool was_idle = ts >= state->busy_until, is_told = false;
    struct pf_wait wait = wait_of_work(self, fields, ts);
    struct pf_awaited any = anything_on(&self->track, WORK_ENDS, launcher);
    any.gap = PF_GAP_STREAM_WAIT;
    for (; state->first_pending < self->pending.count &&
           self->pending.items[state->first_pending].correlation < correlation;
         state->first_pending++, is_told = true) {
        wait.awaited = any;
        narrow(&wait.awaited, self->pending.items[state->first_pending]);
        if (was_idle)
            pf_walk_add_wait(self->walk, self->track.path, &wait);
    }
    if (!is_told && self->told_file != self->track.file && wait.start <= ts - LEAST_WAIT) {
        wait.awaited = any;
        wait.awaited.most = correlation == NONE ? INT64_MAX : correlation;
        wait.awaited.after = ts - LONGEST_RELEASE;
    }
    if (was_idle && !is_told)
        pf_walk_add_wait(self->walk, self->track.path, &wait);
    add_signal(self, WORK_ENDS, launcher, end, correlation);
    int64_t delay = pf_picked_number(fields, LAUNCH_DELAY, -1);
    if (launcher && delay >= 0 && delay <= PF_TIME_LIMIT)
        add_return(self, launcher, ts - delay);
    state->busy_until = PF_MAX(state->busy_until, end);
}

static void take_range(struct device_waits *self, const struct pf_picker *picker,
                       const struct pf_picked *fields)
{
    struct pf_slice waiter = pf_picked_text(picker, fields, WAITER);
    struct told told = {pf_picked_number(fields, CORRELATION, NONE),
                        pf_picked_number(fields, AWAITED_STREAM, PF_ANY_STREAM),
                        pf_picked_number(fields, AWAITED_EVENT, NONE)};
    if (told.correlation == NONE || !waiter.size)
        return;
    if (pf_slice_is(waiter, "host")) {
        add_to_calls(self, told.correlation, TOLD, PF_PAYLOAD_OF(told));
        return;
    }
    if (self->pending.count == MOST_PENDING_WAITS) {
        size_t dropped = PF_MAX(self->state.first_pending, MOST_PENDING_WAITS / 2);
        self->pending.count -= dropped;
        memmove(self->pending.items, self->pending.items + dropped,
                self->pending.count * sizeof told);
        self->state.first_pending = 0;
    }
    PF_PUSH(self->pending) = told;
    self->told_file = self->track.file;
}

/* A thread that is blocked in backward() starts and ends no span. */
static void see_edge(struct device_waits *self, int64_t time)
{
    int64_t start = self->state.last_edge, thread = self->track.thread;
    self->state.last_edge = PF_MAX(start, time);
    if (self->state.role != CALLS_BACKWARD || start > time - LEAST_WAIT)
        return;
    struct pf_wait wait = {key_of(&self->track), time,
                           anything_on(&self->track, BACKWARD_ENDS, thread), .start = start};
    wait.awaited.least = start;
    pf_walk_add_wait(self->walk, self->track.path, &wait);
    add_signal(self, CALLER_PAUSES, thread, start, time);
}

static void end_spans(struct device_waits *self, int64_t time)
{
    for (; self->ends.count && PF_LAST(self->ends) <= time; self->ends.count--)
        see_edge(self, PF_LAST(self->ends));
}

static void take_outermost_backward(struct device_waits *self, int64_t ts, int64_t end)
{
    int64_t start = self->state.busy_until, thread = self->track.thread;
    if (start <= ts - LEAST_WAIT) {
        struct pf_wait wait = {key_of(&self->track), ts,
                               anything_on(&self->track, CALLER_PAUSES, thread), .start = start};
        wait.awaited.least = ts;
        wait.awaited.gap = PF_GAP_HANDOVER;
        pf_walk_add_wait(self->walk, self->track.path, &wait);
    }
    add_signal(self, BACKWARD_ENDS, thread, end, ts);
}

static void take_waking(struct device_waits *self, int64_t ts)
{
    struct pf_wait wait = {key_of(&self->track), ts,
                           anything_on(&self->track, DRIVER_RETURNS, self->track.thread),
                           .start = self->state.busy_until};
    wait.awaited.gap = PF_GAP_HANDOVER;
    pf_walk_add_wait(self->walk, self->track.path, &wait);
}

static void find_role(struct state *state, const struct pf_picked *fields, int64_t ts, int64_t end)
{
    state->has_steps |= pf_picked_number(fields, REGION, PF_NO_REGION) == PF_REGION_STEP;
    if (pf_picked_has(fields, BACKWARD) && !state->has_steps) {
        state->role = RUNS_BACKWARD;
        state->backward_until = PF_MAX(state->backward_until, end);
    }
    /* A backward operator may run forward ones again. */
    if (state->has_steps || (pf_picked_has(fields, FORWARD) && ts >= state->backward_until))
        state->role = CALLS_BACKWARD;
}

static void take_host_span(struct device_waits *self, const struct pf_picked *fields, int64_t ts,
                           int64_t end)
{
    struct state *state = &self->state;
    end_spans(self, ts);
    see_edge(self, ts);
    find_role(state, fields, ts, end);
    if (state->role == RUNS_BACKWARD && !self->ends.count)
        take_outermost_backward(self, ts, end);
    if (state->role == UNKNOWN && state->busy_until <= ts - LEAST_SLEEP)
        take_waking(self, ts);
    state->busy_until = PF_MAX(state->busy_until, end);
    PF_PUSH(self->ends) = end;
}

static void take_row(struct device_waits *self, const struct pf_picker *picker, size_t row)
{
    struct pf_picked fields;
    int64_t kind = pf_batch_cell(picker->batch, PF_COLUMN_KIND, row) & PF_KIND_BITS,
            ts = pf_batch_cell(picker->batch, PF_COLUMN_TS, row),
            end = ts + pf_batch_cell(picker->batch, PF_COLUMN_DUR, row);
    if (kind != PF_RANGE && (kind != PF_SPAN || ts == end))
        return;
    pf_pick(picker, row, &fields);
    struct pf_slice class = pf_picked_text(picker, &fields, CLASS);
    int64_t correlation = pf_picked_number(&fields, CORRELATION, NONE);
    if (kind == PF_RANGE) {
        take_range(self, picker, &fields);
        return;
    }
    /* Not for any runtime call: a watchdog's thread polls to the very end. */
    self->track.is_preferred |= pf_picked_has(&fields, DEVICE) || pf_picked_has(&fields, REGION) ||
                                pf_slice_is(class, "sync");
    if (pf_picked_has(&fields, DEVICE)) {
        take_work(self, &fields, ts, end);
        if (pf_slice_is(class, "memory") && correlation != NONE)
            add_to_calls(self, correlation, OWN_COPY, (struct pf_slice){0});
        return;
    }
    take_host_span(self, &fields, ts, end);
    if (pf_slice_is(class, "sync") && correlation != NONE) {
        add_to_calls(self, correlation, CALL, PF_PAYLOAD_OF(((struct call){self->track, ts, end})));
        add_return(self, self->track.thread, end);
    }
}

static void take(struct pf_dependence *dependence, struct pf_path_track *track,
                 struct pf_piece rows, bool is_new)
{
    struct device_waits *self = (struct device_waits *)dependence;
    if (is_new) {
        end_spans(self, INT64_MAX);
        self->state = (struct state){NONE, NONE, .backward_until = NONE};
        self->pending.count = 0;
    }
    if (rows.batch->serial != self->picked_batch) {
        pf_picker_release(&self->picker);
        self->picker = pf_picker(rows.batch, field_names, PF_COUNT(field_names));
        self->picked_batch = rows.batch->serial;
    }
    self->track = *track;
    /* Until a span has more than a class, the track is of no concern. */
    bool matters = track->is_preferred;
    for (size_t i = 0; i < self->picker.steps.count; i++)
        matters |= self->picker.steps.items[i].field != CLASS;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        if (matters)
            take_row(self, &self->picker, row);
        else if ((pf_batch_cell(rows.batch, PF_COLUMN_KIND, row) & PF_KIND_BITS) == PF_SPAN)
            self->state.busy_until =
                PF_MAX(self->state.busy_until, pf_batch_cell(rows.batch, PF_COLUMN_TS, row) +
                                                   pf_batch_cell(rows.batch, PF_COLUMN_DUR, row));
    track->is_preferred = self->track.is_preferred;
}

/* A call that copies waits at most for its own copy. Any other waits for what its range tells, or
 * else for any work that was launched before it. */
static void join_calls(struct device_waits *self)
{
    struct told told = {0};
    enum side known = CALL;
    pf_table_rewind(self->calls, PF_TABLE_READ_ONCE);
    for (const struct pf_table_row *row; (row = pf_table_next(self->calls));) {
        if (row->key.minor == TOLD)
            told = PF_PAYLOAD_AS(struct told, row->payload);
        if (row->key.minor != CALL || row->shared < PF_KEY_MIDDLE)
            known = (enum side)row->key.minor;
        if (row->key.minor != CALL)
            continue;
        struct call call = PF_PAYLOAD_AS(struct call, row->payload);
        struct pf_wait wait = {key_of(&call.track), call.end,
                               anything_on(&call.track, WORK_ENDS, call.track.thread),
                               .start = call.start};
        wait.awaited.most = row->key.middle;
        if (known == TOLD) {
            narrow(&wait.awaited, told);
        } else if (known == OWN_COPY) {
            wait.awaited.least = row->key.middle;
            wait.awaited.is_inferred = false;
        }
        if (known != CALL || call.end - call.start >= LEAST_WAIT)
            pf_walk_add_wait(self->walk, call.track.path, &wait);
    }
}

static void close_device_waits(struct pf_dependence *dependence)
{
    struct device_waits *self = (struct device_waits *)dependence;
    end_spans(self, INT64_MAX);
    join_calls(self);
    pf_table_free(self->calls);
    pf_picker_release(&self->picker);
    free(self->ends.items);
    free(self->pending.items);
    free(self);
}

struct pf_dependence *pf_device_waits_open(struct pf_walk *walk, struct pf_store *store)
{
    struct device_waits *self = PF_NEW(struct device_waits);
    *self = (struct device_waits){{take, close_device_waits}, walk, .calls = pf_table_new(store)};
    return &self->dependence;
}
