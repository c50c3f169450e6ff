/* Starting and stopping: the part that is on the program's hot path. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "timer/clock.h"
#include "timer/thread.h"

enum { SUFFIX_DIGITS = 10, SUFFIXED_ROOM = PF_TIMER_NAME_MAX + SUFFIX_DIGITS };

struct name {
    const char *bytes;
    size_t size;
};

static _Thread_local struct pf_timer_thread *self;
static uint64_t (*mirror_open)(const char *name);
static void (*mirror_close)(uint64_t range);

void pf_timer_mirror(uint64_t (*open_range)(const char *name), void (*close_range)(uint64_t range))
{
    mirror_open = open_range;
    mirror_close = close_range;
}

static inline uint64_t hash_of(const char *name, size_t size)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = 0, word = 0;
    if (size < sizeof word) {
        for (size_t i = 0; i < size; i++)
            word = word << 8 | (unsigned char)name[i];
    } else {
        for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
            memcpy(&word, name + i, sizeof word);
            hash = __builtin_bswap64((hash ^ word) * odd);
        }
        memcpy(&word, name + size - sizeof word, sizeof word);
    }
    return __builtin_bswap64((hash ^ word ^ word >> 32) * odd);
}

/* The slot that holds the timer, or the empty one where it belongs. */
static inline struct pf_timer **slot_of(struct pf_timer **table, size_t slots, struct name name)
{
    for (uint64_t i = hash_of(name.bytes, name.size);; i++) {
        struct pf_timer **slot = &table[i & (slots - 1)];
        if (!*slot ||
            ((*slot)->size == name.size && memcmp((*slot)->name, name.bytes, name.size) == 0))
            return slot;
    }
}

static bool grow_table(struct pf_timer_thread *thread)
{
    struct pf_timer **table = calloc(2 * thread->slots, sizeof *table);
    if (!table)
        return false;
    for (size_t i = 0; i < thread->slots; i++) {
        struct pf_timer *timer = thread->table[i];
        if (timer)
            *slot_of(table, 2 * thread->slots, (struct name){timer->name, timer->size}) = timer;
    }
    free(thread->table);
    thread->table = table;
    thread->slots *= 2;
    return true;
}

static struct pf_timer *add_timer(struct pf_timer_thread *thread, struct name name)
{
    if (!name.size || name.size > PF_TIMER_NAME_MAX) {
        errno = name.size ? ENAMETOOLONG : EINVAL;
        return NULL;
    }
    struct pf_timer *timer = NULL;
    pf_timer_thread_lock(thread);
    if (2 * thread->timer_count < thread->slots || grow_table(thread))
        timer = calloc(1, sizeof *timer + name.size + 1);
    if (timer) {
        timer->size = name.size;
        memcpy(timer->name, name.bytes, name.size);
        *slot_of(thread->table, thread->slots, name) = timer;
        thread->timer_count++;
    }
    pf_timer_thread_unlock(thread);
    return timer;
}

static bool grow_starts(struct pf_timer *timer)
{
    size_t room = 2 * timer->room + 1;
    struct pf_timer_start *starts = realloc(timer->starts, room * sizeof *starts);
    if (!starts)
        return false;
    timer->starts = starts;
    timer->room = room;
    return true;
}

static int start_timer(struct name name)
{
    struct pf_timer_thread *thread = self ? self : pf_timer_thread_claim(&self);
    if (!thread)
        return -1;
    struct pf_timer *timer = *slot_of(thread->table, thread->slots, name);
    if (!timer)
        timer = add_timer(thread, name);
    if (!timer || (timer->depth == timer->room && !grow_starts(timer)))
        return -1;
    struct pf_timer_start *start = &timer->starts[timer->depth++];
    start->range = mirror_open ? mirror_open(timer->name) : 0;
    start->time = pf_now(CLOCK_MONOTONIC);
    return 0;
}

static inline struct pf_timer *find_running(struct pf_timer_thread *thread, struct name name)
{
    struct pf_timer *timer = thread ? *slot_of(thread->table, thread->slots, name) : NULL;
    if (timer && timer->depth)
        return timer;
    errno = ENOENT;
    return NULL;
}

static void count_call(struct pf_timer_tally *tally, int64_t duration)
{
    if (!tally->count++ || duration < tally->min)
        tally->min = duration;
    if (duration > tally->max)
        tally->max = duration;
    tally->sum += duration;
}

static int stop_timer(struct name name, int64_t now)
{
    struct pf_timer_thread *thread = self;
    struct pf_timer *timer = find_running(thread, name);
    if (!timer)
        return -1;
    struct pf_timer_start start = timer->starts[--timer->depth];
    if (mirror_close)
        mirror_close(start.range);
    pf_timer_thread_lock(thread);
    count_call(&timer->tally, now - start.time);
    if (pf_timer_trace_file)
        pf_timer_trace_call(thread, (struct pf_timer_call){timer, start.time, now - start.time});
    pf_timer_thread_unlock(thread);
    return 0;
}

/* Appends the suffix as "%s%02d" would; snprintf() takes longer than the timing itself. A name that
 * is too long is returned as it is, to be refused. */
static inline struct name full_name(char room[static SUFFIXED_ROOM], const char *name, int suffix)
{
    size_t size = strlen(name);
    if (suffix <= 0 || size > PF_TIMER_NAME_MAX)
        return (struct name){name, size};
    size_t full_size = size + 2;
    for (int rest = suffix / 100; rest; rest /= 10)
        full_size++;
    for (size_t i = 0; name[i]; i++)
        room[i] = name[i];
    for (size_t i = full_size; i > size; suffix /= 10)
        room[--i] = (char)('0' + suffix % 10);
    return (struct name){room, full_size};
}

int pf_timer_start_nth(const char *name, int suffix)
{
    char room[SUFFIXED_ROOM];
    return start_timer(full_name(room, name, suffix));
}

int pf_timer_stop_nth(const char *name, int suffix)
{
    int64_t now = pf_now(CLOCK_MONOTONIC);
    char room[SUFFIXED_ROOM];
    return stop_timer(full_name(room, name, suffix), now);
}

double pf_timer_elapsed_nth(const char *name, int suffix)
{
    int64_t now = pf_now(CLOCK_MONOTONIC);
    char room[SUFFIXED_ROOM];
    const struct pf_timer *timer = find_running(self, full_name(room, name, suffix));
    return timer ? pf_seconds(now - timer->starts[timer->depth - 1].time) : -1;
}

int pf_timer_start(const char *name)
{
    return pf_timer_start_nth(name, 0);
}

int pf_timer_stop(const char *name)
{
    return pf_timer_stop_nth(name, 0);
}

double pf_timer_elapsed(const char *name)
{
    return pf_timer_elapsed_nth(name, 0);
}
