/* Writes the OTF2 archive FOLDER/traces.otf2 with libotf2.
 *
 *     make-otf2 FOLDER RANKS STEPS   a ring: each step, 64 nonblocking messages from every rank,
 *                                    and an allreduce. That is 520 events a rank.
 *     make-otf2 FOLDER RANKS         the events on standard input, one a line:
 *
 *     comm ID RANK...                a communicator; 0 is the world. A word "/" starts the other
 *                                    side of an intercommunicator.
 *     RANK[.THREAD] TIME EVENT       TIME is in microseconds, and rises on each thread
 *
 * An EVENT is one of:
 *
 *     enter NAME | leave NAME | metric VALUE | io BYTES | size NUMBER | site ID
 *     send|recv PEER COMM TAG BYTES | isend|irecv PEER COMM TAG BYTES REQUEST
 *     post|done|cancel REQUEST | put PEER BYTES | collective OPERATION COMM ROOT SENT RECEIVED
 *
 * Thread 9 is a stream of device 5. */
#include <otf2/otf2.h>
#include <stdio.h>

#include "base/text.h"
#include "record/dict.h"

/* NOLINTBEGIN(misc-unused-parameters): libotf2 fixes those of its callbacks. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { THREADS = 10, STREAM = 9, TICKS_PER_US = 2500, FIRST_TICK = 1000000007 };

struct comm {
    uint32_t id;
    PF_LIST(uint64_t) sides[2];
};

static OTF2_Archive *archive;
static uint32_t ranks;
static struct pf_dict names; /* a region has the id of its name */
static PF_LIST(struct comm) comms;
static uint64_t *event_counts; /* by location */

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    return OTF2_FLUSH;
}

static uint32_t name(const char *text)
{
    return pf_dict_intern(&names, pf_slice_of(text));
}

static OTF2_LocationRef location_of(uint64_t rank, uint64_t thread)
{
    return thread << 32 | rank;
}

static OTF2_EvtWriter *writer_of(uint64_t rank, uint64_t thread)
{
    event_counts[rank * THREADS + thread] = 1;
    return OTF2_Archive_GetEvtWriter(archive, location_of(rank, thread));
}

static void close_writer(uint64_t rank, uint64_t thread)
{
    OTF2_EvtWriter *writer = writer_of(rank, thread);
    OTF2_EvtWriter_GetNumberOfEvents(writer, &event_counts[rank * THREADS + thread]);
    OTF2_Archive_CloseEvtWriter(archive, writer);
}

/* In each step one rank works longest, and the others wait for its messages or in the allreduce. */
static void write_ring(uint32_t rank, uint64_t steps)
{
    enum { MESSAGES = 64, GAP = 300, STEP = 250000, SLOW = 40000, EXCHANGED = 200000 };
    OTF2_EvtWriter *out = writer_of(rank, 0);
    uint32_t peers[] = {(rank + 1) % ranks, (rank + ranks - 1) % ranks};
    uint32_t step = name("step"), irecv = name("MPI_Irecv"), isend = name("MPI_Isend"),
             waitall = name("MPI_Waitall"), allreduce = name("MPI_Allreduce");
    for (uint64_t n = 0, id = 0; n < steps; n++, id += 2 * (uint64_t)MESSAGES) {
        uint64_t start = FIRST_TICK + n * STEP, t = start;
        OTF2_EvtWriter_Enter(out, NULL, t, step);
        t += n % ranks == rank ? SLOW : (n * 7919 + rank * UINT64_C(104729)) % 1000;
        for (uint32_t i = 0; i < MESSAGES; i++) {
            OTF2_EvtWriter_Enter(out, NULL, t += GAP, irecv);
            OTF2_EvtWriter_MpiIrecvRequest(out, NULL, t += GAP, id + i);
            OTF2_EvtWriter_Leave(out, NULL, t += GAP, irecv);
        }
        for (uint32_t i = 0; i < MESSAGES; i++) {
            OTF2_EvtWriter_Enter(out, NULL, t += GAP, isend);
            OTF2_EvtWriter_MpiIsend(out, NULL, t += GAP, peers[i % 2], 0, i, 64, id + MESSAGES + i);
            OTF2_EvtWriter_Leave(out, NULL, t += GAP, isend);
        }
        OTF2_EvtWriter_Enter(out, NULL, t + GAP, waitall);
        bool is_delayed = n % ranks == rank || n % ranks == peers[0] || n % ranks == peers[1];
        t = start + EXCHANGED - (is_delayed ? SLOW : 2 * SLOW);
        for (uint32_t i = 0; i < MESSAGES; i++)
            OTF2_EvtWriter_MpiIrecv(out, NULL, t += GAP, peers[1 - i % 2], 0, i, 64, id + i);
        for (uint32_t i = 0; i < MESSAGES; i++)
            OTF2_EvtWriter_MpiIsendComplete(out, NULL, t += GAP, id + MESSAGES + i);
        OTF2_EvtWriter_Leave(out, NULL, t += GAP, waitall);
        OTF2_EvtWriter_Enter(out, NULL, t += GAP + rank % 7, allreduce);
        OTF2_EvtWriter_MpiCollectiveBegin(out, NULL, t);
        t = start + STEP - 3 * (uint64_t)GAP;
        OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, t, OTF2_COLLECTIVE_OP_ALLREDUCE, 0,
                                        OTF2_UNDEFINED_UINT32, 8, 8);
        OTF2_EvtWriter_Leave(out, NULL, t += GAP, allreduce);
        OTF2_EvtWriter_Leave(out, NULL, t + GAP, step);
    }
    close_writer(rank, 0);
}

