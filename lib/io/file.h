/* Files that leave nothing behind: scratch space, and output that appears whole or not at all. */
#pragma once

#include <sys/stat.h>

#include "base/core.h"

/* `type` is S_IFREG or the like. False for "-". */
bool pf_is_file_of_type(const char *path, mode_t type);
/* Whether there is a file of this path, with another ending in place of its last `cut` bytes. */
bool pf_has_sibling(const char *path, size_t cut, const char *ending);

/* Writes all of `bytes`. On failure returns false, with errno set. */
bool pf_write_all(int fd, struct pf_slice bytes);

/* Call after each write, with the totals before and after it. A wider pipe saves switches between
 * processes, but once a user's pipes hold 64 MiB, Linux shrinks all new ones to two pages. So only
 * one that has carried a few megabytes is widened. */
void pf_widen_pipe_if_due(int fd, uint64_t written_before, uint64_t written);

/* An unlinked file in `folder`, made at the first write. Set `folder`; the rest starts zeroed. */
struct pf_scratch {
    const char *folder;
    bool is_open;
    int fd;
    uint64_t size;
};

/* Returns the offset at which the bytes were put. One thread may append while others read. */
uint64_t pf_scratch_append(struct pf_scratch *scratch, struct pf_slice bytes);
void pf_scratch_read(const struct pf_scratch *scratch, uint64_t offset, void *to, size_t size);
/* Drops the content. The scratch may be used again. */
void pf_scratch_close(struct pf_scratch *scratch);

/* Names the program's output, before any input is read. `path` must last. */
void pf_declare_output(const char *path);
/* A misuse if `path`, or standard input for "-", is that output under any name. */
void pf_protect_input(const char *path);

/* A file to write through `fd`, which takes its name only when it is committed. It gets the
 * permissions that the shell's > would give it. */
struct pf_pending_file {
    int fd;
    char *path;      /* NULL for a device or pipe, which is written directly */
    char *temporary; /* the name it has meanwhile, if it needs one */
    struct pf_pending_file *next;
};

struct pf_pending_file *pf_pending_open(const char *path);
/* Also releases `file`. */
void pf_pending_commit(struct pf_pending_file *file);
/* Removes every file that is still pending. Safe in a signal handler. */
void pf_pending_abandon_all(void);
