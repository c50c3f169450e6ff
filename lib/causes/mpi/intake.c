#include "base/number.h"
#include "base/text.h"
#include "causes/mpi/run.h"
#include "causes/mpi/unjudged.h"
#include "record/link_fields.h"
#include "record/mark.h"
#include "record/message_fields.h"
#include "record/picker.h"
#include "record/thinned.h"
#include "table/payload.h"

/* A nonblocking send that is still pending this many sends later cannot be waited for. */
enum { PENDING_SENDS = 16 * 1024 };

enum field {
    SRC,
    DST,
    TAG,
    ROOT,
    COMM,
    MESSAGE,
    POSTED,
    COMPLETES,
    ENDS,
    COLLECTIVE,
    SEQUENCE,
    GROUP_SIZE,
    RECEIVES_NOTHING
};
static const char *const field_names[] = {
    PF_SRC,       PF_DST,  PF_TAG,        PF_ROOT,     PF_COMM,       PF_MESSAGE,         PF_POSTED,
    PF_COMPLETES, PF_ENDS, PF_COLLECTIVE, PF_SEQUENCE, PF_GROUP_SIZE, PF_RECEIVES_NOTHING};

/* What a call's name says of it. The MPI standard fixes these, in either letter case. */
enum { NEVER_WAITS = 1, WAITS_ONLY_TO_RECEIVE, INITIALIZES, FINALIZES, HIDES_WAITS };

/* Of an event that matters here. */
struct note {
    uint32_t row, completes; /* the second is a text's id */
    enum { NOTHING, SEND, RECEIVE, PART } role;
    uint8_t name, pattern;
    bool has_flows, is_nonblocking;
    int64_t series, number; /* a channel and a message, or a communicator and a collective */
    union {
        int64_t posted;
        struct {
            uint32_t group_size;
            bool is_root, receives;
        };
    };
};

/* A nonblocking send and its completion, of which only one has come. */
struct pending {
    enum { FREE, POSTED_ONLY, COMPLETED_ONLY, CANCELLED } state;
    struct pf_mpi_end send;
};

struct intake {
    struct pf_cause cause;
    struct pf_mpi_run run;
    char *thinned_by;
    bool has_messages, has_collectives;
    struct pf_mpi_unjudged unjudged;

    struct pf_memo thread_places, process_places; /* by rank */
    PF_LIST(int64_t) files;                       /* of each process */
    size_t thread;                                /* the current one */
    struct pf_mpi_call call;                      /* its latest that has flows */
    struct pending *pending;                      /* by the send's number, in a ring */
    size_t pending_used;                          /* no later slot is */
};

/* By the id of a label. Release with free(). */
static uint8_t *read_names(const struct pf_batch *batch)
{
    const struct pf_entries *labels = &batch->dicts[PF_COLUMN_LABEL];
    uint8_t *names = pf_allocate(labels->count, sizeof *names);
    for (size_t id = 1; id < labels->count; id++) {
        struct pf_slice name = pf_decode_label(pf_entry(labels, id)).name;
        if (pf_starts_in_any_case(name, "MPI_Test"))
            names[id] = NEVER_WAITS;
        else if (pf_starts_in_any_case(name, "MPI_Sendrecv"))
            names[id] = WAITS_ONLY_TO_RECEIVE;
        else if (pf_is_among(name, "MPI_Init MPI_Init_thread"))
            names[id] = INITIALIZES;
        else if (pf_is_among(name, "MPI_Finalize"))
            names[id] = FINALIZES;
        else if (pf_mpi_hides_waits(name))
            names[id] = HIDES_WAITS;
    }
    return names;
}

static enum pf_mpi_pattern pattern_of(struct pf_slice word)
{
    static const struct {
        const char *word;
        enum pf_mpi_pattern pattern;
    } patterns[] = {
        {"allreduce", PF_MPI_N_TO_N},     {"barrier", PF_MPI_BARRIER},
        {"allgather", PF_MPI_N_TO_N},     {"alltoall", PF_MPI_N_TO_N},
        {"reducescatter", PF_MPI_N_TO_N}, {"broadcast", PF_MPI_ONE_TO_N},
        {"scatter", PF_MPI_ONE_TO_N},     {"reduce", PF_MPI_N_TO_ONE},
        {"gather", PF_MPI_N_TO_ONE},
    };
    for (size_t i = 0; i < PF_COUNT(patterns); i++)
        if (pf_slice_is(word, patterns[i].word))
            return patterns[i].pattern;
    return PF_MPI_NO_WAIT;
}

