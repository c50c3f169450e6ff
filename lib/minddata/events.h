/* How a MindData profile travels in a stream. Each event has the device number as its pid, and as
 * its category the kind of file that it came from. */
#pragma once

#include "record/record.h"

enum pf_minddata_file {
    /* A PF_META per operator, named by its op_type, with `op_id`, `workers` and `children` (JSON).
     * One with an output queue has `capacity`, and of the queue's sizes `samples`, `size_sum` and
     * `empty`. */
    PF_MINDDATA_PIPELINE,
    /* A PF_META "cpu" per operator, with `op_id`, `samples`, `user_sum` and `sys_sum`. */
    PF_MINDDATA_CPU,
    /* A PF_COUNTER per line, with `batch`: "queue" has `size` and `capacity`, and the rest `time`.
     * Its `ts` is 0 if the line has no stamp. */
    PF_MINDDATA_DEVICE_QUEUE,
    PF_MINDDATA_ITERATOR,
    PF_MINDDATA_FILES,
};

/* A file's name is STEM_DEVICE.EXTENSION, and its stem is the category. */
static const struct {
    const char *stem, *extension;
} pf_minddata_files[PF_MINDDATA_FILES] = {
    {"pipeline_profiling", "json"},
    {"minddata_cpu_utilization", "json"},
    {"device_queue_profiling", "txt"},
    {"dataset_iterator_profiling", "txt"},
};

#define PF_MINDDATA_SUMMARY_STEM "minddata_pipeline_summary"

/* The first three in the order of MindData's own numbers. */
enum pf_minddata_counter {
    PF_PIPELINE_TIME,
    PF_PUSH_TIME,
    PF_BATCH_TIME,
    PF_QUEUE_SIZE,
    PF_MINDDATA_COUNTERS,
};

static const char *const pf_minddata_counters[PF_MINDDATA_COUNTERS] = {"pipeline_time", "push_time",
                                                                       "batch_time", "queue"};

/* Of one pipeline. Stated in docs/limits.md. */
enum { PF_OPERATOR_LIMIT = 10000 };
