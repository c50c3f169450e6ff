/* A keeper process stands between the two, and holds the pipe open until it gets the writer's
 * consent. A signal at the writer's death would come too late: its files are closed first. */
#include "io/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file.h"

enum { READ_END, WRITE_END };
enum { SIGNALLED = 128 };

static pid_t checked_fork(void)
{
    pid_t pid = fork();
    if (pid < 0)
        pf_fail("cannot start a process: %s", strerror(errno));
    return pid;
}

static int status_of(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            pf_fail("cannot wait for a process: %s", strerror(errno));
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static _Noreturn void become(char *const *argv, int input, int output)
{
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
        execvp(argv[0], argv);
    pf_fail("cannot run %s: %s", argv[0], strerror(errno));
}

static _Noreturn void keep(char *const *argv, const int data[2], int consent, int output)
{
    pid_t program = checked_fork();
    char byte;
    if (!program)
        become(argv, data[READ_END], output);
    close(data[READ_END]);
    if (read(consent, &byte, 1) != 1)
        kill(program, SIGKILL);
    close(data[WRITE_END]);
    _exit(status_of(program));
}

struct pf_child pf_child_start(char *const *argv, int output)
{
    int data[2], consent[2];
    if (pipe2(data, O_CLOEXEC) != 0 || pipe2(consent, O_CLOEXEC) != 0)
        pf_fail("cannot make a pipe: %s", strerror(errno));
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status */
    pid_t keeper = checked_fork();
    if (!keeper) {
        close(consent[WRITE_END]);
        keep(argv, data, consent[READ_END], output);
    }
    close(data[READ_END]);
    close(consent[READ_END]);
    signal(SIGPIPE, SIG_IGN);
    return (struct pf_child){keeper, data[WRITE_END], consent[WRITE_END], 0};
}

bool pf_child_feed(struct pf_child *child, struct pf_slice bytes)
{
    bool is_written = pf_write_all(child->input, bytes);
    if (!is_written && errno != EPIPE)
        pf_fail("cannot write to a pipe: %s", strerror(errno));
    pf_widen_pipe_if_due(child->input, child->fed, child->fed + bytes.size);
    child->fed += bytes.size;
    return is_written;
}

int pf_child_finish(const struct pf_child *child)
{
    close(child->input);
    (void)pf_write_all(child->consent, pf_slice_of("y"));
    close(child->consent);
    return status_of(child->keeper);
}
