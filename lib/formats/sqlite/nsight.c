/* What `nsys export -t sqlite` writes. A globalTid or globalPid holds the pid in its bits 24 to 47,
 * and the tid below those. */
#include "formats/sqlite/producer.h"

#define PID(id) "(" id " >> 24 & 0xffffff)"
#define STRING "SELECT value FROM StringIds WHERE id = ?1"

/* A correlationId is unique only within its process. */
#define CORRELATION(process, id) PID(process) " << 32 | " id

#define TIMES [PF_SQL_START] = "t.start", [PF_SQL_END] = "t.end"
#define THREAD [PF_SQL_PROCESS] = PID("t.globalTid"), [PF_SQL_THREAD] = "t.globalTid & 0xffffff"
#define STREAM(id)                                                                                 \
    [PF_SQL_PROCESS] = PID("t.globalPid"), [PF_SQL_THREAD] = (id), [PF_SQL_DEVICE] = "t.deviceId", \
    [PF_SQL_CONTEXT] = "t.contextId",                                                              \
    [PF_SQL_CORRELATION] = CORRELATION("t.globalPid", "t.correlationId")
#define DEVICE_WORK TIMES, STREAM("t.streamId")
#define HOST_CALL(name_id) TIMES, THREAD, [PF_SQL_NAME_ID] = (name_id)
#define NVTX_NAME [PF_SQL_NAME] = "t.text", [PF_SQL_NAME_ID] = "t.textId"

/* MPI_Waitall has a row for each request, and MPI_Sendrecv one for each direction. */
#define MPI(table) \
    .name = (table), .cat = "mpi", .name_of = STRING, .group_by = "t.start, t.end, t.globalTid"
#define IF_ONE_ROW(column) "CASE count(*) WHEN 1 THEN " column " END"

/* The id of a copy's name is its kind and then those of its two memories, a byte each. */
#define MEMORY_KIND(id)                                                             \
    "CASE " id " WHEN 0 THEN 'Pageable' WHEN 1 THEN 'Pinned' WHEN 2 THEN 'Device' " \
    "WHEN 3 THEN 'Array' WHEN 4 THEN 'Managed' WHEN 5 THEN 'Device Static' "        \
    "WHEN 6 THEN 'Managed Static' ELSE 'Unknown' END"
