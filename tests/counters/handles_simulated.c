/* Hardware events by handle, before any marker, on the simulated node. */
#include "tests/check.h"
#include "tests/rigs/mix.h"

#include <tallymark_counters.h>

static void expect_exactly(int counter, const struct sim_work *work, double flops)
{
    struct tallymark_count count;
    tallymark_counter_start(counter);
    sim_node()->execute(work);
    tallymark_counter_stop(counter);
    sim_node()->execute(work);
    CHECK_EQUAL(tallymark_counter_read(counter, &count, 1), 1);
    CHECK_EQUAL(count.value, flops);
    CHECK(count.marks == 0 && count.coverage == 1 && !strcmp(count.source, "hardware"));
}

int main(void)
{
    struct sim_work work = mix_of_arithmetic(sim_node());
    /* Each takes all four counters, so one that is stopped must let go of them. */
    int doubles = tallymark_counter_open("flops_dp", TALLYMARK_THREAD, 0);
    int singles = tallymark_counter_open("flops_sp", TALLYMARK_THREAD, 0);
    for (int round = 1; round <= 2; round++) {
        expect_exactly(doubles, &work, round * mix_flops(&work, SIM_DOUBLE));
        expect_exactly(singles, &work, round * mix_flops(&work, SIM_SINGLE));
    }
    CHECK(tallymark_counter_free(doubles) == 0 && tallymark_counter_free(singles) == 0);

    /* The first marker takes the counters back. */
    struct tallymark_totals totals;
    tallymark_begin("late");
    sim_node()->execute(&work);
    tallymark_end("late");
    CHECK_EQUAL(tallymark_read("late", &totals), 0);
    CHECK_EQUAL(totals.flops, mix_flops(&work, SIM_DOUBLE) + mix_flops(&work, SIM_SINGLE));
    return 0;
}
