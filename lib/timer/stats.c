/* The tallies of all threads: collected, merged and printed. */
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "timer/clock.h"
#include "timer/layout.h"
#include "timer/thread.h"

static _Thread_local int64_t snapshot_start; /* the period of a snapshot not yet printed */

static void copy_tally(struct pf_timer_stats *stats, const struct pf_timer *timer)
{
    memcpy(stats->name, timer->name, timer->size);
    stats->count = timer->tally.count;
    stats->min = pf_seconds(timer->tally.min);
    stats->max = pf_seconds(timer->tally.max);
    stats->sum = pf_seconds(timer->tally.sum);
}

struct pf_timer_stats *pf_timer_snapshot(size_t *count)
{
    const struct pf_timer_thread *first = pf_timer_threads_lock();
    size_t total = 0, copied = 0;
    for (const struct pf_timer_thread *thread = first; thread; thread = thread->next)
        total += thread->timer_count;
    struct pf_timer_stats *stats = calloc(total + 1, sizeof *stats);
    for (const struct pf_timer_thread *thread = first; thread && stats; thread = thread->next)
        for (size_t i = 0; i < thread->slots; i++)
            if (thread->table[i])
                copy_tally(&stats[copied++], thread->table[i]);
    snapshot_start = pf_timer_period_start;
    pf_timer_threads_unlock();
    *count = stats ? pf_timer_merge(stats, copied) : 0;
    return stats;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct pf_timer_stats *)a)->name,
                  ((const struct pf_timer_stats *)b)->name);
}

static int by_falling_sum(const void *a, const void *b)
{
    double first = ((const struct pf_timer_stats *)a)->sum;
    double second = ((const struct pf_timer_stats *)b)->sum;
    return first == second ? by_name(a, b) : first < second ? 1 : -1;
}

static void fold(struct pf_timer_stats *into, const struct pf_timer_stats *from)
{
    into->count += from->count;
    into->sum += from->sum;
    if (from->min < into->min)
        into->min = from->min;
    if (from->max > into->max)
        into->max = from->max;
}

size_t pf_timer_merge(struct pf_timer_stats *stats, size_t count)
{
    size_t kept = 0;
    qsort(stats, count, sizeof *stats, by_name);
    for (size_t i = 0; i < count; i++) {
        if (!stats[i].count)
            continue;
        if (kept && by_name(&stats[kept - 1], &stats[i]) == 0)
            fold(&stats[kept - 1], &stats[i]);
        else
            stats[kept++] = stats[i];
    }
    return kept;
}

static void print_row(FILE *out, const struct pf_timer_stats *stats)
{
    /* A control character would break the row, or speak to the terminal. */
    char name[sizeof "\\x00" * PF_TIMER_NAME_MAX], *end = name;
    for (const unsigned char *at = (const unsigned char *)stats->name; *at; at++)
        if (*at < ' ' || *at == 0x7f)
            end += snprintf(end, sizeof "\\x00", "\\x%02x", *at);
        else
            *end++ = (char)*at;
    *end = 0;
    fprintf(out, PF_CR_ROW, name, (long long)stats->count, stats->min, stats->max,
            stats->sum / (double)stats->count, stats->sum);
}

/* Says whose calls the report has, and since when. That is known only for the first report after a
 * snapshot: a later one may be of figures that the program has merged. */
static void print_period(FILE *out)
{
    char host[HOST_NAME_MAX + 1] = "";
    if (snapshot_start && gethostname(host, sizeof host) == 0)
        fprintf(out, "\n" PF_CR_PERIOD "%s:%d since %lld.%09lld\n", host, (int)getpid(),
                (long long)snapshot_start / 1000000000, (long long)snapshot_start % 1000000000);
    snapshot_start = 0;
}

int pf_timer_print(FILE *out, struct pf_timer_stats *stats, size_t count, int ranks)
{
    /* The program's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return -1;
    locale_t own = uselocale(plain);
    qsort(stats, count, sizeof *stats, by_falling_sum);
    flockfile(out);
    print_period(out);
    if (ranks > 0)
        fprintf(out, PF_CR_MERGED_HEADING, (long long)ranks);
    else
        fputs(PF_CR_HEADING, out);
    for (size_t i = 0; i < count; i++)
        if (stats[i].count)
            print_row(out, &stats[i]);
    fputs(PF_CR_END, out);
    funlockfile(out);
    uselocale(own);
    freelocale(plain);
    return fflush(out) == 0 && !ferror(out) ? 0 : -1;
}

int pf_timer_report(FILE *out)
{
    size_t count;
    struct pf_timer_stats *stats = pf_timer_snapshot(&count);
    int result = stats ? pf_timer_print(out, stats, count, 0) : -1;
    free(stats);
    return result;
}

int pf_timer_save(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return -1;
    int result = pf_timer_report(file);
    return fclose(file) == 0 ? result : -1;
}
