#include "component/perf/schedstat.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool find_field(const char *text, const char *label, uint64_t *value)
{
    const char *at = strstr(text, label);
    at = at ? strchr(at, ':') : nullptr;
    if (!at)
        return false;
    *value = 0;
    for (at += strspn(at, ": "); *at >= '0' && *at <= '9'; at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return true;
}

bool tmk_schedstat_read(const struct tmk_schedstat *file, struct tmk_sched_counts *counts)
{
    char text[4096];
    int saved_errno = errno, fd = open(file->path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, sizeof text - 1);
    if (fd >= 0)
        close(fd);
    errno = saved_errno;
    text[length > 0 ? length : 0] = '\0';
    return find_field(text, "\nnr_switches ", &counts->switches) &&
           find_field(text, "\nse.nr_migrations ", &counts->migrations);
}

bool tmk_schedstat_find(struct tmk_schedstat *file, struct tmk_target target)
{
    struct tmk_sched_counts counts;
    char thread[40] = "";
    if (target.kind == TMK_TARGET_TASK)
        snprintf(thread, sizeof thread, "%d", target.id);
    else if (target.kind != TMK_TARGET_SELF ||
             readlink("/proc/thread-self", thread, sizeof thread - 1) < 0)
        return false;
    snprintf(file->path, sizeof file->path, "/proc/%s/sched", thread);
    return tmk_schedstat_read(file, &counts);
}
