#include "component/perf/group.h"

#include "component/descriptors.h"
#include "component/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ENABLED_WORD = 1, RUNNING_WORD, FIRST_COUNT_WORD };
enum { MOST_WORDS = FIRST_COUNT_WORD + TMK_GROUP_LIMIT };

struct tmk_group_instance {
    size_t size;
    int fds[TMK_GROUP_LIMIT];              /* the leader's first; -1 once a page keeps the event */
    unsigned char events[TMK_GROUP_LIMIT]; /* each member's place in the request */
    uint64_t id;                           /* the leader's */
    atomic_bool lost;                      /* the leader's number no longer names our event */
    _Atomic uint64_t last[MOST_WORDS];     /* stands in for a read that fails */
};

static void open_instance(struct tmk_group *group, const struct tmk_group_request *request,
                          struct tmk_target target, pid_t pid, int cpu)
{
    struct tmk_group_instance *instance = &group->instances[group->instance_count++];
    bool family = target.kind == TMK_TARGET_FAMILY;
    char reason[TMK_REASON_SIZE];
    for (size_t i = 0; i < request->count; i++) {
        struct perf_event_attr attr = request->attrs[i];
        bool leads = instance->size == 0;
        attr.read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attr.precise_ip = 0;
        attr.disabled = leads;
        attr.inherit = family;
        attr.enable_on_exec = family && leads;
        int fd = tmk_perf_open(&attr, pid, cpu, leads ? -1 : instance->fds[0], reason);
        if (fd < 0) {
            group->reasons[i] = tmk_intern(reason);
            continue;
        }
        if (target.kind == TMK_TARGET_SELF && request->mapped)
            group->pages[i] = tmk_perf_map(fd, 0);
        if (group->pages[i] && !leads) {
            tmk_descriptor_close(fd);
            fd = -1;
        }
        instance->fds[instance->size] = fd;
        instance->events[instance->size++] = (unsigned char)i;
    }
    if (instance->size == 0)
        return;
    ioctl(instance->fds[0], PERF_EVENT_IOC_ID, &instance->id);
    if (!family)
        ioctl(instance->fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

/* A program may close every descriptor and open files of its own under the same numbers. Those must
 * be neither read nor closed. */
static bool is_still_ours(struct tmk_group_instance *instance)
{
    uint64_t id = 0;
    if (instance->size == 0 || instance->lost)
        return false;
    ioctl(instance->fds[0], PERF_EVENT_IOC_ID, &id);
    if (id != instance->id)
        instance->lost = true;
    return id == instance->id;
}

static hwloc_bitmap_t cpus_of(struct tmk_target target, const char *pmu)
{
    bool all = target.kind == TMK_TARGET_ALL_CPUS;
    hwloc_bitmap_t cpus = all ? tmk_online_cpus() : hwloc_bitmap_alloc();
    hwloc_bitmap_t served = pmu ? tmk_pmu_cpus(pmu) : nullptr;
    if (cpus && !all)
        hwloc_bitmap_only(cpus, (unsigned)target.id);
    if (cpus && served)
        hwloc_bitmap_and(cpus, cpus, served);
    hwloc_bitmap_free(served);
    return cpus;
}

bool tmk_group_open(struct tmk_group *group, const struct tmk_group_request *request,
                    struct tmk_target target)
{
    enum { HIGHEST_CPU = 1 << 16 };
    group->count = request->count;
    if (!tmk_target_is_cpus(target)) {
        group->instances = calloc(1, sizeof *group->instances);
        if (group->instances)
            open_instance(group, request, target, target.kind == TMK_TARGET_SELF ? 0 : target.id,
                          -1);
        return group->instances != nullptr;
    }
    bool exists = target.kind != TMK_TARGET_CPU || (target.id >= 0 && target.id <= HIGHEST_CPU);
    hwloc_bitmap_t cpus = exists ? cpus_of(target, request->pmu) : nullptr;
    if (!cpus) {
        for (size_t i = 0; i < request->count; i++)
            group->reasons[i] = "no such CPU is listed in /sys/devices/system/cpu/online";
        return true;
    }
    group->instances = calloc((size_t)hwloc_bitmap_weight(cpus) + 1, sizeof *group->instances);
    for (int cpu = -1; group->instances && (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        open_instance(group, request, target, -1, cpu);
    hwloc_bitmap_free(cpus);
    return group->instances != nullptr;
}

static bool read_instance(struct tmk_group_instance *instance, uint64_t words[MOST_WORDS])
{
    size_t count = FIRST_COUNT_WORD + instance->size;
    ssize_t length = -1;
    /* ECHILD passes once a child has finished exiting. */
    for (int attempt = 0; attempt < 1000 && is_still_ours(instance); attempt++)
        if ((length = read(instance->fds[0], words, count * sizeof *words)) >= 0 || errno != ECHILD)
            break;
    /* A CPU that goes offline breaks its groups up, and they then read short. */
    bool fresh = length == (ssize_t)(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        if (fresh)
            atomic_store_explicit(&instance->last[i], words[i], memory_order_relaxed);
        else
            words[i] = atomic_load_explicit(&instance->last[i], memory_order_relaxed);
    return fresh;
}

void tmk_group_read(struct tmk_group *group, struct tmk_group_sample *sample)
{
    int saved_errno = errno;
    *sample = (struct tmk_group_sample){};
    for (size_t i = 0; i < group->instance_count; i++) {
        struct tmk_group_instance *instance = &group->instances[i];
        uint64_t words[MOST_WORDS] = {};
        if (instance->size > 0 && !read_instance(instance, words))
            group->incomplete = true;
        sample->enabled += words[ENABLED_WORD];
        sample->running += words[RUNNING_WORD];
        for (size_t member = 0; member < instance->size; member++)
            sample->counts[instance->events[member]] += words[FIRST_COUNT_WORD + member];
    }
    errno = saved_errno;
}

void tmk_group_pause(struct tmk_group *group, bool paused)
{
    for (size_t i = 0; i < group->instance_count; i++)
        if (is_still_ours(&group->instances[i]))
            ioctl(group->instances[i].fds[0],
                  paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
}

void tmk_group_close(struct tmk_group *group, bool forked)
{
    for (size_t i = 0; i < group->count && !forked; i++)
        tmk_perf_unmap(group->pages[i], 0);
    for (size_t i = 0; i < group->instance_count; i++)
        if (is_still_ours(&group->instances[i]))
            for (size_t member = group->instances[i].size; member-- > 0;)
                tmk_descriptor_close(group->instances[i].fds[member]);
    free(group->instances);
}
