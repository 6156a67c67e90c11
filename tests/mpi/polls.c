/* Polls MPI 10,000 times with work in between; with an argument, first in a tight loop. */
#include <mpi.h>
#include <tallymark.h>

static void poll_in_region(const char *name, long count, double seconds_between)
{
    MPI_Request none = MPI_REQUEST_NULL;
    int done;
    tallymark_begin(name);
    for (long i = 0; i < count; i++) {
        MPI_Test(&none, &done, MPI_STATUS_IGNORE);
        for (double until = seconds_between ? MPI_Wtime() + seconds_between : 0;
             until && MPI_Wtime() < until;)
            continue;
    }
    tallymark_end(name);
    /* Another call adds up the untimed polls, which belong to the region that has just ended. */
    MPI_Barrier(MPI_COMM_SELF);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1)
        poll_in_region("dense", 3000000, 0);
    poll_in_region("sparse", 10000, 1e-5);
    return MPI_Finalize();
}
