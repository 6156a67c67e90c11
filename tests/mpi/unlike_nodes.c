/* On a simulated node: 1,000,000 scalar additions, so as many FLOPs, on every rank. */
#include "tallymark_mpi.h"
#include "tests/rigs/node/sim.h"

int main(void)
{
    MPI_Init(nullptr, nullptr);
    struct sim_work work = {.ns = 1000, .instructions = 2000000};
    work.fp[SIM_DOUBLE][SIM_SCALAR][SIM_ADD] = 1000000;
    tallymark_begin("additions");
    sim_node()->execute(&work);
    tallymark_end("additions");
    return MPI_Finalize();
}
