/* Giving out this process's or its job's profile: at the end, or when the program asks. */
#include "component/job.h"
#include "markers/courtesy.h"
#include "markers/output.h"
#include "markers/process.h"
#include "markers/tallymark.h"

#include <stdlib.h>

static bool is_lone_rank(void)
{
    int rank, size;
    return !tmk_rank_in_job(&rank, &size) && tmk_job()->size > 1;
}

static bool publish(struct tmk_profile *profile, const char *path)
{
    if (path || !profile || !tmk_process.output)
        return tmk_save_and_print(profile, path, true);
    char *own = nullptr;
    if (is_lone_rank()) {
        tmk_profile_note(profile,
                         "this table is for one process of a parallel job; for one table, link "
                         "with `pkg-config --libs tallymark-mpi` or use `tallymark run`");
        own = tmk_path_of_lone_rank(tmk_process.output);
    }
    bool saved =
        tmk_save_and_print(profile, own ? own : tmk_process.output, !tmk_process.output_is_ours);
    free(own);
    return saved;
}

bool tmk_host_publish(struct tmk_profile *profile, const char *path)
{
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    tmk_start_process();
    bool is_safe =
        (!path && profile && &tmk_launcher && tmk_launcher.publish(profile, tmk_process.output)) ||
        publish(profile, path);
    tmk_step_out(&saved);
    return is_safe;
}

void tmk_host_print(struct tmk_profile *profile)
{
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    tmk_save_and_print(profile, nullptr, false);
    tmk_step_out(&saved);
}

int tallymark_report(const char *path)
{
    if (!tmk_start_process())
        return 0;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    struct tmk_profile *profile = tmk_host_snapshot(TMK_MID_RUN);
    bool failed = !tmk_save_and_print(profile, path, true) && path;
    int status = !profile ? TALLYMARK_ERROR_LIMIT : failed ? TALLYMARK_ERROR_WRITE : 0;
    tmk_profile_free(profile);
    tmk_step_out(&saved);
    return status;
}
