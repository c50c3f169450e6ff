/* No rank leaves a barrier before the last has entered it. Where one seems to, the clocks disagree,
 * and each rank's gets a constant shift, in two steps:
 *
 *  1. Ranks leave such a collective at about one moment. So the median difference of their leaves
 *     is that of their clocks. A forest joins these differences across communicators.
 *  2. Whichever rank still leaves too early is moved on by just that much.
 *
 * Leaves are less exact than the clocks that a tracer has synchronised itself, so a small
 * disagreement takes only the second step. */
#include "base/units.h"
#include "causes/mpi/run.h"

enum { SAMPLES = 15, SMALL_DISAGREEMENT = 100 * 1000, MOST_PASSES = 8 };

struct clock {
    size_t parent;
    int64_t shift; /* beyond its parent's */
    int64_t rank;
    /* How much earlier than the first member it has left the current communicator's collectives. */
    int64_t samples[SAMPLES];
    size_t sample_count;
};

struct aligning {
    struct pf_mpi_run *run;
    struct clock *clocks;
    PF_LIST(size_t) sampled;
    size_t first_member;
};

static int64_t within_limit(pf_int shift)
{
    return (int64_t)PF_MAX(PF_MIN(shift, PF_TIME_LIMIT / 8), -PF_TIME_LIMIT / 8);
}

static struct clock *clock_of(const struct aligning *aligning, const struct pf_mpi_part *part)
{
    return &aligning->clocks[aligning->run->threads.items[part->thread].process];
}

/* Makes the clock a child of its root, and returns that. A root has no shift of its own. */
static size_t root_of(struct clock *clocks, size_t clock)
{
    while (clocks[clocks[clock].parent].parent != clocks[clock].parent) {
        const struct clock *parent = &clocks[clocks[clock].parent];
        clocks[clock].shift = within_limit(clocks[clock].shift + parent->shift);
        clocks[clock].parent = parent->parent;
    }
    return clocks[clock].parent;
}

