/* This process's part in an MPI job, from MPI_Init to MPI_Finalize. */
#ifndef TMK_MPI_SESSION_H
#define TMK_MPI_SESSION_H

/* True from the end of MPI_Init to MPI_Finalize, if the program's MPI is one that we know. */
[[gnu::visibility("hidden")]] extern bool tmk_mpi_running;

/* Bracket MPI_Init. `starting` returns false if this call is none of our business, and `started` is
 * then not called. */
bool tmk_mpi_starting(void);
void tmk_mpi_started_with(int result);

#endif
