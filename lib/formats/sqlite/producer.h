/* A profiler's database, described in SQL: which tables hold events, and how a row becomes an event
 * such as Kineto would write. Versions differ in their tables and columns, so whatever names one
 * that is absent gives NULL. Only an event's times, track and name must be there. */
#pragma once

#include "base/core.h"

/* The parts of an event. From the args on they are fields, in the order that a record has them. */
enum pf_sql_part {
    PF_SQL_START,
    PF_SQL_END,     /* NULL if it never ended */
    PF_SQL_PROCESS, /* this and the next two are keys, for the producer's lookups */
    PF_SQL_THREAD,  /* or stream */
    PF_SQL_DEVICE,
    PF_SQL_CONTEXT,  /* within a process, it is of one device */
    PF_SQL_ASYNC_ID, /* of a span that ends on another thread */
    PF_SQL_IS_INSTANT,
    PF_SQL_NAME,
    PF_SQL_NAME_ID, /* serves where the name is NULL */
    PF_SQL_CAT,

    PF_SQL_ARGS,
    PF_SQL_ARG_NAME = PF_SQL_ARGS,
    PF_SQL_ARG_DEVICE,
    PF_SQL_ARG_STREAM,
    PF_SQL_ARG_CORRELATION,
    PF_SQL_ARG_GRID, /* this and the next are three columns each */
    PF_SQL_ARG_BLOCK,
    PF_SQL_ARG_REGISTERS,
    PF_SQL_ARG_SHARED_MEMORY,
    PF_SQL_ARG_BYTES,
    PF_SQL_ARG_PEER,
    PF_SQL_ARG_TAG,
    PF_SQL_ARG_ROOT,

    PF_SQL_DIALECT_FIELDS,
    PF_SQL_OWN_DEVICE = PF_SQL_DIALECT_FIELDS,
    PF_SQL_CLASS,
    PF_SQL_BYTES,
    PF_SQL_COLLECTIVE,
    PF_SQL_QUEUES,
    PF_SQL_CORRELATION,
    PF_SQL_REGION,
    PF_SQL_SHAPES,
    PF_SQL_WAITER,
    PF_SQL_AWAITED_STREAM,
    PF_SQL_AWAITED_EVENT,
    PF_SQL_PARTS,
};

#define PF_SQL_BIT(part) (UINT64_C(1) << (part))

struct pf_event_table {
    const char *name; /* it is `t` in the SQL here */
    const char *join, *where, *group_by;
    const char *cat;      /* where the row gives none */
    const char *metadata; /* the rows are metadata of this name, and their names its arg */
    const char *name_of;  /* a query from ?1, a name's id, to its text */
    bool doubts_device;   /* that of earlier rows in the same context holds instead */
    const char *parts[PF_SQL_PARTS]; /* an expression for each */
};

struct pf_producer {
    /* Queries. An @ in any other SQL stands for one of the suffixes. */
    const char *suffixes; /* of each set of tables; no row if the database is another's */
    const char *origin;   /* what to add to each time */
    const char *ranks;    /* each rank in order, and the keys of its processes, joined by commas */
    /* These get the keys of the process, thread and device as ?1 to ?3. With no answer, the key
     * itself holds. */
    const char *pid_of, *tid_of, *device_of;

    const struct pf_event_table *tables; /* metadata last, and then an empty one */
};

extern const struct pf_producer pf_nsight, pf_rocpd;
