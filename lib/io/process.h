/* Child processes, and programs that are fed through a pipe. */
#pragma once

#include <sys/types.h>

#include "base/core.h"

/* As fork(), but a failure ends this process. `name` is the program that the child is to run. */
pid_t pf_fork(const char *name);

/* A status from waitpid(), as a shell's $? shows it. */
int pf_exit_code(int status);

/* It sees its input end only after pf_piped_finish(). If this process fails or is killed first, the
 * program is killed too, so that it cannot print a total of half its input. */
struct pf_piped_program {
    pid_t keeper;
    int input, consent;
    uint64_t written; /* bytes */
};

/* `argv[0]` is sought in the PATH. From here on this process ignores SIGPIPE. */
struct pf_piped_program pf_piped_start(char *const *argv, int output);

/* False if the program has stopped reading. */
bool pf_piped_write(struct pf_piped_program *program, struct pf_slice bytes);

/* Ends its input, and waits. Returns its status as a shell gives it. */
int pf_piped_finish(const struct pf_piped_program *program);
