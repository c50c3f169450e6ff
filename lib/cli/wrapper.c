#include "cli/wrapper.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "io/process.h"

enum { CANNOT_RUN = 126, NOT_FOUND = 127 };

/* The terminal's keys signal the whole process group, so the command has had those already. */
static bool is_from_keyboard(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL && (info->si_signo == SIGINT || info->si_signo == SIGQUIT);
}

int pf_run_wrapped(char *const *command)
{
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGURG};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < PF_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = pf_fork(command[0]);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on by hand */
        sigprocmask(SIG_SETMASK, &before, NULL);
        execvp(command[0], command);
        int error = errno;
        pf_note("cannot run %s: %s", command[0], strerror(error));
        _exit(error == ENOENT ? NOT_FOUND : CANNOT_RUN);
    }
    int status;
    for (siginfo_t info; waitpid(child, &status, WNOHANG) != child;)
        if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
            !is_from_keyboard(&info))
            kill(child, info.si_signo);
    return status;
}

void pf_repeat_signal(int status)
{
    if (!WIFSIGNALED(status))
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, WTERMSIG(status));
    prctl(PR_SET_DUMPABLE, 0); /* a core of this process would overwrite the command's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(WTERMSIG(status));
}
