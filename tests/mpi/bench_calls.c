/* What a wrapper adds to an MPI call, in floors: a floor is two bare reads of the cycle counter. */
#include "component/clock.h"
#include "tallymark_mpi.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>

enum { REPEATS = 2000, ROUNDS = 300 };

#define KEEP_FASTEST(best, work)                                                                   \
    do {                                                                                           \
        double start = MPI_Wtime();                                                                \
        for (int i = 0; i < REPEATS; i++)                                                          \
            work;                                                                                  \
        double each = (MPI_Wtime() - start) / REPEATS;                                             \
        best = each < best ? each : best;                                                          \
    } while (0)

#define COMPARE(name, ...)                                                                         \
    do {                                                                                           \
        typeof(name) *bare = (typeof(name) *)dlsym(library, #name);                                \
        double floor = INFINITY, without = INFINITY, with = INFINITY;                              \
        for (int round = 0; round < ROUNDS; round++) {                                             \
            KEEP_FASTEST(floor, sink = tmk_cycles() - tmk_cycles());                               \
            KEEP_FASTEST(without, bare(__VA_ARGS__));                                              \
            KEEP_FASTEST(with, name(__VA_ARGS__));                                                 \
        }                                                                                          \
        printf("  %-40s %8.2f floors   target 1.5\n", #name, (with - without) / floor);            \
    } while (0)

static volatile uint64_t sink;

int main(void)
{
    MPI_Init(nullptr, nullptr);
    Dl_info where;
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &where);
    void *library = dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    double out = 1, in;
    MPI_Request none = MPI_REQUEST_NULL;
    tallymark_begin("calls");
    COMPARE(MPI_Wait, &none, MPI_STATUS_IGNORE);
    COMPARE(MPI_Sendrecv, &out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD,
            MPI_STATUS_IGNORE);
    COMPARE(MPI_Allreduce, &out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    COMPARE(MPI_Bcast, &out, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    tallymark_end("calls");
    return MPI_Finalize();
}
