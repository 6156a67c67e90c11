#include "tools/peak/seats.h"

#include "component/text.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>

enum { CACHE_LEVELS = 3, TIMES_THE_CACHES = 12, AT_LEAST_TIMES_THE_CACHES = 4 };
/* For all seats together, since a system cache may be hidden from hwloc. */
constexpr size_t LEAST_MEMORY = (size_t)256 << 20;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* This CPU's part of a cache, or 0 if it has none or its size is unknown. */
static size_t share_of_cache(hwloc_topology_t topology, const struct tmk_seats *seats,
                             hwloc_obj_t cpu, int level)
{
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_L1CACHE + level, cpu);
    size_t sharers = 0;
    for (int i = 0; cache && i < seats->count; i++)
        sharers += hwloc_bitmap_isincluded(seats->items[i].cpu->cpuset, cache->cpuset);
    return sharers ? cache->attr->cache.size / sharers : 0;
}

static void size_levels(hwloc_topology_t topology, const struct tmk_seats *seats,
                        struct tmk_seat *seat, size_t room)
{
    size_t inner = 0; /* the levels before this one, together */
    for (int level = 0; level < CACHE_LEVELS; level++) {
        size_t share = share_of_cache(topology, seats, seat->cpu, level);
        /* Well beyond the inner levels and well within this one. A cache that is hardly larger than
         * they are holds only their victims, so its room adds to theirs. */
        size_t bytes = share / 2 + (share < 4 * inner ? inner : 0);
        if (share)
            seat->bytes[TMK_CEILING_L1 + level] = inner ? smaller(bytes, 8 * inner) : bytes;
        inner += share;
    }
    seat->cache_bytes = inner;
    size_t least = LEAST_MEMORY / seats->count, ample = TIMES_THE_CACHES * inner;
    size_t bytes = smaller(ample > least ? ample : least, room / seats->count);
    if (bytes >= least || (inner && bytes >= AT_LEAST_TIMES_THE_CACHES * inner))
        seat->bytes[TMK_CEILING_MEMORY] = bytes;
}

struct tmk_seats tmk_seats_choose(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, int most,
                                  size_t room)
{
    struct tmk_seats seats = {
        .items = calloc(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU), sizeof *seats.items)};
    hwloc_obj_t cpu = nullptr, last_core = nullptr, last_socket = nullptr;
    while (seats.items && seats.count < most &&
           (cpu = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, cpu))) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
        hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, cpu);
        if (core && core == last_core)
            continue;
        seats.sockets += seats.count == 0 || socket != last_socket;
        seats.items[seats.count++].cpu = cpu;
        last_core = core;
        last_socket = socket;
    }
    for (int i = 0; i < seats.count; i++)
        size_levels(topology, &seats, &seats.items[i], room);
    return seats;
}

/* A batch system's limit may sit on any ancestor of the process's cgroup, in either version. */
static size_t cgroup_limit(char *line)
{
    size_t limit = SIZE_MAX;
    bool is_first_version = strstr(line, ":memory:");
    char *path = strchr(tmk_trim(line), '/'), *slash;
    if (!path || (!is_first_version && strncmp(line, "0::", 3) != 0))
        return limit;
    do {
        long bytes;
        if (tmk_read_number(&bytes, "/sys/fs/cgroup%s%s/memory.%s",
                            is_first_version ? "/memory" : "", path,
                            is_first_version ? "limit_in_bytes" : "max"))
            limit = smaller(limit, (size_t)bytes);
        if ((slash = strrchr(path, '/')))
            *slash = '\0';
    } while (slash);
    return limit;
}

static size_t available_memory(char *line)
{
    unsigned long kib;
    return sscanf(line, "MemAvailable: %lu", &kib) == 1 ? kib * 1024 : SIZE_MAX;
}

static size_t least_in(const char *path, size_t (*limit_of)(char *line))
{
    char line[PATH_MAX];
    size_t least = SIZE_MAX;
    FILE *file = fopen(path, "re");
    while (file && fgets(line, sizeof line, file))
        least = smaller(least, limit_of(line));
    if (file)
        fclose(file);
    return least;
}

size_t tmk_memory_room(void)
{
    struct rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    size_t room = smaller(least_in("/proc/meminfo", available_memory),
                          least_in("/proc/self/cgroup", cgroup_limit));
    return smaller(room, addresses.rlim_cur) / 2;
}
