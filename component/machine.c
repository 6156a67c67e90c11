#include "component/machine.h"

#include "component/perf/pmu.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

static struct tmk_cpu cpu = {.vendor = "other", .name = "unknown CPU"};
static char cpu_text[160], topology_text[160] = "unknown";
static hwloc_topology_t topology;

#if defined(__x86_64__)
static void identify(void)
{
    enum { HYPERVISOR_BIT = 31 };
    unsigned eax, ebx, ecx, edx, brand[13] = {0};
    __cpuid(0, eax, ebx, ecx, edx);
    cpu.vendor = ebx == signature_INTEL_ebx ? "intel" : ebx == signature_AMD_ebx ? "amd" : "other";
    __cpuid(1, eax, ebx, ecx, edx);
    unsigned family = eax >> 8 & 0xf;
    cpu.family = family + (family == 0xf ? eax >> 20 & 0xff : 0);
    cpu.model = (eax >> 4 & 0xf) | (family >= 6 ? eax >> 12 & 0xf0 : 0);
    cpu.stepping = eax & 0xf;
    cpu.is_virtual = ecx >> HYPERVISOR_BIT;
    for (unsigned i = 0; i < 3; i++)
        __cpuid(0x80000002 + i, brand[4 * i], brand[4 * i + 1], brand[4 * i + 2], brand[4 * i + 3]);
    snprintf(cpu.name, sizeof cpu.name, "%s", tmk_trim((char *)brand));
}
#else
static void identify(void)
{
    long midr;
    if (!tmk_read_number(&midr, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1"))
        return;
    cpu = (struct tmk_cpu){.vendor = "arm",
                           .family = midr >> 24 & 0xff,
                           .model = midr >> 4 & 0xfff,
                           .stepping = midr & 0xf,
                           .name = "arm64 CPU"};
}
#endif

static void describe_cpu(void)
{
    identify();
    snprintf(cpu_text, sizeof cpu_text, "%s (%s 0x%x 0x%x, stepping %u%s)", cpu.name, cpu.vendor,
             cpu.family, cpu.model, cpu.stepping, cpu.is_virtual ? ", virtual" : "");
}

const struct tmk_cpu *tmk_cpu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_cpu);
    return &cpu;
}

const char *tmk_cpu_text(void)
{
    tmk_cpu();
    return cpu_text;
}

hwloc_topology_t tmk_topology_load(void)
{
    hwloc_topology_t loaded;
    if (hwloc_topology_init(&loaded) != 0)
        return NULL;
    /* That back-end would bind the calling thread to each CPU in turn. */
    hwloc_topology_set_components(loaded, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(loaded, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_all_types_filter(loaded, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(loaded, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(loaded, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(loaded) == 0)
        return loaded;
    hwloc_topology_destroy(loaded);
    return NULL;
}

static void describe_topology(void)
{
    static const struct {
        hwloc_obj_type_t type;
        const char *noun;
    } levels[] = {{HWLOC_OBJ_PACKAGE, "socket"},
                  {HWLOC_OBJ_NUMANODE, "NUMA node"},
                  {HWLOC_OBJ_CORE, "core"},
                  {HWLOC_OBJ_PU, "CPU"}};
    topology = tmk_topology_load();
    for (size_t i = 0, used = 0; topology && i < sizeof levels / sizeof *levels; i++) {
        int count = hwloc_get_nbobjs_by_type(topology, levels[i].type);
        used += (size_t)snprintf(topology_text + used, sizeof topology_text - used, "%s%d %s%s",
                                 i ? ", " : "", count, levels[i].noun, count == 1 ? "" : "s");
    }
}

hwloc_topology_t tmk_topology(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_topology);
    return topology;
}

const char *tmk_topology_text(void)
{
    tmk_topology();
    return topology_text;
}

int tmk_socket_count(void)
{
    int count = tmk_topology() ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE) : 0;
    return count > 0 ? count : 1;
}

int tmk_socket_of_cpu(int number)
{
    hwloc_obj_t unit = tmk_topology() ? hwloc_get_pu_obj_by_os_index(topology, number) : NULL;
    if (!unit)
        return -1;
    hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, unit);
    return socket ? (int)socket->logical_index : 0;
}

hwloc_bitmap_t tmk_read_cpu_list(const char *path)
{
    char list[8192];
    hwloc_bitmap_t cpus =
        tmk_read_text(list, sizeof list, "%s", path) ? hwloc_bitmap_alloc() : NULL;
    if (cpus && (hwloc_bitmap_list_sscanf(cpus, list) != 0 || hwloc_bitmap_weight(cpus) < 0)) {
        hwloc_bitmap_free(cpus);
        return NULL;
    }
    return cpus;
}

hwloc_bitmap_t tmk_online_cpus(void) { return tmk_read_cpu_list("/sys/devices/system/cpu/online"); }

hwloc_bitmap_t tmk_pmu_cpus(const char *pmu)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, TMK_PMU_FOLDER "/%s/%s", pmu,
             tmk_pmu_has(pmu, "cpumask") ? "cpumask" : "cpus");
    return tmk_read_cpu_list(path);
}
