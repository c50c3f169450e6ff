/* The fields through which a reader tells later stages what a producer's events mean, so that
 * those stages know no producer. */
#pragma once

#include "record/record.h"

/* The visible ones. Text shows them last, in this order. */
static const char *const pf_dialect_fields[] = {PF_DEVICE, PF_CLASS, PF_BYTES};

static inline bool pf_is_dialect_field(const struct pf_text *name)
{
    for (size_t i = 0; i < PF_COUNT(pf_dialect_fields); i++)
        if (pf_text_is(name, pf_dialect_fields[i]))
            return true;
    return false;
}

/* Says that later events may have the visible fields, for a writer that fixes its columns early. */
#define PF_MARK_DIALECT "dialect"

/* What communication does: allreduce, allgather, alltoall, reducescatter, barrier, broadcast, send
 * and so on. It is missing where the event does not tell. */
#define PF_COLLECTIVE ".collective"
/* The same, on a host call that only queues the operation for a device. */
#define PF_QUEUES ".queues"
#define PF_GROUP ".group"       /* the communicator or process group */
#define PF_SEQUENCE ".sequence" /* the call's number in that group */
#define PF_GROUP_SIZE ".group_size"
/* Equal, within a file, on device work and the host call that launched it. It counts up. */
#define PF_CORRELATION ".correlation"

/* What a host's span is to the device work that is launched inside it: one of these numbers. */
#define PF_REGION ".region"
enum pf_region {
    PF_NO_REGION,
    PF_REGION_OPERATOR,
    PF_REGION_MODULE,     /* a layer of a model */
    PF_REGION_ANNOTATION, /* a range that the user named */
    PF_REGION_STEP,       /* it holds for all threads of its process */
    PF_REGIONS,
};
#define PF_SHAPES ".shapes" /* of an operator's inputs */
/* Equal, within a process, on an operator and on the one that computes its gradient. */
#define PF_FORWARD ".forward"
#define PF_BACKWARD ".backward"

/* On a range that says what the host call with its PF_CORRELATION waits for. With "host", that call
 * blocks. With "stream", it holds up later work on the range's own track. */
#define PF_WAITER ".waiter"
#define PF_AWAITED_STREAM ".awaited_stream" /* its tid; missing for the whole device */
/* The PF_CORRELATION of the call that recorded the awaited event: only work launched before that is
 * waited for. Missing if all work launched so far is. */
#define PF_AWAITED_EVENT ".awaited_event"

/* The rest let an export write a Trace Event as it was meant. */

#define PF_ID_SCOPE ".id_scope"     /* "process" or "file", if an id means nothing outside that */
#define PF_BINDS_NEXT ".binds_next" /* 1 on a flow's end with no bp: it binds to the next span */
/* These are the event's members of the same names. */
#define PF_BIND_ID ".bind_id"
#define PF_FLOW_IN ".flow_in"
#define PF_FLOW_OUT ".flow_out"
#define PF_FLOW_SCOPE ".scope"
#define PF_INSTANT_SCOPE ".s" /* missing for the default, which is the thread */