static const char *word(void)
{
    const char *next = strtok(NULL, " \n");
    return next ? next : "";
}

static uint64_t number(void)
{
    return strtoull(word(), NULL, 10);
}

static void read_comm(void)
{
    struct comm comm = {.id = (uint32_t)number()};
    size_t side = 0;
    for (const char *member; *(member = word());)
        if (*member == '/')
            side = 1;
        else
            PF_PUSH(comm.sides[side]) = strtoull(member, NULL, 10);
    PF_PUSH(comms) = comm;
}

static OTF2_CollectiveOp operation(const char *text)
{
    static const char *const operations[] = {
        "barrier",    "bcast",    "gather",    "gatherv",   "scatter",   "scatterv", "allgather",
        "allgatherv", "alltoall", "alltoallv", "alltoallw", "allreduce", "reduce"};
    OTF2_CollectiveOp found = 0;
    while (found + 1U < PF_COUNT(operations) && strcmp(operations[found], text) != 0)
        found++;
    return found;
}

static OTF2_ErrorCode write_event(OTF2_EvtWriter *out, uint64_t t, struct pf_slice event)
{
    if (pf_is_among(event, "enter leave"))
        return (event.bytes[0] == 'e' ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(out, NULL, t,
                                                                                     name(word()));
    uint64_t n[5] = {pf_slice_is(event, "collective") ? operation(word()) : number()};
    for (size_t i = 1; i < PF_COUNT(n); i++)
        n[i] = number();
    uint32_t first = (uint32_t)n[0], comm = (uint32_t)n[1], third = (uint32_t)n[2];
    if (pf_is_among(event, "send recv"))
        return (event.bytes[0] == 's' ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
            out, NULL, t, first, comm, third, n[3]);
    if (pf_is_among(event, "isend irecv"))
        return (event.bytes[1] == 's' ? OTF2_EvtWriter_MpiIsend : OTF2_EvtWriter_MpiIrecv)(
            out, NULL, t, first, comm, third, n[3], n[4]);
    if (pf_slice_is(event, "post"))
        return OTF2_EvtWriter_MpiIrecvRequest(out, NULL, t, n[0]);
    if (pf_slice_is(event, "done"))
        return OTF2_EvtWriter_MpiIsendComplete(out, NULL, t, n[0]);
    if (pf_slice_is(event, "cancel"))
        return OTF2_EvtWriter_MpiRequestCancelled(out, NULL, t, n[0]);
    if (pf_slice_is(event, "put"))
        return OTF2_EvtWriter_RmaPut(out, NULL, t, 0, first, n[1], 0);
    if (pf_slice_is(event, "collective"))
        return OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, t, (OTF2_CollectiveOp)n[0], comm, third,
                                               n[3], n[4]);
    if (pf_slice_is(event, "metric"))
        return OTF2_EvtWriter_Metric(out, NULL, t, 0, 1, &(OTF2_Type){OTF2_TYPE_UINT64},
                                     &(OTF2_MetricValue){.unsigned_int = n[0]});
    if (pf_slice_is(event, "io"))
        return OTF2_EvtWriter_IoOperationComplete(out, NULL, t, 0, n[0], 0);
    if (pf_slice_is(event, "size"))
        return OTF2_EvtWriter_ParameterUnsignedInt(out, NULL, t, 0, n[0]);
    if (pf_slice_is(event, "site"))
        return OTF2_EvtWriter_ParameterUnsignedInt(out, NULL, t, 1, n[0]);
    return OTF2_ERROR_INVALID_ARGUMENT;
}

static bool write_script(void)
{
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        char *first = strtok(line, " \n"), *rest;
        if (first && strcmp(first, "comm") == 0) {
            read_comm();
        } else if (first) {
            uint64_t rank = strtoull(first, &rest, 10), time = FIRST_TICK + number() * TICKS_PER_US;
            uint64_t thread = *rest ? strtoull(rest + 1, NULL, 10) : 0;
            if (rank >= ranks || thread >= THREADS ||
                write_event(writer_of(rank, thread), time, pf_slice_of(word())) != OTF2_SUCCESS)
                return false;
        }
    }
    for (uint64_t rank = 0; rank < ranks; rank++)
        for (uint64_t thread = 0; thread < THREADS; thread++)
            if (!thread || event_counts[rank * THREADS + thread])
                close_writer(rank, thread);
    return true;
}

