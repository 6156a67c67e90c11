#include "component/instrumented/thread.h"

#include <stddef.h>
#include <string.h>

/* Hooks run in the middle of the program's calls, with its arguments in the vector registers and
 * the stack aligned anyhow. */
#define IN_HOOK                                                                                    \
    [[gnu::target("general-regs-only"), gnu::no_sanitize("address", "undefined", "thread"),        \
      gnu::no_instrument_function]]

enum {
    TIMING_INTERVAL = 8000, /* ticks for each timed call in the long run; it costs about 100 */
    TIMING_BURST = 256,     /* calls that may be timed in a row */
    LONG_GAP = 32 * TIMING_INTERVAL,
    FRESH_CALLS = 8,
    LONGEST_BRIEF_RUN = UINT8_MAX * 200, /* of untimed calls to brief functions */
    REMEMBERED_RUNS = 8,
    MOST_WORK_IN_A_RUN = 4, /* times the mean */
    SHARE_STEPS = 1024,
    SHORTEST_CALL = 4,
    CALIBRATION_ROUNDS = 64
};

static_assert(offsetof(struct tmk_counted_thread, counts[TMK_UNCOUNTED]) == TMK_UNCOUNTED_AT &&
                  offsetof(struct tmk_counted_thread, vouch) == TMK_VOUCH_AT &&
                  offsetof(struct tmk_counted_thread, skipped) == TMK_SKIPPED_AT &&
                  offsetof(struct tmk_counted_thread, countdowns) == TMK_COUNTDOWNS_AT,
              "hooks.S and instrumented code rely on these");

[[gnu::tls_model("initial-exec")]] thread_local struct tmk_counted_thread tmk_counted_thread;
static uint64_t clock_cost;

void tmk_leave_hook(void), tmk_back_hook(void), tmk_jump_hook(void);
void tmk_start_timing(unsigned site), tmk_stop_timing(void);

/* Counters of different CPUs may disagree. */
IN_HOOK static uint64_t elapsed(uint64_t from, uint64_t to) { return to > from ? to - from : 0; }

IN_HOOK static uint64_t since_last_event(const struct tmk_counted_thread *thread, uint64_t now)
{
    return elapsed(thread->last_hook > thread->last_read ? thread->last_hook : thread->last_read,
                   now);
}

IN_HOOK static void measure_gap_work(struct tmk_counted_thread *thread)
{
    uint64_t work = 0;
    for (int quantity = 0; quantity < TMK_UNCOUNTED; quantity++)
        work += thread->counts[quantity];
    thread->gap_work = work - thread->work;
    thread->work = work;
}

IN_HOOK static void remember_run(struct tmk_counted_thread *thread, uint64_t unseen)
{
    thread->runs.ticks += thread->gap - thread->runs.ticks / REMEMBERED_RUNS;
    thread->runs.unseen += unseen - thread->runs.unseen / REMEMBERED_RUNS;
    thread->runs.work += thread->gap_work - thread->runs.work / REMEMBERED_RUNS;
}

/* A long gap with no more work than a run of brief calls is such a run, during which the thread
 * was off the CPU. That strikes callers and callees in proportion to their time. */
IN_HOOK static uint64_t unseen_in_long_gap(const struct tmk_counted_thread *thread, uint64_t gap)
{
    if (!thread->runs.ticks ||
        thread->gap_work > thread->runs.work * MOST_WORK_IN_A_RUN / REMEMBERED_RUNS)
        return 0;
    return gap / SHARE_STEPS * (SHARE_STEPS * thread->runs.unseen / thread->runs.ticks);
}

IN_HOOK static void account_for_gap(struct tmk_counted_thread *thread, uint64_t gap)
{
    measure_gap_work(thread);
    if (thread->away)
        thread->unseen += gap; /* the callee has called back */
    else if (thread->skipped[TMK_OTHER_CALLEE] && gap > LONG_GAP)
        thread->unsure += gap; /* one of the untimed calls may have been long */
    else if (thread->skipped[TMK_BRIEF_CALLEE] && gap > LONG_GAP)
        thread->unseen += unseen_in_long_gap(thread, gap);
    thread->skipped[TMK_BRIEF_CALLEE] = thread->skipped[TMK_OTHER_CALLEE] = false;
}

