/* Usage: timer-user REPORT TRACE CALLS
 * Times CALLS calls of "inner" within "outer" on each of two threads, and saves both files. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timer/pf/timer.h"

static long calls;

static void *work(void *unused)
{
    PF_TIMER_SCOPE("outer \"\\");
    for (long i = 0; i < calls; i++) {
        PF_TIMER_SCOPE("inner");
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t other;
    if (argc != 4 || pf_timer_trace(argv[2]) != 0)
        return 1;
    calls = strtol(argv[3], NULL, 10);
    if (pthread_create(&other, NULL, work, NULL) != 0)
        return 1;
    work(NULL);
    pthread_join(other, NULL);

    /* A child's exit must not write its parent's calls again. */
    if (fork() == 0)
        return 0;
    wait(NULL);
    return pf_timer_save(argv[1]) != 0;
}
