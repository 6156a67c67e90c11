/* Hardware events of a thread, laid out as slots: sets of events that fit on the PMU together.
 * The kernel multiplexes between slots. A slot is one kernel group for each kind of core. */
#ifndef TMK_PERF_CORE_H
#define TMK_PERF_CORE_H

#include "component/perf/group.h"
#include "component/perf/names.h"

/* A slot's words: these two in ns; on hybrid CPUs the time on each kind of core; then the counts.
 */
enum { TMK_ENABLED_WORD, TMK_MISSED_WORD, TMK_RUNNING_WORDS };

struct tmk_core_event {
    struct tmk_perf_event event;
    unsigned kinds; /* a bit for each kind of core that counts it; 0 for another PMU's event */
    bool may_be_topdown;
};

struct tmk_core_kinds {
    size_t count; /* at least 1 */
    struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS];
};

struct tmk_slot {
    size_t count;
    const struct tmk_core_event *events[TMK_GROUP_LIMIT];
    size_t kind_count;
    size_t first_word;
    size_t count_words[TMK_MAX_CORE_KINDS]; /* where each kind's counts start, within the slot */
};

struct tmk_core_layout {
    size_t slot_count;
    struct tmk_slot *slots;
    struct tmk_seat {
        size_t slot, event;
    } seats[]; /* of each counter */
};

const struct tmk_core_kinds *tmk_core_kinds(void);

/* The group that counts a slot on one kind of core. */
void tmk_slot_request(const struct tmk_slot *slot, size_t kind, struct tmk_target target,
                      struct tmk_group_request *request);
/* An event's place in that group, or -1. */
int tmk_slot_member(const struct tmk_slot *slot, size_t kind, size_t event);

enum tmk_claim tmk_core_claim(const char *name, struct tmk_counter *counter,
                              char reason[TMK_REASON_SIZE]);
bool tmk_core_fits(const struct tmk_counter *const *counters, size_t count);
void *tmk_core_prepare(const struct tmk_counter *const *counters, size_t count,
                       enum tmk_plan_use use, size_t *width);
void tmk_core_release(void *layout);

/* How many general counters a thread can use at once, and why it cannot read them in user space
 * (null if it can). Both ask the kernel. */
size_t tmk_core_free_counters(void);
const char *tmk_core_user_read_obstacle(void);

#endif
