#include "markers/process.h"

#include "component/meter.h"
#include "component/resident.h"
#include "component/source.h"
#include "markers/courtesy.h"
#include "markers/interpose.h"
#include "markers/output.h"
#include "markers/settings.h"
#include "markers/threads.h"

#include <signal.h>
#include <stdlib.h>

struct tmk_process tmk_process;
unsigned char tallymark_is_off_;

static atomic_bool measuring, wants_table, activated, finished;
static atomic_int job_rank, job_ranks;

/* Only the OpenMP runtime calls this, so nothing else would draw it from the static archive. */
[[gnu::used]] static typeof(ompt_start_tool) *const keep_tool = ompt_start_tool;

static void turn_off(void) { __atomic_store_n(&tallymark_is_off_, 1, __ATOMIC_RELAXED); }

static bool is_enabled(void)
{
    enum tmk_switch setting = tmk_enable_setting();
    if (setting == TMK_SWITCH_UNCLEAR)
        tmk_host_note("TALLYMARK_ENABLE is neither 0 nor 1, so measuring stayed on");
    return setting != TMK_SWITCH_OFF;
}

static void at_exit(int status, void *)
{
    if (tmk_process.forked || !wants_table || finished)
        return;
    if (job_ranks) {
        TMK_NOTIFY(rank_exiting, (status));
        return;
    }
    struct tmk_profile *profile = tmk_host_snapshot(status ? TMK_EARLY_EXIT : TMK_FINAL);
    tmk_host_finish(tmk_host_publish(profile, nullptr));
    tmk_profile_free(profile);
}

/* The child's counters would still count the parent, and its profile would replace the parent's. */
static void in_forked_child(void)
{
    if (tmk_process.forked)
        return;
    tmk_process.forked = true;
    turn_off();
    measuring = false;
    tmk_abandon_threads();
    TMK_NOTIFY(forked, ());
}

static void take_notice(void *, const char *text) { tmk_host_note("%s", text); }

static bool make_plan(void)
{
    const char *events = secure_getenv("TALLYMARK_EVENTS");
    tmk_process.events = events ? strdup(events) : nullptr;
    if (&tmk_launcher)
        tmk_launcher.starting();
    tmk_process.plan = tmk_plan_new(events, TMK_PLAN_SHARES, take_notice, nullptr);
    return tmk_process.plan;
}

/* Set while this thread is starting the process: a library that we load may call a marker. */
[[gnu::tls_model("initial-exec")]] static thread_local bool starting;

static void start(void)
{
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    starting = true;
    tmk_clock_start();
    tmk_process.output =
        tmk_output_path(secure_getenv("TALLYMARK_OUTPUT"), program_invocation_short_name,
                        &tmk_process.output_is_ours);
    tmk_stay_loaded();
    if (is_enabled() && tmk_start_threads() && make_plan() && !on_exit(at_exit, nullptr) &&
        !pthread_atfork(nullptr, nullptr, in_forked_child)) {
        tmk_redirect_thread_creation();
        tmk_redirect_openmp();
        TMK_NOTIFY(started, ());
        measuring = true;
    } else {
        turn_off();
    }
    starting = false;
    tmk_step_out(&saved);
}

bool tmk_start_process(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!starting)
        pthread_once(&once, start);
    return measuring;
}

bool tmk_is_measuring(void) { return measuring; }

/* Starts the whole-run row before main and the program's own constructors. */
[[gnu::constructor(101)]] static void on_load(void)
{
    if (!&tmk_launcher || tmk_launcher.measures_from_start())
        tmk_adopt_this_thread();
}

bool tmk_host_enabled(void) { return tmk_start_process(); }

static bool counts_on_cores(void)
{
    for (size_t i = 0; i < tmk_plan_counter_count(tmk_process.plan); i++)
        if (!strcmp(tmk_plan_counter(tmk_process.plan, i)->source->name, "core"))
            return true;
    return false;
}

/* Until a program uses a marker, its own counters come before the whole-run row's. */
void tmk_counters_wanted(void)
{
    if (!measuring || !counts_on_cores())
        return;
    tmk_lock(&tmk_threads.lock);
    if (!wants_table) {
        tmk_threads.some_unmeasured = true;
        tmk_yield_counters(true);
    }
    tmk_unlock(&tmk_threads.lock);
}

static void want_table(void)
{
    if (wants_table)
        return;
    tmk_lock(&tmk_threads.lock);
    tmk_yield_counters(false);
    wants_table = true;
    tmk_unlock(&tmk_threads.lock);
}

void tmk_host_activate(void)
{
    if (!tmk_start_process() || atomic_exchange(&activated, true))
        return;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    want_table();
    tmk_adopt_this_thread();
    TMK_NOTIFY(activated, ());
    tmk_step_out(&saved);
}

/* The kernel blocks a signal while its handler runs. */
static bool may_be_in_handler(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&blocked, number) == 1 && !sigaction(number, nullptr, &action) &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

void tmk_activate_unless_in_handler(void)
{
    if (activated)
        return;
    int saved_errno = errno;
    want_table();
    if (!may_be_in_handler())
        tmk_host_activate();
    errno = saved_errno;
}

void tmk_host_join_job(int rank, int job_size, const char *path)
{
    bool on = tmk_start_process();
    const char *own_copy = path ? strdup(path) : nullptr;
    if (own_copy)
        tmk_process.output = own_copy;
    job_rank = rank;
    job_ranks = job_size;
    if (&tmk_launcher)
        tmk_launcher.joined();
    if (!on)
        return;
    TMK_NOTIFY(joined_job, (rank, job_size));
    tmk_host_activate();
}

bool tmk_rank_in_job(int *rank, int *job_size)
{
    int size = job_ranks;
    *rank = job_rank;
    *job_size = size ? size : 1;
    return size;
}

const char *tmk_host_output_path(void)
{
    tmk_start_process();
    return tmk_process.output;
}

void tmk_host_finish(bool saved)
{
    if (!atomic_exchange(&finished, true) && measuring)
        TMK_NOTIFY(finished, (saved));
}
