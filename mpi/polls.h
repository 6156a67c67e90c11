/* Some programs poll MPI once for each tiny piece of work, or while they wait, and two reads of the
 * clock would take longer than the poll. In a long, dense run of short polls only a sample is
 * timed: the poll, and the program's step between two polls. */
#ifndef TMK_MPI_POLLS_H
#define TMK_MPI_POLLS_H

#include "component/clock.h"
#include "markers/host.h"

/* Times are in ticks. */
[[gnu::visibility("hidden"), gnu::tls_model("initial-exec")]] extern thread_local struct tmk_polls {
    int left, granted; /* polls that may go untimed */
    bool is_sampling, is_cold;
    uint32_t streak, seed, doublings;
    uint64_t last_ended, exact_until;
    uint64_t departed;        /* when the latest sampled poll went back to the program */
    uint64_t inside, between; /* running means of the samples, times 16 */
} tmk_polls;

static inline bool tmk_may_skip_poll(void) { return --tmk_polls.left >= 0; }

/* The CPU would overlap a plain read of the clock with the few nanoseconds that it is to time. */
static inline uint64_t tmk_fenced_now(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
    uint64_t now = tmk_clock_now();
    __builtin_ia32_lfence();
    return now;
#elif defined(__aarch64__)
    __asm__ volatile("dsb ld; isb" ::: "memory");
    uint64_t now = tmk_clock_now();
    __asm__ volatile("isb" ::: "memory");
    return now;
#else
    return tmk_clock_now();
#endif
}

/* 0 unless this poll is a sample. */
static inline uint64_t tmk_poll_mark(void) { return tmk_polls.is_sampling ? tmk_fenced_now() : 0; }

/* Marks taken as the wrapper starts, and around MPI's own function. */
struct tmk_poll_marks {
    uint64_t arrived, called, returned;
};

/* Call after each timed poll; if it is true, tmk_skip_polls may follow. */
bool tmk_polls_are_dense(struct tmk_span poll, const struct tmk_poll_marks *marks);
void tmk_skip_polls(void);

void tmk_charge_skipped_polls(void);

/* Call before any timed call, which may itself poll. */
static inline void tmk_settle_polls(void)
{
    if (__builtin_expect(tmk_polls.granted, 0))
        tmk_charge_skipped_polls();
    tmk_polls.left = 0;
}

#endif
