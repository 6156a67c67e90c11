/* What to open in order to sample an event, or memory accesses, on this machine. */
#ifndef TMK_SAMPLING_RECIPE_H
#define TMK_SAMPLING_RECIPE_H

#include "component/perf/pmu.h"

/* "memory" samples the loads that take at least this many cycles. */
enum { TMK_SLOW_LOAD_CYCLES = 30, TMK_MAX_RECIPE_EVENTS = 2 * TMK_MAX_CORE_KINDS };

struct tmk_recipe {
    /* One for each kind of core. One without a period only leads the next, in a group. */
    struct perf_event_attr events[TMK_MAX_RECIPE_EVENTS];
    size_t event_count;
    uint64_t sample_type;  /* of all that sample */
    bool picks_slow_loads; /* in software, since the hardware samples every kind of operation */
};

/* `period` is the number of events between samples, or 0 for one that suits the event. */
bool tmk_recipe_for(const char *event, uint64_t period, struct tmk_recipe *recipe,
                    char reason[TMK_REASON_SIZE]);

#endif
