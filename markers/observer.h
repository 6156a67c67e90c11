/* Hooks for the features that follow the markers, such as checkpoints and sampling. To add one,
 * define tmk_NAME_observer and list NAME in `observers` in a local.mk. Every hook is optional. */
#ifndef TMK_OBSERVER_H
#define TMK_OBSERVER_H

#include "markers/host.h"
#include "markers/path.h"

#include <pthread.h>

struct tmk_observer {
    void (*started)(void);   /* once, before any thread is measured; perhaps in a constructor */
    void (*activated)(void); /* once: the process will have a table; never in a signal handler */
    void (*joined_job)(int rank, int job_size); /* before `activated`, unless that has happened */
    void (*thread_started)(int number);         /* on that thread */
    void (*thread_ending)(void);                /* likewise; not for threads alive at exit */
    /* After the threads are recorded and before the rank is closed. */
    void (*snapshot)(struct tmk_profile *profile, enum tmk_moment moment);
    void (*rank_exiting)(int status); /* a rank exits before its job has a table */
    void (*finished)(bool saved);
    void (*forked)(void); /* in the child, which measures nothing */
};

extern const struct tmk_observer *const tmk_observers[];

#define TMK_NOTIFY(hook, arguments)                                                                \
    for (const struct tmk_observer *const *each_ = tmk_observers; *each_; each_++)                 \
        if ((*each_)->hook)                                                                        \
    (*each_)->hook arguments

/* From `thread_started`, at the root: has `moved` called whenever this thread's innermost region
 * changes. It runs inside the markers, so it keeps errno and takes no lock. A thread has one
 * watcher. */
typedef void tmk_moved_fn(void *state, const struct tmk_path *to);
void tmk_watch_this_thread(tmk_moved_fn *moved, void *state);

/* The path's row, added with its ancestors if need be; -1 when memory runs out. */
int tmk_row_of_path(struct tmk_profile *profile, const struct tmk_path *path);

/* Starts a thread of tallymark's own: not measured, and with every signal blocked. */
int tmk_unmeasured_thread_create(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
