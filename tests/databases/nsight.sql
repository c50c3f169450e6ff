-- The tables of an export of Nsight Systems, with the columns that pf reads and some that it does not.
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
CREATE TABLE PROCESSES (globalPid, pid, name);
CREATE TABLE ThreadNames (nameId, priority, globalTid);
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, endGlobalTid, textId);
CREATE TABLE OSRT_API (start, end, eventClass, globalTid, nameId);
CREATE TABLE PROFILER_OVERHEAD (start, end, globalTid, nameId);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid,
    demangledName, registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ,
    staticSharedMemory, dynamicSharedMemory);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId, globalPid,
    bytes, copyKind, srcKind, dstKind);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, end, deviceId, streamId, correlationId, globalPid,
    bytes, memKind);
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, correlationId,
    globalPid, graphId);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, streamId, correlationId,
    globalPid, syncType, eventSyncId);
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (streamId, correlationId, globalPid, eventSyncId);
CREATE TABLE MPI_RANKS (globalTid, rank);
CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, tag, remoteRank, size);
CREATE TABLE MPI_COLLECTIVES_EVENTS (start, end, globalTid, textId, rootRank, size, recvSize);
CREATE TABLE MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle);
