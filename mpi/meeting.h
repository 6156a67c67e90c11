/* A collective call would wait for ever for a rank whose program lacks tallymark, and MPI has no
 * way to ask whether there is one. So the ranks meet first, in a way that any of them can leave. */
#ifndef TMK_MPI_MEETING_H
#define TMK_MPI_MEETING_H

#include "report/profile.h"

/* For MPI_Finalize. True, on every rank, if all the ranks of MPI_COMM_WORLD have come. Meanwhile
 * `final` may become this rank's last checkpoint. */
bool tmk_mpi_meet(const struct tmk_profile *final, uint64_t patience_ns);

#endif
