#include "mpi/session.h"

#include "component/job.h"
#include "markers/checkpoint/checkpoint.h"
#include "markers/courtesy.h"
#include "markers/tallymark.h"
#include "mpi/gather.h"
#include "mpi/meeting.h"
#include "mpi/polls.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PATIENCE_NS UINT64_C(60000000000)

bool tmk_mpi_running;

static pid_t initializer;
static bool init_is_timed;
static uint64_t patience_ns;

static int publish(struct tmk_profile *profile, const char *path)
{
    return tmk_host_publish(profile, path) ? 0 : TALLYMARK_ERROR_WRITE;
}

static void finish(bool saved)
{
    tmk_host_end_checkpoints(saved);
    tmk_host_finish(saved);
}

static void part(struct tmk_profile *final, const char *why)
{
    if (final)
        tmk_profile_note(final, why);
    tmk_host_hand_in(final);
    tmk_host_finish_apart();
    tmk_host_finish(false);
}

static void report_job(void)
{
    tmk_settle_polls();
    /* From here on this rank only waits, and takes no share of its socket's traffic. */
    bool timed = tmk_host_enter_mpi();
    struct tmk_profile *final = tmk_host_snapshot(TMK_FINAL);
    tmk_mpi.Comm_set_errhandler(tmk_mpi.world, tmk_mpi.errors_return);
    if (tmk_mpi_meet(final, patience_ns)) {
        tmk_host_pause_checkpoints();
        int result = tmk_mpi_gather(tmk_mpi.world, &final, publish, nullptr);
        if (result == TALLYMARK_ERROR_LIMIT)
            part(final, "MPI had no communicator left, so the ranks were merged through files.");
        else
            finish(result == 0);
    } else {
        part(final, "Not every rank answered at MPI_Finalize, so the ranks were merged through "
                    "files. Link tallymark-mpi into every program of the job, or start each with "
                    "`tallymark run`.");
    }
    tmk_profile_free(final);
    if (timed)
        tmk_host_leave_mpi(0);
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, latest first. So this runs after
 * other libraries have cleaned up, in every language binding, while MPI still works. */
static int on_finalize(tmk_word, int, void *, void *)
{
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    tmk_mpi_running = false;
    if (getpid() == initializer)
        report_job();
    tmk_step_out(&saved);
    return 0;
}

static int never_copy(tmk_word, int, void *, void *, void *, int *copied)
{
    *copied = 0;
    return 0;
}

/* Spawned processes are a job of their own, but inherit their parents' TALLYMARK_OUTPUT. */
static const char *path_if_spawned(char path[PATH_MAX])
{
    tmk_mpi_handle parent;
    if (tmk_mpi.Comm_get_parent(&parent) || tmk_mpi_same(tmk_mpi_word(&parent), tmk_mpi.comm_null))
        return nullptr;
    tmk_host_note("These ranks were started by MPI_Comm_spawn, and have a profile of their own.");
    const char *usual = tmk_host_output_path(), *chosen = getenv("TALLYMARK_OUTPUT");
    if (!chosen || !*chosen || !usual || !strncmp(usual, "/dev/", strlen("/dev/")))
        return nullptr;
    const char *ending = strrchr(usual, '.');
    if (!ending || strchr(ending, '/'))
        ending = usual + strlen(usual);
    uint64_t id = tmk_job()->id ? tmk_job()->id : (uint64_t)getpid();
    snprintf(path, PATH_MAX, "%.*s.spawn-%08" PRIx32 "%s", (int)(ending - usual), usual,
             (uint32_t)(id ^ id >> 32), ending);
    return path;
}

bool tmk_mpi_starting(void)
{
    if (initializer)
        return false;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    initializer = getpid();
    const char *file;
    bool known = tmk_mpi_identify(&file);
    if (known) {
        tmk_host_arrive();
        tmk_host_activate();
        init_is_timed = tmk_host_enter_mpi();
    } else if (file) {
        tmk_host_activate();
        tmk_host_note("%s has neither Open MPI's nor MPICH's binary interface, so MPI calls are "
                      "not timed and each rank reports by itself.",
                      file);
    }
    tmk_step_out(&saved);
    return known;
}

void tmk_mpi_started_with(int result)
{
    int rank, size, key;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    if (init_is_timed)
        tmk_host_leave_mpi(0);
    if (result == 0 && !tmk_mpi.Comm_rank(tmk_mpi.world, &rank) &&
        !tmk_mpi.Comm_size(tmk_mpi.world, &size) &&
        !tmk_mpi.Comm_create_keyval(never_copy, on_finalize, &key, nullptr) &&
        !tmk_mpi.Comm_set_attr(tmk_mpi.self, key, nullptr)) {
        char path[PATH_MAX];
        tmk_host_join_job(rank, size, path_if_spawned(path));
        tmk_host_enrol(rank, size);
        patience_ns = tmk_host_duration_ns("TALLYMARK_MPI_WAIT", DEFAULT_PATIENCE_NS);
        tmk_mpi_running = true;
    }
    tmk_step_out(&saved);
}
