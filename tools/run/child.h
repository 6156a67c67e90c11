/* The measured program as a child that behaves as if it had been started directly: it gets the
 * launcher's signals, and the launcher stops, and ends, as it does. */
#ifndef TMK_RUN_CHILD_H
#define TMK_RUN_CHILD_H

#include "tools/run/witness.h"

struct tmk_child {
    pid_t pid;
    int line, signals;
    int status; /* as from waitpid */
    bool stop_was_asked, is_stopped;
    struct tmk_witness witness;
};

/* Forks. The child calls `prepare`, and waits. False, with errno, on failure. */
bool tmk_child_fork(struct tmk_child *child, char **argv, void (*prepare)(void *), void *context);

/* Lets it execute the program. Returns 0, or the errno of that. */
int tmk_child_release(struct tmk_child *child);

/* Waits for its end, and calls `serve` whenever `listener` is readable. */
void tmk_child_wait(struct tmk_child *child, int listener, void (*serve)(void *), void *context);

/* Returns its exit status, or dies of its signal. */
int tmk_child_mirror_end(const struct tmk_child *child);

/* The status that a shell gives when exec fails with this errno. */
int tmk_exec_failure_status(int error);

#endif
