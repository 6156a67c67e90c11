/* While all ranks are in one region, the last raises the number in a file to 1,000,500. */
#include "tests/check.h"

#include <mpi.h>
#include <tallymark.h>
#include <unistd.h>

static void settle(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(50000);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    settle();
    tallymark_begin("work");
    settle();
    if (rank == size - 1) {
        FILE *file = fopen(argv[1], "r+");
        CHECK(file && fputs("1000500\n", file) >= 0 && fclose(file) == 0);
    }
    settle();
    tallymark_end("work");
    MPI_Finalize();
    return 0;
}
