/* The files of an OTF2 archive, and libotf2's handle on them. The anchor X.otf2 stands for the
 * archive, X.def has the global definitions, and X/N.def and X/N.evt belong to location N. */
#pragma once

#include <otf2/otf2.h>

#include "base/buffer.h"

/* A handle shares no state with any other, so each thread may have one. NULL on failure. */
OTF2_Reader *pf_otf2_open_handle(const char *anchor);

/* What libotf2 first objected to on this thread, since the last call. It prints nothing itself. */
const char *pf_otf2_take_error(void);

/* Each returns the path, which replaces the content of `path`. `extension` is "def" or "evt". */
const char *pf_otf2_global_path(struct pf_buffer *path, const char *anchor);
const char *pf_otf2_local_path(struct pf_buffer *path, const char *anchor,
                               OTF2_LocationRef location, const char *extension);

struct pf_otf2_extent {
    const char *problem; /* as in "FILE is missing"; NULL if the file is whole */
    uint64_t events;     /* the most that may be read, of a file of events */
};

/* libotf2 does not notice where a file is cut, and takes whatever its buffer held for more records.
 * So look at the file first, and ask it for no more than is there. */
struct pf_otf2_extent pf_otf2_measure(OTF2_Reader *handle, const char *path);

/* Whether an anchor claims more properties than it has bytes. libotf2 would go through them all,
 * be they billions. */
bool pf_otf2_overstates_properties(const char *anchor);
