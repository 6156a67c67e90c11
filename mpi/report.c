/* The collective report in mid-run, for C and Fortran. */
#include "markers/courtesy.h"
#include "markers/fortran_strings.h"
#include "markers/host.h"
#include "markers/tallymark.h"
#include "mpi/gather.h"
#include "mpi/polls.h"
#include "mpi/session.h"

#include <limits.h>

TMK_EXPORT int tallymark_mpi_report_handle(int comm, const char *path);

static int deliver(struct tmk_profile *profile, const char *path)
{
    tmk_profile_note(profile, "A report in mid-run: it covers the ranks of one communicator, and "
                              "open regions count up to now.");
    if (path)
        return tmk_host_publish(profile, path) ? 0 : TALLYMARK_ERROR_WRITE;
    tmk_host_print(profile);
    return 0;
}

static int report_on(tmk_word comm, const char *path)
{
    int inter;
    if (!comm || tmk_mpi_same(comm, tmk_mpi.comm_null) || tmk_mpi.Comm_test_inter(comm, &inter) ||
        inter)
        return TALLYMARK_ERROR_ARGUMENT;
    tmk_settle_polls();
    struct tmk_profile *profile = tmk_host_snapshot(TMK_MID_RUN);
    /* Waiting for the other ranks is not useful time. */
    bool timed = tmk_host_enter_mpi();
    int result = tmk_mpi_gather(comm, &profile, deliver, path);
    tmk_profile_free(profile);
    if (timed)
        tmk_host_leave_mpi(0);
    return result;
}

int tallymark_mpi_report_handle(int comm, const char *path)
{
    if (!tmk_mpi_running)
        return TALLYMARK_ERROR_NOT_MEASURED;
    struct tmk_courtesy saved;
    tmk_step_in(&saved);
    int result =
        report_on(tmk_mpi.int_handles ? (tmk_word)comm : (tmk_word)tmk_mpi.Comm_f2c(comm), path);
    tmk_step_out(&saved);
    return result;
}

/* A path that is too long stays too long, and is refused. */
TMK_FOR_FORTRAN(tallymark_mpi_report,
                (const int *comm, const char *path, int *status, tmk_fortran_length padded))
{
    char terminated[PATH_MAX + 1];
    size_t length = path ? tmk_trimmed_length(path, padded) : 0;
    if (length)
        snprintf(terminated, sizeof terminated, "%.*s", length < PATH_MAX ? (int)length : PATH_MAX,
                 path);
    tmk_give_status(status, tallymark_mpi_report_handle(*comm, length ? terminated : nullptr));
}

/* mpi_f08's communicator is a structure of that one integer. */
[[gnu::alias(
    "tallymark_mpi_report_")]] TMK_EXPORT typeof(tallymark_mpi_report_) tallymark_mpi_report_f08_;
