#include "mpi/polls.h"

#include "component/clock.h"

#include <stdatomic.h>

/* Times are in reads of the clock, some 10 ns each. */
enum { SHORT_POLL = 16, SHORT_GAP = 128, STALL = 1 << 16 };
enum { STREAK = 4096, EXACT_PER_STALL = 32, LEAST_SKIPPED = 128, MEAN_OVER = 16 };

_Thread_local struct tmk_polls tmk_polls;

static uint64_t clock_cost(void)
{
    static _Atomic uint64_t known;
    uint64_t cost = atomic_load_explicit(&known, memory_order_relaxed);
    if (cost)
        return cost;
    tmk_clock_start();
    cost = UINT64_MAX;
    for (int trial = 0; trial < 8; trial++) {
        uint64_t began = tmk_clock_now(), now = began;
        for (int read = 0; read < 64; read++)
            now = tmk_clock_now();
        cost = (now - began) / 64 < cost ? (now - began) / 64 : cost;
    }
    known = cost = cost ? cost : 1;
    return cost;
}

bool tmk_polls_are_dense(struct tmk_span poll)
{
    struct tmk_polls *polls = &tmk_polls;
    uint64_t unit = clock_cost(), ticks = poll.ended - poll.began;
    uint64_t gap = poll.began - polls->last_ended;
    polls->last_ended = poll.ended;
    /* One slow poll costs a few steps and not the streak, since interrupts cause them too. */
    if (ticks > SHORT_POLL * unit || gap > SHORT_GAP * unit) {
        polls->streak -= polls->streak < 16 ? polls->streak : 16;
        return false;
    }
    polls->cost += ticks - polls->cost / MEAN_OVER;
    polls->streak += polls->streak < STREAK + 256;
    return polls->streak >= STREAK && poll.ended >= polls->exact_until;
}

void tmk_skip_polls(void)
{
    static atomic_bool told;
    if (!told && !atomic_exchange(&told, true))
        tmk_host_note("MPI was polled in a tight loop, so the time of those polls is an estimate "
                      "from a sample");
    /* An uneven stride keeps out of step with the program's loop. */
    tmk_polls.seed = tmk_polls.seed * 1664525 + 1013904223;
    tmk_polls.left = tmk_polls.granted = LEAST_SKIPPED + (int)(tmk_polls.seed >> 25);
}

void tmk_charge_skipped_polls(void)
{
    struct tmk_polls *polls = &tmk_polls;
    bool ran_out = polls->left < 0;
    uint64_t count = (uint64_t)(polls->granted - (ran_out ? 0 : polls->left)), unit = clock_cost();
    uint64_t now = tmk_clock_now(), elapsed = now - polls->last_ended;
    uint64_t each = polls->cost / MEAN_OVER, ticks = count * (each > unit ? each - unit : 0);
    tmk_host_add_mpi(count, ticks < elapsed ? ticks : elapsed);
    polls->granted = 0;
    if (!ran_out)
        return;
    /* Nobody can tell whether a stall was within MPI, so such time is kept to a small share. */
    if (elapsed > STALL * unit)
        polls->exact_until = now + EXACT_PER_STALL * elapsed;
    else if (elapsed <= count * SHORT_GAP * unit)
        polls->last_ended = now;
}