/* What prepare() remembers from row to row, as it seldom changes. */
struct latest {
    int64_t part, rank;
    uint32_t comm_id;
    uint64_t comm;
};

PF_INLINE void read_role(const struct pf_picker *picker, const struct pf_picked *fields,
                         struct latest *latest, struct note *note)
{
    const struct pf_batch *batch = picker->batch;
    if (pf_batch_cell(batch, PF_COLUMN_PART, note->row) != latest->part) {
        latest->part = pf_batch_cell(batch, PF_COLUMN_PART, note->row);
        latest->rank = pf_decode_part(pf_batch_entry(batch, PF_COLUMN_PART, note->row)).rank;
    }
    if (pf_picked_text_id(fields, COMM) != latest->comm_id) {
        latest->comm_id = pf_picked_text_id(fields, COMM);
        latest->comm = pf_hash(pf_picked_text(picker, fields, COMM));
    }
    int64_t size = pf_picked_number(fields, GROUP_SIZE, 0);
    if ((note->number = pf_picked_number(fields, MESSAGE, -1)) >= 0) {
        note->role = pf_picked_has(fields, DST) ? SEND : RECEIVE;
        note->series = pf_channel_key(pf_picked_number(fields, SRC, latest->rank),
                                      pf_picked_number(fields, DST, latest->rank), latest->comm,
                                      pf_picked_number(fields, TAG, 0));
        note->is_nonblocking = pf_picked_has(fields, POSTED);
        note->posted = PF_MAX(pf_picked_number(fields, POSTED, 0), 0);
    } else if ((note->number = pf_picked_number(fields, SEQUENCE, -1)) >= 0 && size > 1) {
        note->role = PART;
        note->series = (int64_t)latest->comm;
        note->pattern = pattern_of(pf_picked_text(picker, fields, COLLECTIVE));
        note->group_size = (uint32_t)PF_MIN(size, PF_RANK_LIMIT);
        note->is_root = pf_picked_number(fields, ROOT, -1) == latest->rank;
        note->receives = !pf_picked_has(fields, RECEIVES_NOTHING);
        if (note->pattern == PF_MPI_NO_WAIT)
            note->name = HIDES_WAITS;
    } else if (note->number >= 0 && !size) { /* a collective on an intercommunicator */
        note->name = HIDES_WAITS;
    }
}

static void prepare(const struct pf_batch *batch, struct pf_terms *terms, struct pf_buffer *notes)
{
    (void)terms;
    struct pf_picker picker = pf_picker(batch, field_names, PF_COUNT(field_names));
    uint8_t *names = read_names(batch);
    bool may_matter = picker.steps.count;
    for (size_t id = 1; id < batch->dicts[PF_COLUMN_LABEL].count; id++)
        may_matter |= names[id] > NEVER_WAITS;
    struct latest latest = {.part = -1};
    struct pf_picked fields;
    for (size_t row = 0; may_matter && row < batch->count; row++) {
        uint8_t name = names[pf_batch_cell(batch, PF_COLUMN_LABEL, row)];
        enum pf_kind kind = pf_batch_cell(batch, PF_COLUMN_KIND, row) & PF_KIND_BITS;
        if ((!pf_pick(&picker, row, &fields) && name <= NEVER_WAITS) ||
            (kind != PF_SPAN && kind != PF_FLOW))
            continue;
        struct note *note = (void *)pf_buffer_room(notes, sizeof *note);
        *note = (struct note){(uint32_t)row, pf_picked_text_id(&fields, COMPLETES), .name = name,
                              .has_flows = pf_picked_has(&fields, ENDS)};
        if (pf_picked_text_id(&fields, COMM))
            read_role(&picker, &fields, &latest, note);
        if ((name == INITIALIZES || name == FINALIZES) && kind == PF_SPAN)
            *note = (struct note){(uint32_t)row, .role = PART, .pattern = PF_MPI_START_OR_END,
                                  .number = name};
        if (name == WAITS_ONLY_TO_RECEIVE && !note->role && !note->has_flows)
            note->name = HIDES_WAITS; /* the tracer recorded no message for it */
        if (note->role || note->completes || note->has_flows || note->name == HIDES_WAITS)
            notes->size += sizeof *note;
    }
    free(names);
    pf_picker_release(&picker);
}

static void give_up_on(struct intake *self, struct pending *pending)
{
    if (pending->state == POSTED_ONLY)
        pf_mpi_add_end(self->run.sends, &pending->send);
    pending->state = FREE;
}

static void flush_pending(struct intake *self)
{
    for (; self->pending_used; self->pending_used--)
        give_up_on(self, &self->pending[self->pending_used - 1]);
}

