/* Clips a device's work by when it was launched, not by when it ran: a device may be a step behind.
 */
#pragma once

#include "calls/trim.h"
#include "table/backlog.h"

/* One file of a linked stream, and its windows. */
struct pf_launch_clip {
    struct pf_backlog *held;
    const pf_windows *windows;
    /* The first takes the host's records. The second cuts at no window, and takes what a device
     * keeps. */
    struct pf_consumer *trimmer, *device_trimmer;
    /* Whether calls of this name made the windows. */
    bool (*is_wanted)(const void *context, struct pf_slice name);
    const void *context;
    int64_t *unlaunched; /* counts the work that ran in a window, but has no launch */
};

/* Empties the backlog into the trimmers. False, having done nothing, if the clock should decide:
 * no work has a launch, or the windows are those of device work. */
bool pf_clip_by_launch(const struct pf_launch_clip *clip);
