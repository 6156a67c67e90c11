#include "mpi/polls.h"

#include <stdatomic.h>

/* Times are in reads of the clock, some 10 ns each. */
enum { SHORT_POLL = 24, SHORT_GAP = 128, STALL = 1 << 16, BETWEEN_SAMPLES = STALL / 4 };
enum { STREAK = 4096, FIRST_SAMPLES = 64, MEAN_OVER = 16, EXACT_PER_STALL = 32 };
/* A sample waits for the program's cache misses, so it can cost 50 reads of the clock. */
enum { LEAST_STRIDE = 128, LONGEST_STRIDE = 2048 };

thread_local struct tmk_polls tmk_polls;

/* Inlined, so that no call is measured along with the read. */
[[gnu::always_inline]] static inline uint64_t cost_of(uint64_t (*read_clock)(void),
                                                      _Atomic uint64_t *known)
{
    uint64_t cost = atomic_load_explicit(known, memory_order_relaxed);
    if (cost)
        return cost;
    tmk_clock_start();
    cost = UINT64_MAX;
    for (int trial = 0; trial < 8; trial++) {
        uint64_t began = read_clock(), now = began;
        for (int read = 0; read < 64; read++)
            now = read_clock();
        cost = (now - began) / 64 < cost ? (now - began) / 64 : cost;
    }
    *known = cost = cost ? cost : 1;
    return cost;
}

static uint64_t clock_cost(void)
{
    static _Atomic uint64_t known;
    return cost_of(tmk_clock_now, &known);
}

static uint64_t fence_cost(void)
{
    static _Atomic uint64_t known;
    return cost_of(tmk_fenced_now, &known);
}

static void add_sample(uint64_t *mean, uint64_t ticks) { *mean += ticks - *mean / MEAN_OVER; }

static double net_mean(uint64_t mean, double overhead)
{
    double ticks = (double)mean / MEAN_OVER - overhead;
    return ticks > 0 ? ticks : 0;
}

bool tmk_polls_are_dense(struct tmk_span poll, const struct tmk_poll_marks *marks)
{
    struct tmk_polls *polls = &tmk_polls;
    uint64_t unit = clock_cost(), gap = poll.began - polls->last_ended;
    polls->last_ended = poll.ended;
    /* After a stride this code is cold, and the step before the poll was not seen. */
    if (polls->is_cold)
        return polls->is_cold = false;
    /* One slow poll costs a few steps and not the streak, since interrupts cause them too. */
    bool is_short = poll.ended - poll.began <= SHORT_POLL * unit && gap <= SHORT_GAP * unit;
    if (is_short)
        polls->streak += polls->streak < STREAK + 256;
    else
        polls->streak -= polls->streak < 16 ? polls->streak : 16;
    if (is_short && marks->arrived && marks->arrived - polls->departed <= SHORT_GAP * unit) {
        add_sample(&polls->inside, marks->returned - marks->called);
        add_sample(&polls->between, marks->arrived - polls->departed);
    }
    polls->is_sampling =
        polls->streak >= STREAK - FIRST_SAMPLES && poll.ended >= polls->exact_until;
    return is_short && polls->is_sampling && polls->streak >= STREAK;
}

void tmk_skip_polls(void)
{
    static atomic_bool told;
    if (!told && !atomic_exchange(&told, true))
        tmk_host_note("MPI was polled in a tight loop, so the time of those polls is an estimate "
                      "from a sample");
    struct tmk_polls *polls = &tmk_polls;
    uint32_t stride = LEAST_STRIDE << polls->doublings;
    /* An uneven stride keeps out of step with the program's loop. */
    polls->seed = polls->seed * 1664525 + 1013904223;
    polls->left = polls->granted = (int)(stride + (polls->seed >> 16) % stride);
}

/* Untimed, polls and steps overlap, so the samples say how to share the time that has passed. They
 * also bound it, since the program may have done something else meanwhile. */
static uint64_t time_in_polls(uint64_t count, uint64_t elapsed)
{
    double overhead = (double)fence_cost(), inside = net_mean(tmk_polls.inside, overhead);
    /* A step also holds the wrapper's own return and entry. */
    double between = net_mean(tmk_polls.between, overhead + (double)clock_cost() / 2);
    if (inside == 0)
        return 0;
    double share = (double)elapsed * inside / (inside + between), most = (double)count * inside;
    return (uint64_t)(share < most ? share : most);
}

void tmk_charge_skipped_polls(void)
{
    struct tmk_polls *polls = &tmk_polls;
    bool ran_out = polls->left < 0;
    uint64_t count = (uint64_t)(polls->granted - (ran_out ? 0 : polls->left)), unit = clock_cost();
    uint64_t now = tmk_clock_now(), elapsed = now - polls->last_ended;
    tmk_host_add_polls(count, time_in_polls(count, elapsed));
    polls->granted = 0;
    polls->is_cold = true;
    if (!ran_out)
        return;
    if (elapsed > BETWEEN_SAMPLES * unit)
        polls->doublings -= polls->doublings > 0;
    else if (elapsed < BETWEEN_SAMPLES / 2 * unit)
        polls->doublings += LEAST_STRIDE << polls->doublings < LONGEST_STRIDE;
    /* Nobody can tell whether a stall was within MPI, so such time is kept to a small share. */
    if (elapsed > STALL * unit)
        polls->exact_until = now + EXACT_PER_STALL * elapsed;
}