/* Free, unless it holds the other half of this send. */
PF_INLINE struct pending *pending_for(struct intake *self, int64_t number)
{
    size_t slot = (uint64_t)number % PENDING_SENDS;
    self->pending_used = PF_MAX(self->pending_used, slot + 1);
    if (PF_UNLIKELY(self->pending[slot].state && self->pending[slot].send.number != number))
        give_up_on(self, &self->pending[slot]);
    return &self->pending[slot];
}

/* A send that takes no time sorts after the call that follows it, so either may come first. */
static void post_send(struct intake *self, struct pf_mpi_end *send)
{
    struct pending *pending = pending_for(self, send->number);
    if (pending->state == COMPLETED_ONLY) {
        send->call = pending->send.call;
        pf_mpi_add_end(self->run.sends, send);
        pending->state = FREE;
    } else if (pending->state == CANCELLED) {
        pending->state = FREE;
    } else {
        give_up_on(self, pending);
        *pending = (struct pending){POSTED_ONLY, *send};
        pending->send.call.place = PF_NO_CALL;
    }
}

static void complete_send(struct intake *self, int64_t number, struct pf_mpi_call call)
{
    struct pending *pending = pending_for(self, number);
    pending->send.number = number;
    pending->send.call = call;
    if (pending->state == POSTED_ONLY)
        give_up_on(self, pending);
    else
        pending->state = COMPLETED_ONLY;
}

static void cancel_send(struct intake *self, int64_t number)
{
    struct pending *pending = pending_for(self, number);
    pending->send.number = number;
    pending->state = pending->state == POSTED_ONLY ? FREE : CANCELLED;
}

static void complete_sends(struct intake *self, struct pf_slice runs, struct pf_mpi_call call)
{
    for (struct pf_slice run, start; pf_slice_split(&runs, ',', &run);) {
        int64_t first, last;
        if (pf_slice_starts(run, "!") && pf_parse_integer(pf_slice_from(run, 1), &first)) {
            cancel_send(self, first);
            continue;
        }
        if (!pf_slice_split(&run, '-', &start) || !pf_parse_integer(start, &first) ||
            !pf_parse_integer(run.bytes ? run : start, &last) || last < first)
            pf_fail_corrupt_record();
        for (int64_t left = PF_MIN(last - first, PENDING_SENDS - 1); left >= 0; left--)
            complete_send(self, last - left, call);
    }
}

static size_t process_of(struct intake *self, struct pf_slice part, bool communicates)
{
    int64_t rank = pf_decode_part(part).rank;
    uint32_t place;
    if (!pf_memo_get(&self->process_places, (uint64_t)rank, 0, &place)) {
        place = pf_memo_set(&self->process_places, (uint64_t)rank, 0, (uint32_t)self->files.count);
        PF_PUSH(self->files) = pf_file_key(part);
    }
    if (communicates && self->files.items[place] != pf_file_key(part))
        pf_fail("%.*s is the second file with MPI calls of rank %lld; link each run by itself",
                PF_SHOW(pf_decode_part(part).file), (long long)rank);
    self->run.processes = self->files.count;
    return place;
}

static void enter_thread(struct intake *self, const struct pf_batch *batch, const struct note *note)
{
    struct pf_slice part = pf_batch_entry(batch, PF_COLUMN_PART, note->row);
    struct pf_mpi_thread thread = {
        pf_decode_part(part).rank,
        pf_thread_key(pf_batch_entry(batch, PF_COLUMN_THREAD, note->row)),
        .process = process_of(self, part, note->pattern != PF_MPI_START_OR_END)};
    uint32_t place;
    if (!pf_memo_get(&self->thread_places, (uint64_t)thread.rank, (uint64_t)thread.key, &place)) {
        place = pf_memo_set(&self->thread_places, (uint64_t)thread.rank, (uint64_t)thread.key,
                            (uint32_t)self->run.threads.count);
        /* A rank's threads come one after another. */
        if (place && PF_LAST(self->run.threads).rank == thread.rank)
            thread.has_siblings = PF_LAST(self->run.threads).has_siblings = true;
        PF_PUSH(self->run.threads) = thread;
    }
    if (place != self->thread) {
        flush_pending(self);
        self->call = (struct pf_mpi_call){PF_NO_CALL, .end = INT64_MIN};
    }
    self->thread = place;
}

static void add_part(struct intake *self, const struct note *note, struct pf_mpi_call call)
{
    struct pf_mpi_part part = {call,          (uint32_t)self->thread, note->group_size,
                               note->pattern, note->is_root,          .receives = note->receives};
    struct pf_table_key key = {note->series, note->number,
                               .minor = self->run.threads.items[self->thread].rank};
    pf_table_add(self->run.parts, key, PF_PAYLOAD_OF(part), NULL);
    self->has_collectives |= note->pattern != PF_MPI_START_OR_END;
}

