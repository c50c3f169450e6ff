/* Writes one step of an imaginary hydrodynamics run in the layout of SWIFT's MPI task dumps. Each
 * task goes to the thread that is free first, and some phases wait for the ones before them. The
 * numbers of the types are those of the label files in examples/swift. */
#include <inttypes.h>

#include "base/hash.h"
#include "cli/tool.h"

#define HZ INT64_C(2600000000)
enum { TICKS_PER_US = 2600, PAIR = 3, SIDS = 13 };

static const struct phase {
    int type, subtype;
    size_t tasks; /* for each cell */
    int64_t microseconds;
    bool waits;
} phases[] = {
    {4, 0, 1, 260, true},   /* drift_part */
    {9, 3, 1, 40, false},   /* send/xv */
    {1, 0, 1, 520, false},  /* sort */
    {10, 3, 1, 70, true},   /* recv/xv */
    {2, 1, 1, 2300, false}, /* self/density */
    {3, 1, 6, 420, false},  /* pair/density */
    {5, 0, 1, 900, true},   /* ghost */
    {9, 4, 1, 40, false},   /* send/rho */
    {10, 4, 1, 70, true},   /* recv/rho */
    {2, 2, 1, 3100, false}, /* self/force */
    {3, 2, 6, 560, false},  /* pair/force */
    {7, 0, 1, 280, true},   /* kick2 */
    {8, 0, 1, 330, false},  /* timestep */
    {6, 0, 1, 240, false},  /* kick1 */
};

struct task {
    const struct phase *phase;
    size_t thread;
    int64_t tic, toc;
};

static size_t ranks = 2, threads = 8, cells = 20;
static PF_LIST(struct task) tasks;

static int64_t random_below(int64_t bound)
{
    static uint64_t seed;
    seed++;
    return (int64_t)(pf_hash_mix(pf_hash_mix(seed, 1), seed) % (uint64_t)bound);
}

static int64_t latest(const int64_t *clocks)
{
    int64_t time = clocks[0];
    for (size_t i = 1; i < threads; i++)
        time = PF_MAX(time, clocks[i]);
    return time;
}

static void run_phase(const struct phase *phase, size_t rank, int64_t *clocks)
{
    int64_t ready = phase->waits ? latest(clocks) : 0;
    int64_t usual = phase->microseconds * TICKS_PER_US * (int64_t)(8 - rank % 3) / 8;
    for (size_t i = 0; i < phase->tasks * cells; i++) {
        size_t thread = 0;
        for (size_t other = 1; other < threads; other++)
            thread = clocks[other] < clocks[thread] ? other : thread;
        int64_t tic = PF_MAX(clocks[thread], ready) + 300 + random_below(4 * TICKS_PER_US);
        clocks[thread] = tic + usual / 2 + random_below(usual);
        PF_PUSH(tasks) = (struct task){phase, thread, tic, clocks[thread]};
    }
}

static void write_task(struct pf_sink *sink, size_t rank, const struct task *task)
{
    bool is_pair = task->phase->type == PAIR;
    int64_t sid = is_pair ? random_below(SIDS) : -1, gas = 380 + random_below(260);
    pf_append_format(&sink->buffer,
                     " %03zu %zu %d %d %d %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
                     " 0 0 %" PRId64 " %" PRId64 "\n",
                     rank, task->thread, task->phase->type, task->phase->subtype, !is_pair,
                     task->tic, task->toc, gas, is_pair ? 1020 - gas : 0, is_pair ? sid : 0, sid);
    pf_sink_wrote(sink);
}

static void write_rank(struct pf_sink *sink, size_t rank)
{
    int64_t start = 500 * HZ + random_below(300 * HZ),
            *clocks = pf_allocate(threads, sizeof *clocks);
    for (size_t i = 0; i < threads; i++)
        clocks[i] = start + 1500 * TICKS_PER_US;
    tasks.count = 0;
    for (size_t i = 0; i < PF_COUNT(phases); i++)
        run_phase(&phases[i], rank, clocks);
    pf_append_format(&sink->buffer,
                     " %03zu 0 0 0 0 %" PRId64 " %" PRId64 " %zu 0 0 0 0 %" PRId64 "\n", rank,
                     start, latest(clocks) + 900 * TICKS_PER_US, 510 * cells, HZ);
    /* SWIFT lists tasks as it made them, which is not the order in which they ran. */
    while (tasks.count) {
        struct task *task = &tasks.items[random_below((int64_t)tasks.count)];
        write_task(sink, rank, task);
        *task = tasks.items[--tasks.count];
    }
    free(clocks);
}

static void generate(struct pf_run *run)
{
    struct pf_sink *sink = pf_sink_open(run->output_path, false);
    for (size_t rank = 0; rank < ranks; rank++)
        write_rank(sink, rank);
    pf_sink_close(sink);
    free(tasks.items);
}

static const struct pf_option options[] = {
    {0, "ranks", "N", pf_set_count, &ranks, "ranks (2)"},
    {0, "threads", "N", pf_set_count, &threads, "threads of each rank (8)"},
    {0, "cells", "N", pf_set_count, &cells, "cells of each rank (20)"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct pf_tool tool = {
        .name = "make-swift",
        .summary = "generate a SWIFT task dump",
        .operands = "",
        .about = "There are 24 tasks for each cell.",
        .example = "make-swift --ranks 4 >thread_info_MPI-step1.dat",
        .options = options,
        .output = PF_DOCUMENT,
        .read = generate,
    };
    return pf_main(&tool, argc, argv);
}
