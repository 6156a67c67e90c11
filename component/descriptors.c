#include "component/descriptors.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

static atomic_ulong kept;

static rlim_t descriptor_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

bool tmk_descriptor_shortage(char reason[TMK_REASON_SIZE])
{
    return tmk_refuse(reason,
                      "too few file descriptors are left for counters (the limit is %llu); raise "
                      "it with ulimit -n, or count fewer events",
                      (unsigned long long)descriptor_limit());
}

bool tmk_descriptor_keep(int fd, char reason[TMK_REASON_SIZE])
{
    rlim_t limit = descriptor_limit();
    /* The kernel hands out the lowest free number, so fd tells how full the table is. */
    if (atomic_fetch_add(&kept, 1) < limit / 2 && (rlim_t)fd < limit - limit / 8)
        return true;
    tmk_descriptor_close(fd);
    return tmk_descriptor_shortage(reason);
}

void tmk_descriptor_close(int fd)
{
    if (fd < 0)
        return;
    close(fd);
    atomic_fetch_sub(&kept, 1);
}