PF_INLINE void take_note(struct intake *self, const struct pf_batch *batch, const struct note *note,
                         int64_t place)
{
    int64_t ts = pf_batch_cell(batch, PF_COLUMN_TS, note->row);
    struct pf_mpi_call call = {PF_NO_CALL, ts, ts};
    if ((pf_batch_cell(batch, PF_COLUMN_KIND, note->row) & PF_KIND_BITS) == PF_SPAN)
        call = (struct pf_mpi_call){place, ts, ts + pf_batch_cell(batch, PF_COLUMN_DUR, note->row)};
    else if (ts < self->call.end)
        call = self->call;
    if (note->has_flows)
        self->call = call;
    if (note->name == NEVER_WAITS || (note->name == WAITS_ONLY_TO_RECEIVE && note->role == SEND))
        call.place = PF_NO_CALL;
    if (note->completes)
        complete_sends(self, pf_entry(&batch->dicts[PF_COLUMN_TEXT], note->completes), call);
    if (note->role == PART)
        add_part(self, note, call);
    if (note->role != SEND && note->role != RECEIVE)
        return;

    int64_t posted =
        note->is_nonblocking ? ts - PF_MIN(note->posted, ts + PF_TIME_LIMIT) : call.start;
    struct pf_mpi_end end = {note->series, note->number, posted, place, ts, self->thread, call};
    self->has_messages = true;
    if (note->role == SEND && note->is_nonblocking)
        post_send(self, &end);
    else
        pf_mpi_add_end(note->role == SEND ? self->run.sends : self->run.receives, &end);
}

static void take(struct pf_cause *cause, struct pf_batch *batch, int64_t first,
                 struct pf_slice notes)
{
    struct intake *self = (struct intake *)cause;
    const struct note *note = (const void *)notes.bytes, *end = note + notes.size / sizeof *note;
    for (uint64_t track = UINT64_MAX; note < end; note++) {
        if (note->name == HIDES_WAITS)
            pf_mpi_count_unjudged(
                &self->unjudged,
                pf_decode_label(pf_batch_entry(batch, PF_COLUMN_LABEL, note->row)).name);
        if (!note->role && !note->completes && !note->has_flows)
            continue;
        if (pf_track_ids(batch, note->row) != track)
            enter_thread(self, batch, note);
        track = pf_track_ids(batch, note->row);
        take_note(self, batch, note, first + note->row);
    }
}

static void take_mark(struct pf_cause *cause, const struct pf_record *mark)
{
    struct intake *self = (struct intake *)cause;
    if (pf_is_mark(mark, PF_MARK_THINNED) && !self->thinned_by)
        self->thinned_by = pf_copy_string(pf_slice_of(pf_loose_cause(mark)));
}

static bool close_intake(struct pf_cause *cause)
{
    struct intake *self = (struct intake *)cause;
    struct pf_mpi_run *run = &self->run;
    bool has_any = self->has_messages || self->has_collectives;
    flush_pending(self);
    if (has_any) {
        run->linkage->joins_ranks = true;
        pf_mpi_align_clocks(run);
        pf_mpi_link_collectives(run);
    }
    if (self->has_messages && self->thinned_by)
        pf_note("%s may have dropped some messages, so the rest are not matched and give no wait; "
                "put pf-link in front of it",
                self->thinned_by);
    else if (self->has_messages)
        pf_mpi_link_messages(run);
    has_any |= self->unjudged.calls > 0;
    pf_mpi_finish_unjudged(&self->unjudged);

    pf_table_free(run->sends);
    pf_table_free(run->receives);
    pf_table_free(run->parts);
    free(run->threads.items);
    free(run->collective.items);
    free(self->thinned_by);
    free(self->thread_places.slots);
    free(self->process_places.slots);
    free(self->files.items);
    pf_unmap_pages(self->pending, PENDING_SENDS * sizeof *self->pending);
    free(self);
    return has_any;
}

struct pf_cause *pf_mpi_open(struct pf_linkage *linkage)
{
    struct intake *self = PF_NEW(struct intake);
    *self = (struct intake){{prepare, take, take_mark, close_intake},
                            {linkage, .sends = pf_table_new(linkage->store),
                             pf_table_new(linkage->store), pf_table_new(linkage->store)},
                            .thread = SIZE_MAX,
                            .pending = pf_map_pages(PENDING_SENDS * sizeof *self->pending)};
    return &self->cause;
}
