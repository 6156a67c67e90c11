#include "tools/top/node.h"

#include "component/clock.h"
#include "component/machine.h"
#include "component/perf/open.h"
#include "tools/top/idle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct tmk_top_heading tmk_top_headings[TMK_TOP_COLUMNS] = {
    {"busy_percent", "busy%", 0},
    {"gflops", "GFLOP/s", 2},
    {"ipc", "IPC", 2},
    {"ghz", "GHz", 2},
    {"faults_per_second", "faults/s", 0},
    {"switches_per_second", "switch/s", 0},
    {"migrations_per_second", "moves/s", 0},
    {"memory_gb_per_second", "GB/s", 2},
    {"package_watts", "W", 1},
    {"dram_watts", "W in DRAM", 1}};

/* What a CPU did in an interval. These add up over a core or a socket; ratios come last. */
enum amount {
    FLOP_RATE,
    FAULT_RATE,
    SWITCH_RATE,
    MIGRATION_RATE,
    CYCLES,
    INSTRUCTIONS,
    UNHALTED,
    BUSY,
    ELAPSED,
    AMOUNTS
};

struct tmk_top_cpu {
    bool placed;
    struct tmk_meter *meter;  /* null while it is offline */
    double idle, idle_before; /* NaN where /proc/stat has no line */
    struct tmk_figure amounts[AMOUNTS];
};

static const char offline[] = "the CPU was offline for part or all of the interval";

static struct tmk_figure exactly(double value) { return (struct tmk_figure){.value = value}; }

static bool can_count(const char *event)
{
    struct tmk_plan *plan = tmk_plan_new(event, TMK_PLAN_TOTALS, nullptr, nullptr);
    bool counts = plan && !tmk_plan_metric(plan, 0)->reason;
    tmk_plan_free(plan);
    return counts;
}

static struct tmk_top_row *find_row(const struct tmk_top *top, bool of_core, hwloc_bitmap_t cpus)
{
    for (struct tmk_top_row *row = top->rows; row < top->rows + top->row_count; row++)
        if ((row->core >= 0) == of_core && hwloc_bitmap_intersects(row->cpus, cpus))
            return row;
    return nullptr;
}

/* Rows keep their numbers, so a socket or core that appears later gets the next free one. */
static struct tmk_top_row *join_row(struct tmk_top *top, int socket, hwloc_bitmap_t cpus)
{
    struct tmk_top_row *row = find_row(top, socket >= 0, cpus);
    if (!row) {
        int number = 0;
        for (size_t i = 0; i < top->row_count; i++)
            number += (top->rows[i].core >= 0) == (socket >= 0);
        row = reallocarray(top->rows, top->row_count + 1, sizeof *row);
        if (!row)
            return nullptr;
        top->rows = row;
        row += top->row_count++;
        *row = (struct tmk_top_row){.socket = socket >= 0 ? socket : number,
                                    .core = socket >= 0 ? number : -1,
                                    .cpus = hwloc_bitmap_alloc()};
    }
    return row->cpus && hwloc_bitmap_or(row->cpus, row->cpus, cpus) == 0 ? row : nullptr;
}

static int by_place(const void *a, const void *b)
{
    const struct tmk_top_row *first = a, *second = b;
    return first->socket != second->socket ? first->socket - second->socket
                                           : first->core - second->core;
}

static bool make_room(struct tmk_top *top, int last_cpu)
{
    size_t count = (size_t)last_cpu + 1;
    if (count <= top->cpu_count)
        return true;
    struct tmk_top_cpu *cpus = reallocarray(top->cpus, count, sizeof *cpus);
    if (!cpus)
        return false;
    memset(cpus + top->cpu_count, 0, (count - top->cpu_count) * sizeof *cpus);
    top->cpus = cpus;
    top->cpu_count = count;
    return true;
}

static bool place_cpus(struct tmk_top *top)
{
    hwloc_topology_t topology = tmk_topology_load();
    if (!topology)
        return false;
    bool placed = make_room(top, hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(topology)));
    for (hwloc_obj_t cpu = nullptr;
         placed && (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
        hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, cpu);
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
        const struct tmk_top_row *row =
            join_row(top, -1, (socket ? socket : hwloc_get_root_obj(topology))->cpuset);
        placed = row && join_row(top, row->socket, (core ? core : cpu)->cpuset);
        top->cpus[cpu->os_index].placed = true;
    }
    hwloc_topology_destroy(topology);
    qsort(top->rows, top->row_count, sizeof *top->rows, by_place);
    return placed;
}