static void define_locations(OTF2_GlobalDefWriter *out, uint32_t rank)
{
    OTF2_GlobalDefWriter_WriteLocationGroup(out, 2 * rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocationGroup(out, 2 * rank + 1, 0,
                                            OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 1, 2 * rank);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        uint64_t events = event_counts[rank * THREADS + thread];
        if (thread && !events)
            continue;
        OTF2_GlobalDefWriter_WriteLocation(out, location_of(rank, thread),
                                           name(thread ? "worker" : "main"),
                                           thread == STREAM ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
                                                            : OTF2_LOCATION_TYPE_CPU_THREAD,
                                           events, 2 * rank + (thread == STREAM));
        OTF2_Archive_CloseDefWriter(archive,
                                    OTF2_Archive_GetDefWriter(archive, location_of(rank, thread)));
    }
}

static void define_comms(OTF2_GlobalDefWriter *out)
{
    struct comm world = {0};
    for (uint64_t rank = 0; rank < ranks; rank++)
        PF_PUSH(world.sides[0]) = rank;
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                    ranks, world.sides[0].items);
    PF_PUSH(comms) = world;
    for (const struct comm *comm = comms.items; comm < comms.items + comms.count; comm++) {
        uint32_t group = 2 * comm->id + 1;
        for (uint32_t side = 0; side < 2; side++) {
            OTF2_GlobalDefWriter_WriteGroup(out, group + side, 0, OTF2_GROUP_TYPE_COMM_GROUP,
                                            OTF2_PARADIGM_MPI, 0, (uint32_t)comm->sides[side].count,
                                            comm->sides[side].items);
            free(comm->sides[side].items);
        }
        if (comm->sides[1].count)
            OTF2_GlobalDefWriter_WriteInterComm(out, comm->id, 0, group, group + 1, 0, 0);
        else
            OTF2_GlobalDefWriter_WriteComm(out, comm->id, comm->id ? 0 : name("MPI_COMM_WORLD"),
                                           group, OTF2_UNDEFINED_COMM, 0);
    }
}

static void define_all(void)
{
    static const char *const others[] = {"MPI_COMM_WORLD", "main", "worker",     "5",
                                         "cycles",         "size", "callsite id"};
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out, TICKS_PER_US * UINT64_C(1000000), FIRST_TICK, 0,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (size_t i = 0; i < PF_COUNT(others); i++)
        name(others[i]);
    struct pf_entries entries = pf_dict_entries(&names);
    for (uint32_t id = 0; id < entries.count; id++) {
        char *text = pf_copy_string(pf_entry(&entries, id));
        OTF2_GlobalDefWriter_WriteString(out, id, text);
        OTF2_GlobalDefWriter_WriteRegion(out, id, id, id, 0,
                                         strcmp(text, "write") ? OTF2_REGION_ROLE_FUNCTION
                                                               : OTF2_REGION_ROLE_FILE_IO,
                                         !strncmp(text, "MPI_", 4)  ? OTF2_PARADIGM_MPI
                                         : !strncmp(text, "hip", 3) ? OTF2_PARADIGM_HIP
                                                                    : OTF2_PARADIGM_USER,
                                         0, 0, 0, 0);
        free(text);
    }
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 1, name("5"), 0, 0);
    for (uint32_t rank = 0; rank < ranks; rank++)
        define_locations(out, rank);
    define_comms(out);
    OTF2_GlobalDefWriter_WriteParameter(out, 0, name("size"), OTF2_PARAMETER_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteParameter(out, 1, name("callsite id"), OTF2_PARAMETER_TYPE_UINT64);
    OTF2_GlobalDefWriter_WriteMetricMember(out, 0, name("cycles"), 0, OTF2_METRIC_TYPE_PAPI,
                                           OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64,
                                           OTF2_BASE_DECIMAL, 0, 0);
    OTF2_GlobalDefWriter_WriteMetricClass(out, 0, 1, &(OTF2_MetricMemberRef){0},
                                          OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flush = {always_flush, NULL};
    if (argc < 3 || !(ranks = (uint32_t)strtoul(argv[2], NULL, 10)))
        return 2;
    event_counts = pf_allocate((size_t)ranks * THREADS, sizeof *event_counts);
    archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t rank = 0; argc > 3 && rank < ranks; rank++)
        write_ring(rank, strtoull(argv[3], NULL, 10));
    bool is_written = argc > 3 || write_script();
    define_all();
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS || !is_written;
}
/* NOLINTEND(misc-unused-parameters) */
