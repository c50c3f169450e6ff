/* The one pool of threads. Work is handed to it as jobs in queues: a job runs on any thread, and is
 * then finished on the thread that submitted it, in the order of submission. So whatever has state
 * or an order goes in `finish`, needs no lock, and gives the same result on any number of threads.
 */
#pragma once

#include "base/core.h"

enum { PF_DEFAULT_THREAD_LIMIT = 8, PF_THREAD_LIMIT = 256 };

/* How many threads may work at once, the caller's included. It is 1 until this is called, and 0
 * means the processors that the process may use, up to the default limit. */
void pf_set_threads(size_t count);
size_t pf_threads(void);

/* That of the calling thread, below PF_THREAD_LIMIT: for an array of what each thread needs for
 * itself. */
size_t pf_thread_number(void);

/* The most that a queue holds at a time. */
size_t pf_jobs_in_flight(void);

/* False if a job would only run on the thread that submits it, as no other is free. */
bool pf_workers_can_help(void);

/* Make this the first member of a struct that holds the job's input and result. */
struct pf_job {
    void (*run)(struct pf_job *self);
    void (*finish)(struct pf_job *self); /* may free the job */

    /* True during `run` if all earlier jobs are finished and this is the submitter's thread. The
     * job may then write its result directly. Set only in a queue of long jobs. */
    bool is_in_turn;

    /* private */
    enum { PF_JOB_WAITING, PF_JOB_RUNNING, PF_JOB_DONE } state;
    struct pf_queue *queue;
    struct pf_job *next_in_queue, *next_waiting;
};

/* Zeroed is empty. Only one thread uses a queue. */
struct pf_queue {
    bool has_long_jobs; /* such as whole files; only these may use queues of their own */
    size_t job_limit;   /* of long jobs in flight, if memory allows fewer than usual; else 0 */
    /* private */
    struct pf_job *first, *last;
    size_t count;
};

/* Finishes earlier jobs, and helps to run them, so that only a few are ever in flight. */
void pf_queue_submit(struct pf_queue *queue, struct pf_job *job);

/* Finishes every job. */
void pf_queue_drain(struct pf_queue *queue);