/* Opens counters on the CPUs that are online and have none. */
static bool adopt_cpus(struct tmk_top *top)
{
    hwloc_bitmap_t online = tmk_online_cpus();
    bool adopted = online && make_room(top, hwloc_bitmap_last(online));
    for (int number = -1; adopted && (number = hwloc_bitmap_next(online, number)) >= 0;) {
        if (!top->cpus[number].placed)
            adopted = place_cpus(top);
        struct tmk_top_cpu *cpu = &top->cpus[number];
        struct tmk_target target = {TMK_TARGET_CPU, number, TMK_DOMAIN_USER | TMK_DOMAIN_KERNEL};
        cpu->placed = true;
        if (adopted && !cpu->meter)
            adopted = (cpu->meter = tmk_meter_open(top->core_plan, target)) != nullptr;
    }
    hwloc_bitmap_free(online);
    return adopted;
}

static void take_idle(void *context, int number, double seconds)
{
    struct tmk_top *top = context;
    if (number >= 0 && (size_t)number < top->cpu_count)
        top->cpus[number].idle = seconds;
}

static void read_idle(struct tmk_top *top)
{
    for (struct tmk_top_cpu *cpu = top->cpus; cpu < top->cpus + top->cpu_count; cpu++) {
        cpu->idle_before = cpu->idle;
        cpu->idle = NAN;
    }
    tmk_idle_each(take_idle, top);
}

/* A rate is wrong if this process loses its CPU between the counters and the clock. A meter adds
 * up its steps, so only the last reading matters. */
static void read_meter(struct tmk_meter *meter, bool add)
{
    enum { ATTEMPTS = 3, PROMPT_NS = 1000000 };
    for (int attempt = 0; meter && attempt < ATTEMPTS; attempt++) {
        uint64_t start = tmk_monotonic_ns();
        tmk_meter_advance(meter, true, add);
        if (meter->last_ns - start < PROMPT_NS)
            return;
    }
}

bool tmk_top_open(struct tmk_top *top)
{
    char events[128];
    top->has_pmu = can_count("cycles");
    top->reference = can_count("ref-cycles")   ? "ref-cycles"
                     : can_count("msr/mperf/") ? "msr/mperf/"
                                               : nullptr;
    snprintf(events, sizeof events, "flops:hardware,cycles,instructions,%s",
             top->reference ? top->reference : "");
    top->core_plan =
        tmk_plan_new(top->has_pmu ? events : "cpu-clock,page-faults,cs,migrations,cycles",
                     TMK_PLAN_TOTALS, nullptr, nullptr);
    top->socket_plan =
        tmk_plan_new("bytes:uncore,energy_package,energy_dram", TMK_PLAN_TOTALS, nullptr, nullptr);
    if (!top->core_plan || !top->socket_plan || !adopt_cpus(top))
        return false;
    top->socket_meter =
        tmk_meter_open(top->socket_plan, (struct tmk_target){.kind = TMK_TARGET_ALL_CPUS});
    read_idle(top);
    /* Opening takes a while on a large node, so every CPU starts its first interval anew. */
    for (struct tmk_top_cpu *cpu = top->cpus; cpu < top->cpus + top->cpu_count; cpu++)
        read_meter(cpu->meter, false);
    read_meter(top->socket_meter, false);
    top->start_ns = tmk_monotonic_ns();
    return top->socket_meter != nullptr;
}

static struct tmk_figure rate_of(const struct tmk_meter *meter, const char *name, double factor)
{
    return tmk_figure_ratio(tmk_meter_figure(meter, name, nullptr),
                            tmk_meter_figure(meter, "seconds", nullptr), factor);
}

/* An event that every CPU of this node counts. */
static struct tmk_figure basic_figure(const struct tmk_top *top, const struct tmk_meter *meter)
{
    return tmk_meter_figure(meter, top->has_pmu ? "cycles" : "cpu-clock", nullptr);
}

