#include "markers/snapshot.h"

#include "markers/columns.h"
#include "markers/courtesy.h"
#include "markers/process.h"
#include "markers/rows.h"
#include "markers/threads.h"

#include <limits.h>
#include <unistd.h>

static char *const *command;
static time_t started;

/* glibc hands constructors the program's arguments. */
[[gnu::constructor(101)]] static void remember_start(int, char **argv)
{
    command = argv;
    started = time(nullptr);
}

static struct tmk_profile *record_threads(const struct tmk_thread *only, bool ending,
                                          double *pair_ns)
{
    struct tmk_profile *profile = tmk_profile_for_rows();
    tmk_lock(&tmk_threads.lock);
    bool ok = profile;
    for (struct tmk_thread *thread = tmk_threads.first; ok && thread; thread = thread->next)
        ok = (only && thread != only) || tmk_record_thread(profile, thread, ending);
    ok = ok && (only || !tmk_threads.ended || tmk_profile_merge(profile, tmk_threads.ended));
    *pair_ns = tmk_threads.pair_ticks * tmk_clock_ns_per_tick();
    tmk_unlock(&tmk_threads.lock);
    if (ok)
        return profile;
    tmk_profile_free(profile);
    return nullptr;
}

static struct tmk_profile *close_rank(struct tmk_profile *profile, struct tmk_rank_identity rank)
{
    char node[HOST_NAME_MAX + 1] = "";
    gethostname(node, sizeof node - 1);
    rank.node = node;
    rank.times_mpi = tmk_rank_in_job(&rank.rank, &rank.job_size) && rank.measured;
    if (profile && tmk_profile_close_rank(profile, &rank))
        return profile;
    tmk_profile_free(profile);
    return nullptr;
}

struct tmk_profile *tmk_bare_snapshot(const struct tmk_thread *only)
{
    struct tmk_rank_identity rank = {.measured = true};
    struct tmk_profile *profile = record_threads(only, false, &rank.pair_ns);
    return close_rank(profile, rank);
}

struct tmk_profile *tmk_host_snapshot(enum tmk_moment moment)
{
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    struct tmk_rank_identity rank = {.complete = moment == TMK_FINAL,
                                     .measured = tmk_start_process()};
    struct tmk_profile *profile =
        rank.measured ? record_threads(nullptr, moment != TMK_MID_RUN, &rank.pair_ns)
                      : tmk_profile_new();
    if (profile) {
        if (rank.measured)
            TMK_NOTIFY(snapshot, (profile, moment));
        tmk_copy_notes(profile);
        tmk_describe_job(profile, command ? command : (char *[]){program_invocation_name, nullptr},
                         tmk_process.events, started);
    }
    profile = close_rank(profile, rank);
    tmk_step_out(&saved);
    return profile;
}
