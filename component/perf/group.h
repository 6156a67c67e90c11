/* Events that the kernel schedules together, opened for a target and read with read(2). */
#ifndef TMK_PERF_GROUP_H
#define TMK_PERF_GROUP_H

#include "component/perf/open.h"
#include "component/reader.h"

#include <stdatomic.h>

enum { TMK_GROUP_LIMIT = 24 };

struct tmk_group_request {
    struct perf_event_attr attrs[TMK_GROUP_LIMIT];
    size_t count;
    bool mapped;     /* each event gets its page, if the target is the calling thread */
    const char *pmu; /* if not null, a target of CPUs takes only those of this PMU */
};

struct tmk_group_sample {
    uint64_t enabled, running, counts[TMK_GROUP_LIMIT];
};

/* Starts zeroed, which is a group of nothing. */
struct tmk_group {
    size_t count;
    const char *reasons[TMK_GROUP_LIMIT];                /* why an event did not open, or null */
    struct perf_event_mmap_page *pages[TMK_GROUP_LIMIT]; /* null where the kernel gave none */
    atomic_bool incomplete; /* a CPU went offline, or the program closed a descriptor */
    size_t instance_count;  /* one for a task, or one for each CPU */
    struct tmk_group_instance *instances;
};

/* Starts counting. False only when memory runs out. */
bool tmk_group_open(struct tmk_group *group, const struct tmk_group_request *request,
                    struct tmk_target target);
/* The sum over the target's CPUs. Any thread may call it; it keeps errno and is signal-safe. */
void tmk_group_read(struct tmk_group *group, struct tmk_group_sample *sample);
void tmk_group_pause(struct tmk_group *group, bool paused);
void tmk_group_close(struct tmk_group *group, bool forked);

static inline bool tmk_target_is_cpus(struct tmk_target target)
{
    return target.kind == TMK_TARGET_CPU || target.kind == TMK_TARGET_ALL_CPUS;
}

#endif
