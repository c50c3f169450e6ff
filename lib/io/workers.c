#include "io/workers.h"

#include <pthread.h>
#include <sched.h>

enum { JOBS_PER_THREAD = 2, STACK_SIZE = 1 << 20 };

static size_t thread_limit = 1;
static _Thread_local size_t thread_number;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_job, has_news; /* for idle workers, and for submitters that wait */
    struct pf_job *waiting;           /* oldest first */
    size_t workers, idle_workers, numbered;
    _Atomic size_t waiting_long_jobs, busy_with_long_jobs; /* the second counts threads */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .has_job = PTHREAD_COND_INITIALIZER,
          .has_news = PTHREAD_COND_INITIALIZER};

void pf_set_threads(size_t count)
{
    cpu_set_t cpus;
    pthread_mutex_lock(&pool.lock);
    if (count)
        thread_limit = count;
    else if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        thread_limit = (size_t)PF_MIN(CPU_COUNT(&cpus), PF_DEFAULT_THREAD_LIMIT);
    else /* more processors than the set holds */
        thread_limit = PF_DEFAULT_THREAD_LIMIT;
    pthread_mutex_unlock(&pool.lock);
}

size_t pf_threads(void)
{
    return thread_limit;
}

size_t pf_thread_number(void)
{
    return thread_number;
}

size_t pf_jobs_in_flight(void)
{
    return JOBS_PER_THREAD * thread_limit + 1;
}

bool pf_workers_can_help(void)
{
    return PF_MAX(pool.busy_with_long_jobs, 1) < thread_limit && !pool.waiting_long_jobs;
}

/* The rest are called with the lock held. */

static void call_unlocked(void (*step)(struct pf_job *job), struct pf_job *job)
{
    bool is_long = job->queue->has_long_jobs;
    pool.busy_with_long_jobs += is_long;
    pthread_mutex_unlock(&pool.lock);
    step(job);
    pthread_mutex_lock(&pool.lock);
    pool.busy_with_long_jobs -= is_long;
}

static void run_unlocked(struct pf_job *job)
{
    job->state = PF_JOB_RUNNING;
    call_unlocked(job->run, job);
    job->state = PF_JOB_DONE;
    pthread_cond_broadcast(&pool.has_news);
}

static void run_waiting(struct pf_job **link)
{
    struct pf_job *job = *link;
    *link = job->next_waiting;
    pool.waiting_long_jobs -= job->queue->has_long_jobs;
    run_unlocked(job);
}

static void *work(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    thread_number = ++pool.numbered;
    for (;;) {
        while (pool.waiting && thread_number < thread_limit)
            run_waiting(&pool.waiting);
        pool.idle_workers++;
        pthread_cond_wait(&pool.has_job, &pool.lock);
        pool.idle_workers--;
    }
    return unused;
}

/* It may fail where a site limits threads. Then fewer do the work. */
static void start_worker(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pool.workers += pthread_create(&thread, &attributes, work, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

static void offer(struct pf_job *job)
{
    struct pf_job **link = &pool.waiting;
    while (*link)
        link = &(*link)->next_waiting;
    *link = job;
    pool.waiting_long_jobs += job->queue->has_long_jobs;
    if (pool.idle_workers)
        pthread_cond_signal(&pool.has_job);
    /* A small input makes one job at a time, and so never pays for a thread. */
    else if (job->queue->count > 1 && pool.workers + 1 < thread_limit)
        start_worker();
    pthread_cond_broadcast(&pool.has_news);
}

/* A job of the caller's own queue, else a short one of another's: a long one could keep the caller
 * from its own results for minutes. */
static struct pf_job **job_to_help_with(const struct pf_queue *queue)
{
    struct pf_job **found = NULL;
    for (struct pf_job **link = &pool.waiting; *link; link = &(*link)->next_waiting) {
        if ((*link)->queue == queue)
            return link;
        if (!found && !(*link)->queue->has_long_jobs)
            found = link;
    }
    return found;
}

static void finish_first(struct pf_queue *queue)
{
    struct pf_job *job = queue->first;
    if (job->is_in_turn)
        run_unlocked(job);
    while (job->state != PF_JOB_DONE) {
        struct pf_job **link = job_to_help_with(queue);
        if (!link) {
            pthread_cond_wait(&pool.has_news, &pool.lock);
            continue;
        }
        (*link)->is_in_turn = *link == job && queue->has_long_jobs;
        run_waiting(link);
    }
    queue->first = job->next_in_queue;
    queue->count--;
    call_unlocked(job->finish, job);
}

/* Each long job has queues of its own, and together they may hold no more than one would. */
static size_t job_limit(const struct pf_queue *queue)
{
    if (queue->has_long_jobs)
        return queue->job_limit ? queue->job_limit : pf_jobs_in_flight();
    return JOBS_PER_THREAD * thread_limit / PF_MAX(pool.busy_with_long_jobs, 1) + 1;
}

static bool first_is_due(const struct pf_queue *queue)
{
    /* While long jobs wait, no worker is free, and a short job is best run on data that is warm. */
    bool is_alone = queue->has_long_jobs ? thread_limit == 1 : !pf_workers_can_help();
    return queue->first &&
           (queue->first->state == PF_JOB_DONE || is_alone || queue->count >= job_limit(queue));
}

void pf_queue_submit(struct pf_queue *queue, struct pf_job *job)
{
    *job = (struct pf_job){.run = job->run,
                           .finish = job->finish,
                           .is_in_turn = queue->has_long_jobs && !queue->first,
                           .queue = queue};
    *(queue->first ? &queue->last->next_in_queue : &queue->first) = job;
    queue->last = job;
    queue->count++;
    pthread_mutex_lock(&pool.lock);
    if (!job->is_in_turn)
        offer(job);
    while (first_is_due(queue))
        finish_first(queue);
    pthread_mutex_unlock(&pool.lock);
}

void pf_queue_drain(struct pf_queue *queue)
{
    if (!queue->first)
        return;
    pthread_mutex_lock(&pool.lock);
    while (queue->first)
        finish_first(queue);
    pthread_mutex_unlock(&pool.lock);
}
