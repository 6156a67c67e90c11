/* The kernel's software events. A thread reads its own without a system call: the clock from an
 * anchor, faults from the head of a ring, and switches and migrations stand still between them. */
#include "component/descriptors.h"
#include "component/perf/anchor.h"
#include "component/perf/group.h"
#include "component/perf/names.h"
#include "component/perf/schedstat.h"

#include <stdlib.h>

enum { CLOCK_WORD = 0, MOST_RINGS = 4, NOWHERE = -1 };

/* One word for each distinct event. The clock is always there if anything needs its page. */
struct layout {
    size_t width;
    struct tmk_perf_event events[TMK_GROUP_LIMIT];
    int words[]; /* of each counter */
};

struct ring {
    struct perf_event_mmap_page *page;
    size_t word;
};

enum way { BY_GROUP, BY_RING, BY_SCHEDSTAT };

struct state {
    const struct perf_event_mmap_page *page; /* the clock's, if the anchor can be used */
    uint32_t lock;
    struct tmk_anchor anchor;
    size_t ring_count;
    struct ring rings[MOST_RINGS];
    _Atomic uint64_t floors[TMK_GROUP_LIMIT];

    const struct layout *layout;
    unsigned char ways[TMK_GROUP_LIMIT], members[TMK_GROUP_LIMIT]; /* of each word */
    bool counts_scheduling, uses_schedstat;
    struct tmk_schedstat schedstat;
    struct tmk_group group;
};

static bool is_clock(const struct perf_event_attr *attr)
{
    return attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK;
}

static bool is_fault(const struct perf_event_attr *attr)
{
    return attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
           (attr->config >= PERF_COUNT_SW_PAGE_FAULTS_MIN &&
            attr->config <= PERF_COUNT_SW_EMULATION_FAULTS);
}

static const struct tmk_perf_event clock_event = {.attr = {.type = PERF_TYPE_SOFTWARE,
                                                           .config = PERF_COUNT_SW_TASK_CLOCK,
                                                           .exclude_kernel = 1,
                                                           .exclude_hv = 1},
                                                  .has_domain = true};

static enum tmk_claim claim(const char *name, struct tmk_counter *counter,
                            char reason[TMK_REASON_SIZE])
{
    struct tmk_perf_event event;
    struct tmk_schedstat file;
    if (tmk_perf_encode(name, &event, reason) != TMK_CLAIM_TAKEN ||
        event.attr.type != PERF_TYPE_SOFTWARE)
        return TMK_CLAIM_NOT_MINE;
    if (!tmk_perf_try(is_clock(&event.attr) ? clock_event.attr : event.attr, 0, -1, reason) &&
        !(tmk_perf_is_kernel_only(&event.attr) &&
          tmk_schedstat_find(&file, (struct tmk_target){.kind = TMK_TARGET_SELF})))
        return TMK_CLAIM_UNAVAILABLE;
    return tmk_perf_take(&event, counter, sizeof event, reason);
}

static int place_event(struct layout *layout, const struct tmk_perf_event *event)
{
    if (is_clock(&event->attr))
        event = &clock_event;
    for (size_t word = 0; word < layout->width; word++) {
        const struct tmk_perf_event *placed = &layout->events[word];
        if (placed->attr.config == event->attr.config && placed->has_domain == event->has_domain &&
            placed->attr.exclude_user == event->attr.exclude_user &&
            placed->attr.exclude_kernel == event->attr.exclude_kernel)
            return (int)word;
    }
    if (layout->width == TMK_GROUP_LIMIT)
        return NOWHERE;
    layout->events[layout->width] = *event;
    return (int)layout->width++;
}

static void *prepare(const struct tmk_counter *const *counters, size_t count, enum tmk_plan_use,
                     size_t *width)
{
    struct layout *layout = calloc(1, sizeof *layout + count * sizeof *layout->words);
    if (!layout)
        return nullptr;
    for (size_t i = 0; i < count; i++)
        if (!is_fault(&tmk_perf_event_of(counters[i])->attr))
            place_event(layout, &clock_event);
    for (size_t i = 0; i < count; i++)
        layout->words[i] = place_event(layout, counters[i]->encoding);
    *width = layout->width;
    return layout;
}

static const char *refusal(const void *opaque, size_t index)
{
    const struct layout *layout = opaque;
    return layout->words[index] == NOWHERE ? "too many different software events; count fewer"
                                           : nullptr;
}

/* Every fault adds one bare header to a ring that nobody reads. */
static bool open_ring(struct state *state, struct perf_event_attr attr, size_t word)
{
    char reason[TMK_REASON_SIZE];
    if (state->ring_count == MOST_RINGS ||
        sizeof(long) < sizeof(uint64_t)) /* the head would wrap */
        return false;
    attr.precise_ip = 0;
    attr.sample_period = 1;
    attr.disabled = 0;
    attr.watermark = 1;
    attr.wakeup_watermark = UINT32_MAX;
    int fd = tmk_perf_open(&attr, 0, -1, -1, reason);
    struct perf_event_mmap_page *page = fd < 0 ? nullptr : tmk_perf_map(fd, 1);
    tmk_descriptor_close(fd);
    if (page)
        state->rings[state->ring_count++] = (struct ring){page, word};
    return page != nullptr;
}

static inline void read_rings(const struct state *state, uint64_t *words)
{
    for (const struct ring *ring = state->rings; ring < state->rings + state->ring_count; ring++)
        words[ring->word] = __atomic_load_n(&ring->page->data_head, __ATOMIC_RELAXED) /
                            sizeof(struct perf_event_header);
}

