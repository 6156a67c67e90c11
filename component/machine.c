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
static char cpu_text[160];

#if defined(__x86_64__)
static void identify(void)
{
    enum { HYPERVISOR_BIT = 31 };
    unsigned eax, ebx, ecx, edx, brand[13] = {};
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

hwloc_bitmap_t tmk_read_cpu_list(const char *path)
{
    char list[8192];
    hwloc_bitmap_t cpus =
        tmk_read_text(list, sizeof list, "%s", path) ? hwloc_bitmap_alloc() : nullptr;
    if (cpus && (hwloc_bitmap_list_sscanf(cpus, list) != 0 || hwloc_bitmap_weight(cpus) < 0)) {
        hwloc_bitmap_free(cpus);
        return nullptr;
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