/* The kernel ends a CPU's events when it goes offline, and does not revive them. */
static bool was_interrupted(const struct tmk_top *top, const struct tmk_meter *meter)
{
    struct tmk_figure figure = basic_figure(top, meter);
    return figure.doubts & TMK_DOUBT_INCOMPLETE ||
           (!figure.reason && (top->has_pmu ? figure.possible : figure.value) == 0);
}

static struct tmk_figure unhalted_time(const struct tmk_top *top, const struct tmk_top_cpu *cpu)
{
    if (top->reference)
        return tmk_figure_ratio(tmk_meter_figure(cpu->meter, top->reference, nullptr), exactly(1e9),
                                tmk_clock_ns_per_tick());
    struct tmk_figure busy = cpu->amounts[BUSY];
    if (cpu->idle != cpu->idle_before)
        busy.doubts |= TMK_DOUBT_ESTIMATE;
    return busy;
}

static void measure_cpu(const struct tmk_top *top, struct tmk_top_cpu *cpu)
{
    struct tmk_figure *amounts = cpu->amounts;
    struct tmk_meter *meter = cpu->meter;
    if (!meter || was_interrupted(top, meter)) {
        tmk_meter_close(meter, false);
        cpu->meter = nullptr;
        for (int i = 0; i < AMOUNTS; i++)
            amounts[i] = (struct tmk_figure){.reason = offline};
        return;
    }
    amounts[FLOP_RATE] = rate_of(meter, "flops", 1e-9);
    amounts[FAULT_RATE] = rate_of(meter, "page-faults", 1);
    amounts[SWITCH_RATE] = rate_of(meter, "cs", 1);
    amounts[MIGRATION_RATE] = rate_of(meter, "migrations", 1);
    amounts[CYCLES] = tmk_meter_figure(meter, "cycles", nullptr);
    amounts[INSTRUCTIONS] = tmk_meter_figure(meter, "instructions", nullptr);
    amounts[ELAPSED] = tmk_meter_figure(meter, "seconds", nullptr);
    double idle = cpu->idle - cpu->idle_before, elapsed = amounts[ELAPSED].value;
    amounts[BUSY] = isnan(idle) ? (struct tmk_figure){.reason = "/proc/stat does not list the CPU"}
                                : exactly(fmin(fmax(elapsed - idle, 0), elapsed));
    amounts[UNHALTED] = unhalted_time(top, cpu);
    tmk_meter_clear(meter);
}

/* Over the row's CPUs that have it; one that is offline does no work, so nothing is missing. */
static struct tmk_figure sum_of(const struct tmk_top *top, const struct tmk_top_row *row,
                                enum amount amount)
{
    struct tmk_figure sum = {};
    const char *reason = offline;
    bool any = false;
    for (int number = -1; (number = hwloc_bitmap_next(row->cpus, number)) >= 0;) {
        const struct tmk_figure *part = &top->cpus[number].amounts[amount];
        reason = part->reason && part->reason != offline ? part->reason : reason;
        any = any || !part->reason;
        sum.value += part->value;
        sum.doubts |= part->doubts;
    }
    if (reason != offline)
        sum.doubts |= TMK_DOUBT_INCOMPLETE;
    return any ? sum : (struct tmk_figure){.reason = reason};
}

static struct tmk_figure clock_of(const struct tmk_top *top, const struct tmk_top_row *row)
{
    enum { LEAST_TICKS = 10 };
    struct tmk_figure cycles = sum_of(top, row, CYCLES), time = sum_of(top, row, UNHALTED);
    if (!cycles.reason && !top->reference && time.doubts & TMK_DOUBT_ESTIMATE &&
        time.value < LEAST_TICKS * tmk_idle_resolution() * hwloc_bitmap_weight(row->cpus))
        return (struct tmk_figure){.reason = "too idle to tell its clock; try a longer --interval"};
    return tmk_figure_ratio(cycles, time, 1e-9);
}

