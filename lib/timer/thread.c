#include "timer/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "timer/clock.h"

enum { FIRST_SLOTS = 64, CACHE_LINE = 128 };

FILE *pf_timer_trace_file;
int64_t pf_timer_period_start;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pf_timer_thread *threads;
static pthread_key_t ending;
static int setup_error;

struct pf_timer_thread *pf_timer_threads_lock(void)
{
    pthread_mutex_lock(&list_lock);
    for (struct pf_timer_thread *thread = threads; thread; thread = thread->next)
        pf_timer_thread_lock(thread);
    return threads;
}

void pf_timer_threads_unlock(void)
{
    for (struct pf_timer_thread *thread = threads; thread; thread = thread->next)
        pf_timer_thread_unlock(thread);
    pthread_mutex_unlock(&list_lock);
}

__attribute__((constructor(101))) static void start_period(void)
{
    int64_t now = pf_now(CLOCK_REALTIME);
    pf_timer_period_start = now > pf_timer_period_start ? now : pf_timer_period_start + 1;
}

void pf_timer_reset(void)
{
    for (struct pf_timer_thread *thread = pf_timer_threads_lock(); thread; thread = thread->next)
        for (size_t i = 0; i < thread->slots; i++)
            if (thread->table[i])
                thread->table[i]->tally = (struct pf_timer_tally){0};
    start_period();
    pf_timer_threads_unlock();
}

static void before_fork(void)
{
    pf_timer_threads_lock();
}

/* What was timed so far is the parent's to report, and the trace the parent's to write. */
static void in_child(void)
{
    pf_timer_trace_file = NULL;
    for (struct pf_timer_thread *thread = threads; thread; thread = thread->next)
        thread->call_count = 0;
    pf_timer_threads_unlock();
    pf_timer_reset();
}

static void release(void *owner)
{
    struct pf_timer_thread **mine = owner, *thread = *mine;
    *mine = NULL;
    for (size_t i = 0; i < thread->slots; i++)
        if (thread->table[i])
            thread->table[i]->depth = 0;
    pthread_mutex_lock(&list_lock);
    thread->is_taken = false;
    pthread_mutex_unlock(&list_lock);
}

__attribute__((constructor(101))) static void set_up(void)
{
    setup_error = pthread_key_create(&ending, release);
    if (!setup_error)
        setup_error = pthread_atfork(before_fork, pf_timer_threads_unlock, in_child);
}

static struct pf_timer_thread *add_thread(void)
{
    _Static_assert(sizeof(struct pf_timer_thread) <= CACHE_LINE, "it has a line to itself");
    struct pf_timer_thread *thread = aligned_alloc(CACHE_LINE, CACHE_LINE);
    struct pf_timer **table = calloc(FIRST_SLOTS, sizeof *table);
    if (!thread || !table) {
        free(thread);
        free(table);
        return NULL;
    }
    *thread = (struct pf_timer_thread){.table = table,
                                       .slots = FIRST_SLOTS,
                                       .number = threads ? threads->number + 1 : 0,
                                       .next = threads};
    return threads = thread;
}

struct pf_timer_thread *pf_timer_thread_claim(struct pf_timer_thread **owner)
{
    if (setup_error) {
        errno = setup_error;
        return NULL;
    }
    pthread_mutex_lock(&list_lock);
    struct pf_timer_thread *thread = threads;
    while (thread && thread->is_taken)
        thread = thread->next;
    if (thread || (thread = add_thread())) {
        thread->is_taken = true;
        pthread_setspecific(ending, owner);
    }
    pthread_mutex_unlock(&list_lock);
    return *owner = thread;
}
