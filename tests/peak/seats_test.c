/* Threads and working sets on machines that hwloc makes up. */
#include "tests/check.h"
#include "tools/peak/seats.h"

#include <limits.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define SKYLAKE "pack:2 l3:1(size=28835840) l2:20(size=1048576) l1:1(size=32768) core:1 pu:2"
#define GENOA "pack:1 l3:12(size=33554432) l2:8(size=1048576) l1:1(size=32768) core:1 pu:1"
#define A64FX "pack:1 l2:4(size=8388608) l1:12(size=65536) core:1 pu:1"

static struct tmk_seat first, last;

static void seat(const char *machine, const char *cpus, int most, size_t room, int count,
                 int sockets)
{
    static struct hwloc_obj last_cpu;
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    CHECK(hwloc_topology_init(&topology) == 0 &&
          hwloc_topology_set_synthetic(topology, machine) == 0 &&
          hwloc_topology_load(topology) == 0 && hwloc_bitmap_list_sscanf(allowed, cpus) == 0);
    struct tmk_seats seats = tmk_seats_choose(topology, allowed, most, room);
    CHECK_EQUAL(seats.count, count);
    CHECK_EQUAL(seats.sockets, sockets);
    for (int i = 0; i < count; i++)
        CHECK(hwloc_bitmap_isset(allowed, seats.items[i].cpu->os_index));
    first = seats.items[0];
    last = seats.items[count - 1];
    last_cpu = *last.cpu;
    last.cpu = &last_cpu;
    free(seats.items);
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
}

int main(void)
{
    seat(SKYLAKE, "0-79", INT_MAX, SIZE_MAX, 40, 2);
    CHECK_BETWEEN(first.bytes[TMK_CEILING_L1], 12 * KIB, 24 * KIB);
    CHECK_BETWEEN(first.bytes[TMK_CEILING_L2], 128 * KIB, 512 * KIB);
    CHECK_BETWEEN(first.bytes[TMK_CEILING_L3], 1.5 * MIB, 2 * MIB); /* of 1 + 1.375 */
    CHECK(40 * first.bytes[TMK_CEILING_MEMORY] >= 8 * 95 * MIB);

    seat(SKYLAKE, "41,42,43,47", INT_MAX, SIZE_MAX, 3, 1);
    CHECK_EQUAL(last.cpu->os_index, 47);

    seat(GENOA, "0-8", INT_MAX, SIZE_MAX, 9, 1); /* the ninth has a cache to itself */
    CHECK_BETWEEN(first.bytes[TMK_CEILING_L3], 2 * MIB, 4 * MIB);
    CHECK(last.bytes[TMK_CEILING_MEMORY] >= 8 * 32 * MIB);

    seat(GENOA, "0-95", 1, 200 * MIB, 1, 1);
    CHECK_EQUAL(first.bytes[TMK_CEILING_MEMORY], 200 * MIB);
    seat(GENOA, "0-95", 1, 64 * MIB, 1, 1);
    CHECK_EQUAL(first.bytes[TMK_CEILING_MEMORY], 0);

    seat(A64FX, "0-47", INT_MAX, SIZE_MAX, 48, 1);
    CHECK_BETWEEN(first.bytes[TMK_CEILING_L2], 256 * KIB, 682 * KIB);
    CHECK_EQUAL(first.bytes[TMK_CEILING_L3], 0);

    seat("pu:4", "0-3", INT_MAX, SIZE_MAX, 4, 1);
    CHECK_EQUAL(first.bytes[TMK_CEILING_L1], 0);
    CHECK(first.bytes[TMK_CEILING_MEMORY] >= 64 * MIB);
    return 0;
}
