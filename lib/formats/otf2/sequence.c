#include "formats/otf2/sequence.h"

/* Of launches and kernels together. Past it, a rank's kernels are not linked: see docs/limits.md.
 */
enum { MOST_OF_DEVICES = 2 * 1024 * 1024 };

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

static OTF2_CallbackCode on_collective(PF_OTF2_EVENT, OTF2_CollectiveOp operation,
                                       OTF2_CommRef comm, uint32_t root, uint64_t sent,
                                       uint64_t received)
{
    struct pf_otf2_sequence *sequence = data;
    if (pf_otf2_collective_word(operation))
        PF_PUSH(sequence->turns) =
            (struct pf_otf2_turn){PF_OTF2_COLLECTIVES, comm, time, location, position};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(PF_OTF2_EVENT, OTF2_ParameterRef id, uint64_t site)
{
    struct pf_otf2_sequence *sequence = data;
    struct pf_slice name =
        pf_otf2_text(sequence->archive, pf_otf2_name(sequence->archive, PF_OTF2_PARAMETER, id));
    if (pf_slice_is(name, PF_OTF2_CALL_SITE) && ++sequence->of_devices <= MOST_OF_DEVICES)
        PF_PUSH(sequence->turns) =
            (struct pf_otf2_turn){sequence->is_on_device ? PF_OTF2_KERNELS : PF_OTF2_LAUNCHES,
                                  (uint32_t)site, time, location, position};
    return OTF2_CALLBACK_SUCCESS;
}

void pf_otf2_list_turns(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_parameter);
}

static int by_series_and_time(const void *left, const void *right)
{
    const struct pf_otf2_turn *a = left, *b = right;
    return a->series != b->series       ? PF_COMPARE(a->series, b->series)
           : a->id != b->id             ? PF_COMPARE(a->id, b->id)
           : a->time != b->time         ? PF_COMPARE(a->time, b->time)
           : a->location != b->location ? PF_COMPARE(a->location, b->location)
                                        : PF_COMPARE(a->position, b->position);
}

void pf_otf2_sort_turns(struct pf_otf2_sequence *sequence)
{
    qsort(sequence->turns.items, sequence->turns.count, sizeof(struct pf_otf2_turn),
          by_series_and_time);
}

/* Of the first that does not sort before `turn`. */
static size_t place_of(const struct pf_otf2_sequence *sequence, struct pf_otf2_turn turn)
{
    size_t low = 0;
    for (size_t high = sequence->turns.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_series_and_time(&sequence->turns.items[middle], &turn) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t first_place(const struct pf_otf2_sequence *sequence, enum pf_otf2_series series,
                          uint32_t id)
{
    return place_of(sequence, (struct pf_otf2_turn){series, .id = id});
}

int64_t pf_otf2_turns_before(const struct pf_otf2_sequence *sequence, struct pf_otf2_turn turn)
{
    return (int64_t)(place_of(sequence, turn) - first_place(sequence, turn.series, turn.id));
}

const struct pf_otf2_turn *pf_otf2_launch_of(const struct pf_otf2_sequence *sequence,
                                             struct pf_otf2_turn kernel)
{
    size_t place = first_place(sequence, PF_OTF2_LAUNCHES, kernel.id) +
                   (size_t)pf_otf2_turns_before(sequence, kernel);
    if (sequence->of_devices > MOST_OF_DEVICES || place >= sequence->turns.count)
        return NULL;
    const struct pf_otf2_turn *launch = &sequence->turns.items[place];
    return launch->series == PF_OTF2_LAUNCHES && launch->id == kernel.id ? launch : NULL;
}
