#include "component/clock.h"

#include <pthread.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { SHORTEST_CALIBRATION_NS = 200000 };

struct instant {
    uint64_t ticks, ns;
};

bool tmk_clock_is_cycles;
static struct instant origin;

uint64_t tmk_monotonic_ns(void) { return tmk_ns_on(CLOCK_MONOTONIC); }

static bool cycle_counter_is_steady(void)
{
#if defined(__x86_64__)
    enum { INVARIANT_TSC = 1 << 8 };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_TSC);
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

/* Keeps the tightest of a few tries, since an interrupt may fall between the two clocks. */
static struct instant read_both_clocks(void)
{
    struct instant best = {0, 0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        uint64_t before = tmk_cycles(), ns = tmk_monotonic_ns(), width = tmk_cycles() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct instant){before + width / 2, ns};
        }
    }
    return best;
}

static void choose_clock(void)
{
    tmk_clock_is_cycles = cycle_counter_is_steady();
    if (tmk_clock_is_cycles)
        origin = read_both_clocks();
}

void tmk_clock_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_clock);
}

double tmk_clock_ns_per_tick(void)
{
    if (!tmk_clock_is_cycles)
        return 1;
    struct instant now;
    do
        now = read_both_clocks();
    while (now.ns - origin.ns < SHORTEST_CALIBRATION_NS);
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}

struct tmk_rate tmk_clock_rate(void)
{
    const uint64_t longest_span = 1ULL << 32, most_ns = UINT64_MAX >> TMK_RATE_SHIFT;
    if (!tmk_clock_is_cycles)
        return (struct tmk_rate){1 << TMK_RATE_SHIFT, longest_span};
    struct instant now = read_both_clocks();
    uint64_t ticks = now.ticks - origin.ticks, ns = now.ns - origin.ns;
    /* The two clocks' jitter is multiplied by the span over the time calibrated. */
    uint64_t span = ticks < longest_span / 8 ? ticks * 8 : longest_span;
    for (; ns > most_ns; ns >>= 1)
        ticks >>= 1;
    return (struct tmk_rate){ticks ? (ns << TMK_RATE_SHIFT) / ticks : 0, span};
}
