/* Where the measuring threads sit, and how much data keeps each in one level of the memory. */
#ifndef TMK_PEAK_SEATS_H
#define TMK_PEAK_SEATS_H

#include "report/ceilings.h"

#include <hwloc.h>

struct tmk_seat {
    hwloc_obj_t cpu;
    size_t bytes[TMK_CEILING_COUNT]; /* 0 for a level that cannot be measured */
    size_t cache_bytes;              /* its share of all the caches */
};

struct tmk_seats {
    struct tmk_seat *items; /* from malloc; null when memory ran out */
    int count, sockets;
};

/* One seat on each core that `allowed` touches, up to `most`. Together they take at most `room`
 * bytes. */
struct tmk_seats tmk_seats_choose(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, int most,
                                  size_t room);

/* What this process can safely fill: half of what the node, its cgroups and its limits leave. */
size_t tmk_memory_room(void);

#endif
