#include "component/uncore/farewell.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct tmk_farewell *planned;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void forget_in_child(void)
{
    planned = NULL;
    unlock();
}

static void watch_forks(void) { pthread_atfork(lock, unlock, forget_in_child); }

void tmk_farewell_plan(struct tmk_farewell *farewell, void (*run)(void *), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock();
    *farewell = (struct tmk_farewell){run, context, planned};
    planned = farewell;
    unlock();
}

void tmk_farewell_run(struct tmk_farewell *farewell)
{
    lock();
    struct tmk_farewell **link = &planned;
    while (*link && *link != farewell)
        link = &(*link)->next;
    if (*link) {
        *link = farewell->next;
        farewell->run(farewell->context);
    }
    unlock();
}

/* The priority puts this after the exit handlers and destructors that take last readings. */
__attribute__((destructor(101))) static void run_the_rest(void)
{
    if (pthread_mutex_trylock(&mutex))
        return;
    for (; planned; planned = planned->next)
        planned->run(planned->context);
    unlock();
}
