/* The one clock: the CPU's cycle counter where it is steady, otherwise CLOCK_MONOTONIC. */
#ifndef TMK_CLOCK_H
#define TMK_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Chooses the clock. Call before anything else here; further calls do nothing. */
void tmk_clock_start(void);

[[gnu::visibility("hidden")]] extern bool tmk_clock_is_cycles;

static inline uint64_t tmk_ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline struct timespec tmk_timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

/* One of the kernel's clocks that cannot fail, such as CLOCK_REALTIME. */
static inline uint64_t tmk_ns_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return tmk_ns_of(now);
}

uint64_t tmk_monotonic_ns(void);

/* For the timed waits of POSIX threads. */
static inline struct timespec tmk_deadline_in(unsigned seconds)
{
    return tmk_timespec_of(tmk_ns_on(CLOCK_REALTIME) + seconds * UINT64_C(1000000000));
}

static inline uint64_t tmk_cycles(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#else
    return tmk_monotonic_ns();
#endif
}

/* Ticks, comparable between the threads and processes of a node. */
static inline uint64_t tmk_clock_now(void)
{
    return __builtin_expect(tmk_clock_is_cycles, 1) ? tmk_cycles() : tmk_monotonic_ns();
}

/* Measured over the time since tmk_clock_start, so it sharpens as the program runs. Within the
 * first 200 microseconds it waits for them to pass. */
double tmk_clock_ns_per_tick(void);

enum { TMK_RATE_SHIFT = 24 };

/* ns = ticks * multiplier >> TMK_RATE_SHIFT, to well within a microsecond for `span` ticks. */
struct tmk_rate {
    uint64_t multiplier, span;
};

/* Never waits, and uses no floating point, which would add to the FLOPs being counted. */
struct tmk_rate tmk_clock_rate(void);

#endif
