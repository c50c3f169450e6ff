/* MindData pipelines: the operators of each device, with the figures of their profile. Figures are
 * rounded as MindSpore's analyzer rounds them, because its thresholds apply to the rounded ones. */
#pragma once

#include "minddata/events.h"

/* A figure that the profile does not give. */
#define PF_UNKNOWN (-1.0)

struct pf_cpu_use {
    int64_t id, samples;
    double percent; /* of one core, over all of an operator's threads */
};

struct pf_operator {
    int64_t id, workers;
    const char *name;          /* Batch */
    const char *label;         /* Batch(id=2) */
    PF_LIST(int64_t) children; /* the ids of the operators that feed it */
    struct pf_operator *parent;
    size_t depth;

    bool has_queue; /* an inline operator has none */
    int64_t capacity;
    double queue_size, queue_percent, empty_percent;
    const struct pf_cpu_use *cpu; /* NULL unless the two files agree on the operators */
    double cpu_per_worker;
    const char *cpu_remark, *queue_remark; /* sentences from pf_diagnose(), or NULL */
};

struct pf_time_sum {
    int64_t count;
    double milliseconds;
};

struct pf_batch_times {
    struct pf_time_sum sums[PF_MINDDATA_COUNTERS]; /* for the queue: from one line to the next */
    int64_t last_stamp;
    bool has_stamp;
};

struct pf_pipeline {
    int64_t device;
    const char *folder; /* empty, or ends in a slash */
    bool has_file[PF_MINDDATA_FILES];
    bool files_agree;
    PF_LIST(struct pf_operator) operators; /* by rising id */
    PF_LIST(struct pf_operator *) tree;    /* the same, each before those that feed it */
    PF_LIST(struct pf_cpu_use) cpu;        /* by rising id */
    double mean_ms[PF_QUEUE_SIZE];         /* without the first batch, which waits for start-up */
    struct pf_batch_times device_queue, iterator;
    struct pf_pool *pool; /* for the strings */

    /* From pf_diagnose(). */
    const struct pf_operator *bottleneck; /* NULL if there is none, or no telling */
    const char *verdict;                  /* what to change, or why nothing is blamed */
};

/* Zeroed is empty. */
struct pf_pipelines {
    struct pf_pipeline *items;
    size_t count, capacity;
    struct pf_pool *pool; /* also numbers the pairs of folder and device */
    uint64_t last_track;
    size_t last_place;
};

/* Takes the records of MindData's files, and ignores others. */
void pf_pipelines_add(struct pf_pipelines *pipelines, const struct pf_record *record);

/* Orders the pipelines and works out their figures. Tells where files are missing or disagree, and
 * returns false if one is missing. Fails if there is no pipeline to show. */
bool pf_pipelines_finish(struct pf_pipelines *pipelines);

void pf_pipelines_release(struct pf_pipelines *pipelines);
