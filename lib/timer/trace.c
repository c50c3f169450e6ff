/* Every call as a Trace Event, written in batches so that memory stays fixed. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "timer/clock.h"
#include "timer/thread.h"

static int64_t epoch; /* the time of day at which the monotonic clock read 0 */
static atomic_int first_error;

static void keep_error(int error)
{
    atomic_compare_exchange_strong(&first_error, &(int){0}, error);
}

static void write_name(FILE *file, const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(file, "\\u%04x", *at);
        else
            putc_unlocked(*at, file);
}

/* Leaves nothing in the file's buffer, which a forked child would write a second time. */
static void write_calls(struct pf_timer_thread *thread)
{
    FILE *file = pf_timer_trace_file;
    int pid = getpid();
    flockfile(file);
    for (size_t i = 0; i < thread->call_count; i++) {
        const struct pf_timer_call *call = &thread->calls[i];
        int64_t start = epoch + call->start;
        fputs("{\"ph\":\"X\",\"name\":\"", file);
        write_name(file, call->timer->name);
        if (fprintf(file,
                    "\",\"pid\":%d,\"tid\":%u,\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64 ".%03d},\n",
                    pid, thread->number, start / 1000, (int)(start % 1000), call->duration / 1000,
                    (int)(call->duration % 1000)) < 0)
            keep_error(errno);
    }
    if (fflush(file) != 0 || ferror(file))
        keep_error(errno);
    funlockfile(file);
    thread->call_count = 0;
}

void pf_timer_trace_call(struct pf_timer_thread *thread, struct pf_timer_call call)
{
    if (!thread->calls && !(thread->calls = calloc(PF_TIMER_BATCH, sizeof call))) {
        keep_error(ENOMEM);
        return;
    }
    thread->calls[thread->call_count++] = call;
    if (thread->call_count == PF_TIMER_BATCH)
        write_calls(thread);
}

static void end_trace(struct pf_timer_thread *threads)
{
    for (struct pf_timer_thread *thread = threads; thread; thread = thread->next)
        write_calls(thread);
    if (fclose(pf_timer_trace_file) != 0)
        keep_error(errno);
    pf_timer_trace_file = NULL;
}

/* The array stays open, as the format allows, so that a program that crashes leaves a trace. */
static void begin_trace(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs("[\n", file) < 0 || fflush(file) != 0)
        keep_error(errno);
    epoch = pf_now(CLOCK_REALTIME) - pf_now(CLOCK_MONOTONIC);
    pf_timer_trace_file = file;
}

int pf_timer_trace(const char *path)
{
    struct pf_timer_thread *threads = pf_timer_threads_lock();
    if (pf_timer_trace_file)
        end_trace(threads);
    if (path)
        begin_trace(path);
    int error = atomic_exchange(&first_error, 0);
    pf_timer_threads_unlock();
    if (error)
        errno = error;
    return error ? -1 : 0;
}

/* Nobody is left to take an error, and a trace with a hole must not pass for a whole one. */
__attribute__((destructor(101))) static void end_trace_at_exit(void)
{
    if (pf_timer_trace_file && pf_timer_trace(NULL) != 0)
        perror("pf_timer_trace: the trace lacks calls");
}
