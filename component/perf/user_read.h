/* Reading a thread's own hardware counters in user space, by the protocol of linux/perf_event.h.
 * A capture keeps what a group's pages said; it serves for as long as their locks stand still. */
#ifndef TMK_PERF_USER_READ_H
#define TMK_PERF_USER_READ_H

#include "component/perf/anchor.h"
#include "component/perf/group.h"

struct tmk_live_counter {
    const struct perf_event_mmap_page *page;
    uint64_t offset;
    uint32_t lock, index;
    uint64_t spare_bits; /* 64 less the counter's width */
};

struct tmk_capture {
    struct tmk_anchor anchor; /* the time enabled */
    const struct tmk_live_counter *end;
    struct tmk_live_counter counters[TMK_GROUP_LIMIT];
};

[[gnu::always_inline]] static inline uint64_t tmk_read_pmc([[maybe_unused]] uint32_t index)
{
#if defined(__x86_64__)
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index));
    return (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
    /* The register is part of the instruction, so jump into a table of 16-byte entries. Each
     * starts with a landing pad (bti j), which older CPUs skip. */
    uint64_t value;
    __asm__ volatile("adr %0, 1f\n"
                     "add %0, %0, %w1, uxtw #4\n"
                     "br %0\n"
                     "1:\n"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,"
                     "26,27,28,29,30\n"
                     "hint #36\n"
                     "mrs %0, pmevcntr\\n\\()_el0\n"
                     "b 2f\n"
                     "nop\n"
                     ".endr\n"
                     "hint #36\n"
                     "mrs %0, pmccntr_el0\n"
                     "2:"
                     : "=&r"(value)
                     : "r"(index));
    return value;
#else
    return 0;
#endif
}

/* False if a page has changed since the capture; the counts are then partly stale, never wrong. */
[[gnu::always_inline]] static inline bool tmk_read_captured(const struct tmk_capture *capture,
                                                            uint64_t *counts)
{
    const struct tmk_live_counter *counter = capture->counters, *end = capture->end;
    /* After a switch the instruction may be forbidden, so look before as well as after. */
    if (!TMK_LIKELY(tmk_page_lock(counter->page) == counter->lock))
        return false;
    do {
        const struct tmk_live_counter live = *counter;
        /* The kernel starts a counter at a negative value. */
        int64_t raw = (int64_t)(tmk_read_pmc(live.index) << live.spare_bits) >> live.spare_bits;
        if (!TMK_LIKELY(tmk_page_lock(live.page) == live.lock))
            return false;
        *counts++ = live.offset + (uint64_t)raw;
    } while (++counter != end);
    return true;
}

/* Reads the group, without a system call if its pages allow that. Returns whether `capture` now
 * serves it; otherwise the capture is left as it was. For the counted thread only. */
bool tmk_read_and_capture(struct tmk_group *group, bool hybrid, struct tmk_group_sample *sample,
                          struct tmk_capture *capture);

#endif