static const char copy_name[] =
    "SELECT printf('Memcpy %s (%s -> %s)', CASE ?1 >> 16 WHEN 1 THEN 'HtoD' WHEN 2 THEN 'DtoH' "
    "WHEN 3 THEN 'HtoA' WHEN 4 THEN 'AtoH' WHEN 5 THEN 'AtoA' WHEN 6 THEN 'AtoD' "
    "WHEN 7 THEN 'DtoA' WHEN 8 THEN 'DtoD' WHEN 9 THEN 'HtoH' WHEN 10 THEN 'PtoP' "
    "WHEN 11 THEN 'Unified HtoD' WHEN 12 THEN 'Unified DtoH' WHEN 13 THEN 'Unified DtoD' "
    "ELSE 'Unknown' END, " MEMORY_KIND("?1 >> 8 & 255") ", " MEMORY_KIND("?1 & 255") ")";

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the SQL is joined from parts */
static const struct pf_event_table tables[] = {
    /* The types are a mark, a push and pop, and a start and end; then the same from an NVTXT file.
     */
    {.name = "NVTX_EVENTS",
     .where = "t.eventType IN (34, 59, 60, 65, 70, 71)",
     .cat = "user_annotation",
     .name_of = STRING,
     .parts = {TIMES, THREAD, NVTX_NAME, [PF_SQL_IS_INSTANT] = "t.eventType IN (34, 65)",
               [PF_SQL_ASYNC_ID] = "CASE WHEN t.endGlobalTid != t.globalTid THEN t.rowid END"}},
    {MPI("MPI_P2P_EVENTS"),
     .parts =
         {HOST_CALL("t.textId"), [PF_SQL_BYTES] = "sum(t.size)",
          [PF_SQL_ARG_PEER] = IF_ONE_ROW("t.remoteRank"), [PF_SQL_ARG_TAG] = IF_ONE_ROW("t.tag")}},
    {MPI("MPI_COLLECTIVES_EVENTS"),
     .parts = {HOST_CALL("t.textId"),
               [PF_SQL_BYTES] = "max(ifnull(t.size, t.recvSize), ifnull(t.recvSize, t.size))",
               [PF_SQL_ARG_ROOT] = "t.rootRank"}},
    {MPI("MPI_START_WAIT_EVENTS"), .parts = {HOST_CALL("t.textId")}},
    {MPI("MPI_OTHER_EVENTS"), .parts = {HOST_CALL("t.textId")}},
    {.name = "CUBLAS_EVENTS", .cat = "cublas", .name_of = STRING, .parts = {HOST_CALL("t.nameId")}},
    {.name = "CUDNN_EVENTS", .cat = "cudnn", .name_of = STRING, .parts = {HOST_CALL("t.nameId")}},
    {.name = "CUPTI_ACTIVITY_KIND_RUNTIME",
     .cat = "cuda_runtime",
     .name_of = STRING,
     .parts =
         {HOST_CALL("t.nameId"), [PF_SQL_CAT] = "CASE t.eventClass WHEN 1 THEN 'cuda_driver' END",
          [PF_SQL_CORRELATION] = CORRELATION("t.globalTid", "t.correlationId")}},
    /* Two classes only say that tracing has started or finished. */
    {.name = "OSRT_API",
     .cat = "os_runtime",
     .name_of = STRING,
     .parts = {HOST_CALL("t.nameId"), [PF_SQL_IS_INSTANT] = "t.eventClass IN (31, 32)"}},
    {.name = "PROFILER_OVERHEAD",
     .cat = "overhead",
     .name_of = STRING,
     .parts = {HOST_CALL("t.nameId")}},
    {.name = "CUPTI_ACTIVITY_KIND_OVERHEAD",
     .cat = "overhead",
     .name_of = STRING,
     .parts = {HOST_CALL("t.nameId")}},

    {.name = "CUPTI_ACTIVITY_KIND_KERNEL",
     .cat = "kernel",
     .name_of = STRING,
     .parts = {DEVICE_WORK, [PF_SQL_NAME_ID] = "t.demangledName",
               [PF_SQL_ARG_GRID] = "t.gridX, t.gridY, t.gridZ",
               [PF_SQL_ARG_BLOCK] = "t.blockX, t.blockY, t.blockZ",
               [PF_SQL_ARG_REGISTERS] = "t.registersPerThread",
               [PF_SQL_ARG_SHARED_MEMORY] = "t.staticSharedMemory + t.dynamicSharedMemory"}},
    {.name = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
     .cat = "cuda_graph",
     .name_of = "SELECT 'CUDA graph ' || ?1",
     .parts = {DEVICE_WORK, [PF_SQL_NAME_ID] = "t.graphId"}},
    {.name = "CUPTI_ACTIVITY_KIND_MEMCPY",
     .cat = "gpu_memcpy",
     .name_of = copy_name,
     .parts = {DEVICE_WORK, [PF_SQL_BYTES] = "t.bytes",
               [PF_SQL_NAME_ID] =
                   "t.copyKind << 16 | (ifnull(t.srcKind, 7) << 8) | ifnull(t.dstKind, 7)"}},
    {.name = "CUPTI_ACTIVITY_KIND_MEMSET",
     .cat = "gpu_memset",
     .name_of = "SELECT printf('Memset (%s)', " MEMORY_KIND("?1") ")",
     .parts = {DEVICE_WORK, [PF_SQL_BYTES] = "t.bytes", [PF_SQL_NAME_ID] = "ifnull(t.memKind, 7)"}},
    /* Here some versions write a deviceId of 0 for every device. */
    {.name = "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
     .join = "LEFT JOIN (SELECT globalPid, eventSyncId, streamId, correlationId "
             "FROM CUPTI_ACTIVITY_KIND_CUDA_EVENT GROUP BY 1, 2) e USING (globalPid, eventSyncId)",
     .cat = "cuda_sync",
     .doubts_device = true,
     .name_of = "SELECT CASE ?1 WHEN 1 THEN 'Event Sync' WHEN 2 THEN 'Stream Wait Event' "
                "WHEN 3 THEN 'Stream Sync' WHEN 4 THEN 'Context Sync' ELSE 'Unknown Sync' END",
     .parts = {TIMES, STREAM("CASE t.streamId WHEN 0xffffffff THEN -1 ELSE t.streamId END"),
               [PF_SQL_NAME_ID] = "t.syncType", [PF_SQL_AWAITED_STREAM] = "e.streamId",
               [PF_SQL_AWAITED_EVENT] = CORRELATION("e.globalPid", "e.correlationId")}},

    {.name = "PROCESSES",
     .metadata = "process_name",
     .parts = {[PF_SQL_PROCESS] = PID("t.globalPid"), [PF_SQL_NAME] = "t.name"}},
    {.name = "ThreadNames",
     .metadata = "thread_name",
     .name_of = STRING,
     .parts = {THREAD, [PF_SQL_NAME_ID] = "t.nameId"}},
    {.name = "NVTX_EVENTS",
     .where = "t.eventType = 39",
     .metadata = "thread_name",
     .name_of = STRING,
     .parts = {THREAD, NVTX_NAME}},
    {0},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

const struct pf_producer pf_nsight = {
    .suffixes = "SELECT '' FROM sqlite_master WHERE name = 'StringIds'",
    .origin = "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME",
    .ranks = "SELECT rank, group_concat(" PID("globalTid") ") FROM MPI_RANKS GROUP BY 1 ORDER BY 1",
    /* Under CUDA_VISIBLE_DEVICES, each process may call another GPU 0. */
    .device_of = "SELECT gpuId FROM TARGET_INFO_CUDA_DEVICE WHERE pid = ?1 AND cudaId = ?3",
    .tables = tables,
};
