/* What sysfs and procfs say on the simulated node. */
#include "tests/rigs/node/files.h"

#include <err.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];

/* Makes a folder below /sys the one that `put` writes to. */
[[gnu::format(printf, 1, 2)]] static void enter(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vsnprintf(folder, sizeof folder, format, list);
    va_end(list);
}

static FILE *create(const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/sys/%s/%s", folder, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
    FILE *file = fopen(path, "a");
    if (!file)
        err(1, "%s", path);
    return file;
}

[[gnu::format(printf, 2, 3)]] static void put(const char *name, const char *format, ...)
{
    FILE *file = create(name);
    va_list list;
    va_start(list, format);
    vfprintf(file, format, list);
    va_end(list);
    fputc('\n', file);
    fclose(file);
}

/* CPUs `first` to `first + count - 1`, as a mask and as a list. */
static void put_cpus(const char *mask_name, const char *list_name, int first, int count)
{
    FILE *file = create(mask_name);
    for (int word = (first + count - 1) / 32; word >= 0; word--) {
        unsigned mask = 0;
        for (int cpu = first; cpu < first + count; cpu++)
            mask |= cpu / 32 == word ? 1U << cpu % 32 : 0;
        fprintf(file, "%08x%c", mask, word ? ',' : '\n');
    }
    fclose(file);
    if (count == 1)
        put(list_name, "%d", first);
    else
        put(list_name, "%d-%d", first, first + count - 1);
}

static void add_pmu(const char *name, int type)
{
    char target[PATH_MAX], link[PATH_MAX];
    enter("devices/%s", name);
    put("type", "%d", type);
    snprintf(target, sizeof target, "../../../devices/%s", name);
    snprintf(link, sizeof link, "/sys/bus/event_source/devices/%s", name);
    if (symlink(target, link))
        err(1, "%s", link);
}

static void describe_intel(enum sim_design design)
{
    bool by_retirement = design >= SIM_HASWELL && design <= SIM_ICE_LAKE;
    put("format/offcore_rsp", "config1:0-63");
    put("format/ldlat", "config1:0-15");
    put("caps/max_precise", "%d", design < SIM_SKYLAKE ? 2 : 3);
    put("events/ref-cycles", "event=0x00,umask=0x03");
    put("events/mem-loads", "%s,ldlat=3",
        sim_is_atom(design) ? "event=0xd0,umask=0x5" : "event=0xcd,umask=0x1");
    put("events/mem-stores", "%s",
        sim_is_atom(design) ? "event=0xd0,umask=0x6"
        : by_retirement     ? "event=0xd0,umask=0x82"
                            : "event=0xcd,umask=0x2");
    if (design == SIM_GOLDEN_COVE || design == SIM_REDWOOD_COVE)
        put("events/mem-loads-aux", "event=0x03,umask=0x82");
    if (sim_has_topdown(design)) {
        put("events/slots", "event=0x00,umask=0x4");
        put("events/topdown-retiring", "event=0x00,umask=0x80");
        put("events/topdown-bad-spec", "event=0x00,umask=0x81");
        put("events/topdown-fe-bound", "event=0x00,umask=0x82");
        put("events/topdown-be-bound", "event=0x00,umask=0x83");
    }
}

static void describe_x86(const struct sim_settings *settings, int core)
{
    const struct sim_model *model = &sim_models[settings->model];
    bool intel = model->vendor == SIM_INTEL;
    int half = settings->cpus / 2;
    add_pmu(core                   ? "cpu_atom"
            : sim_is_hybrid(model) ? "cpu_core"
                                   : "cpu",
            core ? SIM_ATOM_TYPE : 4);
    if (sim_is_hybrid(model))
        put("cpus", "%d-%d", core * half, core * half + half - 1);
    put("rdpmc", "%d", settings->rdpmc);
    put("perf_event_mux_interval_ms", "%d", SIM_TICK_NS / 1000000);
    put("format/event", "%s", intel ? "config:0-7" : "config:0-7,32-35");
    put("format/umask", "config:8-15");
    put("format/edge", "config:18");
    put("format/inv", "config:23");
    put("format/cmask", "config:24-31");
    put("events/cpu-cycles", "event=%s", intel ? "0x3c" : "0x76");
    put("events/instructions", "event=0xc0");
    put("events/branch-instructions", "event=%s", intel ? "0xc4" : "0xc2");
    put("events/branch-misses", "event=%s", intel ? "0xc5" : "0xc3");
    if (intel) {
        describe_intel(model->cores[core].design);
        return;
    }
    add_pmu("ibs_op", SIM_IBS_TYPE);
    put("format/cnt_ctl", "config:19");
    if (settings->ibs_filter)
        put("format/swfilt", "config2:0");
}

