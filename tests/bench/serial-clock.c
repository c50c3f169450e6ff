/* Linked into a tool, this tells how much of its CPU time only the main thread could have spent:
 * all of that thread's time outside jobs, and its writes to standard output within them. At exit it
 * adds a line to the file `serial`: the tool, those seconds, and the seconds of all threads. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "io/workers.h"

/* The linker's --wrap sends the library's calls to these. */
void submit(struct pf_queue *queue, struct pf_job *job) __asm__("__wrap_pf_queue_submit");
void real_submit(struct pf_queue *queue, struct pf_job *job) __asm__("__real_pf_queue_submit");
ssize_t clocked_write(int fd, const void *bytes, size_t size) __asm__("__wrap_write");
ssize_t real_write(int fd, const void *bytes, size_t size) __asm__("__real_write");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct pending {
        struct pf_job *job;
        void (*run)(struct pf_job *self);
    } * items;
    size_t count, capacity;
} pending;

static _Thread_local double in_jobs;
static _Thread_local int depth;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void clocked_run(struct pf_job *job)
{
    pthread_mutex_lock(&lock);
    struct pending *found = pending.items;
    while (found->job != job)
        found++;
    job->run = found->run;
    *found = pending.items[--pending.count];
    pthread_mutex_unlock(&lock);

    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    depth++;
    job->run(job);
    if (--depth == 0)
        in_jobs += seconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

void submit(struct pf_queue *queue, struct pf_job *job)
{
    pthread_mutex_lock(&lock);
    PF_PUSH(pending) = (struct pending){job, job->run};
    pthread_mutex_unlock(&lock);
    job->run = clocked_run;
    real_submit(queue, job);
}

ssize_t clocked_write(int fd, const void *bytes, size_t size)
{
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    ssize_t written = real_write(fd, bytes, size);
    if (fd == STDOUT_FILENO && depth)
        in_jobs -= seconds(CLOCK_THREAD_CPUTIME_ID) - start;
    return written;
}

__attribute__((destructor)) static void report(void)
{
    FILE *log = fopen("serial", "a");
    if (!log)
        return;
    fprintf(log, "%s %f %f\n", program_invocation_short_name,
            seconds(CLOCK_THREAD_CPUTIME_ID) - in_jobs, seconds(CLOCK_PROCESS_CPUTIME_ID));
    fclose(log);
}
