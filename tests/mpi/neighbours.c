/* What tallymark-mpi may share a process with, chosen by -D. */
#include <dlfcn.h>
#include <stdio.h>

#if defined(PROFILER)
#include <mpi.h>
int MPI_Barrier(MPI_Comm comm)
{
    puts("the profiler saw a barrier");
    return PMPI_Barrier(comm);
}

#elif defined(LOADER)
/* Loads its MPI late and privately, as Python does. */
int main(int argc, char **argv)
{
    void *module = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    return module ? ((int (*)(void))dlsym(module, "main"))() : 1;
}

#else
/* An MPI with a binary interface of its own, and a program for it. */
int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(const char *comm);
int PMPI_Comm_rank(const char *comm, int *rank);
#if defined(FOREIGN_MPI)
int MPI_Init(int *argc, char ***argv) { return argc || argv; }
int MPI_Barrier(const char *comm) { return printf("barrier on %s\n", comm) < 0; }
int PMPI_Comm_rank(const char *comm, int *rank) { return *rank = comm[0]; }
#else
int main(void) { return MPI_Init(nullptr, nullptr) || MPI_Barrier("world"); }
#endif
#endif
