#include "base/number.h"
#include "formats/otf2/rank.h"

enum { NO_RANK = -1 };
#define BLOCKING INT64_MIN /* in place of the time at which an end was posted */
#define UNDEFINED_COMM "a communicator that is not defined"

/* A communicator as one rank sees it. */
struct pf_otf2_comm_view {
    struct pf_slice name;
    const struct pf_otf2_group *peers; /* of an intercommunicator, the other side */
    bool is_inter;
    int64_t collectives;
};

static bool is_member(const struct pf_otf2_rank *rank, const struct pf_otf2_group *group)
{
    for (size_t i = 0; i < group->size; i++)
        if (rank->archive->members.items[group->first + i] == rank->rank)
            return true;
    return false;
}

PF_NOINLINE struct pf_otf2_comm_view *view_comm(struct pf_otf2_rank *rank, OTF2_CommRef id)
{
    const struct pf_otf2_archive *archive = rank->archive;
    uint32_t place;
    if (!pf_otf2_find(archive, PF_OTF2_COMM, id, &place))
        return NULL;
    const struct pf_otf2_comm *comm = &archive->comms.items[place];
    const struct pf_otf2_group *group = &archive->groups.items[comm->group],
                               *other = &archive->groups.items[comm->other_group];
    bool is_inter = other != group;
    pf_memo_set(&rank->comm_places, id, 0, (uint32_t)rank->comms.count);
    PF_PUSH(rank->comms) =
        (struct pf_otf2_comm_view){pf_otf2_text(archive, comm->name),
                                   is_inter && is_member(rank, group) ? other : group, is_inter, 0};
    return &PF_LAST(rank->comms);
}

/* NULL if it is not defined. */
PF_INLINE struct pf_otf2_comm_view *find_comm(struct pf_otf2_rank *rank, OTF2_CommRef id)
{
    uint32_t place;
    return pf_memo_get(&rank->comm_places, id, 0, &place) ? &rank->comms.items[place]
                                                          : view_comm(rank, id);
}

/* NO_RANK for MPI_PROC_NULL, which EZTrace writes as it is, and for the root of a barrier. */
PF_INLINE int64_t world_rank(const struct pf_otf2_rank *rank, const struct pf_otf2_group *group,
                             uint32_t peer)
{
    if (PF_UNLIKELY(group->is_self))
        return peer ? NO_RANK : rank->rank;
    if (!group->uses_world_ranks)
        peer = peer < group->size ? rank->archive->members.items[group->first + peer] : UINT32_MAX;
    return peer < rank->archive->ranks ? (int64_t)peer : NO_RANK;
}

PF_INLINE bool is_in_call(const struct pf_otf2_rank *rank)
{
    return PF_LAST(rank->frames).region->is_mpi;
}

/* A filter may have kept the call out of the trace, and left only its event. */
PF_INLINE int64_t start_of_call(const struct pf_otf2_rank *rank)
{
    return is_in_call(rank) ? PF_LAST(rank->frames).ts : rank->now;
}

PF_INLINE struct pf_otf2_fields *add_end(struct pf_otf2_rank *rank,
                                         const struct pf_otf2_comm_view *comm, uint64_t bytes,
                                         int64_t posted)
{
    struct pf_otf2_end *end = &PF_PUSH(rank->ends);
    end->ts = rank->now;
    end->posted = posted;
    end->fields.present = 0;
    pf_otf2_set_text(&end->fields, PF_OTF2_COMM_NAME, comm->name);
    if (bytes <= INT64_MAX)
        pf_otf2_set(&end->fields, PF_OTF2_BYTES, (int64_t)bytes);
    return &end->fields;
}

PF_INLINE struct pf_otf2_fields *fields_at(struct pf_otf2_end *end, int64_t ts)
{
    if (end->posted != BLOCKING)
        pf_otf2_set(&end->fields, PF_OTF2_POSTED, ts - end->posted);
    return &end->fields;
}

static void write_flow(struct pf_otf2_rank *rank, struct pf_label label, struct pf_otf2_end *end,
                       int64_t ts)
{
    pf_otf2_rows_add(&rank->rows,
                     &(struct pf_otf2_row){PF_FLOW, label, ts, .fields = fields_at(end, ts)});
}

