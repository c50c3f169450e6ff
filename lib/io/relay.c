#include "io/relay.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct race {
    const struct pf_relay *relay;
    pthread_mutex_t fetching, delivering;
    pthread_cond_t turn_has_passed;
    uint64_t fetched, delivered;
    bool has_more;
    _Atomic size_t runners;
};

size_t pf_relay_width(void)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) /* more processors than the set holds */
        return PF_RELAY_WORKERS;
    /* One more than there are processors, as one worker is usually waiting for its turn. */
    int count = CPU_COUNT(&cpus);
    return (size_t)PF_MIN(count + (count > 1), PF_RELAY_WORKERS);
}

static bool fetch(struct race *race, void *worker, uint64_t *turn)
{
    pthread_mutex_lock(&race->fetching);
    bool has_piece = race->has_more;
    if (has_piece)
        race->has_more = race->relay->fetch(worker);
    *turn = race->fetched++;
    pthread_mutex_unlock(&race->fetching);
    return has_piece;
}

static void finish(struct race *race, void *worker, uint64_t turn)
{
    race->relay->prepare(worker);
    pthread_mutex_lock(&race->delivering);
    while (race->delivered != turn)
        pthread_cond_wait(&race->turn_has_passed, &race->delivering);
    race->relay->deliver(worker);
    race->delivered++;
    pthread_mutex_unlock(&race->delivering);
    pthread_cond_broadcast(&race->turn_has_passed);
}

static void run_with(struct race *race, void *worker)
{
    for (uint64_t turn; fetch(race, worker, &turn);)
        finish(race, worker, turn);
}

static void *run_thread(void *context)
{
    struct race *race = context;
    run_with(race, (char *)race->relay->workers +
                       (atomic_fetch_add(&race->runners, 1) + 1) * race->relay->worker_size);
    return NULL;
}

void pf_relay_run(const struct pf_relay *relay)
{
    struct race race = {.relay = relay,
                        .fetching = PTHREAD_MUTEX_INITIALIZER,
                        .delivering = PTHREAD_MUTEX_INITIALIZER,
                        .turn_has_passed = PTHREAD_COND_INITIALIZER,
                        .has_more = relay->fetch(relay->workers),
                        .fetched = 1};
    pthread_t threads[PF_RELAY_WORKERS];
    size_t started = 0, wanted = race.has_more ? relay->worker_count - 1 : 0;
    /* Where a site limits threads, fewer do the work. */
    while (started < wanted && pthread_create(&threads[started], NULL, run_thread, &race) == 0)
        started++;
    finish(&race, relay->workers, 0);
    run_with(&race, relay->workers);
    while (started)
        pthread_join(threads[--started], NULL);
}
