#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "timer/pf/timer.h"

enum { THREADS = 4, CALLS = 20000 };

/* Zeroed if the name has no finished call. */
static struct pf_timer_stats stats_of(const char *name)
{
    size_t count;
    struct pf_timer_stats *all = pf_timer_snapshot(&count), found = {0};
    for (size_t i = 0; i < count; i++)
        if (strcmp(all[i].name, name) == 0)
            found = all[i];
    free(all);
    return found;
}

static void test_errors(void)
{
    CHECK(pf_timer_stop("never") == -1 && errno == ENOENT);
    CHECK(pf_timer_start("once") == 0 && pf_timer_stop("once") == 0);
    CHECK(pf_timer_stop("once") == -1 && errno == ENOENT);
    CHECK(pf_timer_elapsed("once") == -1 && errno == ENOENT);
    CHECK(stats_of("once").count == 1);
    CHECK(pf_timer_start("") == -1 && errno == EINVAL);

    char name[PF_TIMER_NAME_MAX + 2] = {0};
    memset(name, 'x', PF_TIMER_NAME_MAX + 1);
    CHECK(pf_timer_start(name) == -1 && errno == ENAMETOOLONG);
    CHECK(pf_timer_start_nth(name + 1, INT32_MAX) == -1 && errno == ENAMETOOLONG);
    CHECK(pf_timer_start(name + 1) == 0 && pf_timer_stop(name + 1) == 0);
    CHECK(stats_of(name + 1).count == 1);

    CHECK(pf_timer_save("no/such/folder") == -1 && errno == ENOENT);
    CHECK(pf_timer_save("/dev/full") == -1 && errno == ENOSPC);
    CHECK(pf_timer_trace("no/such/folder") == -1 && errno == ENOENT);
}

static void test_suffixes(void)
{
    CHECK(pf_timer_start_nth("pass", 1) == 0 && pf_timer_stop("pass01") == 0);
    CHECK(pf_timer_start("pass2147483647") == 0 && pf_timer_stop_nth("pass", INT32_MAX) == 0);
    CHECK(pf_timer_start_nth("pass", 0) == 0 && pf_timer_stop_nth("pass", -1) == 0);
    for (int i = 1; i <= 1000; i++)
        CHECK(pf_timer_start_nth("many", i) == 0);
    for (int i = 1; i <= 1000; i++)
        CHECK(pf_timer_elapsed_nth("many", i) >= 0 && pf_timer_stop_nth("many", i) == 0);
    CHECK(stats_of("pass").count == 1 && stats_of("many10").count == 1);
    CHECK(stats_of("many100").count == 1 && stats_of("many1000").count == 1);
}

static void descend(int levels)
{
    PF_TIMER_SCOPE("descend");
    usleep(2000);
    if (levels == 1)
        return;
    descend(levels - 1);
}

static void test_recursion(void)
{
    descend(3);
    struct pf_timer_stats stats = stats_of("descend");
    CHECK(stats.count == 3 && stats.min >= 0.002 && stats.max >= stats.min + 0.004);
    CHECK(stats.sum >= stats.max + 2 * stats.min + 0.002);
    CHECK(pf_timer_elapsed("descend") == -1);
}

static void test_reset(void)
{
    CHECK(pf_timer_start("running") == 0);
    usleep(2000);
    pf_timer_reset();
    size_t count;
    free(pf_timer_snapshot(&count));
    CHECK(count == 0);
    double elapsed = pf_timer_elapsed("running");
    CHECK(elapsed >= 0.002 && pf_timer_stop("running") == 0);
    CHECK(stats_of("running").min >= elapsed);
}

static void *work(void *unused)
{
    CHECK(pf_timer_stop("main's") == -1 && pf_timer_stop("left running") == -1);
    for (int i = 0; i < CALLS; i++) {
        PF_TIMER_SCOPE("shared");
        CHECK(pf_timer_start_nth("own", i % 200) == 0 && pf_timer_stop_nth("own", i % 200) == 0);
    }
    CHECK(pf_timer_start("left running") == 0);
    return unused;
}

static void test_threads(void)
{
    CHECK(pf_timer_start("main's") == 0);
    for (int round = 1; round <= 2; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
        for (int i = 0; i < THREADS; i++) {
            CHECK(stats_of("shared").count <= round * THREADS * CALLS);
            CHECK(pthread_join(threads[i], NULL) == 0);
        }
        CHECK(stats_of("shared").count == round * THREADS * CALLS);
    }
    CHECK(stats_of("own199").count == 2 * THREADS * CALLS / 200);
    CHECK(stats_of("left running").count == 0 && pf_timer_stop("main's") == 0);
}

static void test_fork(void)
{
    CHECK(stats_of("shared").count > 0);
    pid_t child = fork();
    if (child == 0)
        _exit(stats_of("shared").count != 0 || pf_timer_start("x") || pf_timer_stop("x"));
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static bool next_report_names_its_period(void)
{
    char text[512] = {0};
    FILE *out = fmemopen(text, sizeof text, "w");
    CHECK(pf_timer_print(out, &(struct pf_timer_stats){"a", 1, 2, 2, 2}, 1, 0) == 0);
    fclose(out);
    return strstr(text, "pf-timer: calls of ") != NULL;
}

static void test_only_the_first_report_of_a_snapshot_names_its_period(void)
{
    size_t count;
    free(pf_timer_snapshot(&count));
    CHECK(next_report_names_its_period());
    CHECK(!next_report_names_its_period());
}

static void test_merged_report(void)
{
    struct pf_timer_stats stats[] = {
        {"b", 2, 1, 3, 4}, {"a\nb", 1, 2, 2, 2}, {"b", 0, 0, 0, 0}, {"b", 2, 0.5, 1.5, 2}};
    char text[512] = {0};
    FILE *out = fmemopen(text, sizeof text, "w");
    CHECK(pf_timer_print(out, stats, pf_timer_merge(stats, PF_COUNT(stats)), 2) == 0);
    fclose(out);
    CHECK(strcmp(text, "\ncr_info (mpi size: 2):\n"
                       "name b                              n         4 tmin 5.000000e-01 "
                       "tmax 3.000000e+00 tavg 1.500000e+00 tsum 6.000000e+00\n"
                       "name a\\x0ab                         n         1 tmin 2.000000e+00 "
                       "tmax 2.000000e+00 tavg 2.000000e+00 tsum 2.000000e+00\n\n") == 0);
}

int main(void)
{
    test_errors();
    test_suffixes();
    test_recursion();
    test_reset();
    test_threads();
    test_fork();
    test_only_the_first_report_of_a_snapshot_names_its_period();
    test_merged_report();
    return 0;
}