/* The latest end waits for its call's leave, unless it has no call. */
PF_INLINE OTF2_CallbackCode settle_end(struct pf_otf2_rank *rank)
{
    if (PF_UNLIKELY(!is_in_call(rank)))
        write_flow(rank, (struct pf_label){pf_slice_of("message"), pf_slice_of("mpi")},
                   &rank->ends.items[--rank->ends.count], rank->now);
    return OTF2_CALLBACK_SUCCESS;
}

struct message {
    uint32_t peer;
    OTF2_CommRef comm;
    uint32_t tag;
    uint64_t bytes;
};

/* `side` is the field that names the peer. */
PF_INLINE OTF2_CallbackCode add_message(struct pf_otf2_rank *rank, struct message message,
                                        enum pf_otf2_field side, int64_t number, int64_t posted)
{
    const struct pf_otf2_comm_view *comm = find_comm(rank, message.comm);
    if (PF_UNLIKELY(!comm))
        return pf_otf2_interrupt(rank, UNDEFINED_COMM);
    int64_t peer = world_rank(rank, comm->peers, message.peer);
    if (PF_UNLIKELY(peer == NO_RANK))
        return OTF2_CALLBACK_SUCCESS;
    struct pf_otf2_fields *fields = add_end(rank, comm, message.bytes, posted);
    pf_otf2_set(fields, side, peer);
    pf_otf2_set(fields, PF_OTF2_TAG, message.tag);
    pf_otf2_set(fields, PF_OTF2_MESSAGE, number);
    return settle_end(rank);
}

#define MESSAGE uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes

static OTF2_CallbackCode on_send(PF_OTF2_EVENT, MESSAGE)
{
    struct pf_otf2_rank *rank = data;
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    return add_message(rank, (struct message){peer, comm, tag, bytes}, PF_OTF2_DST,
                       rank->send_count++, BLOCKING);
}

static OTF2_CallbackCode on_receive(PF_OTF2_EVENT, MESSAGE)
{
    struct pf_otf2_rank *rank = data;
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    return add_message(rank, (struct message){peer, comm, tag, bytes}, PF_OTF2_SRC,
                       rank->receive_count++, BLOCKING);
}

static OTF2_CallbackCode on_send_posted(PF_OTF2_EVENT, MESSAGE, uint64_t id)
{
    struct pf_otf2_rank *rank = data;
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    pf_requests_post(&rank->sends, id, rank->send_count, 0);
    return add_message(rank, (struct message){peer, comm, tag, bytes}, PF_OTF2_DST,
                       rank->send_count++, start_of_call(rank));
}

