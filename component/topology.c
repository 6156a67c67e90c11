/* The node's layout. hwloc gives the whole tree, but loads its plugins and reads some 25 files for
 * each CPU. A rank needs only the sockets and a few totals, which take one file for each core. */
#include "component/machine.h"

#include "component/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CPUS = 8192 }; /* the kernel's own limit */

/* The online CPUs, split into sets. */
struct partition {
    pthread_once_t once;
    int count;
    short labels[MOST_CPUS]; /* 1 more than each CPU's answer, so that 0 is none */
};

static hwloc_topology_t topology;
static struct partition sockets = {.once = PTHREAD_ONCE_INIT}, cores = {.once = PTHREAD_ONCE_INIT};
static char topology_text[160];

hwloc_topology_t tmk_topology_load(void)
{
    hwloc_topology_t loaded;
    if (hwloc_topology_init(&loaded) != 0)
        return nullptr;
    /* That back-end would bind the calling thread to each CPU in turn. */
    hwloc_topology_set_components(loaded, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    hwloc_topology_set_flags(loaded, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    hwloc_topology_set_all_types_filter(loaded, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(loaded, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_type_filter(loaded, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(loaded) == 0)
        return loaded;
    hwloc_topology_destroy(loaded);
    return nullptr;
}

static void load_once(void) { topology = tmk_topology_load(); }

static hwloc_topology_t kept_topology(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return topology;
}

/* These tell hwloc to describe another machine, and the sockets must agree with it. */
static bool is_replaced(void)
{
    return (getenv("HWLOC_SYNTHETIC") || getenv("HWLOC_XMLFILE") || getenv("HWLOC_FSROOT")) &&
           kept_topology();
}

static void add_set(struct partition *partition, hwloc_const_bitmap_t cpus)
{
    int first = hwloc_bitmap_first(cpus);
    for (int cpu = first; cpu >= 0 && cpu < MOST_CPUS; cpu = hwloc_bitmap_next(cpus, cpu))
        partition->labels[cpu] = (short)(1 + (partition == &cores ? first : partition->count));
    partition->count++;
}

/* The sets come in order of their first CPU, which is hwloc's order too. */
static void split_cpus(struct partition *partition, hwloc_obj_type_t type, const char *file,
                       const char *older_file)
{
    if (is_replaced()) {
        for (hwloc_obj_t part = nullptr; (part = hwloc_get_next_obj_by_type(topology, type, part));)
            add_set(partition, part->cpuset);
        return;
    }
    hwloc_bitmap_t online = tmk_online_cpus();
    for (int cpu = -1; online && (cpu = hwloc_bitmap_next(online, cpu)) >= 0 && cpu < MOST_CPUS;) {
        hwloc_bitmap_t set = nullptr;
        for (int older = 0; older <= 1 && !set && !partition->labels[cpu]; older++) {
            char path[128];
            snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/%s", cpu,
                     older ? older_file : file);
            set = tmk_read_cpu_list(path);
        }
        if (set)
            add_set(partition, set);
        hwloc_bitmap_free(set);
    }
    hwloc_bitmap_free(online);
}

static void find_sockets(void)
{
    split_cpus(&sockets, HWLOC_OBJ_PACKAGE, "package_cpus_list", "core_siblings_list");
}

static void find_cores(void)
{
    split_cpus(&cores, HWLOC_OBJ_CORE, "core_cpus_list", "thread_siblings_list");
}

int tmk_socket_count(void)
{
    pthread_once(&sockets.once, find_sockets);
    return sockets.count > 0 ? sockets.count : 1;
}

int tmk_socket_of_cpu(int cpu)
{
    pthread_once(&sockets.once, find_sockets);
    return cpu < 0 || cpu >= MOST_CPUS ? -1 : sockets.count ? sockets.labels[cpu] - 1 : 0;
}

int tmk_core_of_cpu(int cpu)
{
    pthread_once(&cores.once, find_cores);
    return cpu < 0 || cpu >= MOST_CPUS ? -1 : cores.count ? cores.labels[cpu] - 1 : cpu;
}

static int count_and_free(hwloc_bitmap_t set)
{
    int count = set ? hwloc_bitmap_weight(set) : 1;
    hwloc_bitmap_free(set);
    return count;
}

static const char *plural(int count) { return count == 1 ? "" : "s"; }

static void describe_topology(void)
{
    bool replaced = is_replaced();
    int nodes = replaced ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE)
                         : count_and_free(tmk_read_cpu_list("/sys/devices/system/node/online"));
    pthread_once(&cores.once, find_cores);
    int cpus = replaced ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU)
                        : count_and_free(tmk_online_cpus());
    snprintf(topology_text, sizeof topology_text,
             "%d socket%s, %d NUMA node%s, %d core%s, %d CPU%s", tmk_socket_count(),
             plural(tmk_socket_count()), nodes, plural(nodes), cores.count, plural(cores.count),
             cpus, plural(cpus));
}

const char *tmk_topology_text(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_topology);
    return topology_text;
}
