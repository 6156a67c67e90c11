/* Rank 0 waits for rank 1 by polling, and does nothing else. Only a sample of those polls is timed,
 * and all of the region's time ought to be MPI's. */
#include <mpi.h>
#include <tallymark.h>

int main(int argc, char **argv)
{
    int rank, message = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 300; step++) {
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1) {
            for (double until = MPI_Wtime() + 2e-3; MPI_Wtime() < until;)
                continue;
            MPI_Send(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
            continue;
        }
        tallymark_begin("wait");
        for (int arrived = 0; !arrived;)
            MPI_Iprobe(1, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        tallymark_end("wait");
        MPI_Recv(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