static int by_value(const void *a, const void *b)
{
    return PF_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void join_sampled(struct aligning *aligning)
{
    struct clock *clocks = aligning->clocks;
    for (; aligning->sampled.count; aligning->sampled.count--) {
        struct clock *member = &clocks[PF_LAST(aligning->sampled)];
        qsort(member->samples, member->sample_count, sizeof *member->samples, by_value);
        int64_t median = member->samples[member->sample_count / 2];
        size_t root = root_of(clocks, PF_LAST(aligning->sampled)),
               first_root = root_of(clocks, aligning->first_member);
        member->sample_count = 0;
        if (root == first_root)
            continue;
        clocks[root].shift =
            within_limit((pf_int)clocks[aligning->first_member].shift + median - member->shift);
        clocks[root].parent = first_root;
    }
}

static void sample(struct aligning *aligning)
{
    const struct pf_mpi_part *parts = aligning->run->collective.items;
    size_t first = (size_t)(clock_of(aligning, parts) - aligning->clocks);
    if (!pf_mpi_waits_for_all(parts) ||
        (aligning->sampled.count && first != aligning->first_member))
        return;
    aligning->first_member = first;
    for (size_t i = 1; i < aligning->run->collective.count; i++) {
        struct clock *clock = clock_of(aligning, &parts[i]);
        if (!pf_mpi_waits_for_all(&parts[i]) || clock->sample_count == SAMPLES)
            continue;
        if (!clock->sample_count)
            PF_PUSH(aligning->sampled) = (size_t)(clock - aligning->clocks);
        clock->samples[clock->sample_count++] = parts->call.end - parts[i].call.end;
    }
}

static void align_leaves(struct aligning *aligning)
{
    struct pf_mpi_run *run = aligning->run;
    pf_table_rewind(run->parts, PF_TABLE_READ_AGAIN);
    for (bool is_new; pf_mpi_next_collective(run, &is_new);) {
        if (is_new)
            join_sampled(aligning);
        if (pf_mpi_parts_agree(run))
            sample(aligning);
    }
    join_sampled(aligning);
    for (size_t i = 0; i < run->processes; i++)
        root_of(aligning->clocks, i);
}

/* Returns the most by which a rank leaves too early. With `mends`, each such is moved on. */
static int64_t check_leaves(struct aligning *aligning, bool mends)
{
    struct pf_mpi_run *run = aligning->run;
    pf_int worst = 0;
    pf_table_rewind(run->parts, PF_TABLE_READ_AGAIN);
    for (bool is_new; pf_mpi_next_collective(run, &is_new);) {
        const struct pf_mpi_part *parts = run->collective.items,
                                 *end = parts + run->collective.count;
        int64_t last_start = INT64_MIN;
        if (!pf_mpi_parts_agree(run))
            continue;
        for (const struct pf_mpi_part *part = parts; part < end; part++)
            last_start = PF_MAX(last_start, part->call.start + clock_of(aligning, part)->shift);
        for (const struct pf_mpi_part *part = parts; part < end; part++) {
            struct clock *clock = clock_of(aligning, part);
            pf_int early = (pf_int)last_start - part->call.end - clock->shift;
            if (early <= 0 || !pf_mpi_waits_for_all(part))
                continue;
            worst = PF_MAX(worst, early);
            clock->shift = within_limit(clock->shift + (mends ? early : 0));
        }
    }
    return within_limit(worst);
}

/* Clocks that drift apart have no constant shifts, and then all stay as they were. Returns by how
 * much some rank still leaves too early. */
static int64_t mend_leaves(struct aligning *aligning)
{
    size_t size = aligning->run->processes * sizeof *aligning->clocks, passes = 0;
    struct clock *before = memcpy(pf_allocate(1, size), aligning->clocks, size);
    while (passes < MOST_PASSES && check_leaves(aligning, true))
        passes++;
    if (passes == MOST_PASSES)
        memcpy(aligning->clocks, before, size);
    free(before);
    return passes == MOST_PASSES ? check_leaves(aligning, false) : 0;
}

/* No time moves back. */
static void apply(const struct aligning *aligning)
{
    struct pf_mpi_run *run = aligning->run;
    const struct clock *clocks = aligning->clocks, *least = clocks, *most = clocks;
    for (const struct clock *clock = clocks; clock < clocks + run->processes; clock++) {
        least = clock->shift < least->shift ? clock : least;
        most = clock->shift > most->shift ? clock : most;
    }
    if (least == most)
        return;
    for (size_t i = 0; i < run->threads.count; i++) {
        struct pf_mpi_thread *thread = &run->threads.items[i];
        thread->shift = clocks[thread->process].shift - least->shift;
        pf_shifts_set(&run->linkage->findings.shifts, thread->rank, thread->shift);
    }
    struct pf_buffer time = {0};
    pf_append_duration(&time, most->shift - least->shift);
    pf_note("aligned the ranks' clocks at their collectives: times moved on by up to %s, which is "
            "how far rank %lld was behind rank %lld",
            pf_buffer_string(&time), (long long)most->rank, (long long)least->rank);
    free(time.bytes);
}

void pf_mpi_align_clocks(struct pf_mpi_run *run)
{
    struct aligning aligning = {run, .clocks = pf_allocate(run->processes, sizeof(struct clock))};
    for (size_t i = 0; i < run->threads.count; i++) {
        const struct pf_mpi_thread *thread = &run->threads.items[i];
        aligning.clocks[thread->process] = (struct clock){thread->process, .rank = thread->rank};
    }
    int64_t disagreement = check_leaves(&aligning, false);
    if (disagreement > SMALL_DISAGREEMENT)
        align_leaves(&aligning);
    if (disagreement)
        disagreement = mend_leaves(&aligning);
    apply(&aligning);
    if (disagreement) {
        struct pf_buffer time = {0};
        pf_append_duration(&time, disagreement);
        pf_note("the ranks' clocks drift apart, so a wait may be off by %s or more",
                pf_buffer_string(&time));
        free(time.bytes);
    }
    free(aligning.clocks);
    free(aligning.sampled.items);
}
