/* Usage: timer-cost clock|timer|suffix THREADS PAIRS
 * Each thread reads the clock twice, or starts and stops a timer, PAIRS times over. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "timer/clock.h"
#include "timer/pf/timer.h"

enum { NAMES = 8, MOST_THREADS = 64 };

static const char *const names[NAMES] = {"io",
                                         "solve",
                                         "POD.run",
                                         "math.qr",
                                         "math.tsqr_svd",
                                         "exchange halos",
                                         "DMD.modes",
                                         "assemble_stiffness_matrix"};
static long pairs;

static void *read_clocks(void *unused)
{
    for (long i = 0; i < 2 * pairs; i++)
        pf_now(CLOCK_MONOTONIC);
    return unused;
}

static void *time_names(void *unused)
{
    for (long i = 0; i < pairs; i++)
        if (pf_timer_start(names[i % NAMES]) || pf_timer_stop(names[i % NAMES]))
            abort();
    return unused;
}

static void *time_suffixes(void *unused)
{
    for (long i = 0; i < pairs; i++) {
        int suffix = (int)(i % NAMES) + 1;
        if (pf_timer_start_nth("pass", suffix) || pf_timer_stop_nth("pass", suffix))
            abort();
    }
    return unused;
}

int main(int argc, char **argv)
{
    long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    pairs = strtol(argv[3], NULL, 10);
    void *(*work)(void *) = strcmp(argv[1], "clock") == 0   ? read_clocks
                            : strcmp(argv[1], "timer") == 0 ? time_names
                                                            : time_suffixes;
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
