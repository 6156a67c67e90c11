/* A mutex whose holder takes no signal and cannot be cancelled. So a handler that calls a marker,
 * fork or exit never waits for its own thread. */
#ifndef TMK_LOCK_H
#define TMK_LOCK_H

#include <pthread.h>
#include <signal.h>

struct tmk_lock {
    pthread_mutex_t mutex;
    sigset_t holder_signals;
    int holder_cancel_state;
};

#define TMK_LOCK_INITIALIZER {.mutex = PTHREAD_MUTEX_INITIALIZER}

/* Faults stay unblocked: the kernel kills a thread that blocks one, bypassing its handler. */
void tmk_block_signals(sigset_t *before);

void tmk_lock(struct tmk_lock *lock);
void tmk_unlock(struct tmk_lock *lock);

#endif
