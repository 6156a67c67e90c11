/* A program with no markers, that calls nothing of MPI's but what tallymark wraps and the end. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
    MPI_Init(nullptr, nullptr);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
#ifdef NO_FINALIZE
    MPI_Abort(MPI_COMM_WORLD, 43);
#else
    MPI_Finalize();
#endif
    return 0;
}