static OTF2_CallbackCode on_send_completed(PF_OTF2_EVENT, uint64_t id)
{
    struct pf_otf2_rank *rank = data;
    struct pf_request request;
    if (pf_requests_complete(&rank->sends, id, &request) && is_in_call(rank))
        PF_PUSH(rank->completed) = request.number;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_posted(PF_OTF2_EVENT, uint64_t id)
{
    struct pf_otf2_rank *rank = data;
    if (!is_in_call(rank) && !pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    pf_requests_post(&rank->receives, id, rank->receive_count++, start_of_call(rank));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive_completed(PF_OTF2_EVENT, MESSAGE, uint64_t id)
{
    struct pf_otf2_rank *rank = data;
    if (!pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, PF_OTF2_BAD_TIME);
    struct pf_request request;
    if (!pf_requests_complete(&rank->receives, id, &request))
        request = (struct pf_request){id, rank->receive_count++, start_of_call(rank), false};
    return add_message(rank, (struct message){peer, comm, tag, bytes}, PF_OTF2_SRC, request.number,
                       request.posted);
}

static OTF2_CallbackCode on_cancelled(PF_OTF2_EVENT, uint64_t id)
{
    struct pf_otf2_rank *rank = data;
    struct pf_request request;
    pf_requests_complete(&rank->receives, id, &request);
    if (!pf_requests_complete(&rank->sends, id, &request))
        return OTF2_CALLBACK_SUCCESS;
    rank->import->facts.cancelled_sends++;
    if (is_in_call(rank))
        PF_PUSH(rank->completed) = ~request.number;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective(PF_OTF2_EVENT, OTF2_CollectiveOp operation, OTF2_CommRef id,
                                       uint32_t root, uint64_t sent, uint64_t received)
{
    struct pf_otf2_rank *rank = data;
    const char *word = pf_otf2_collective_word(operation);
    if (!word)
        return OTF2_CALLBACK_SUCCESS;
    struct pf_otf2_comm_view *comm = find_comm(rank, id);
    if (!comm || !pf_otf2_advance(rank, time))
        return pf_otf2_interrupt(rank, comm ? PF_OTF2_BAD_TIME : UNDEFINED_COMM);
    struct pf_otf2_fields *fields = add_end(rank, comm, PF_MAX(sent, received), BLOCKING);
    pf_otf2_set_text(fields, PF_OTF2_COLLECTIVE, pf_slice_of(word));
    pf_otf2_set_text(fields, PF_OTF2_GROUP_NAME, comm->name);
    if (world_rank(rank, comm->peers, root) != NO_RANK)
        pf_otf2_set(fields, PF_OTF2_ROOT, world_rank(rank, comm->peers, root));
    struct pf_otf2_turn turn = {PF_OTF2_COLLECTIVES, id, time, location, position};
    pf_otf2_set(fields, PF_OTF2_SEQUENCE,
                rank->sequence.turns.count ? pf_otf2_turns_before(&rank->sequence, turn)
                                           : comm->collectives++);
    /* The members of an intercommunicator wait only for the other side, so it has no one size. */
    if (!comm->is_inter)
        pf_otf2_set(fields, PF_OTF2_GROUP_SIZE, comm->peers->is_self ? 1 : comm->peers->size);
    if (!received && operation != OTF2_COLLECTIVE_OP_BARRIER)
        pf_otf2_set(fields, PF_OTF2_RECEIVES_NOTHING, 1);
    if (is_in_call(rank)) {
        pf_otf2_set_arg(rank, (struct pf_otf2_arg){pf_slice_of("sent"), .value = pf_integer(sent)});
        pf_otf2_set_arg(
            rank, (struct pf_otf2_arg){pf_slice_of("received"), .value = pf_integer(received)});
    }
    return settle_end(rank);
}

void pf_otf2_follow_mpi(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_send_posted);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_send_completed);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_receive_posted);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_receive_completed);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
}

/* Takes those from `first` on off the list, and returns them as PF_COMPLETES has them. */
static struct pf_slice list_completed(struct pf_otf2_rank *rank, size_t first)
{
    struct pf_buffer *text = &rank->completed_text;
    const int64_t *numbers = rank->completed.items;
    text->size = 0;
    for (size_t start = first, end; start < rank->completed.count; start = end) {
        bool is_cancelled = numbers[start] < 0;
        for (end = start + 1;
             !is_cancelled && end < rank->completed.count && numbers[end] == numbers[end - 1] + 1;)
            end++;
        if (text->size)
            pf_append_byte(text, ',');
        if (is_cancelled)
            pf_append_byte(text, '!');
        pf_append_integer(text, is_cancelled ? ~numbers[start] : numbers[start]);
        if (end - start > 1) {
            pf_append_byte(text, '-');
            pf_append_integer(text, numbers[end - 1]);
        }
    }
    rank->completed.count = first;
    return pf_buffer_slice(text);
}

struct pf_otf2_fields *pf_otf2_leave_call(struct pf_otf2_rank *rank, struct pf_otf2_fields *spare)
{
    const struct pf_otf2_frame *frame = &PF_LAST(rank->frames);
    size_t count = rank->ends.count - frame->first_end;
    struct pf_otf2_fields *fields = count == 1 ? fields_at(&PF_LAST(rank->ends), frame->ts) : spare;
    if (count > 1) {
        /* What comes at the very end of a span would not be nested in it. */
        int64_t latest = PF_MAX(rank->now - 1, frame->ts);
        for (struct pf_otf2_end *end = rank->ends.items + frame->first_end;
             end <= &PF_LAST(rank->ends); end++)
            write_flow(rank, frame->region->label, end, PF_MIN(end->ts, latest));
        pf_otf2_set(fields, PF_OTF2_ENDS, (int64_t)count);
    }
    rank->ends.count = frame->first_end;
    if (rank->completed.count > frame->first_completed)
        pf_otf2_set_text(fields, PF_OTF2_COMPLETES, list_completed(rank, frame->first_completed));
    return fields;
}
