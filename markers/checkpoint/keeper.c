#include "markers/checkpoint/keeper.h"

#include "component/clock.h"
#include "component/text.h"
#include "markers/host.h"
#include "markers/observer.h"
#include "report/message.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define THREAD_NAME "tallymark"
#define LONGEST_ROUND_NS UINT64_C(3000000000)
#define WARN_AFTER_NS UINT64_C(5000000000)
#define LOOK_AROUND_NS UINT64_C(50000000)

enum { STOP_PATIENCE_S = 10 };

static _Atomic bool main_has_ended;

static uint64_t thread_cpu_ns(void) { return tmk_ns_on(CLOCK_THREAD_CPUTIME_ID); }

static bool program_has_threads(void)
{
    DIR *threads = opendir("/proc/self/task");
    bool found = false;
    for (const struct dirent *entry; threads && !found && (entry = readdir(threads));) {
        char name[32];
        long id = strtol(entry->d_name, nullptr, 10);
        found = id && id != getpid() &&
                tmk_read_text(name, sizeof name, "/proc/self/task/%ld/comm", id) &&
                strcmp(name, THREAD_NAME) != 0;
    }
    if (threads)
        closedir(threads);
    return found;
}

int tmk_keeper_write(struct tmk_keeper *keeper)
{
    if (!tmk_node_take_pen(&keeper->node))
        return ETIMEDOUT;
    int error = tmk_node_write(&keeper->node, &keeper->job);
    tmk_node_drop_pen(&keeper->node);
    return error;
}

static void answer(struct tmk_keeper *keeper)
{
    uint64_t before = thread_cpu_ns();
    struct tmk_profile *snapshot = tmk_host_snapshot(TMK_MID_RUN);
    tmk_node_deposit(&keeper->node, snapshot);
    tmk_profile_free(snapshot);
    uint64_t cost = thread_cpu_ns() - before, dearest = keeper->node.state->cost_ns;
    while (cost > dearest &&
           !atomic_compare_exchange_weak(&keeper->node.state->cost_ns, &dearest, cost))
        continue;
}

/* A short job says so under its table. A long one may be killed before it has any. */
static void warn_once(struct tmk_keeper *keeper, int error)
{
    if (tmk_node_first_rank(&keeper->node) != 0 ||
        atomic_exchange(&keeper->node.state->warned, true))
        return;
    tmk_complain("tallymark",
                 "cannot write checkpoints for %s: %s. If the job is killed, its figures may "
                 "be lost.",
                 tmk_host_output_path(), strerror(error));
}

/* The first rank to wake leads. The time that it sets first keeps the others from leading
 * meanwhile, and stands if it dies. */
static void lead_round(struct tmk_keeper *keeper, uint64_t due, uint64_t age_ns)
{
    struct tmk_node_state *state = keeper->node.state;
    uint64_t next = tmk_monotonic_ns() + LONGEST_ROUND_NS +
                    tmk_schedule_next(&keeper->schedule, age_ns, state->previous_cost_ns);
    if (!atomic_compare_exchange_strong(&state->due_ns, &due, next))
        return;
    state->cost_ns = 0;
    tmk_node_ring(&keeper->node);
    answer(keeper);
    uint64_t before = thread_cpu_ns();
    tmk_node_await_answers(&keeper->node);
    int error = keeper->stopping ? 0 : tmk_keeper_write(keeper);
    if (error && age_ns >= WARN_AFTER_NS)
        warn_once(keeper, error);
    uint64_t cost = state->cost_ns + thread_cpu_ns() - before;
    uint64_t usual = tmk_schedule_usual_cost(atomic_exchange(&state->previous_cost_ns, cost), cost);
    state->due_ns = tmk_monotonic_ns() + tmk_schedule_next(&keeper->schedule, age_ns, usual);
}

static void *keep(void *argument)
{
    struct tmk_keeper *keeper = argument;
    struct tmk_node_member *node = &keeper->node;
    pthread_setname_np(pthread_self(), THREAD_NAME);
    uint64_t born = tmk_monotonic_ns();
    atomic_compare_exchange_strong(&node->state->due_ns, &(uint64_t){},
                                   born + tmk_schedule_first(&keeper->schedule));
    for (;;) {
        uint32_t bell = tmk_node_bell(node);
        if (keeper->last_errand) {
            keeper->last_errand();
            sem_post(&keeper->errand_done);
            return nullptr;
        }
        if (keeper->stopping || (main_has_ended && !program_has_threads()))
            return nullptr;
        uint64_t now = tmk_monotonic_ns(), due = node->state->due_ns;
        if (tmk_node_owes_answer(node))
            answer(keeper);
        else if (now >= due)
            lead_round(keeper, due, now - born);
        else
            tmk_node_sleep(node, bell,
                           main_has_ended && due > now + LOOK_AROUND_NS ? now + LOOK_AROUND_NS
                                                                        : due);
    }
}

void tmk_keeper_start(struct tmk_keeper *keeper)
{
    keeper->stopping = false;
    keeper->running =
        !keeper->schedule.off && !tmk_unmeasured_thread_create(&keeper->thread, keep, keeper);
    tmk_node_listen(&keeper->node, keeper->running);
}

bool tmk_keeper_stop(struct tmk_keeper *keeper)
{
    if (!keeper->running)
        return true;
    keeper->stopping = true;
    tmk_node_nudge(&keeper->node);
    struct timespec deadline = tmk_deadline_in(STOP_PATIENCE_S);
    /* When ours is the last thread, it is the one that runs the exit handlers. */
    keeper->running = !pthread_equal(keeper->thread, pthread_self()) &&
                      pthread_timedjoin_np(keeper->thread, nullptr, &deadline);
    return !keeper->running;
}

void tmk_keeper_end_with(struct tmk_keeper *keeper, void (*errand)(void))
{
    if (!keeper->running || keeper->stopping || pthread_equal(keeper->thread, pthread_self())) {
        errand();
        return;
    }
    sem_init(&keeper->errand_done, 0, 0);
    keeper->last_errand = errand;
    tmk_node_nudge(&keeper->node);
    struct timespec deadline = tmk_deadline_in(STOP_PATIENCE_S);
    while (sem_timedwait(&keeper->errand_done, &deadline) && errno == EINTR)
        continue;
}

void tmk_keeper_outlive_main(struct tmk_keeper *keeper)
{
    main_has_ended = true;
    if (keeper->running)
        tmk_node_nudge(&keeper->node);
}
