/* Stretches of time, and sorted lists of them. */
#pragma once

#include "base/memory.h"

/* Half-open. */
struct pf_window {
    int64_t start, end;
};

/* In order, and apart from each other. */
typedef PF_LIST(struct pf_window) pf_windows;

/* Takes windows in the order of their starts, and joins those that touch. */
static inline void pf_windows_add(pf_windows *windows, struct pf_window window)
{
    if (windows->count && window.start <= PF_LAST(*windows).end)
        PF_LAST(*windows).end = PF_MAX(PF_LAST(*windows).end, window.end);
    else
        PF_PUSH(*windows) = window;
}

/* Leaves the time that was in none of them. */
static inline void pf_windows_invert(pf_windows *windows)
{
    int64_t start = INT64_MIN;
    size_t count = windows->count;
    windows->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct pf_window window = windows->items[i];
        if (start < window.start)
            PF_PUSH(*windows) = (struct pf_window){start, window.start};
        start = window.end;
    }
    if (start < INT64_MAX)
        PF_PUSH(*windows) = (struct pf_window){start, INT64_MAX};
}

/* The bin that holds `time`, where bins are `length` long and one starts at 0. */
static inline struct pf_window pf_bin_at(int64_t time, int64_t length)
{
    pf_int start = (pf_int)time - time % length - (time % length < 0 ? length : 0);
    return (struct pf_window){(int64_t)PF_MAX(start, INT64_MIN),
                              (int64_t)PF_MIN(start + length, INT64_MAX)};
}

/* The place of the first window that ends after `time`, or else their count. */
static inline size_t pf_window_after(const pf_windows *windows, int64_t time)
{
    size_t low = 0, high = windows->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (windows->items[middle].end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
