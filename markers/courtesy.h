/* Brackets tallymark's slow work on one of the program's threads, so that the program finds its
 * errno and floating-point state as it left them, and is neither trapped nor cancelled in ours. */
#ifndef TMK_COURTESY_H
#define TMK_COURTESY_H

#include <errno.h>
#include <fenv.h>
#include <pthread.h>

struct tmk_courtesy {
    int error, cancel_state;
    fenv_t floating_point;
};

static inline void tmk_step_in(struct tmk_courtesy *saved)
{
    saved->error = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
    feholdexcept(&saved->floating_point);
    fesetround(FE_TONEAREST);
}

static inline void tmk_step_out(const struct tmk_courtesy *saved)
{
    fesetenv(&saved->floating_point);
    pthread_setcancelstate(saved->cancel_state, nullptr);
    errno = saved->error;
}

#endif
