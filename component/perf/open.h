/* perf_event_open, with the reason and the remedy when the kernel says no. */
#ifndef TMK_PERF_OPEN_H
#define TMK_PERF_OPEN_H

#include "component/text.h"

#include <linux/perf_event.h>
#include <sys/types.h>

/* Returns a close-on-exec descriptor within the budget, for tmk_descriptor_close; or -1, with errno
 * and the reason. Sets attr->size. */
int tmk_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group,
                  char reason[TMK_REASON_SIZE]);

/* Whether the event opens; it is never started. */
bool tmk_perf_try(struct perf_event_attr attr, pid_t pid, int cpu, char reason[TMK_REASON_SIZE]);

/* Why this process may not count whole CPUs, or null. */
const char *tmk_perf_cpu_wide_obstacle(void);

/* The one wording for a machine whose kernel offers no core counters. */
extern const char tmk_no_pmu_reason[];

/* Maps an event's page and `data_pages` of ring read-only, or returns null. The event then stays
 * alive, in its group, even if its descriptor is closed. A forked child does not inherit it. */
struct perf_event_mmap_page *tmk_perf_map(int fd, size_t data_pages);
void tmk_perf_unmap(struct perf_event_mmap_page *page, size_t data_pages);

#endif
