/* A thread's switches and migrations from /proc. They happen in the kernel, which perf_event hides
 * from ordinary users at the usual perf_event_paranoid of 2. */
#ifndef TMK_PERF_SCHEDSTAT_H
#define TMK_PERF_SCHEDSTAT_H

#include "component/reader.h"

struct tmk_schedstat {
    char path[64];
};

struct tmk_sched_counts {
    uint64_t switches, migrations;
};

/* False unless the target is one thread, and the kernel keeps these figures. */
bool tmk_schedstat_find(struct tmk_schedstat *file, struct tmk_target target);
/* Keeps errno, and is signal-safe. */
bool tmk_schedstat_read(const struct tmk_schedstat *file, struct tmk_sched_counts *counts);

#endif
