/* perf_event_open(2) and the operations on its descriptors, with the kernel's refusals. */
#include "tests/rigs/node/kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool sim_is_simulated(const struct perf_event_attr *attr)
{
    unsigned type = attr->type;
    return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW ||
           type == SIM_ATOM_TYPE || type == SIM_IBS_TYPE || type == SIM_ARM_TYPE;
}

static long choose_pmu(struct sim_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    unsigned type = generic ? attr->config >> 32 : attr->type;
    event->core = type == SIM_ATOM_TYPE;
    event->is_ibs = type == SIM_IBS_TYPE;
    if (sim_settings.no_pmu || (event->core && !sim_is_hybrid(sim_model)) ||
        (event->is_ibs && sim_model->vendor != SIM_AMD) ||
        (type == SIM_ARM_TYPE && sim_model->vendor != SIM_ARM))
        return -ENOENT;
    struct sim_selector *selector = &event->selector;
    *selector = (struct sim_selector){sim_model, sim_model->cores[event->core].design, attr->config,
                                      attr->config1};
    if (generic) {
        selector->config =
            sim_generic_config(selector, attr->type == PERF_TYPE_HW_CACHE, (uint32_t)attr->config);
        return selector->config ? 0 : -ENOENT;
    }
    /* The kernel sets the privilege, interrupt and enable bits itself. */
    selector->config &= ~0x530000ULL;
    return 0;
}

static long check_group(struct sim_event *event, struct sim_event *leader)
{
    struct sim_event *members[SIM_MAX_GROUP + 1];
    int counters[SIM_MAX_GROUP + 1], count = 0;
    if (sim_is_topdown_metric(&event->selector) && (!leader || leader->selector.config != 0x0400))
        return -EINVAL;
    if (leader) {
        if (leader->leader != leader || leader->context != event->context ||
            leader->core != event->core || leader->only_cpu != event->only_cpu ||
            event->attr.pinned || event->attr.exclusive)
            return -EINVAL;
        count = sim_group_of(leader, false, members);
    }
    members[count++] = event;
    return sim_place(members, count, true, 0, counters) ? 0 : -EINVAL;
}

static long check_target(const struct sim_event *event, pid_t pid, int cpu)
{
    int paranoid = sim_settings.capable ? -1 : sim_settings.paranoid;
    if (paranoid > 2 || (paranoid > 1 && !event->attr.exclude_kernel))
        return -EACCES;
    if (cpu < -1 || cpu >= sim_settings.cpus || (pid == -1 && cpu == -1))
        return -EINVAL;
    if (cpu >= 0 && sim_core_of(cpu) != event->core)
        return -ENOENT;
    if (pid == -1 && paranoid > 0)
        return -EACCES;
    /* The model ends at this process's own threads. */
    if (event->attr.inherit || (pid > 0 && sim_system_call(SYS_tgkill, getpid(), pid, 0, 0, 0, 0)))
        return -EOPNOTSUPP;
    return 0;
}

long sim_open(const struct perf_event_attr *attr, pid_t pid, int cpu, struct sim_event *leader,
              struct sim_event **opened)
{
    static uint64_t last_id;
    struct sim_event draft = {.leader = leader, .only_cpu = cpu, .counter = SIM_OFF_PMU};
    size_t size = attr->size ? attr->size : PERF_ATTR_SIZE_VER0;
    memcpy(&draft.attr, attr, size < sizeof *attr ? size : sizeof *attr);
    long error = choose_pmu(&draft);
    if (error || (error = check_target(&draft, pid, cpu)) || (error = sim_check_sampling(&draft)))
        return error;
    draft.context =
        pid == -1 ? sim_find_context(0, cpu) : sim_find_context(pid ? pid : gettid(), 0);
    if ((error = check_group(&draft, leader)))
        return error;

    struct sim_event *event = malloc(sizeof *event), **end = &draft.context->events;
    if (!event)
        return -ENOMEM;
    sim_settle(draft.context);
    *event = draft;
    event->leader = leader ? leader : event;
    event->id = ++last_id;
    event->turn = ++event->context->turns + (attr->pinned ? 0 : UINT32_MAX);
    event->enabled = !attr->disabled;
    event->references = 1;
    while (*end)
        end = &(*end)->next;
    *opened = *end = event;
    sim_fill_pmu(event->context);

    uint64_t count;
    sim_statistics.open_events++;
    sim_statistics.unmodelled += !sim_count(&event->selector, &(struct sim_work){}, &count);
    return 0;
}

/* The members of a closed leader go on as groups of one. */
void sim_release(struct sim_event *event)
{
    if (--event->references)
        return;
    struct sim_context *context = event->context;
    sim_settle(context);
    for (struct sim_event **link = &context->events; *link;) {
        if (*link == event) {
            *link = event->next;
            continue;
        }
        if ((*link)->leader == event)
            (*link)->leader = *link;
        if ((*link)->output == event)
            (*link)->output = nullptr;
        link = &(*link)->next;
    }
    free(event);
    sim_statistics.open_events--;
    sim_fill_pmu(context);
}

long sim_read(struct sim_event *event, void *buffer, size_t size)
{
    enum { FORMAT_LOST = 1 << 4 };
    struct sim_event *members[SIM_MAX_GROUP] = {event};
    uint64_t words[3 + 3 * SIM_MAX_GROUP], format = event->attr.read_format;
    bool group = format & PERF_FORMAT_GROUP;
    int count = group ? sim_group_of(event->leader, false, members) : 1, used = 0;
    sim_statistics.system_calls++;
    if (event->failed)
        return 0;
    sim_settle(event->context);
    words[used++] = group ? (uint64_t)count : event->count;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        words[used++] = members[0]->enabled_ns;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        words[used++] = members[0]->running_ns;
    for (int i = 0; i < count; i++) {
        if (group)
            words[used++] = members[i]->count;
        if (format & PERF_FORMAT_ID)
            words[used++] = members[i]->id;
        if (format & FORMAT_LOST)
            words[used++] = members[i]->lost;
    }
    if (size < used * sizeof *words)
        return -ENOSPC;
    memcpy(buffer, words, used * sizeof *words);
    return (long)(used * sizeof *words);
}

/* As in Linux, resetting a running event publishes an offset without sign extension. */
static void reset(struct sim_event *event)
{
    event->count = 0;
    sim_publish(event);
    if (event->page && event->page->index)
        event->page->offset = -(int64_t)(event->raw & ((1ULL << SIM_COUNTER_BITS) - 1));
}

long sim_control(struct sim_event *event, unsigned long request, unsigned long argument)
{
    struct sim_event *members[SIM_MAX_GROUP] = {event};
    sim_statistics.system_calls++;
    if (request == PERF_EVENT_IOC_ID) {
        *(uint64_t *)argument = event->id;
        return 0;
    }
    if (request != PERF_EVENT_IOC_ENABLE && request != PERF_EVENT_IOC_DISABLE &&
        request != PERF_EVENT_IOC_RESET)
        return -ENOTTY;
    int count = argument & PERF_IOC_FLAG_GROUP ? sim_group_of(event->leader, false, members) : 1;
    sim_settle(event->context);
    for (int i = 0; i < count; i++)
        if (request == PERF_EVENT_IOC_RESET) {
            reset(members[i]);
        } else {
            members[i]->enabled = request == PERF_EVENT_IOC_ENABLE;
            members[i]->failed = false;
        }
    if (request != PERF_EVENT_IOC_RESET)
        sim_fill_pmu(event->context);
    return 0;
}
