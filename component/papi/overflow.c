#include "component/papi/overflow.h"

#include "component/descriptors.h"
#include "component/papi/catalog.h"
#include "component/perf/names.h"
#include "component/perf/open.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int tmk_overflow_open(const char *name, unsigned domain, long long period, int signal)
{
    char reason[TMK_REASON_SIZE];
    struct tmk_perf_event event;
    if (tmk_perf_encode(name, &event, reason) != TMK_CLAIM_TAKEN)
        return tmk_papi_fail(TALLYMARK_NOT_SAMPLED,
                             "%s does not interrupt a thread; use PAPI_OVERFLOW_FORCE_SW", name);
    struct perf_event_attr attr = tmk_perf_attr_in(&event, domain);
    attr.sample_period = (uint64_t)period;
    attr.disabled = 1;
    int descriptor = tmk_perf_open(&attr, 0, -1, -1, reason);
    if (descriptor < 0)
        return tmk_papi_fail(TALLYMARK_NOT_SAMPLED, "%s: %s", name, reason);
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = (pid_t)syscall(SYS_gettid)};
    if (fcntl(descriptor, F_SETOWN_EX, &owner) == 0 && fcntl(descriptor, F_SETSIG, signal) == 0 &&
        fcntl(descriptor, F_SETFL, O_ASYNC) == 0)
        return descriptor;
    tmk_papi_fail(TALLYMARK_REFUSED, "%s cannot signal this thread: %s", name, strerror(errno));
    tmk_descriptor_close(descriptor);
    return TALLYMARK_REFUSED;
}

void tmk_overflow_start(int descriptor) { ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0); }