static struct tmk_figure socket_rate(const struct tmk_top *top, const char *name, int socket,
                                     double factor)
{
    const struct tmk_metric *metric;
    char own_name[64];
    snprintf(own_name, sizeof own_name, "%s@%d", name, socket);
    tmk_meter_figure(top->socket_meter, own_name, &metric);
    struct tmk_figure figure = rate_of(top->socket_meter, metric ? own_name : name, factor);
    if (!metric && !figure.reason && (socket > 0 || tmk_socket_count() > 1))
        return (struct tmk_figure){.reason = "the socket was offline at the start; start again"};
    return figure;
}

static void fill_row(const struct tmk_top *top, struct tmk_top_row *row)
{
    struct tmk_figure *figures = row->figures;
    figures[TMK_TOP_BUSY] =
        tmk_figure_ratio(sum_of(top, row, BUSY), sum_of(top, row, ELAPSED), 100);
    figures[TMK_TOP_GFLOPS] = sum_of(top, row, FLOP_RATE);
    figures[TMK_TOP_IPC] =
        tmk_figure_ratio(sum_of(top, row, INSTRUCTIONS), sum_of(top, row, CYCLES), 1);
    figures[TMK_TOP_GHZ] = clock_of(top, row);
    figures[TMK_TOP_FAULTS] = sum_of(top, row, FAULT_RATE);
    figures[TMK_TOP_SWITCHES] = sum_of(top, row, SWITCH_RATE);
    figures[TMK_TOP_MIGRATIONS] = sum_of(top, row, MIGRATION_RATE);
    if (row->core >= 0)
        return;
    figures[TMK_TOP_BANDWIDTH] = socket_rate(top, "bytes", row->socket, 1e-9);
    figures[TMK_TOP_WATTS] = socket_rate(top, "energy_package", row->socket, 1);
    figures[TMK_TOP_DRAM_WATTS] = socket_rate(top, "energy_dram", row->socket, 1);
}

bool tmk_top_sample(struct tmk_top *top)
{
    struct tmk_top_cpu *end = top->cpus + top->cpu_count;
    read_idle(top);
    for (struct tmk_top_cpu *cpu = top->cpus; cpu < end; cpu++)
        read_meter(cpu->meter, true);
    read_meter(top->socket_meter, true);
    double seconds = (double)(tmk_monotonic_ns() - top->start_ns) / 1e9;
    top->interval = seconds - top->seconds;
    top->seconds = seconds;
    for (struct tmk_top_cpu *cpu = top->cpus; cpu < end; cpu++)
        measure_cpu(top, cpu);
    size_t known = top->cpu_count;
    if (!adopt_cpus(top))
        return false;
    for (size_t number = known; number < top->cpu_count; number++)
        for (int i = 0; i < AMOUNTS; i++)
            top->cpus[number].amounts[i].reason = offline;
    for (size_t i = 0; i < top->row_count; i++)
        fill_row(top, &top->rows[i]);
    tmk_meter_clear(top->socket_meter);
    return true;
}

const char *tmk_top_refusal(const struct tmk_top *top)
{
    const char *reason = "no CPU is online";
    for (size_t i = 0; reason && i < top->cpu_count; i++)
        if (top->cpus[i].meter)
            reason = basic_figure(top, top->cpus[i].meter).reason;
    for (size_t i = 0; i < tmk_plan_metric_count(top->socket_plan); i++)
        if (!tmk_plan_metric(top->socket_plan, i)->reason)
            return nullptr;
    const char *permission = reason ? tmk_perf_cpu_wide_obstacle() : nullptr;
    return permission ? permission : reason;
}

bool tmk_top_shows(const struct tmk_top *top, const struct tmk_top_row *row, int column)
{
    if (column >= TMK_TOP_BANDWIDTH)
        return !row || row->core < 0;
    return column == TMK_TOP_BUSY || top->has_pmu == (column < TMK_TOP_FAULTS);
}

void tmk_top_close(struct tmk_top *top)
{
    for (size_t i = 0; i < top->cpu_count; i++)
        tmk_meter_close(top->cpus[i].meter, false);
    for (size_t i = 0; i < top->row_count; i++)
        hwloc_bitmap_free(top->rows[i].cpus);
    tmk_meter_close(top->socket_meter, false);
    tmk_plan_free(top->core_plan);
    tmk_plan_free(top->socket_plan);
    free(top->cpus);
    free(top->rows);
}
