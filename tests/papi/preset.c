/* One region of known work on the simulated node, read without a system call. Prints its
 * double-precision FLOPs. */
#include "tests/check.h"
#include "tests/rigs/mix.h"

#include <tallymark.h>

int main(void)
{
    struct sim_work work = mix_of_arithmetic(sim_node());
    sim_node()->execute(&work);
    tallymark_begin("work");
    uint64_t system_calls = sim_node()->statistics().system_calls;
    sim_node()->execute(&work);
    tallymark_end("work");
    CHECK_EQUAL(sim_node()->statistics().system_calls, system_calls);
    printf("%.0f\n", mix_flops(&work, SIM_DOUBLE));
    return 0;
}
