#include "tools/run/witness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A batch system signals its processes one after the other. */
enum { PATIENCE_NS = 20 * 1000 * 1000 };

[[noreturn]] static void answer_questions(int line)
{
    /* `killall tallymark` is meant for the launcher. */
    prctl(PR_SET_NAME, "signal-witness");
    for (int signal; recv(line, &signal, sizeof signal, 0) == sizeof signal;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, signal);
        bool saw = sigtimedwait(&wanted, nullptr, &(struct timespec){.tv_nsec = PATIENCE_NS}) > 0;
        send(line, &saw, sizeof saw, MSG_NOSIGNAL);
    }
    _exit(0);
}

struct tmk_witness tmk_witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct tmk_witness){-1, -1};
    struct timeval limit = {.tv_sec = 1};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        answer_questions(ends[1]);
    }
    close(ends[1]);
    return (struct tmk_witness){pid, ends[0]};
}

bool tmk_witness_saw(struct tmk_witness witness, int signal)
{
    bool saw = false;
    while (recv(witness.line, &saw, sizeof saw, MSG_DONTWAIT) > 0)
        continue; /* answers that came too late */
    return send(witness.line, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
           recv(witness.line, &saw, sizeof saw, 0) > 0 && saw;
}

void tmk_witness_dismiss(struct tmk_witness witness)
{
    if (witness.line >= 0)
        close(witness.line);
    if (witness.pid > 0) {
        kill(witness.pid, SIGKILL);
        waitpid(witness.pid, nullptr, 0);
    }
}
