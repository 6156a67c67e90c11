/* Packs hardware events into slots. No table says how many counters are free: the NMI watchdog,
 * SMT, paired counters and hypervisors all change that, so each candidate is tried. */
#include "component/perf/core.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { EXTENDED_TYPE_SHIFT = 32, ARM_USER_ACCESS = 1 << 1 };
enum { TOPDOWN_SLOTS = 0x400, TOPDOWN_METRICS = 0x8000 };

static const struct tmk_target self = {.kind = TMK_TARGET_SELF};
static struct tmk_core_kinds kinds;

static void find_kinds(void)
{
    kinds.count = tmk_core_pmus(kinds.pmus);
    if (kinds.count == 0)
        kinds = (struct tmk_core_kinds){1, {{"cpu", PERF_TYPE_RAW}}};
}

const struct tmk_core_kinds *tmk_core_kinds(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_kinds);
    return &kinds;
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static struct perf_event_attr on_kind(struct perf_event_attr attr, size_t kind)
{
    attr.precise_ip = 0;
    if (kinds.count > 1 && is_generic(&attr))
        attr.config |= (uint64_t)kinds.pmus[kind].type << EXTENDED_TYPE_SHIFT;
    else if (kinds.count > 1)
        attr.type = kinds.pmus[kind].type;
    return attr;
}

static struct perf_event_attr generic_attr(uint64_t config, size_t kind)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_HARDWARE, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
    return on_kind(attr, kind);
}

static unsigned kinds_of(const struct perf_event_attr *attr)
{
    for (size_t kind = 0; kind < tmk_core_kinds()->count; kind++)
        if (attr->type == kinds.pmus[kind].type)
            return 1U << kind;
    return is_generic(attr) || attr->type == PERF_TYPE_RAW ? (1U << kinds.count) - 1 : 0;
}

/* Intel derives the topdown-* events from `slots`, which must lead their group. */
static bool is_slots(const struct tmk_core_event *event)
{
    return event->may_be_topdown && event->event.attr.config == TOPDOWN_SLOTS;
}

static bool is_topdown(const struct tmk_core_event *event)
{
    return is_slots(event) ||
           (event->may_be_topdown && (event->event.attr.config & ~0x700ULL) == TOPDOWN_METRICS);
}

static struct perf_event_attr slots_like(struct perf_event_attr attr)
{
    attr.config = TOPDOWN_SLOTS;
    return attr;
}

enum tmk_claim tmk_core_claim(const char *name, struct tmk_counter *counter,
                              char reason[TMK_REASON_SIZE])
{
    struct tmk_perf_event event;
    enum tmk_claim claim = tmk_perf_encode(name, &event, reason);
    if (claim != TMK_CLAIM_TAKEN)
        return claim;
    unsigned wanted = kinds_of(&event.attr);
    struct tmk_core_event core = {.event = event};
    for (size_t kind = 0; kind < kinds.count; kind++) {
        if (!(wanted >> kind & 1))
            continue;
        core.may_be_topdown = !is_generic(&event.attr) && (event.attr.config & 0xff) == 0 &&
                              tmk_pmu_has(kinds.pmus[kind].name, "events/slots");
        struct perf_event_attr attr = on_kind(event.attr, kind);
        if (tmk_perf_try(is_topdown(&core) ? slots_like(attr) : attr, 0, -1, reason))
            core.kinds |= 1U << kind;
    }
    if (wanted ? !core.kinds : !tmk_perf_try(event.attr, 0, -1, reason))
        return TMK_CLAIM_UNAVAILABLE;
    claim = tmk_perf_take(&event, counter, sizeof core, reason);
    if (claim == TMK_CLAIM_TAKEN)
        memcpy(counter->encoding, &core, sizeof core);
    return claim;
}

static bool counts_on(const struct tmk_core_event *event, size_t kind)
{
    return !event->kinds || event->kinds >> kind & 1;
}

static const struct tmk_core_event *first_topdown(const struct tmk_slot *slot, size_t kind)
{
    for (size_t i = 0; i < slot->count; i++)
        if (is_topdown(slot->events[i]) && counts_on(slot->events[i], kind))
            return slot->events[i];
    return nullptr;
}

static bool is_follower(const struct tmk_core_event *event, size_t kind)
{
    return counts_on(event, kind) && !is_slots(event);
}

int tmk_slot_member(const struct tmk_slot *slot, size_t kind, size_t event)
{
    if (!is_follower(slot->events[event], kind))
        return counts_on(slot->events[event], kind) ? 0 : -1;
    int member = first_topdown(slot, kind) != nullptr;
    for (size_t i = 0; i < event; i++)
        member += is_follower(slot->events[i], kind);
    return member;
}

void tmk_slot_request(const struct tmk_slot *slot, size_t kind, struct tmk_target target,
                      struct tmk_group_request *request)
{
    bool on_core = slot->events[0]->kinds != 0;
    const struct tmk_core_event *topdown = first_topdown(slot, kind);
    request->count = 0;
    request->mapped = on_core;
    request->pmu = on_core && kinds.count > 1 ? kinds.pmus[kind].name : nullptr;
    if (topdown)
        request->attrs[request->count++] =
            slots_like(tmk_perf_attr_in(&topdown->event, target.domain));
    for (size_t i = 0; i < slot->count; i++) {
        struct perf_event_attr attr = tmk_perf_attr_in(&slot->events[i]->event, target.domain);
        if (is_follower(slot->events[i], kind))
            request->attrs[request->count++] = on_core ? on_kind(attr, kind) : attr;
    }
    /* A group on every kind of core tells time spent elsewhere from time lost to multiplexing. */
    if (request->count == 0)
        request->attrs[request->count++] = generic_attr(PERF_COUNT_HW_INSTRUCTIONS, kind);
#if defined(__aarch64__)
    for (size_t i = 0; on_core && target.kind == TMK_TARGET_SELF && i < request->count; i++)
        request->attrs[i].config1 |= ARM_USER_ACCESS;
#endif
}

