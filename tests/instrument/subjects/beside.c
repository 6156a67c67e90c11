/* 2,000 FLOPs in a region, or with -DPAPI between a PAPI start and stop. */
#include "tests/check.h"

#ifdef PAPI
#include <papi.h>
#else
#include "tests/rigs/mix.h"

#include <tallymark.h>
#endif

static volatile double value = 1;

static void work(void)
{
    for (int i = 0; i < 1000; i++)
        value = value * 0.5 + 1;
}

int main(void)
{
#ifdef PAPI
    int set = PAPI_NULL;
    long long flops = 0;
    CHECK(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT && !PAPI_create_eventset(&set));
    CHECK(!PAPI_add_named_event(set, "tallymark:::INSTRUMENTED_FLOPS_DP") && !PAPI_start(set));
    work();
    CHECK(!PAPI_stop(set, &flops));
    printf("%lld\n", flops);
#else
    struct sim_work simulated = mix_of_arithmetic(sim_node());
    tallymark_begin("work");
    work();
    sim_node()->execute(&simulated);
    tallymark_end("work");
    printf("%.0f\n", mix_flops(&simulated, SIM_DOUBLE) + mix_flops(&simulated, SIM_SINGLE));
#endif
    return 0;
}
