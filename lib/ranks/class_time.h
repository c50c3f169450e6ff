/* Turns nested spans into the stretches of time that each group of threads spends in each class. */
#pragma once

#include "calls/clip.h"
#include "record/field.h"
#include "table/table.h"

/* Classes are numbered as they come, after these. */
enum { PF_OTHER_CLASS, PF_COMPUTE_CLASS, PF_COMM_CLASS, PF_MEMORY_CLASS, PF_IO_CLASS };

#define PF_UNKNOWN_LAUNCH INT64_MIN

/* The payload of a row, whose key is the group's hash and the stretch's start. Before those of a
 * group come one or more rows with PF_GROUP_HEADING for a start, and the keys as their record. */
struct pf_class_stretch {
    int64_t end;
    int64_t launched;
    int64_t bytes;    /* negative if it tells of none */
    int64_t excluded; /* how much of its file's time pf-clip left out before it, or its launch */
    uint32_t class;
    uint32_t is_on_device;
};

#define PF_GROUP_HEADING INT64_MIN

struct pf_class_times {
    struct pf_fields keys;
    struct pf_table *stretches;
    struct pf_dict classes; /* by number; PF_OTHER_CLASS is the empty name */
    pf_windows recordings;  /* the times that any file covers */
    bool is_linked, has_tallies;
    bool has_several_devices; /* of one rank or of several */
};

/* The caller has set `keys` and `stretches`. Closing the consumer completes `times`. */
struct pf_consumer *pf_class_times_open(struct pf_class_times *times);
