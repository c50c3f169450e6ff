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
/* Equal, within a file, on device work and the host call that launched it. */
#define PF_CORRELATION ".correlation"

/* The rest let an export write a Trace Event as it was meant. */

#define PF_ID_SCOPE ".id_scope"     /* "process" or "file", if an id means nothing outside that */
#define PF_BINDS_NEXT ".binds_next" /* 1 on a flow's end with no bp: it binds to the next span */
/* These are the event's members of the same names. */
#define PF_BIND_ID ".bind_id"
#define PF_FLOW_IN ".flow_in"
#define PF_FLOW_OUT ".flow_out"
#define PF_FLOW_SCOPE ".scope"
#define PF_INSTANT_SCOPE ".s" /* missing for the default, which is the thread */
