/* An MPI program with no markers. Each rank touches 50000 pages before MPI_Init; rank 1 then waits
 * 0.3 s for rank 0. An argument is the exit status, or `hang`. */
#include "tests/pages.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    touch_pages(50000);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        usleep(300000);
    MPI_Barrier(MPI_COMM_WORLD);
    while (argc > 1 && argv[1][0] == 'h')
        pause();
    MPI_Finalize();
    return argc > 1 ? (int)strtol(argv[1], nullptr, 10) : 0;
}
