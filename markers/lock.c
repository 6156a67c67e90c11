#include "markers/lock.h"

void tmk_block_signals(sigset_t *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

void tmk_lock(struct tmk_lock *lock)
{
    sigset_t before;
    tmk_block_signals(&before);
    pthread_mutex_lock(&lock->mutex);
    lock->holder_signals = before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->holder_cancel_state);
}

void tmk_unlock(struct tmk_lock *lock)
{
    sigset_t before = lock->holder_signals;
    int cancel_state = lock->holder_cancel_state;
    pthread_mutex_unlock(&lock->mutex);
    pthread_setcancelstate(cancel_state, nullptr);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}
