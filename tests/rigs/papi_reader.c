/* Checks the simulated node against an independent reader: PAPI, with its own event tables, its
 * own CPU detection and its own RDPMC loop.     Usage: papi_reader PRESET... */
#include "tests/check.h"
#include "tests/rigs/mix.h"

#include <papi.h>

static double expected(const char *preset, const struct sim_work *work)
{
    if (strcmp(preset, "PAPI_DP_OPS") == 0)
        return mix_flops(work, SIM_DOUBLE);
    if (strcmp(preset, "PAPI_SP_OPS") == 0)
        return mix_flops(work, SIM_SINGLE);
    if (strcmp(preset, "PAPI_FP_OPS") == 0)
        return mix_flops(work, SIM_DOUBLE) + mix_flops(work, SIM_SINGLE);
    if (strcmp(preset, "PAPI_TOT_CYC") == 0)
        return (double)work->ns * SIM_CORE_GHZ;
    CHECK(strcmp(preset, "PAPI_TOT_INS") == 0);
    return (double)work->instructions;
}

int main(int count, char **arguments)
{
    enum { ROUNDS = 100 };
    const struct sim_node *node = sim_node();
    struct sim_work work = mix_of_arithmetic(node);
    long long values[8];
    int set = PAPI_NULL;
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_EQUAL(PAPI_create_eventset(&set), PAPI_OK);
    for (int i = 1; i < count; i++)
        if (PAPI_add_named_event(set, arguments[i]) != PAPI_OK)
            return 3;
    CHECK_EQUAL(PAPI_start(set), PAPI_OK);
    struct sim_statistics before = node->statistics();
    for (int round = 1; round <= ROUNDS; round++) {
        node->execute(&work);
        CHECK_EQUAL(PAPI_read(set, values), PAPI_OK);
        for (int i = 1; i < count; i++)
            CHECK_EQUAL(values[i - 1], round * expected(arguments[i], &work));
    }
    struct sim_statistics after = node->statistics();
    CHECK(after.rdpmcs - before.rdpmcs >= ROUNDS);
    CHECK(after.preemptions > before.preemptions);
    CHECK_EQUAL(after.system_calls, before.system_calls);
    CHECK_EQUAL(PAPI_stop(set, values), PAPI_OK);
    PAPI_shutdown();
    return 0;
}