/* The kernel accepts a group that fits an empty PMU, and then never runs it beside the watchdog's
 * pinned event. A hybrid CPU's other cores cannot be watched from here, so there a stand-in takes
 * the watchdog's place in the group. */
static bool runs_on(const struct tmk_slot *slot, size_t kind)
{
    struct tmk_group_request request;
    struct tmk_group group = {};
    struct tmk_group_sample sample;
    long watchdog;
    tmk_slot_request(slot, kind, self, &request);
    request.mapped = false;
    if (kinds.count > 1 && tmk_read_number(&watchdog, "/proc/sys/kernel/nmi_watchdog") && watchdog)
        request.attrs[request.count++] = generic_attr(PERF_COUNT_HW_CPU_CYCLES, kind);
    bool runs = tmk_group_open(&group, &request, self);
    for (size_t i = 0; i < request.count; i++)
        runs = runs && !group.reasons[i];
    if (runs && kinds.count == 1) {
        tmk_group_read(&group, &sample);
        runs = sample.running > 0 || sample.enabled == 0;
    }
    tmk_group_close(&group, false);
    return runs;
}

/* Adds those of the counters that are on the core's PMU, if the slot then still runs. */
static bool try_to_add(struct tmk_slot *slot, const struct tmk_counter *const *counters,
                       size_t count)
{
    struct tmk_slot larger = *slot;
    for (size_t i = 0; i < count; i++) {
        const struct tmk_core_event *event = counters[i]->encoding;
        if (larger.count == TMK_GROUP_LIMIT - 2) /* room for `slots` and the stand-in */
            return false;
        if (event->kinds)
            larger.events[larger.count++] = event;
    }
    for (size_t kind = 0; larger.count > 1 && kind < kinds.count; kind++)
        if (!runs_on(&larger, kind))
            return false;
    *slot = larger;
    return true;
}

bool tmk_core_fits(const struct tmk_counter *const *counters, size_t count)
{
    struct tmk_slot slot = {};
    return try_to_add(&slot, counters, count);
}

static bool on_core(const struct tmk_counter *counter)
{
    return ((const struct tmk_core_event *)counter->encoding)->kinds != 0;
}

/* Tries the latest slot, then a new one. */
static bool seat(struct tmk_core_layout *layout, const struct tmk_counter *const *counters,
                 size_t count)
{
    struct tmk_slot *fresh = &layout->slots[layout->slot_count];
    if (layout->slot_count > 0 && try_to_add(fresh - 1, counters, count))
        return true;
    if (!try_to_add(fresh, counters, count))
        return false;
    layout->slot_count += fresh->count > 0;
    return true;
}

static void pack(struct tmk_core_layout *layout, const struct tmk_counter *const *counters,
                 size_t count)
{
    bool all_at_once = seat(layout, counters, count);
    for (size_t first = 0, end = 0; !all_at_once && first < count; first = end) {
        while (end < count && counters[end]->bundle == counters[first]->bundle)
            end++;
        if (!seat(layout, counters + first, end - first))
            for (size_t i = first; i < end; i++)
                seat(layout, counters + i, 1);
    }
    for (size_t i = 0; i < count; i++)
        if (!on_core(counters[i]))
            layout->slots[layout->slot_count++] =
                (struct tmk_slot){.count = 1, .events = {counters[i]->encoding}};
}

static size_t lay_out_words(struct tmk_slot *slot)
{
    struct tmk_group_request request;
    slot->kind_count = slot->events[0]->kinds ? kinds.count : 1;
    size_t width = TMK_RUNNING_WORDS + (slot->kind_count > 1 ? slot->kind_count : 0);
    for (size_t kind = 0; kind < slot->kind_count; kind++) {
        tmk_slot_request(slot, kind, self, &request);
        slot->count_words[kind] = width;
        width += request.count;
    }
    return width;
}

void *tmk_core_prepare(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use,
                       size_t *width)
{
    struct tmk_core_layout *layout = calloc(1, sizeof *layout + count * sizeof *layout->seats);
    if (!layout || !(layout->slots = calloc(count + 1, sizeof *layout->slots))) {
        free(layout);
        return nullptr;
    }
    pack(layout, counters, count);
    *width = 0;
    for (size_t index = 0; index < layout->slot_count; index++) {
        struct tmk_slot *slot = &layout->slots[index];
        slot->first_word = *width;
        *width += lay_out_words(slot);
        for (size_t event = 0; event < slot->count; event++)
            for (size_t i = 0; i < count; i++)
                if (counters[i]->encoding == slot->events[event])
                    layout->seats[i] = (struct tmk_seat){index, event};
    }
    return layout;
}

void tmk_core_release(void *opaque)
{
    struct tmk_core_layout *layout = opaque;
    free(layout->slots);
    free(layout);
}
