/* Which cores and sockets the job holds: the union of its threads' affinity masks. */
#include "component/uncore/sharing/ledger.h"

#include "component/machine.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_NODES = 1024 };

static void use_socket(struct tmk_ledger *ledger, int socket)
{
    if (!(TMK_GET(ledger->sockets_used) >> socket & 1))
        atomic_fetch_or(&ledger->sockets_used, UINT64_C(1) << socket);
}

/* With numactl --membind or --interleave, traffic reaches sockets where no thread runs. */
static void use_bound_memory(struct tmk_sharing *sharing)
{
    unsigned long nodes[MOST_NODES / LONG_WIDTH] = {};
    int policy;
    if (syscall(SYS_get_mempolicy, &policy, nodes, (unsigned long)MOST_NODES, nullptr, 0UL))
        return;
    for (int node = 0; node < MOST_NODES; node++) {
        if (!(nodes[node / LONG_WIDTH] >> node % LONG_WIDTH & 1))
            continue;
        char path[64];
        snprintf(path, sizeof path, "/sys/devices/system/node/node%d/cpulist", node);
        hwloc_bitmap_t near = tmk_read_cpu_list(path);
        int socket = near ? tmk_socket_of_cpu(hwloc_bitmap_first(near)) : -1;
        if (socket >= 0 && socket < TMK_MOST_SOCKETS)
            use_socket(sharing->ledger, socket);
        hwloc_bitmap_free(near);
    }
}

/* A core goes by its first CPU, and is held by whoever may run on any of its threads. */
void tmk_territory_survey(struct tmk_sharing *sharing)
{
    for (int cpu = 0; cpu < TMK_MOST_CPUS; cpu++) {
        int socket = tmk_socket_of_cpu(cpu), core = tmk_core_of_cpu(cpu);
        bool is_there = socket >= 0 && socket < TMK_MOST_SOCKETS && core >= 0;
        sharing->homes[cpu] =
            (struct tmk_cpu_home){(int16_t)(is_there ? socket : -1), (int16_t)core};
        if (is_there) {
            sharing->cores[socket] += core == cpu;
            sharing->cpu_count = cpu + 1;
        }
    }
    use_bound_memory(sharing);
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
