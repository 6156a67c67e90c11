/* What the core's PMU offers this process, found by trying. */
#include "component/perf/core.h"
#include "component/perf/user_read.h"

#include <stdlib.h>

size_t tmk_core_free_counters(void)
{
    /* No fixed counter counts mispredictions, and every general one does. Emulators may lack the
     * event. */
    struct tmk_counter counter = {};
    const struct tmk_counter *copies[TMK_GROUP_LIMIT];
    char reason[TMK_REASON_SIZE];
    size_t count = 0;
    if (tmk_core_claim("branch-misses", &counter, reason) != TMK_CLAIM_TAKEN &&
        tmk_core_claim("instructions", &counter, reason) != TMK_CLAIM_TAKEN)
        return 0;
    do
        copies[count] = &counter;
    while (tmk_core_fits(copies, count + 1) && ++count < TMK_GROUP_LIMIT);
    free(counter.encoding);
    return count;
}

const char *tmk_core_user_read_obstacle(void)
{
    const struct tmk_target self = {.kind = TMK_TARGET_SELF};
    struct tmk_counter counter = {};
    char reason[TMK_REASON_SIZE];
    bool captured = false;
    if (tmk_core_claim("instructions", &counter, reason) != TMK_CLAIM_TAKEN)
        return tmk_intern(reason);
    const struct tmk_slot slot = {.count = 1, .events = {counter.encoding}};
    for (size_t kind = 0; kind < tmk_core_kinds()->count && !captured; kind++) {
        struct tmk_group_request request;
        struct tmk_group group = {};
        struct tmk_group_sample sample;
        struct tmk_capture capture;
        tmk_slot_request(&slot, kind, self, &request);
        captured = tmk_group_open(&group, &request, self) &&
                   tmk_read_and_capture(&group, false, &sample, &capture);
        tmk_group_close(&group, false);
    }
    free(counter.encoding);
    if (captured)
        return nullptr;
#if defined(__x86_64__)
    return "each marker makes a system call; ask an administrator for `echo 1 "
           ">/sys/bus/event_source/devices/cpu/rdpmc`";
#elif defined(__aarch64__)
    return "each marker makes a system call; ask an administrator for `sysctl "
           "kernel.perf_user_access=1` (Linux 5.17 or later)";
#else
    return "each marker makes a system call, since this architecture has no faster way";
#endif
}
