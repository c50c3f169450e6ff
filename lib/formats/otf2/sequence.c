#include "formats/otf2/sequence.h"

const char *pf_otf2_collective_word(OTF2_CollectiveOp operation)
{
    static const char *const words[] = {
        [OTF2_COLLECTIVE_OP_BARRIER] = "barrier",
        [OTF2_COLLECTIVE_OP_BCAST] = "broadcast",
        [OTF2_COLLECTIVE_OP_GATHER] = "gather",
        [OTF2_COLLECTIVE_OP_GATHERV] = "gather",
        [OTF2_COLLECTIVE_OP_SCATTER] = "scatter",
        [OTF2_COLLECTIVE_OP_SCATTERV] = "scatter",
        [OTF2_COLLECTIVE_OP_ALLGATHER] = "allgather",
        [OTF2_COLLECTIVE_OP_ALLGATHERV] = "allgather",
        [OTF2_COLLECTIVE_OP_ALLTOALL] = "alltoall",
        [OTF2_COLLECTIVE_OP_ALLTOALLV] = "alltoallv",
        [OTF2_COLLECTIVE_OP_ALLTOALLW] = "alltoallv",
        [OTF2_COLLECTIVE_OP_ALLREDUCE] = "allreduce",
        [OTF2_COLLECTIVE_OP_REDUCE] = "reduce",
        [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = "reducescatter",
        [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = "reducescatter",
        [OTF2_COLLECTIVE_OP_SCAN] = "scan",
        [OTF2_COLLECTIVE_OP_EXSCAN] = "scan",
    };
    return operation < PF_COUNT(words) ? words[operation] : NULL;
}

static OTF2_CallbackCode on_collective(OTF2_LocationRef location, OTF2_TimeStamp time,
                                       uint64_t position, void *data,
                                       OTF2_AttributeList *attributes, OTF2_CollectiveOp operation,
                                       OTF2_CommRef comm, uint32_t root, uint64_t sent,
                                       uint64_t received)
{
    (void)attributes, (void)root, (void)sent, (void)received;
    pf_otf2_turns *turns = data;
    if (pf_otf2_collective_word(operation))
        PF_PUSH(*turns) = (struct pf_otf2_turn){comm, time, location, position};
    return OTF2_CALLBACK_SUCCESS;
}

void pf_otf2_list_turns(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
}

static int by_comm_and_time(const void *left, const void *right)
{
    const struct pf_otf2_turn *a = left, *b = right;
    return a->comm != b->comm           ? PF_COMPARE(a->comm, b->comm)
           : a->time != b->time         ? PF_COMPARE(a->time, b->time)
           : a->location != b->location ? PF_COMPARE(a->location, b->location)
                                        : PF_COMPARE(a->position, b->position);
}

void pf_otf2_sort_turns(pf_otf2_turns *turns)
{
    qsort(turns->items, turns->count, sizeof *turns->items, by_comm_and_time);
}

static size_t place_of(const pf_otf2_turns *turns, struct pf_otf2_turn turn)
{
    size_t low = 0;
    for (size_t high = turns->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_comm_and_time(&turns->items[middle], &turn) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t pf_otf2_turns_before(const pf_otf2_turns *turns, struct pf_otf2_turn turn)
{
    return (int64_t)(place_of(turns, turn) -
                     place_of(turns, (struct pf_otf2_turn){.comm = turn.comm}));
}
