/* The ranks of a communicator merge their profiles over a private copy of it. */
#ifndef TMK_MPI_GATHER_H
#define TMK_MPI_GATHER_H

#include "mpi/library.h"
#include "report/profile.h"

/* Runs on the communicator's rank 0, unless no rank measured. Returns a tallymark_error or 0. */
typedef int tmk_deliver_fn(struct tmk_profile *profile, const char *path);

/* Collective. `*profile` may be null, and may be replaced. Every rank gets what `deliver` returned,
 * or TALLYMARK_ERROR_NOT_MEASURED, or TALLYMARK_ERROR_LIMIT if there is no communicator to be had.
 */
int tmk_mpi_gather(tmk_word comm, struct tmk_profile **profile, tmk_deliver_fn *deliver,
                   const char *path);

/* Waits for a request without taking the CPU from ranks that share it. Time during which the job
 * was suspended does not count. */
enum tmk_outcome { TMK_DONE, TMK_FAILED, TMK_STILL_WAITING };
enum tmk_outcome tmk_mpi_await(tmk_mpi_handle *request, uint64_t patience_ns);

#endif
