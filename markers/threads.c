#include "markers/threads.h"

#include "markers/courtesy.h"
#include "markers/loans.h"
#include "markers/process.h"
#include "markers/regions.h"
#include "markers/rows.h"
#include "markers/sums.h"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

thread_local struct tmk_thread *tmk_self;
struct tmk_threads tmk_threads = {.lock = TMK_LOCK_INITIALIZER};

static pthread_key_t ending_key;

/* Under the lock, which also keeps thread numbers in order. */
static void enlist(struct tmk_thread *thread)
{
    static int thread_count;
    thread->number = thread_count++;
    thread->previous = tmk_threads.last;
    *(thread->previous ? &thread->previous->next : &tmk_threads.first) = thread;
    tmk_threads.last = thread;
    tmk_lend_new_thread(thread);
    if (tmk_threads.yielded)
        tmk_reader_pause(thread->reader, true);
}

void tmk_yield_counters(bool yield)
{
    if (tmk_threads.yielded == yield)
        return;
    tmk_threads.yielded = yield;
    for (const struct tmk_thread *thread = tmk_threads.first; thread; thread = thread->next)
        tmk_reader_pause(thread->reader, yield);
}

static void delist(struct tmk_thread *thread)
{
    *(thread->previous ? &thread->previous->next : &tmk_threads.first) = thread->next;
    *(thread->next ? &thread->next->previous : &tmk_threads.last) = thread->previous;
}

static void discard(struct tmk_thread *thread)
{
    tmk_reader_close(thread->reader);
    tmk_tree_free(thread);
}

/* Waits for the second round of destructors, so that markers in the program's own still count. */
static void end_thread(void *data)
{
    struct tmk_thread *thread = data;
    if (tmk_process.forked || (++thread->farewells < 2 && !pthread_setspecific(ending_key, thread)))
        return;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    tmk_set_busy(thread, true);
    TMK_NOTIFY(thread_ending, ());

    tmk_lock(&tmk_threads.lock);
    tmk_end_process_regions_of(thread);
    if (!tmk_threads.ended)
        tmk_threads.ended = tmk_profile_for_rows();
    if (!tmk_threads.ended || !tmk_record_thread(tmk_threads.ended, thread, true)) {
        tmk_threads.some_unmeasured = true;
        tmk_count_mishap(TMK_MISHAP_LIMIT);
    }
    delist(thread);
    tmk_self = nullptr;
    tmk_forget_loans(thread);
    tmk_forget_debits(thread);
    discard(thread);
    tmk_unlock(&tmk_threads.lock);
    tmk_step_out(&saved);
}

bool tmk_start_threads(void)
{
    /* Threads that were here before a late dlopen are measured only from their first marker. The
     * folder has a link for each thread, and two more. */
    struct stat tasks;
    tmk_threads.some_unmeasured = !stat("/proc/self/task", &tasks) && tasks.st_nlink > 3;
    return !pthread_key_create(&ending_key, end_thread);
}

static struct tmk_thread *open_thread(void)
{
    struct tmk_thread *thread = tmk_tree_new(tmk_plan_width(tmk_process.plan));
    if (!thread)
        return nullptr;
    thread->busy = true;
    thread->cpu = sched_getcpu();
    thread->plain = tmk_clock_is_cycles && !thread->width;
    tmk_self = thread;
    thread->reader =
        tmk_reader_open(tmk_process.plan, (struct tmk_target){.kind = TMK_TARGET_SELF});
    if (thread->reader && !pthread_setspecific(ending_key, thread)) {
        tmk_choose_crossings(thread);
        return thread;
    }
    tmk_self = nullptr;
    discard(thread);
    return nullptr;
}

struct tmk_thread *tmk_adopt_this_thread(void)
{
    if (tmk_self || !tmk_start_process())
        return tmk_self;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    struct tmk_thread *thread = open_thread();
    if (thread)
        tmk_stamp(thread, thread->root, tmk_move_to(thread, thread->root), TMK_OPENING);

    tmk_lock(&tmk_threads.lock);
    if (thread)
        enlist(thread);
    else
        tmk_threads.some_unmeasured = true;
    if (thread && !thread->number)
        tmk_threads.pair_ticks = tmk_measure_pair(thread);
    tmk_unlock(&tmk_threads.lock);

    if (thread) {
        TMK_NOTIFY(thread_started, (thread->number));
        tmk_set_busy(thread, false);
    }
    tmk_step_out(&saved);
    return thread;
}

/* The child has one thread, so it needs no lock. If another was changing the list at the fork, the
 * descriptors stay open until exec. */
void tmk_abandon_threads(void)
{
    tmk_self = nullptr;
    if (pthread_mutex_trylock(&tmk_threads.lock.mutex))
        return;
    for (struct tmk_thread *thread = tmk_threads.first; thread; thread = thread->next)
        tmk_reader_abandon(thread->reader);
    pthread_mutex_unlock(&tmk_threads.lock.mutex);
}

void tmk_watch_this_thread(tmk_moved_fn *moved, void *state)
{
    tmk_self->watcher = state;
    tmk_self->moved = moved;
    tmk_self->plain = false;
    tmk_choose_crossings(tmk_self);
}