static void describe_pmus(const struct sim_settings *settings)
{
    const struct sim_model *model = &sim_models[settings->model];
    mkdir("/sys/bus", 0755);
    mkdir("/sys/bus/event_source", 0755);
    mkdir("/sys/bus/event_source/devices", 0755);
    add_pmu("software", 1);
    add_pmu("breakpoint", 5);
    if (settings->no_pmu)
        return;
    if (model->vendor != SIM_ARM) {
        for (int core = 0; core <= sim_is_hybrid(model); core++)
            describe_x86(settings, core);
        return;
    }
    add_pmu("armv8_pmuv3_0", SIM_ARM_TYPE);
    put("cpus", "0-%d", settings->cpus - 1);
    put("format/event", "config:0-15");
    put("format/long", "config1:0");
    put("format/rdpmc", "config1:1");
    put("events/cpu_cycles", "event=0x0011");
    put("events/inst_retired", "event=0x0008");
}

static void describe_cpu(const struct sim_settings *settings, int cpu)
{
    const struct sim_model *model = &sim_models[settings->model];
    int per_socket = settings->cpus / settings->sockets, socket = cpu / per_socket;
    int threads = settings->smt ? 2 : 1;
    enter("devices/system/cpu/cpu%d", cpu);
    put("online", "1");
    put("topology/physical_package_id", "%d", socket);
    put("topology/core_id", "%d", cpu % per_socket / threads);
    put_cpus("topology/core_cpus", "topology/core_cpus_list", cpu - cpu % threads, threads);
    put_cpus("topology/thread_siblings", "topology/thread_siblings_list", cpu - cpu % threads,
             threads);
    put_cpus("topology/package_cpus", "topology/package_cpus_list", socket * per_socket,
             per_socket);
    if (model->vendor == SIM_ARM)
        put("regs/identification/midr_el1", "0x%016x",
            model->family << 24 | 0xF << 16 | model->model << 4 | model->stepping);

    enter("proc");
    if (cpu == 0)
        put("stat", "cpu  0 0 0 0 0 0 0 0 0 0");
    put("stat", "cpu%d 0 0 0 0 0 0 0 0 0 0", cpu); /* never idle */
    put("cpuinfo", "processor\t: %d", cpu);
    if (model->vendor == SIM_ARM)
        put("cpuinfo",
            "Features\t: fp asimd%s\nCPU implementer\t: 0x%02x\nCPU architecture: 8\n"
            "CPU variant\t: 0x0\nCPU part\t: 0x%03x\nCPU revision\t: %u\n",
            model->widest == SIM_SVE ? " sve" : "", model->family, model->model, model->stepping);
    else
        put("cpuinfo",
            "vendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\nmodel name\t: Simulated %s\n"
            "stepping\t: %u\ncpu MHz\t\t: %d000.000\nphysical id\t: %d\n"
            "flags\t\t: fpu tsc sse2 avx constant_tsc nonstop_tsc\n",
            model->vendor == SIM_INTEL ? "GenuineIntel" : "AuthenticAMD", model->family,
            model->model, model->name, model->stepping, SIM_REFERENCE_GHZ, socket);
}

void sim_mount_files(const struct sim_settings *settings)
{
    if (mount("none", "/sys", "tmpfs", 0, "mode=755"))
        err(77, "cannot mount over /sys");
    FILE *file = create("simnode");
    fwrite(settings, sizeof *settings, 1, file);
    fclose(file);

    describe_pmus(settings);
    for (int cpu = 0; cpu < settings->cpus; cpu++)
        describe_cpu(settings, cpu);
    int per_socket = settings->cpus / settings->sockets;
    for (int socket = 0; socket < settings->sockets; socket++) {
        enter("devices/system/node/node%d", socket);
        put_cpus("cpumap", "cpulist", socket * per_socket, per_socket);
    }
    enter("devices/system");
    put("node/online", "0-%d", settings->sockets - 1);
    put("cpu/online", "0-%d", settings->cpus - 1);
    put("cpu/possible", "0-%d", settings->cpus - 1);
    put("cpu/present", "0-%d", settings->cpus - 1);
    put("cpu/smt/active", "%d", settings->smt);
    put("clocksource/clocksource0/current_clocksource", "tsc");
    enter("proc/kernel");
    put("nmi_watchdog", "%d", settings->watchdog);
    put("perf_event_paranoid", "%d", settings->paranoid);
    put("perf_event_mlock_kb", "516");
    put("perf_event_max_sample_rate", "100000");
    if ((settings->busy && mount("/sys/proc/stat", "/proc/stat", nullptr, MS_BIND, nullptr)) ||
        mount("/sys/proc/cpuinfo", "/proc/cpuinfo", nullptr, MS_BIND, nullptr) ||
        mount("/sys/proc/kernel", "/proc/sys/kernel", nullptr, MS_BIND, nullptr))
        err(77, "cannot mount over /proc");
}
