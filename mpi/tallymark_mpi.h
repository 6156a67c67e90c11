/* tallymark for MPI programs. Linking tallymark-mpi is enough for the job's table at MPI_Finalize;
 * this header adds a report in mid-run. */
#ifndef TALLYMARK_MPI_H
#define TALLYMARK_MPI_H

#include <mpi.h>
#include <tallymark.h>

#ifndef TALLYMARK_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* tallymark_mpi_report for a communicator's Fortran handle. */
TALLYMARK_API int tallymark_mpi_report_handle(int comm, const char *path);

/* Collective over an intracommunicator. Its rank 0 prints the table of its ranks so far, and saves
 * their profile unless that rank's `path` is NULL. Every rank gets the same result. */
static inline int tallymark_mpi_report(MPI_Comm comm, const char *path)
{
    return tallymark_mpi_report_handle(MPI_Comm_c2f(comm), path);
}

#ifdef __cplusplus
}
#endif

#else
#define tallymark_mpi_report(comm, path) TALLYMARK_OFF_(comm, path, 0)
#endif

#endif
