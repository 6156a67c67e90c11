/* A thread's time on its CPU without a system call. An event's page has a lock that moves whenever
 * the thread is scheduled in; while it stands still, that time advances with the clock. */
#ifndef TMK_PERF_ANCHOR_H
#define TMK_PERF_ANCHOR_H

#include "component/clock.h"
#include "component/hot_path.h"

#include <linux/perf_event.h>
#include <stdatomic.h>

#define TMK_COLD [[gnu::cold, gnu::noinline]]

/* Starts zeroed, which holds for no time at all. */
struct tmk_anchor {
    uint64_t ticks, ns;
    struct tmk_rate rate;
};

static inline bool tmk_anchor_holds(const struct tmk_anchor *anchor, uint64_t now)
{
    return now - anchor->ticks < anchor->rate.span;
}

static inline uint64_t tmk_anchor_ns(const struct tmk_anchor *anchor, uint64_t now)
{
    return anchor->ns + ((now - anchor->ticks) * anchor->rate.multiplier >> TMK_RATE_SHIFT);
}

/* The kernel writes the page on this thread's own CPU, so only the compiler needs holding back. */
static inline uint32_t tmk_page_lock(const struct perf_event_mmap_page *page)
{
    atomic_signal_fence(memory_order_seq_cst);
    uint32_t lock = *(const volatile uint32_t *)&page->lock;
    atomic_signal_fence(memory_order_seq_cst);
    return lock;
}

/* The owner's words are not the kernel's own to the nanosecond, so it publishes them as a floor
 * below which no later reading, on any thread, may fall. */
static inline uint64_t tmk_publish(_Atomic uint64_t *floor, uint64_t value)
{
    atomic_store_explicit(floor, value, memory_order_relaxed);
    return value;
}

static inline uint64_t tmk_at_least(const _Atomic uint64_t *floor, uint64_t value)
{
    return tmk_larger(atomic_load_explicit(floor, memory_order_relaxed), value);
}

#endif
