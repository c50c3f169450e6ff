/* When a process dies, its pipes close before any signal could reach the program that reads them.
 * So a keeper process holds the pipe open too, and closes it only on a byte of consent. */
#include "io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "io/file.h"

enum { READ_END, WRITE_END };
enum { SIGNALLED = 128 };

pid_t pf_fork(const char *name)
{
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    pid_t pid = fork();
    if (pid < 0)
        pf_fail("cannot run %s: %s", name, strerror(errno));
    return pid;
}

int pf_exit_code(int status)
{
    return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static int wait_for(pid_t pid)
{
    int status;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            pf_fail("cannot wait for a process: %s", strerror(errno));
    return pf_exit_code(status);
}

static _Noreturn void keep(char *const *argv, const int data[2], int consent, int output)
{
    pid_t program = pf_fork(argv[0]);
    char byte;
    if (!program) {
        if (dup2(data[READ_END], STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
            execvp(argv[0], argv);
        pf_fail("cannot run %s: %s", argv[0], strerror(errno));
    }
    close(data[READ_END]);
    if (read(consent, &byte, 1) != 1)
        kill(program, SIGKILL);
    close(data[WRITE_END]);
    _exit(wait_for(program));
}

struct pf_piped_program pf_piped_start(char *const *argv, int output)
{
    int data[2], consent[2];
    if (pipe2(data, O_CLOEXEC) != 0 || pipe2(consent, O_CLOEXEC) != 0)
        pf_fail("cannot make a pipe: %s", strerror(errno));
    pid_t keeper = pf_fork(argv[0]);
    if (!keeper) {
        close(consent[WRITE_END]);
        keep(argv, data, consent[READ_END], output);
    }
    close(data[READ_END]);
    close(consent[READ_END]);
    signal(SIGPIPE, SIG_IGN);
    return (struct pf_piped_program){keeper, data[WRITE_END], consent[WRITE_END], 0};
}

bool pf_piped_write(struct pf_piped_program *program, struct pf_slice bytes)
{
    bool is_written = pf_write_all(program->input, bytes);
    if (!is_written && errno != EPIPE)
        pf_fail("cannot write to a pipe: %s", strerror(errno));
    pf_widen_pipe_if_due(program->input, program->written, program->written + bytes.size);
    program->written += bytes.size;
    return is_written;
}

int pf_piped_finish(const struct pf_piped_program *program)
{
    close(program->input);
    (void)pf_write_all(program->consent, pf_slice_of("y"));
    close(program->consent);
    return wait_for(program->keeper);
}
