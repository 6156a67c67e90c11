#include "component/uncore/farewell.h"

#include "component/resident.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct tmk_farewell *planned;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void forget_in_child(void)
{
    planned = nullptr;
    unlock();
}

static void run_the_rest(int, void *)
{
    if (pthread_mutex_trylock(&mutex))
        return;
    for (; planned; planned = planned->next)
        planned->run(planned->context);
    unlock();
}

/* Unlike a destructor, this runs after the exit handlers of those who made the plan, and so after
 * their last readings. */
static void watch_for_the_end(void)
{
    tmk_stay_loaded();
    on_exit(run_the_rest, nullptr);
    pthread_atfork(lock, unlock, forget_in_child);
}

void tmk_farewell_plan(struct tmk_farewell *farewell, void (*run)(void *), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_the_end);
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
