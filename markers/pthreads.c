/* Measures every thread from its start, so that the whole-run row and process-wide regions hold
 * the work of threads that never call a marker. */
#include "markers/interpose.h"
#include "markers/lock.h"
#include "markers/observer.h"
#include "markers/process.h"
#include "markers/threads.h"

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

/* Set while we go through the program's pthread_create, which may lead back here. */
[[gnu::tls_model("initial-exec")]] static thread_local bool passing_through;

/* A sanitizer must be the first to run on a new thread, so we wrap it instead of its wrapping us.
 */
static atomic_bool under_sanitizer;

static int create_as_program_would(pthread_t *thread, const pthread_attr_t *attributes,
                                   void *(*run)(void *), void *argument)
{
    /* Called through a variable: glibc promises compilers that it never calls back. */
    create_fn *volatile create = pthread_create;
    passing_through = true;
    int error = create(thread, attributes, run, argument);
    passing_through = false;
    return error;
}

static int create_measured(create_fn *create, pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *argument)
{
    int saved_errno = errno;
    struct errand *errand =
        !passing_through && tmk_is_measuring() ? malloc(sizeof *errand) : nullptr;
    errno = saved_errno;
    if (!errand)
        return (passing_through ? real_create() : create)(thread, attributes, run, argument);
    *errand = (struct errand){run, argument};
    int error = create(thread, attributes, run_measured, errand);
    if (error)
        free(errand);
    return error;
}

int tmk_create_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument)
{
    if (!under_sanitizer || passing_through)
        return create_measured(real_create(), thread, attributes, run, argument);
    tmk_threads.some_unmeasured = true;
    return real_create()(thread, attributes, run, argument);
}

static int create_around_sanitizer(pthread_t *thread, const pthread_attr_t *attributes,
                                   void *(*run)(void *), void *argument)
{
    return create_measured(create_as_program_would, thread, attributes, run, argument);
}

int tmk_unmeasured_thread_create(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t before;
    tmk_block_signals(&before);
    int error = create_as_program_would(thread, nullptr, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error;
}

void tmk_redirect_thread_creation(void)
{
    struct tmk_redirection creation = {"pthread_create", (void (*)(void))tmk_create_thread};
    if (tmk_is_bypassed("pthread_create", "__interceptor_pthread_create")) {
        under_sanitizer = true;
        creation.replacement = (void (*)(void))create_around_sanitizer;
        tmk_redirect(&creation, 1);
    } else if (tmk_is_bypassed("pthread_create", "pthread_self") && real_create()) {
        tmk_take_over(&creation, 1);
    }
}