static void peek(void *opaque, uint64_t *words)
{
    struct state *state = opaque;
    struct tmk_group_sample sample;
    struct tmk_sched_counts scheduling = {};
    tmk_group_read(&state->group, &sample);
    if (state->uses_schedstat && !tmk_schedstat_read(&state->schedstat, &scheduling))
        state->group.incomplete = true;
    for (size_t word = 0; word < state->layout->width; word++) {
        uint64_t value = sample.counts[state->members[word]];
        if (state->ways[word] == BY_SCHEDSTAT)
            value = state->layout->events[word].attr.config == PERF_COUNT_SW_CPU_MIGRATIONS
                        ? scheduling.migrations
                        : scheduling.switches;
        words[word] = tmk_at_least(&state->floors[word], value);
    }
    read_rings(state, words);
}

TMK_COLD static void ask_kernel(struct state *state, uint64_t *words)
{
    const struct perf_event_mmap_page *page = state->page;
    state->lock = page ? tmk_page_lock(page) : 0;
    peek(state, words);
    if (page) {
        uint64_t ticks = tmk_clock_now();
        /* A switch during the call left the clock's count at that moment in the page. Without this,
         * a program under a tracer, which switches in every call, would never get an anchor. */
        if (!state->counts_scheduling) {
            state->lock = tmk_page_lock(page);
            words[CLOCK_WORD] = tmk_larger(words[CLOCK_WORD], (uint64_t)page->offset);
            ticks = tmk_clock_now();
        }
        state->anchor = (struct tmk_anchor){ticks, words[CLOCK_WORD], tmk_clock_rate()};
    }
    for (size_t word = 0; word < state->layout->width; word++)
        tmk_publish(&state->floors[word], words[word]);
}

static void read_faults(void *state, uint64_t, uint64_t, uint64_t *words)
{
    read_rings(state, words);
}

static void read_all(void *opaque, uint64_t now, uint64_t, uint64_t *words)
{
    struct state *state = opaque;
    if (TMK_LIKELY(tmk_anchor_holds(&state->anchor, now) &&
                   tmk_page_lock(state->page) == state->lock)) {
        words[CLOCK_WORD] =
            tmk_publish(&state->floors[CLOCK_WORD], tmk_anchor_ns(&state->anchor, now));
        read_rings(state, words);
    } else {
        ask_kernel(state, words);
    }
}

/* Decides what the group could not: which words come from /proc, and whether an anchor will do. */
static void settle(struct state *state, struct tmk_target target)
{
    state->page = state->group.pages[0];
    for (size_t word = 0; word < state->layout->width; word++) {
        const struct perf_event_attr *attr = &state->layout->events[word].attr;
        if (state->ways[word] == BY_RING || is_clock(attr))
            continue;
        if (!tmk_perf_is_kernel_only(attr)) {
            state->page = nullptr;
            continue;
        }
        state->counts_scheduling = true;
        if (state->group.reasons[state->members[word]] &&
            tmk_schedstat_find(&state->schedstat, target)) {
            state->ways[word] = BY_SCHEDSTAT;
            state->uses_schedstat = true;
        }
    }
}

static void close_state(void *opaque, bool forked)
{
    struct state *state = opaque;
    for (size_t i = 0; i < state->ring_count && !forked; i++)
        tmk_perf_unmap(state->rings[i].page, 1);
    tmk_group_close(&state->group, forked);
    free(state);
}

static bool open_state(void *opaque, struct tmk_target target, struct tmk_reader_part *part)
{
    const struct layout *layout = opaque;
    struct tmk_group_request request = {.mapped = true};
    struct state *state = calloc(1, sizeof *state);
    if (!state)
        return false;
    state->layout = layout;
    for (size_t word = 0; word < layout->width; word++) {
        struct perf_event_attr attr = tmk_perf_attr_in(&layout->events[word], target.domain);
        if (is_clock(&attr) && tmk_target_is_cpus(target))
            attr.config = PERF_COUNT_SW_CPU_CLOCK;
        if (target.kind == TMK_TARGET_SELF && is_fault(&attr) && open_ring(state, attr, word)) {
            state->ways[word] = BY_RING;
        } else {
            state->members[word] = (unsigned char)request.count;
            request.attrs[request.count++] = attr;
        }
    }
    if (!tmk_group_open(&state->group, &request, target)) {
        close_state(state, false);
        return false;
    }
    settle(state, target);
    part->read = request.count ? read_all : read_faults;
    part->state = state;
    return true;
}

static struct tmk_figure evaluate(const void *opaque, size_t index, const uint64_t *differences)
{
    const struct state *state = opaque;
    int word = state->layout->words[index];
    enum way way = state->ways[word];
    return (struct tmk_figure){
        .value = (double)differences[word],
        .doubts = way != BY_RING && state->group.incomplete ? TMK_DOUBT_INCOMPLETE : 0,
        .reason = way == BY_GROUP ? state->group.reasons[state->members[word]] : nullptr};
}

static bool plain(const void *opaque, size_t index, struct tmk_plain *form)
{
    const struct state *state = opaque;
    int word = state->layout->words[index];
    *form = (struct tmk_plain){.word = (size_t)word, .guard = TMK_NO_GUARD, .factor = 1};
    return state->ways[word] != BY_GROUP || !state->group.reasons[state->members[word]];
}

const struct tmk_source tmk_software_source = {
    .name = "software",
    .order = 80,
    .claim = claim,
    .list = tmk_perf_list_software,
    .prepare = prepare,
    .refusal = refusal,
    .release = free,
    .open = open_state,
    .peek = peek,
    .evaluate = evaluate,
    .plain = plain,
    .close = close_state,
};
