#include "component/perf/open.h"

#include "component/descriptors.h"
#include "component/perf/pmu.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

const char tmk_no_pmu_reason[] =
    "this machine offers no hardware counters (no PMU); use a bare-metal node, or ask for a "
    "virtual machine with a virtual PMU";

static void explain_refusal(const struct perf_event_attr *attr, pid_t pid, int error,
                            char reason[TMK_REASON_SIZE])
{
    long setting = 0, needed = pid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;
    const char *what = pid < 0 ? "whole CPUs" : needed == 1 ? "in the kernel" : "any event";
    /* A system-call filter answers EPERM; the kernel's own check answers EACCES. */
    if (error == EACCES && tmk_read_number(&setting, "/proc/sys/kernel/perf_event_paranoid") &&
        setting > needed)
        tmk_refuse(reason,
                   "no permission to count %s: kernel.perf_event_paranoid is %ld; ask an "
                   "administrator for `sysctl kernel.perf_event_paranoid=%ld` or CAP_PERFMON",
                   what, setting, needed);
    else if (pid > 0 && error == EACCES)
        tmk_refuse(reason, "no permission to count that process; run as its owner, or with "
                           "CAP_PERFMON");
    else
        tmk_refuse(reason, "perf_event_open is refused, probably by a container's seccomp profile "
                           "or a security module; ask an administrator to allow it (Docker: "
                           "--cap-add PERFMON)");
}

static void explain(const struct perf_event_attr *attr, pid_t pid, int error,
                    char reason[TMK_REASON_SIZE])
{
    bool on_core = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
                   attr->type == PERF_TYPE_RAW;
    struct tmk_core_pmu pmus[TMK_MAX_CORE_KINDS];
    if (error == EMFILE || error == ENFILE)
        tmk_descriptor_shortage(reason);
    else if (error == ENOSYS)
        tmk_refuse(reason, "this kernel or container has no perf_event_open; ask an administrator "
                           "for a kernel with CONFIG_PERF_EVENTS");
    else if (error == EACCES || error == EPERM)
        explain_refusal(attr, pid, error, reason);
    else if (error == ESRCH)
        tmk_refuse(reason, "there is no such thread or process");
    else if (on_core && tmk_core_pmus(pmus) == 0)
        tmk_refuse(reason, "%s", tmk_no_pmu_reason);
    else if (error == ENODEV && pid < 0)
        tmk_refuse(reason, "the CPU is offline, or cannot count this event");
    else if (error == ENOSPC && attr->type == PERF_TYPE_BREAKPOINT)
        tmk_refuse(reason, "every hardware breakpoint is in use; watch fewer addresses");
    else if (error == ENOENT || error == EOPNOTSUPP || error == EINVAL || error == ENODEV)
        tmk_refuse(reason, "the CPU or the kernel does not support this event; see tallymark list");
    else
        tmk_refuse(reason, "perf_event_open failed: %s", strerror(error));
}

int tmk_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group,
                  char reason[TMK_REASON_SIZE])
{
    attr->size = sizeof *attr;
    int fd = (int)syscall(SYS_perf_event_open, attr, (long)pid, (long)cpu, (long)group,
                          (unsigned long)PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0 && tmk_descriptor_keep(fd, reason))
        return fd;
    int error = fd < 0 ? errno : EMFILE;
    explain(attr, pid, error, reason);
    errno = error;
    return -1;
}

bool tmk_perf_try(struct perf_event_attr attr, pid_t pid, int cpu, char reason[TMK_REASON_SIZE])
{
    attr.disabled = 1;
    int fd = tmk_perf_open(&attr, pid, cpu, -1, reason);
    tmk_descriptor_close(fd);
    return fd >= 0;
}

const char *tmk_perf_cpu_wide_obstacle(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK};
    char reason[TMK_REASON_SIZE];
    return tmk_perf_try(attr, -1, sched_getcpu(), reason) ? nullptr : tmk_intern(reason);
}

static size_t mapping_size(size_t data_pages)
{
    return (1 + data_pages) * (size_t)sysconf(_SC_PAGESIZE);
}

struct perf_event_mmap_page *tmk_perf_map(int fd, size_t data_pages)
{
    struct perf_event_mmap_page *page =
        mmap(nullptr, mapping_size(data_pages), PROT_READ, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED)
        return nullptr;
    /* Takes the page's first fault now, rather than inside somebody's region. */
    (void)*(volatile uint32_t *)&page->lock;
    return page;
}

void tmk_perf_unmap(struct perf_event_mmap_page *page, size_t data_pages)
{
    if (page)
        munmap(page, mapping_size(data_pages));
}
