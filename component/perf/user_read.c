#include "component/perf/user_read.h"

#include <string.h>

enum { ATTEMPTS = 4 };

static bool may_read([[maybe_unused]] uint32_t index, [[maybe_unused]] bool hybrid)
{
#if defined(__x86_64__)
    /* Fixed counter 3 and beyond hold topdown figures, which only the kernel can turn into counts.
     * A thread may migrate between any two instructions, so on a hybrid CPU it names only counters
     * that every core has: reading one that is absent is fatal. */
    enum { FIXED = 1 << 30, PLAIN_FIXED = 3, ON_EVERY_CORE = 6, GENERAL = 32 };
    return index - FIXED < PLAIN_FIXED || index < (hybrid ? ON_EVERY_CORE : GENERAL);
#elif defined(__aarch64__)
    enum { CYCLE_COUNTER = 31, ON_EVERY_CORE = 6 };
    return index == CYCLE_COUNTER || index < (hybrid ? ON_EVERY_CORE : CYCLE_COUNTER);
#else
    return false;
#endif
}

static bool tells_time(const struct perf_event_mmap_page *page)
{
    return page && page->cap_user_time && tmk_clock_is_cycles;
}

/* The time since the page was written. */
static uint64_t page_age(const struct perf_event_mmap_page *page, uint64_t cycles)
{
    if (page->cap_user_time_short)
        cycles = page->time_cycles + ((cycles - page->time_cycles) & page->time_mask);
    uint64_t whole = cycles >> page->time_shift, rest = cycles - (whole << page->time_shift);
    uint64_t age =
        page->time_offset + whole * page->time_mult + (rest * page->time_mult >> page->time_shift);
    return (int64_t)age < 0 ? 0 : age;
}

enum outcome { CAPTURED, DECLINED, DISTURBED };

static enum outcome capture_once(const struct tmk_group *group, bool hybrid,
                                 struct tmk_group_sample *sample, struct tmk_capture *capture)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct perf_event_mmap_page *page = group->pages[i];
        if (!page)
            return DECLINED;
        uint32_t lock = tmk_page_lock(page), index = page->index, width = page->pmc_width;
        if (!page->cap_user_rdpmc || index == 0 || !may_read(index - 1, hybrid) || width - 1 >= 64)
            return DECLINED;
        capture->counters[i] =
            (struct tmk_live_counter){page, (uint64_t)page->offset, lock, index - 1, 64 - width};
    }
    capture->end = capture->counters + group->count;

    const struct perf_event_mmap_page *leader = group->pages[0];
    struct tmk_anchor *anchor = &capture->anchor;
    uint64_t age = 0;
    anchor->ticks = tmk_clock_now();
    if (tells_time(leader)) {
        age = page_age(leader, anchor->ticks);
        anchor->rate.multiplier =
            ((uint64_t)leader->time_mult << TMK_RATE_SHIFT) >> leader->time_shift;
        anchor->rate.span = UINT64_MAX / tmk_larger(anchor->rate.multiplier, 1ULL << 28);
    } else {
        anchor->rate = tmk_clock_rate();
    }
    sample->enabled = leader->time_enabled + age;
    sample->running = leader->time_running + age;
    return tmk_read_captured(capture, sample->counts) ? CAPTURED : DISTURBED;
}

bool tmk_read_and_capture(struct tmk_group *group, bool hybrid, struct tmk_group_sample *sample,
                          struct tmk_capture *capture)
{
    struct tmk_capture fresh;
    struct tmk_group_sample seen;
    bool asked = !tells_time(group->pages[0]);
    if (asked)
        tmk_group_read(group, sample);
    enum outcome outcome = group->count ? DISTURBED : DECLINED;
    for (int attempt = 0; attempt < ATTEMPTS && outcome == DISTURBED; attempt++)
        outcome = capture_once(group, hybrid, &seen, &fresh);
    if (outcome != CAPTURED) {
        if (!asked)
            tmk_group_read(group, sample);
        return false;
    }
    /* Such a page's times date from the last switch, which may be before or after the call. */
    uint64_t later = asked && sample->enabled > seen.enabled ? sample->enabled - seen.enabled : 0;
    sample->enabled = seen.enabled + later;
    sample->running = seen.running + later;
    memcpy(sample->counts, seen.counts, group->count * sizeof *seen.counts);
    memcpy(capture->counters, fresh.counters, group->count * sizeof *fresh.counters);
    capture->end = capture->counters + group->count;
    capture->anchor = fresh.anchor;
    return true;
}
