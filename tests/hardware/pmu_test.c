/* Known work on a real PMU. Skips where there is none. */
#include "component/perf/core.h"
#include "tests/counters/counting.h"

#ifndef ROUNDS
#define ROUNDS 20000000
#endif

#if defined(__x86_64__)
/* Six instructions, one branch, 1 + 2 double and 1 + 4 single operations in each round. */
static void run_kernel([[maybe_unused]] long rounds)
{
    __asm__ volatile("xorps %%xmm0, %%xmm0; xorps %%xmm1, %%xmm1\n"
                     "1: addsd %%xmm0, %%xmm0; mulpd %%xmm0, %%xmm0\n"
                     "addss %%xmm1, %%xmm1; mulps %%xmm1, %%xmm1\n"
                     "dec %0; jnz 1b"
                     : "+r"(rounds)
                     :
                     : "xmm0", "xmm1", "cc");
}
#elif defined(__aarch64__)
static void run_kernel(long rounds)
{
    __asm__ volatile("movi v0.2d, #0; movi v1.2d, #0\n"
                     "1: fadd d0, d0, d0; fmul v0.2d, v0.2d, v0.2d\n"
                     "fadd s1, s1, s1; fmul v1.4s, v1.4s, v1.4s\n"
                     "subs %0, %0, #1; b.ne 1b"
                     : "+r"(rounds)
                     :
                     : "v0", "v1", "cc");
}
#else
static void run_kernel(long rounds)
{
    SKIP("there is no kernel of known length for this architecture");
}
#endif

/* A metric that this CPU lacks is reported and passed over; a bound is held to its own side. */
static void expect(const char *events, const char *name, double per_round, double tolerance)
{
    struct tmk_meter *meter = start_meter(events, self);
    restart(meter);
    run_kernel(ROUNDS);
    lap(meter);
    struct tmk_figure figure = tmk_meter_figure(meter, name, nullptr);
    double share = figure.value / (per_round * ROUNDS);
    if (figure.reason)
        printf("%s: n/a: %s\n", name, figure.reason);
    else
        printf("%s: %.5f of the known count\n", name, share);
    if (!figure.reason)
        CHECK_BETWEEN(share, figure.doubts & TMK_DOUBT_LOWER_BOUND ? 0 : 1 - tolerance,
                      figure.doubts & TMK_DOUBT_UPPER_BOUND ? 2 : 1 + tolerance);
    free_meter(meter);
}

static void both_ways_of_reading_agree(void)
{
    struct tmk_meter *meter = start_meter("instructions,cycles", self);
    for (int i = 0; i < 200; i++) {
        run_kernel(10000);
        if (i % 20 == 0)
            usleep(100);
        tmk_meter_advance(meter, i % 3, true);
    }
    CHECK_BETWEEN(value_of(meter, "instructions"), 200 * 60000, 200 * 65000);
    free_meter(meter);
}

static void multiplexing_is_scaled(void)
{
    static const char events[] =
        "instructions,INSTRUCTIONS,Instructions,instructions:u,"
        "INSTRUCTIONS:u,Instructions:u,instructions:uu,INSTRUCTIONS:uu,"
        "Instructions:uu,instructions:uuu,INSTRUCTIONS:uuu,Instructions:uuu";
    struct tmk_meter *meter = start_meter(events, self);
    run_kernel(10L * ROUNDS);
    lap(meter);
    struct tmk_figure figure = tmk_meter_figure(meter, "instructions", nullptr);
    CHECK_BETWEEN(value_of(meter, "instructions"), 0.8 * 60 * ROUNDS, 1.2 * 60 * ROUNDS);
    CHECK(tmk_plan_fits(meter->plan) ||
          (figure.doubts & TMK_DOUBT_SCALED && figure.observed < figure.possible));
    free_meter(meter);
}

int main(void)
{
    need_event("instructions");
    const char *obstacle = tmk_core_user_read_obstacle();
    printf("%zu counters; %s\n", tmk_core_free_counters(),
           obstacle ? obstacle : "user-space reads");
    expect("roofline,instructions", "instructions", 6, 0.02);
    expect("branch_count", "branch_count", 1, 0.02);
    expect("roofline", "flops", 8, 0.02);
    expect("flops_dp", "flops_dp", 3, 0.02);
    expect("flops_sp", "flops_sp", 5, 0.02);
    both_ways_of_reading_agree();
    multiplexing_is_scaled();
    return 0;
}
