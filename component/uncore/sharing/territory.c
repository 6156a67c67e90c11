/* Which cores and sockets the job holds: the union of its threads' affinity masks. */
#include "component/uncore/sharing/ledger.h"

#include "component/machine.h"

#include <errno.h>
#include <sched.h>

static void use_socket(struct tmk_ledger *ledger, int socket)
{
    if (!(TMK_GET(ledger->sockets_used) >> socket & 1))
        atomic_fetch_or(&ledger->sockets_used, UINT64_C(1) << socket);
}

/* With numactl --membind or --interleave, traffic reaches sockets where no thread runs. */
static void use_bound_memory(struct tmk_sharing *sharing, hwloc_topology_t topology)
{
    hwloc_bitmap_t near = hwloc_bitmap_alloc();
    hwloc_membind_policy_t policy;
    if (near && !hwloc_get_membind(topology, near, &policy, HWLOC_MEMBIND_THREAD) &&
        (policy == HWLOC_MEMBIND_BIND || policy == HWLOC_MEMBIND_INTERLEAVE))
        for (int cpu = 0; cpu < sharing->cpu_count; cpu++)
            if (sharing->homes[cpu].socket >= 0 && hwloc_bitmap_isset(near, cpu))
                use_socket(sharing->ledger, sharing->homes[cpu].socket);
    hwloc_bitmap_free(near);
}

void tmk_territory_survey(struct tmk_sharing *sharing)
{
    hwloc_topology_t topology = tmk_topology();
    if (!topology) {
        TMK_SET(sharing->ledger->sockets_used, UINT64_MAX);
        return;
    }
    int last = hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(topology));
    sharing->cpu_count = last < TMK_MOST_CPUS ? last + 1 : TMK_MOST_CPUS;
    for (int cpu = 0; cpu < sharing->cpu_count; cpu++)
        sharing->homes[cpu].socket = -1;
    for (hwloc_obj_t unit = NULL;
         (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit));) {
        int cpu = (int)unit->os_index, socket = tmk_socket_of_cpu(cpu);
        if (cpu >= sharing->cpu_count || socket < 0 || socket >= TMK_MOST_SOCKETS)
            continue;
        /* A core goes by its first CPU, and is held by whoever may run on any of its threads. */
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
        int first = core ? hwloc_bitmap_first(core->cpuset) : cpu;
        sharing->homes[cpu] = (struct tmk_cpu_home){(int16_t)socket, (int16_t)first};
        sharing->cores[socket] += first == cpu;
    }
    use_bound_memory(sharing, topology);
    tmk_territory_claim(sharing);
}

int tmk_territory_claim(struct tmk_sharing *sharing)
{
    struct tmk_ledger *ledger = sharing->ledger;
    cpu_set_t allowed[TMK_MOST_CPUS / CPU_SETSIZE];
    int saved_errno = errno, only = TMK_WHOLE_NODE;
    bool known = sched_getaffinity(0, sizeof allowed, allowed) == 0, several = false;
    errno = saved_errno;
    for (int cpu = 0; cpu < sharing->cpu_count; cpu++) {
        struct tmk_cpu_home home = sharing->homes[cpu];
        if (home.socket < 0 || (known && !CPU_ISSET_S(cpu, sizeof allowed, allowed)))
            continue;
        several |= only != TMK_WHOLE_NODE && only != home.socket;
        only = home.socket;
        use_socket(ledger, home.socket);
        if (known && !TMK_GET(ledger->core_is_held[home.core]) &&
            !atomic_exchange(&ledger->core_is_held[home.core], true))
            atomic_fetch_add(&ledger->cores_held[home.socket], 1);
    }
    return several ? TMK_WHOLE_NODE : only;
}

bool tmk_territory_is_whole(const struct tmk_sharing *sharing, int socket)
{
    for (int each = 0; each < TMK_MOST_SOCKETS; each++)
        if ((socket == each || socket == TMK_WHOLE_NODE) &&
            TMK_GET(sharing->ledger->cores_held[each]) < sharing->cores[each])
            return false;
    return sharing->cpu_count > 0;
}

bool tmk_sharing_uses(const struct tmk_sharing *sharing, size_t value)
{
    int socket = sharing->values[value].socket;
    return socket == TMK_WHOLE_NODE || socket >= TMK_MOST_SOCKETS ||
           TMK_GET(sharing->ledger->sockets_used) >> socket & 1;
}
