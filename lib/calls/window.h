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
