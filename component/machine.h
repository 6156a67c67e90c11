/* What this machine is. Everything is found on first use, by any thread, and then kept. */
#ifndef TMK_MACHINE_H
#define TMK_MACHINE_H

#include <hwloc.h>

/* On arm64 the family is MIDR's implementer, and the model its part number. */
struct tmk_cpu {
    const char *vendor; /* "intel", "amd", "arm" (any implementer) or "other" */
    unsigned family, model, stepping;
    bool is_virtual; /* known on x86 only */
    char name[64];
};

const struct tmk_cpu *tmk_cpu(void);

/* One line each, for people. */
const char *tmk_cpu_text(void);
const char *tmk_topology_text(void);

/* The whole node as it is now, whatever the cpuset: packages, NUMA nodes, cores and CPUs. The
 * caller calls hwloc_topology_destroy. Null on failure. Loading it never changes a thread's
 * affinity, but takes too long for a measured program. */
hwloc_topology_t tmk_topology_load(void);

/* Sockets are numbered from 0 in hwloc's order. A CPU that is not in the topology gives -1. */
int tmk_socket_count(void);
int tmk_socket_of_cpu(int cpu);
/* The first CPU of that CPU's core, or -1. */
int tmk_core_of_cpu(int cpu);

/* A file that holds a list such as 0-3,8. The caller calls hwloc_bitmap_free. Null on failure. */
hwloc_bitmap_t tmk_read_cpu_list(const char *path);
hwloc_bitmap_t tmk_online_cpus(void);
/* Those in a kernel PMU's `cpumask`, else in its `cpus`. */
hwloc_bitmap_t tmk_pmu_cpus(const char *pmu);

#endif
