/* Measures every thread from its start, so that the whole-run row and process-wide regions hold
 * the work of threads that never call a marker. */
#include "markers/interpose.h"
#include "markers/lock.h"
#include "markers/observer.h"
#include "markers/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

typedef int create_fn(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

/* The shared library is linked to export this as pthread_create. */
TMK_EXPORT create_fn tmk_create_thread;

struct errand {
    void *(*run)(void *);
    void *argument;
};

static create_fn *real_create(void)
{
    static create_fn *_Atomic real;
    if (!real) {
        void *next = dlsym(RTLD_NEXT, "pthread_create");
        /* With nothing after us in the search order, the C library came before. */
        real = (create_fn *)(next ? next : dlsym(RTLD_DEFAULT, "pthread_create"));
    }
    return real;
}

static void *run_measured(void *data)
{
    struct errand errand = *(struct errand *)data;
    free(data);
    tmk_adopt_this_thread();
    return errand.run(errand.argument);
}

int tmk_create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument)
{
    int saved_errno = errno;
    create_fn *create = real_create();
    struct errand *errand = tmk_is_measuring() ? malloc(sizeof *errand) : NULL;
    errno = saved_errno;
    if (!errand)
        return create(thread, attributes, run, argument);
    *errand = (struct errand){run, argument};
    int error = create(thread, attributes, run_measured, errand);
    if (error)
        free(errand);
    return error;
}

int tmk_unmeasured_thread_create(pthread_t *thread, void *(*run)(void *), void *argument)
{
    create_fn *create = real_create();
    if (!create)
        return ENOSYS;
    sigset_t before;
    tmk_block_signals(&before);
    int error = create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void tmk_redirect_thread_creation(void)
{
    static const struct tmk_redirection creation = {"pthread_create",
                                                    (void (*)(void))tmk_create_thread};
    if (tmk_is_bypassed("pthread_create", "pthread_self") && real_create())
        tmk_take_over(&creation, 1);
}
