/* The least that any MPI profiler can cost hpcc: a wrapper of its hottest call that only jumps. */
#include <mpi.h>

int MPI_Testany(int count, MPI_Request requests[], int *index, int *done, MPI_Status *status)
{
    return PMPI_Testany(count, requests, index, done, status);
}
