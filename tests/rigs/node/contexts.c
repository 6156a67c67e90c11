/* Threads and CPUs: their time, which of their groups are on the PMU, and what those count. */
#include "tests/rigs/node/kernel.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* A thread's time is that of its work, plus the real cycle counter slowed down a thousandfold. So
 * readers must extrapolate from the page, yet a loaded machine does not move a scaled count. */
enum { TIME_MULT = 3, TIME_SHIFT = 13 };

static struct sim_context *contexts;
[[gnu::tls_model("initial-exec")]] static thread_local struct sim_context *this_thread;

static uint64_t creeping_ns(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc() * TIME_MULT >> TIME_SHIFT;
#else
    static uint64_t calls;
    return ++calls;
#endif
}

static uint64_t time_of(const struct sim_context *context)
{
    if (context->tid)
        return context->worked_ns + creeping_ns();
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

struct sim_context *sim_find_context(pid_t tid, int cpu)
{
    struct sim_context *context = contexts;
    while (context && (context->tid != tid || (!tid && context->cpu != cpu)))
        context = context->next;
    if (context)
        return context;
    context = malloc(sizeof *context);
    if (!context)
        abort();
    *context = (struct sim_context){.next = contexts, .tid = tid, .cpu = cpu, .random = 1};
    context->settled_ns = time_of(context);
    return contexts = context;
}

struct sim_context *sim_this_thread(void)
{
    return this_thread ? this_thread : (this_thread = sim_find_context(gettid(), 0));
}

/* In a forked child, the inherited descriptors still count the parent's threads. */
void sim_forget_contexts(void) { this_thread = nullptr; }

int sim_core_of(int cpu) { return sim_is_hybrid(sim_model) && cpu >= sim_settings.cpus / 2; }

uint32_t sim_random(struct sim_context *context)
{
    context->random = context->random * 2862933555777941757ULL + 3037000493ULL;
    return context->random >> 33;
}

static bool is_enabled(const struct sim_event *event)
{
    return event->enabled && event->leader->enabled && !event->leader->failed;
}

static uint64_t occurrences(const struct sim_event *event, const struct sim_work *work)
{
    struct sim_work in_kernel = {.instructions = work->kernel_instructions};
    uint64_t user, kernel;
    sim_count(&event->selector, work, &user);
    sim_count(&event->selector, &in_kernel, &kernel);
    return (event->attr.exclude_user ? 0 : user) + (event->attr.exclude_kernel ? 0 : kernel);
}

/* Counts the part of the work that lies between two of its moments. */
static void count_part(struct sim_context *context, const struct sim_work *work, uint64_t from,
                       uint64_t to)
{
    for (struct sim_event *event = context->events; event; event = event->next) {
        if (event->counter == SIM_OFF_PMU)
            continue;
        unsigned __int128 all = occurrences(event, work);
        uint64_t part = work->ns ? all * to / work->ns - all * from / work->ns : all;
        event->count += part;
        event->raw += part;
    }
}

static void pass_time(struct sim_context *context, uint64_t ns)
{
    for (struct sim_event *event = context->events; event; event = event->next) {
        event->enabled_ns += is_enabled(event) ? ns : 0;
        event->running_ns += event->counter != SIM_OFF_PMU ? ns : 0;
    }
    context->settled_ns += ns;
}

static void rotate_groups(struct sim_context *context);

/* A busy CPU n does 2(n + 1) GFLOP/s in double precision at two instructions a cycle. */
static void run_cpu(struct sim_context *cpu, uint64_t until)
{
    while (cpu->settled_ns < until) {
        uint64_t to_tick = SIM_TICK_NS - cpu->settled_ns % SIM_TICK_NS;
        uint64_t ns = until - cpu->settled_ns < to_tick ? until - cpu->settled_ns : to_tick;
        struct sim_work work = {.ns = ns, .instructions = 2 * SIM_CORE_GHZ * ns};
        work.fp[SIM_DOUBLE][SIM_128][SIM_ADD] = ns * (cpu->cpu + 1);
        if (sim_settings.busy)
            count_part(cpu, &work, 0, ns);
        pass_time(cpu, ns);
        if (ns == to_tick && cpu->overcommitted)
            rotate_groups(cpu);
    }
}

void sim_settle(struct sim_context *context)
{
    uint64_t now;
    do /* nothing that the kernel does takes no time */
        now = time_of(context);
    while (now == context->settled_ns);
    if (!context->tid)
        run_cpu(context, now);
    else if (now > context->settled_ns)
        pass_time(context, now - context->settled_ns);
}

static int64_t sign_extended(uint64_t raw)
{
    return (int64_t)(raw << (64 - SIM_COUNTER_BITS)) >> (64 - SIM_COUNTER_BITS);
}

/* As on x86, the page offers RDPMC whoever the event belongs to. */
void sim_publish(struct sim_event *event)
{
    struct perf_event_mmap_page *page = event->page;
    if (!page)
        return;
    int counter = event->counter;
    bool readable = sim_settings.rdpmc && sim_model->vendor != SIM_ARM && !event->is_ibs;
    page->lock++;
    atomic_thread_fence(memory_order_seq_cst);
    page->cap_bit0_is_deprecated = 1;
    page->cap_user_rdpmc = readable;
    page->cap_user_time = sim_settings.user_time && sim_model->vendor != SIM_ARM;
    page->pmc_width = SIM_COUNTER_BITS;
    page->index = !readable || counter == SIM_OFF_PMU ? 0
                  : counter >= SIM_METRICS            ? (1U << 29) + 1
                  : counter >= SIM_FIXED              ? (1U << 30) + counter - SIM_FIXED + 1
                                                      : counter + 1U;
    page->offset = (int64_t)event->count - (page->index ? sign_extended(event->raw) : 0);
    page->time_enabled = event->enabled_ns;
    page->time_running = event->running_ns;
    if (page->cap_user_time) {
        page->time_mult = TIME_MULT;
        page->time_shift = TIME_SHIFT;
        page->time_offset = event->context->worked_ns - event->context->settled_ns;
    }
    atomic_thread_fence(memory_order_seq_cst);
    page->lock++;
}

/* The next group that can run on this CPU: pinned ones first, then by turn. */
static struct sim_event *group_after(struct sim_context *context, const struct sim_event *previous)
{
    struct sim_event *best = nullptr;
    for (struct sim_event *event = context->events; event; event = event->next)
        if (event->leader == event && is_enabled(event) &&
            event->core == sim_core_of(context->cpu) &&
            (event->only_cpu < 0 || event->only_cpu == context->cpu) &&
            (!previous || event->turn > previous->turn) && (!best || event->turn < best->turn))
            best = event;
    return best;
}

/* Counters restart from a new negative value, and often at a new index. */
void sim_fill_pmu(struct sim_context *context)
{
    struct sim_event *placed[2 * SIM_MAX_GROUP];
    int counters[2 * SIM_MAX_GROUP], count = 0;
    unsigned shift = sim_random(context) % 8;
    for (struct sim_event *event = context->events; event; event = event->next)
        event->counter = SIM_OFF_PMU;
    context->overcommitted = false;
    for (struct sim_event *group = nullptr; (group = group_after(context, group));) {
        int with_group = count + sim_group_of(group, true, placed + count);
        if (sim_place(placed, with_group, false, shift, counters)) {
            count = with_group;
            for (int i = 0; i < count; i++)
                placed[i]->counter = counters[i];
        } else if (group->attr.pinned) {
            group->failed = true;
        } else {
            context->overcommitted = true; /* and no later group is tried */
            break;
        }
    }
    for (int i = 0; i < count; i++)
        placed[i]->raw = -(1ULL << (SIM_COUNTER_BITS - 2)) + sim_random(context);
    for (struct sim_event *event = context->events; event; event = event->next)
        sim_publish(event);
}

/* A tick: the first group that is not pinned goes to the back of the queue. */
static void rotate_groups(struct sim_context *context)
{
    struct sim_event *first = group_after(context, nullptr);
    while (first && first->attr.pinned)
        first = group_after(context, first);
    if (first)
        first->turn = UINT32_MAX + ++context->turns;
    sim_statistics.rotations++;
    sim_fill_pmu(context);
}

void sim_switch(struct sim_context *context, bool rotate)
{
    sim_settle(context);
    if (rotate && context->overcommitted)
        rotate_groups(context);
    else
        sim_fill_pmu(context);
}

/* The kernel leaves the page alone while a thread runs. Here time jumps, so the page's clock must
 * too; its counts and times stay as stale as real ones. */
static void advance_page_clocks(struct sim_context *context, uint64_t ns)
{
    context->worked_ns += ns;
    for (struct sim_event *event = context->events; event; event = event->next)
        if (ns && event->page && event->page->cap_user_time) {
            event->page->time_offset += ns;
            event->page->lock += 2;
        }
}

static void execute(const struct sim_work *work)
{
    sim_lock();
    struct sim_context *thread = sim_this_thread();
    uint64_t done = 0;
    do {
        uint64_t to_tick = SIM_TICK_NS - thread->worked_ns % SIM_TICK_NS;
        bool ticks = thread->overcommitted && work->ns - done >= to_tick;
        uint64_t ns = ticks ? to_tick : work->ns - done;
        count_part(thread, work, done, done + ns);
        advance_page_clocks(thread, ns);
        done += ns;
        if (ticks)
            sim_switch(thread, true);
    } while (done < work->ns);
    count_part(sim_find_context(0, thread->cpu), work, 0, work->ns);
    sim_unlock();
}

static void migrate(int cpu)
{
    sim_lock();
    sim_this_thread()->cpu = cpu;
    sim_switch(sim_this_thread(), false);
    sim_unlock();
}

static void take_counters(int count)
{
    sim_lock();
    sim_settings.taken = count;
    for (struct sim_context *context = contexts; context; context = context->next)
        sim_switch(context, false);
    sim_unlock();
}

static bool has(enum sim_width width, enum sim_operation operation)
{
    if (sim_model->vendor == SIM_ARM)
        return width <= SIM_128 || width == sim_model->widest;
    return width <= sim_model->widest &&
           (operation != SIM_FMA || sim_model->cores[0].design != SIM_SANDY_BRIDGE);
}

static struct sim_statistics statistics(void)
{
    sim_lock();
    struct sim_statistics copy = sim_statistics;
    sim_unlock();
    return copy;
}

SIM_EXPORT const struct sim_node sim_node_interface = {execute,       sim_access, migrate,
                                                       take_counters, has,        statistics};
