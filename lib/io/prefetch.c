#include "io/prefetch.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "base/memory.h"

enum { SLOTS = 8, SLOT_SIZE = 256 * 1024 };

/* The one after the last is empty. */
struct slot {
    size_t size;
    char bytes[SLOT_SIZE];
};

struct pf_prefetch {
    pf_read_function *read;
    void *context;
    pthread_t thread;
    sem_t empty, full;
    _Atomic bool is_stopped;
    size_t turn, taken; /* the reader's slot, and how much of it has been read */
    bool holds_slot;
    struct slot slots[SLOTS];
};

static void *fill_slots(void *context)
{
    struct pf_prefetch *prefetch = context;
    for (size_t turn = 0;; turn++) {
        struct slot *slot = &prefetch->slots[turn % SLOTS];
        TEMP_FAILURE_RETRY(sem_wait(&prefetch->empty));
        size_t size = 0;
        for (size_t got = !prefetch->is_stopped; got && size < SLOT_SIZE; size += got)
            got = prefetch->read(prefetch->context, slot->bytes + size, SLOT_SIZE - size);
        slot->size = size;
        sem_post(&prefetch->full);
        if (!size)
            return NULL;
    }
}

struct pf_prefetch *pf_prefetch_start(pf_read_function *read, void *context)
{
    struct pf_prefetch *prefetch = PF_NEW(struct pf_prefetch);
    prefetch->read = read;
    prefetch->context = context;
    sem_init(&prefetch->empty, false, SLOTS);
    sem_init(&prefetch->full, false, 0);
    if (pthread_create(&prefetch->thread, NULL, fill_slots, prefetch) == 0)
        return prefetch;
    free(prefetch);
    return NULL;
}

size_t pf_prefetch_read(struct pf_prefetch *prefetch, char *to, size_t size)
{
    const struct slot *slot = &prefetch->slots[prefetch->turn % SLOTS];
    if (!prefetch->holds_slot)
        TEMP_FAILURE_RETRY(sem_wait(&prefetch->full));
    size = PF_MIN(size, slot->size - prefetch->taken);
    memcpy(to, slot->bytes + prefetch->taken, size);
    prefetch->taken += size;
    prefetch->holds_slot = prefetch->taken < slot->size || !slot->size;
    if (!prefetch->holds_slot) {
        prefetch->turn++;
        prefetch->taken = 0;
        sem_post(&prefetch->empty);
    }
    return size;
}

void pf_prefetch_stop(struct pf_prefetch *prefetch)
{
    prefetch->is_stopped = true;
    sem_post(&prefetch->empty);
    pthread_join(prefetch->thread, NULL);
    free(prefetch);
}
