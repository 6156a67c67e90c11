#include "tools/run/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, KILLED = 128 };

int tmk_exec_failure_status(int error) { return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE; }

[[noreturn]] static void become_program(int line, char **argv, const sigset_t *mask)
{
    char go;
    if (read(line, &go, 1) != 1)
        _exit(CANNOT_EXECUTE);
    sigprocmask(SIG_SETMASK, mask, nullptr);
    execvp(argv[0], argv);
    int error = errno;
    send(line, &error, sizeof error, MSG_NOSIGNAL);
    _exit(tmk_exec_failure_status(error));
}

bool tmk_child_fork(struct tmk_child *child, char **argv, void (*prepare)(void *), void *context)
{
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    *child = (struct tmk_child){.witness = tmk_witness_start(),
                                .signals = signalfd(-1, &all, SFD_CLOEXEC)};
    int ends[2];
    if (child->signals < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0 ||
        (child->pid = fork()) < 0)
        return false;
    if (child->pid == 0) {
        close(ends[0]);
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        sigaction(SIGCHLD, &on_child, nullptr);
        prepare(context);
        become_program(ends[1], argv, &mask);
    }
    close(ends[1]);
    child->line = ends[0];
    return true;
}

int tmk_child_release(struct tmk_child *child)
{
    int error = 0;
    send(child->line, "", 1, MSG_NOSIGNAL);
    if (recv(child->line, &error, sizeof error, 0) <= 0)
        error = 0;
    close(child->line);
    return error;
}

static void pass_on(struct tmk_child *child, const struct signalfd_siginfo *info)
{
    int signal = (int)info->ssi_signo;
    if (signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU || signal == SIGCONT)
        child->stop_was_asked = signal != SIGCONT;
    bool went_to_all = tmk_witness_saw(child->witness, signal);
    if (went_to_all && getpgid(child->pid) == getpgrp())
        return;
    if ((pid_t)info->ssi_pid == getpid())
        return; /* such as SIGPIPE from printing a table */
    if ((pid_t)info->ssi_pid == child->pid && getppid() > 1 && !went_to_all)
        kill(getppid(), signal); /* the program signals its parent */
    else if (info->ssi_code == SI_QUEUE)
        sigqueue(child->pid, signal, (union sigval){.sival_ptr = (void *)(uintptr_t)info->ssi_ptr});
    else if ((pid_t)info->ssi_pid != child->pid)
        kill(child->pid, signal);
}

static bool has_ended(struct tmk_child *child)
{
    while (waitpid(child->pid, &child->status, WNOHANG | WUNTRACED | WCONTINUED) > 0) {
        if (WIFEXITED(child->status) || WIFSIGNALED(child->status))
            return true;
        child->is_stopped = WIFSTOPPED(child->status);
    }
    return false;
}

void tmk_child_wait(struct tmk_child *child, int listener, void (*serve)(void *), void *context)
{
    struct pollfd waits[] = {{child->signals, POLLIN, 0}, {listener, POLLIN, 0}};
    while (!has_ended(child)) {
        if (child->is_stopped && child->stop_was_asked) {
            child->stop_was_asked = false;
            raise(SIGSTOP);
        }
        struct signalfd_siginfo info;
        if (poll(waits, 2, -1) <= 0)
            continue;
        if (waits[1].revents)
            serve(context);
        if (waits[0].revents && read(child->signals, &info, sizeof info) == sizeof info &&
            info.ssi_signo != SIGCHLD)
            pass_on(child, &info);
    }
    while (poll(&waits[1], 1, 0) > 0 && waits[1].revents == POLLIN)
        serve(context);
    tmk_witness_dismiss(child->witness);
}

int tmk_child_mirror_end(const struct tmk_child *child)
{
    if (WIFEXITED(child->status))
        return WEXITSTATUS(child->status);
    int fatal = WTERMSIG(child->status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, fatal);
    prctl(PR_SET_DUMPABLE, 0); /* the program's core file must stay */
    signal(fatal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    raise(fatal);
    return KILLED + fatal;
}
