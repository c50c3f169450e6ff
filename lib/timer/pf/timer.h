/* Named timers. Compile and link with `pkg-config --cflags --libs pf-timer`.
 *
 *     pf_timer_start("solve");
 *     solve();
 *     pf_timer_stop("solve");
 *     pf_timer_report(stdout);
 *
 * Any thread may call any function here. A timer runs on the thread that started it, and a report
 * adds up all threads. A function that returns int gives 0, or -1 with errno set. */
#ifndef PF_TIMER_H
#define PF_TIMER_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef PF_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes in a name, suffix included. A longer one is ENAMETOOLONG, and an empty one EINVAL. */
#define PF_TIMER_NAME_MAX 255

/* A running timer may be started again, as in recursion: a stop ends the latest start. A stop
 * without a start is ENOENT. The name is copied. */
int pf_timer_start(const char *name);
int pf_timer_stop(const char *name);

/* Seconds since the latest start of a running timer, or -1 with errno set. */
double pf_timer_elapsed(const char *name);

/* The same, with a positive suffix added to the name: ("pass", 1) is pass01. */
int pf_timer_start_nth(const char *name, int suffix);
int pf_timer_stop_nth(const char *name, int suffix);
double pf_timer_elapsed_nth(const char *name, int suffix);

/* Times the rest of the enclosing block, however it is left. `name` must last that long. */
#define PF_TIMER_SCOPE(name)                                                                 \
    __attribute__((cleanup(pf_timer_leave), unused)) const char *PF_TIMER_OWN(__COUNTER__) = \
        pf_timer_enter(name)

/* Forgets the finished calls of all threads. Running timers go on. */
void pf_timer_reset(void);

/* Prints the timers by falling sum, in the layout of pyLOM's cr_info, which pf-parse reads. A line
 * before it names this process and the time of the last reset, so no call is counted twice. */
int pf_timer_report(FILE *out);
/* The same into a file, which it replaces. */
int pf_timer_save(const char *path);

/* From now on also writes every call to a Trace Event file, which it replaces. The file is complete
 * at exit, or at the next pf_timer_trace(), which tells if a write failed. NULL only ends it. */
int pf_timer_trace(const char *path);

/* The finished calls of one name. It holds no pointer, so it can travel between ranks as bytes. */
struct pf_timer_stats {
    char name[PF_TIMER_NAME_MAX + 1];
    int64_t count;
    double min, max, sum; /* seconds; the mean is sum / count */
};

/* All timers with a finished call, in the order of their names. Release with free(). NULL for want
 * of memory. */
struct pf_timer_stats *pf_timer_snapshot(size_t *count);

/* Folds entries of one name into one, in place, and drops those with no calls. Returns how many are
 * left, in the order of their names. */
size_t pf_timer_merge(struct pf_timer_stats *stats, size_t count);

/* Sorts `stats` by falling sum and prints them as a report: one that was merged over `ranks` ranks,
 * or with 0 that of one process. The first print after a thread's snapshot has that snapshot's
 * line. */
int pf_timer_print(FILE *out, struct pf_timer_stats *stats, size_t count, int ranks);

/* Repeats every start and stop as a range of another profiler. Call it before the first start. */
void pf_timer_mirror(uint64_t (*open_range)(const char *name), void (*close_range)(uint64_t range));

#ifdef PF_NVTX
/* NVTX is all in its header, so one build of the library serves programs with and without it. */
__attribute__((constructor(101))) static void pf_timer_mirror_in_nvtx(void)
{
    pf_timer_mirror(nvtxRangeStartA, nvtxRangeEnd);
}
#endif

/* The parts of PF_TIMER_SCOPE. */
#define PF_TIMER_JOIN(a, b) a##b
#define PF_TIMER_OWN(number) PF_TIMER_JOIN(pf_timer_scope_, number)

static inline const char *pf_timer_enter(const char *name)
{
    return pf_timer_start(name) == 0 ? name : "";
}

static inline void pf_timer_leave(const char *const *name)
{
    pf_timer_stop(*name);
}

#ifdef __cplusplus
}
#endif

#endif
