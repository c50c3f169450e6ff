/* A program that reads from a pipe, and sees its input end only if the writer says so. If the
 * writer fails or is killed, the program is killed too, and cannot sum up half of its input. */
#pragma once

#include <sys/types.h>

#include "base/core.h"

struct pf_child {
    pid_t keeper;
    int input, consent;
    uint64_t fed; /* bytes */
};

/* `argv[0]` is sought in the PATH. From here on this process ignores SIGPIPE. */
struct pf_child pf_child_start(char *const *argv, int output);

/* False if the program has stopped reading. */
bool pf_child_feed(struct pf_child *child, struct pf_slice bytes);

/* Ends its input, and waits. Returns its status as a shell gives it. */
int pf_child_finish(const struct pf_child *child);
