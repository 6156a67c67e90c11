/* One region of known work on the simulated node. Prints its double-precision FLOPs. */
#include "tests/rigs/mix.h"

#include <tallymark.h>

int main(void)
{
    struct sim_work work = mix_of_arithmetic(sim_node());
    sim_node()->execute(&work);
    tallymark_begin("work");
    sim_node()->execute(&work);
    tallymark_end("work");
    printf("%.0f\n", mix_flops(&work, SIM_DOUBLE));
    return 0;
}