IN_HOOK void tmk_start_timing(unsigned site)
{
    struct tmk_counted_thread *thread = &tmk_counted_thread;
    uint64_t now = __builtin_ia32_rdtsc();
    account_for_gap(thread, since_last_event(thread, now));
    thread->gap = since_last_event(thread, now);

    unsigned period = thread->periods[site];
    thread->weight = period + 1;
    if (elapsed(thread->paid_until, now) > TIMING_BURST * TIMING_INTERVAL) {
        thread->paid_until = now - TIMING_BURST * TIMING_INTERVAL;
        period = 0;
    }
    thread->paid_until += TIMING_INTERVAL;
    if (thread->paid_until > now) {
        thread->paid_until = now;
        period = period < UINT8_MAX / 2 ? 2 * period + 2 : UINT8_MAX - 1;
    } else {
        period = period > 2 ? period / 2 - 1 : 0;
    }
    thread->countdowns[site] = thread->periods[site] = period;
    thread->site = site;
    thread->away = true;
    thread->last_hook = __builtin_ia32_rdtsc();
}

IN_HOOK void tmk_stop_timing(void)
{
    uint64_t now = __builtin_ia32_rdtsc();
    struct tmk_counted_thread *thread = &tmk_counted_thread;
    uint64_t time = SHORTEST_CALL + elapsed(clock_cost, since_last_event(thread, now));
    if (time > TIMING_INTERVAL) {
        thread->countdowns[thread->site] = thread->periods[thread->site] = 0;
    } else if (thread->away) {
        uint64_t untimed = time * (thread->weight - 1);
        untimed = untimed < thread->gap ? untimed : thread->gap;
        if (thread->site == TMK_BRIEF_CALLEE && untimed && thread->gap <= LONG_GAP)
            remember_run(thread, untimed);
        time += untimed;
    }
    thread->unseen += time;
    thread->away = false;
    thread->last_hook = now;
}

/* One region's dense calls must not leave the next one's few untimed. */
static void forget_density(struct tmk_counted_thread *thread)
{
    memset(thread->countdowns, 0, sizeof thread->countdowns);
    memset(thread->periods, 0, sizeof thread->periods);
    thread->paid_until -= FRESH_CALLS * TIMING_INTERVAL;
}

void tmk_settle_time(struct tmk_counted_thread *thread, uint64_t now, bool is_vouched)
{
    uint64_t interval = elapsed(thread->last_read, now), unsure_before = thread->unsure;
    bool skipped = thread->skipped[TMK_BRIEF_CALLEE] || thread->skipped[TMK_OTHER_CALLEE];
    bool has_no_sample = skipped && thread->last_hook <= thread->last_read;
    bool is_unknown = (!is_vouched && !thread->away) || thread->doubtful ||
                      thread->counts[TMK_UNCOUNTED] ||
                      (has_no_sample && thread->skipped[TMK_OTHER_CALLEE]);
    account_for_gap(thread, since_last_event(thread, now));
    if (is_unknown)
        thread->unsure = unsure_before + elapsed(thread->unseen - thread->unseen_at_read, interval);
    else if (has_no_sample)
        thread->unsure += interval < LONGEST_BRIEF_RUN ? interval : LONGEST_BRIEF_RUN;
    if (skipped && interval > FRESH_CALLS * TIMING_INTERVAL)
        forget_density(thread);
    thread->away &= !is_vouched;
    thread->counts[TMK_UNCOUNTED] = 0;
}

uint64_t tmk_time_away(const struct tmk_counted_thread *thread, uint64_t now)
{
    return thread->away ? since_last_event(thread, now) : 0;
}

struct tmk_link tmk_own_link(void)
{
    clock_cost = UINT64_MAX;
    for (int i = 0; i < CALIBRATION_ROUNDS; i++) {
        uint64_t start = __builtin_ia32_rdtsc(), cost = __builtin_ia32_rdtsc() - start;
        clock_cost = cost < clock_cost ? cost : clock_cost;
    }
    return (struct tmk_link){(intptr_t)&tmk_counted_thread - tmk_thread_pointer(), tmk_leave_hook,
                             tmk_back_hook, tmk_jump_hook};
}
