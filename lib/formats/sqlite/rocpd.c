/* What rocprofv3 writes. The names of a process's tables end in one UUID. The columns pid, tid and
 * agent_id hold the ids of rows in other tables. */
#include "formats/sqlite/producer.h"

#define STRING "SELECT string FROM \"rocpd_string@\" WHERE id = ?1"
#define EVENT "LEFT JOIN \"rocpd_event@\" e ON e.id = t.event_id"
#define CATEGORY " LEFT JOIN \"rocpd_string@\" c ON c.id = e.category_id"
#define IS_MARKER "c.string GLOB 'MARKER*'"
#define MESSAGE            \
    "CASE WHEN " IS_MARKER \
    " AND json_valid(e.extdata) THEN json_extract(e.extdata, '$.message') END"

/* A launch and its work share a stack_id. The column correlation_id is the user's, and mostly 0. */
#define CORRELATION "(t.pid & 0xffffff) << 32 | nullif(e.stack_id, 0)"

#define SPAN [PF_SQL_START] = "t.start", [PF_SQL_END] = "t.end", [PF_SQL_PROCESS] = "t.pid"
#define DEVICE_WORK SPAN, [PF_SQL_THREAD] = "t.stream_id", [PF_SQL_CORRELATION] = CORRELATION

/* HSA counts a grid in threads, and Kineto in blocks. */
#define BLOCKS(axis) "(t.grid_size_" axis " - 1) / t.workgroup_size_" axis " + 1"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the SQL is joined from parts */
static const struct pf_event_table tables[] = {
    {.name = "rocpd_region@",
     .join = EVENT CATEGORY,
     .cat = "user_annotation",
     .name_of = STRING,
     .parts =
         {SPAN, [PF_SQL_THREAD] = "t.tid", [PF_SQL_NAME] = MESSAGE, [PF_SQL_NAME_ID] = "t.name_id",
          [PF_SQL_CAT] = "CASE WHEN c.string GLOB 'HIP*' THEN 'cuda_runtime' "
                         "WHEN c.string GLOB 'HSA*' THEN 'cuda_driver' "
                         "WHEN NOT " IS_MARKER " THEN lower(c.string) END",
          [PF_SQL_CORRELATION] = "CASE WHEN NOT " IS_MARKER " THEN " CORRELATION " END"}},
    {.name = "rocpd_sample@",
     .join = "JOIN \"rocpd_track@\" k ON k.id = t.track_id " EVENT CATEGORY,
     .where = IS_MARKER,
     .cat = "user_annotation",
     .name_of = STRING,
     .parts = {[PF_SQL_START] = "t.timestamp",
               [PF_SQL_IS_INSTANT] = "1",
               [PF_SQL_PROCESS] = "k.pid",
               [PF_SQL_THREAD] = "k.tid",
               [PF_SQL_NAME] = MESSAGE,
               [PF_SQL_NAME_ID] = "k.name_id"}},

    {.name = "rocpd_kernel_dispatch@",
     .join = EVENT,
     .cat = "kernel",
     .name_of = "SELECT ifnull(display_name, kernel_name) FROM \"rocpd_info_kernel_symbol@\" "
                "WHERE id = ?1",
     .parts = {DEVICE_WORK, [PF_SQL_DEVICE] = "t.agent_id", [PF_SQL_NAME_ID] = "t.kernel_id",
               [PF_SQL_ARG_GRID] = BLOCKS("x") ", " BLOCKS("y") ", " BLOCKS("z"),
               [PF_SQL_ARG_BLOCK] = "t.workgroup_size_x, t.workgroup_size_y, t.workgroup_size_z",
               [PF_SQL_ARG_SHARED_MEMORY] = "t.group_segment_size"}},
    {.name = "rocpd_memory_copy@",
     .join = EVENT,
     .cat = "gpu_memcpy",
     .name_of = STRING,
     .parts = {DEVICE_WORK, [PF_SQL_NAME_ID] = "t.name_id", [PF_SQL_BYTES] = "t.size",
               [PF_SQL_DEVICE] = "ifnull((SELECT id FROM \"rocpd_info_agent@\" WHERE type = 'GPU' "
                                 "AND id = t.src_agent_id), t.dst_agent_id)"}},

    {.name = "rocpd_info_process@",
     .metadata = "process_name",
     .parts = {[PF_SQL_PROCESS] = "t.id", [PF_SQL_NAME] = "t.command"}},
    {.name = "rocpd_info_thread@",
     .metadata = "thread_name",
     .parts = {[PF_SQL_PROCESS] = "t.pid", [PF_SQL_THREAD] = "t.id", [PF_SQL_NAME] = "t.name"}},
    {0},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* A launcher that runs inside another comes before it. */
#define VARIABLE(name) "json_extract(environment, '$." name "')"
#define RANK                                                                          \
    "coalesce(" VARIABLE("RANK") ", " VARIABLE("OMPI_COMM_WORLD_RANK") ", " VARIABLE( \
        "PMI_RANK") ", " VARIABLE("PMIX_RANK") ", " VARIABLE("SLURM_PROCID") ")"

const struct pf_producer pf_rocpd = {
    .suffixes = "SELECT substr(name, length('rocpd_info_process') + 1) FROM sqlite_master "
                "WHERE type = 'table' AND name GLOB 'rocpd_info_process*' "
                "AND name NOT GLOB '*[^-_0-9A-Za-z]*'",
    .ranks = "SELECT CAST(" RANK " AS INTEGER) AS rank, group_concat(id) "
             "FROM \"rocpd_info_process@\" WHERE CASE WHEN json_valid(environment) "
             "THEN " RANK " GLOB '[0-9]*' END GROUP BY 1 ORDER BY 1",
    .pid_of = "SELECT pid FROM \"rocpd_info_process@\" WHERE id = ?1",
    .tid_of = "SELECT tid FROM \"rocpd_info_thread@\" WHERE id = ?2",
    .device_of = "SELECT type_index FROM \"rocpd_info_agent@\" WHERE id = ?3",
    .tables = tables,
};
