/* The system's clocks, in nanoseconds. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t pf_now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static inline double pf_seconds(int64_t ns)
{
    return (double)ns / 1e9;
}
