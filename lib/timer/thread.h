/* Each thread has timers of its own, so that threads never wait for each other to time a call. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "timer/pf/timer.h"

#pragma GCC visibility push(hidden)

struct pf_timer_tally {
    int64_t count, min, max, sum; /* nanoseconds */
};

struct pf_timer {
    struct pf_timer_tally tally;
    struct pf_timer_start {
        int64_t time;
        uint64_t range; /* as pf_timer_mirror()'s open_range gave it */
    } * starts;         /* the calls that are running, the latest last */
    size_t depth, room;
    size_t size;
    char name[];
};

struct pf_timer_call {
    const struct pf_timer *timer;
    int64_t start, duration;
};

enum { PF_TIMER_BATCH = 1024 };

/* The timers of one thread. When that ends, the next new thread takes them over, tallies and all.
 */
struct pf_timer_thread {
    /* Its thread holds this to change the table, a tally or the calls, and others to read them. */
    atomic_bool is_locked;
    struct pf_timer **table; /* open addressing, at most half full */
    size_t slots, timer_count;

    struct pf_timer_call *calls; /* a batch that waits for the trace */
    size_t call_count;

    unsigned number;
    bool is_taken;
    struct pf_timer_thread *next;
};

/* Half the cost of a mutex, for a lock that is contended only during a report. */
static inline void pf_timer_thread_lock(struct pf_timer_thread *thread)
{
    while (atomic_exchange_explicit(&thread->is_locked, true, memory_order_acquire))
        usleep(1);
}

static inline void pf_timer_thread_unlock(struct pf_timer_thread *thread)
{
    atomic_store_explicit(&thread->is_locked, false, memory_order_release);
}

/* A record for the calling thread, which it keeps until `*owner` is cleared as it ends. */
struct pf_timer_thread *pf_timer_thread_claim(struct pf_timer_thread **owner);

/* Locks every thread, which then waits in its next pf_timer_stop(). Returns the first. */
struct pf_timer_thread *pf_timer_threads_lock(void);
void pf_timer_threads_unlock(void);

/* The time of day since which the tallies have counted. Read it while all threads are locked. */
extern int64_t pf_timer_period_start;

/* NULL unless calls are traced. It changes only while all threads are locked. */
extern FILE *pf_timer_trace_file;

/* Adds to the trace. The thread's lock is held. */
void pf_timer_trace_call(struct pf_timer_thread *thread, struct pf_timer_call call);

#pragma GCC visibility pop
